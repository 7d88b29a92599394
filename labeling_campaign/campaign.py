"""A campaign's settings and routine. All its state is in spreadsheets beside the original."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from labeling_campaign.batches import _started
from labeling_campaign.exchange import _collecting, _sending
from labeling_campaign.exchange._opening import open_state
from labeling_campaign.model._embedding import Embedder
from labeling_campaign.model._features import Features
from labeling_campaign.model._learner import Learner
from labeling_campaign.model._picking import pick_rows, strategy_for
from labeling_campaign.report import _scoring
from labeling_campaign.report._report import Report, make_report
from labeling_campaign.store._folder import Folder, folded
from labeling_campaign.store._ledgers import OWNER, Answer
from labeling_campaign.store._state import State
from labeling_campaign.store._vectors import VectorFile
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import ROUND, find
from utils import strategies
from utils._shared import as_text, check_count, check_money, labels_for, price_of, warn

__all__ = ["Campaign"]


class Campaign:
    """Send batches, collect the answers and keep the budget, from one sitting to the next.

    A new campaign with the same arguments goes on where the last one stopped. The original is never
    written. :doc:`own-data` describes the files beside it.

    Parameters
    ----------
    path : str or Path
        The original table. Once there is a campaign file beside it, it may be missing.
    target, id_column : str
        Added if the table lacks them.
    classes : list
        All possible labels. Besides these, a labeler may answer ``skip``.
    budget, cost : float
        The money in all, and the price of one answer.
    batch_size : int
        New rows a round, for all labelers together.
    audit : int, optional
        The size of the audit sample, which is drawn once. By default 100, or a fifth of the
        unlabeled rows or of the answers that the budget buys, if that is fewer.
    accept_corrections : bool
        Whether a returned batch may change an earlier answer.
    labelers : list of str
        Each gets a file of their own.
    overlap : float
        The share of each round's rows that goes to two labelers.
    positive, drop, model, strategy, text, embed, guess, search, seed
        As for `next_batch`. Each text is embedded once, and its vector kept in a file.
    sheet, header, sep, decimal, encoding
        For reading the original, as in `read_table`.
    verbose : bool
        Whether to say what is sent and taken.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from labeling_campaign import read_table, write_table
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "a.csv")
    ...     write_table(pd.DataFrame({"age": range(40), "y": None}), path)
    ...     campaign = Campaign(path, target="y", classes=["no", "yes"], budget=10, verbose=False)
    ...     (batch,) = campaign.send()
    ...     write_table(read_table(batch).assign(y="no"), batch, overwrite=True)
    ...     campaign.collect()
    ...     campaign.spent, campaign.send()
    (10, [])
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        target: str,
        budget: float,
        classes: Sequence[Any] = (),
        id_column: str = "id",
        cost: float = 1,
        batch_size: int = 50,
        audit: int | None = None,
        accept_corrections: bool = False,
        labelers: Sequence[str] = (),
        overlap: float = 0,
        positive: Any = None,
        drop: Sequence[str] = (),
        model: Any = None,
        strategy: strategies.Strategy | None = None,
        text: Sequence[str] | None = None,
        embed: Callable[[list[str]], Any] | None = None,
        guess: str | None = None,
        search: str | None = None,
        seed: int = 0,
        sheet: str | None = None,
        header: int | None = None,
        sep: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        verbose: bool = True,
    ) -> None:
        check_money(budget, cost)
        check_count(batch_size, "batch_size")
        self._n_affordable, self._budget, self._cost = labels_for(budget, cost), budget, cost
        self._team, self._overlap = _checked_team(labelers, overlap), overlap
        self._batch_size, self._strategy, self._verbose = batch_size, strategy, verbose
        self._accept_corrections = accept_corrections
        reading = dict(sheet=sheet, header=header, sep=sep, decimal=decimal, encoding=encoding)
        self._folder = Folder(Path(path).absolute(), reading)
        columns = dict(target=target, id_column=id_column, classes=_labels.as_list(classes))
        text, most = _labels.as_list(text or ()), self._n_affordable // 5
        self._start = partial(_started, audit=audit, most=most, text=text, seed=seed, **columns)
        self._guess, self._search, embedder = guess, search, None
        if embed is not None:
            kept = VectorFile(self._folder.path("embeddings"), embed)
            embedder = Embedder(embed, kept.read(), kept.write, progress=verbose)
        self._features_of = partial(
            Features, drop=_labels.as_list(drop), embed=embedder, guess=guess, model=model
        )
        self._learner_of = partial(Learner, positive=positive, model=model, seed=seed)
        self._features: dict[Any, Features] = {}

        self._open()
        learner = self._learner()  # a wrong setting shows before any money is spent
        strategy_for(learner, strategy)
        learner.features.warn_of_free_text()

    @property
    def table(self) -> pd.DataFrame:
        """The rows with today's labels, as in the campaign file."""
        return self._state.rows.table.copy()

    @property
    def target(self) -> str:
        """The name of the column of labels, as the table spells it."""
        return self._state.rows.target

    @property
    def answers(self) -> pd.DataFrame:
        """A row for each answer ever taken: ``id``, ``label``, ``labeler`` and ``batch``."""
        rows, answers = self._state.rows, self._state.answers.table()
        ids = dict(zip(rows.ids, rows.table[rows.id_column].tolist(), strict=True))
        spelled = self._state.spellings()
        return answers.assign(
            id=[ids.get(row_id, row_id) for row_id in answers["id"]],
            label=[spelled[_labels.key(label)] for label in answers["label"]],
        )

    @property
    def spent(self) -> float:
        """The price of the answers so far. Corrections and the owner's own labels are free."""
        return price_of(len(self._state.answers.paid()), self._cost)

    @property
    def files(self) -> list[Path]:
        """The files besides the labelers' batches: take them along to go on elsewhere."""
        kinds = "campaign", "answers", "sent", "embeddings", "ranked"
        ties = [file.path for file in self._folder.batches("ties")]
        return [path for path in map(self._folder.path, kinds) if path.exists()] + ties

    def send(self, *, search: str | None = None) -> list[Path]:
        """The batch files that are out, one a labeler: new ones if none is, and none at the end.

        A batch is back once `collect` has taken any answer from it. Its other rows keep their share
        of the budget, and their file is out again when there is no money for a new one.
        ``search`` replaces the campaign's own for one round.
        """
        state = self._open()
        if not _sending.awaited(state):
            pick = partial(
                pick_rows,
                self._learner(),
                strategy=self._strategy,
                search=self._search if search is None else search,
                verbose=self._verbose,
            )
            _sending.deal_round(
                state, pick, self._team, self._overlap, self._batch_size, self._room()
            )
        elif search is not None:
            warn("A batch is still out, so no search is made.")
        self._save()
        out = _sending.awaited(state) or [e for e in state.out() if e.labeler != OWNER]
        has_money = len(state.answers.paid()) < self._n_affordable
        return _sending.files_of(state, out if has_money else [], self._guess)

    def collect(self) -> None:
        """Take the answers from every returned file beside the original, save, and say what came.

        Raises
        ------
        ValueError
            For a faulty file, once the answers of all other files are saved.
        """
        state = self._open()
        faults = _collecting.collect(state, self._team, self._accept_corrections)
        n_out = state.n_committed() - len(state.answers.paid())
        state.notes.append(
            f"Spent {self.spent:,} of {self._budget:,}, with {n_out} answers still out."
        )
        self._save()
        self._folder.warn_of_unread_files()
        if faults:
            raise ValueError("\n\n".join(faults))

    def correct(self, row_id: Any, label: Any) -> None:
        """Set a row's label as the owner, for free. Unlike an edit, this can undo a correction."""
        state, row_id, key = self._open(), as_text(row_id), _labels.key(label)
        if row_id not in state.rows.ids:
            raise ValueError(f"The table has no id {row_id}.")
        if key not in state.rows.known:
            raise ValueError(f"{label!r} is not among {list(state.rows.known.values())}.")
        if state.answers.verdict(row_id) != key:
            state.answers.add(Answer(row_id, as_text(state.rows.known[key]), OWNER, 0))
            state.apply_answers()
        self._save()

    def score(self) -> pd.DataFrame:
        """The `audit_score` of the labels so far."""
        return _scoring.score(self._learner())

    def ranking(self) -> pd.DataFrame:
        """The table of `rank_unlabeled`, which also replaces the ranked file."""
        ranked = _scoring.rank(self._learner())
        self._folder.write("ranked", ranked)
        return ranked

    def model(self) -> Any:
        """The `final_model` of the labels so far: a scikit-learn estimator for raw tables."""
        return self._learner().estimator()

    def report(self, *, precision: float = 0.95) -> Report:
        """Print where the campaign stands, and plot the audit's score by round.

        ``precision`` is the share of automatic decisions that must be right.
        """
        if not 0 < precision < 1:
            raise ValueError(f"precision must lie between 0 and 1, not {precision!r}.")
        money = f"Spent {self.spent:,} of {self._budget:,}."
        report = make_report(self._learner(), self._state.answers, money, self._cost, precision)
        print(report)
        return report

    def _open(self) -> State:
        self._state = open_state(self._folder, self._start, self._team)
        self._last_learner: Learner | None = None
        return self._state

    def _learner(self) -> Learner:
        rows, last = self._state.rows, self._last_learner
        if last is None or last.rows.table is not rows.table:
            # Labels change from round to round. The features, which are slow, seldom do.
            rest = rows.table.drop(columns=[rows.target, find(rows.table, ROUND)])
            key = _hash_of(rest)
            self._features = {key: self._features.get(key) or self._features_of(rows)}
            last = self._last_learner = self._learner_of(rows, self._features[key])
        return last

    def _room(self) -> int:
        return self._n_affordable - self._state.n_committed()

    def _save(self) -> None:
        state = self._state
        if not _sending.awaited(state) or self._room() <= 0:
            _sending.refer_ties(state, self._team, self._room())
        state.save()
        ties = [e for e in state.out() if e.labeler == OWNER and not state.answers.verdict(e.id)]
        if paths := _sending.files_of(state, ties, self._guess):
            state.notes.append(
                f"{len(ties)} ties wait for you in {', '.join(p.name for p in paths)}."
            )
        rows = state.rows
        is_asked = rows.labeled | rows.ids.isin([entry.id for entry in state.sent])
        unsent = rows.audit & rows.copies.one_each(besides=is_asked)
        if unsent.sum() > max(self._room(), 0):
            warn(
                f"The budget cannot pay for the audit's last {unsent.sum()} rows. If rows were "
                "added to the table, its score will lean toward the earlier ones."
            )
        if self._verbose and state.notes:
            print(*state.notes, sep="\n")


def _hash_of(table: pd.DataFrame) -> int:
    return hash(tuple(repr((name, cells.tolist())) for name, cells in table.items()))


def _checked_team(labelers: Sequence[str], overlap: float) -> list[str]:
    team = [str(name) for name in _labels.as_list(labelers)]
    names = {folded(name) for name in team if re.fullmatch(r"\w+([ .-]\w+)*", name)} - {OWNER}
    if len(names) < len(team):
        raise ValueError(
            f"Each labeler needs a name of their own that fits in a file's name, and is not "
            f"{OWNER!r}. Got {team}."
        )
    if not 0 <= overlap <= 1 or (overlap and len(team) < 2):
        raise ValueError("overlap is a share from 0 to 1, and needs at least two labelers.")
    return team or [""]
