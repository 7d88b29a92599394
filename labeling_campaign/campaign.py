"""The routine of a campaign. Its whole state is in the store, one file beside the original."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pandas.api.types import is_list_like

from labeling_campaign import _settings
from labeling_campaign._steps import Steps
from labeling_campaign.exchange import _collecting, _exports, _pages, _sending
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.files._tables import write_file
from labeling_campaign.model._embedding import Embedder
from labeling_campaign.model._features import Features
from labeling_campaign.model._learner import Learner
from labeling_campaign.model._picking import pick_rows, strategy_for
from labeling_campaign.report import _scoring
from labeling_campaign.report._parts import Report
from labeling_campaign.report._report import make_report
from labeling_campaign.store import _classes
from labeling_campaign.store._copies import fullest
from labeling_campaign.store._state import Order, State
from labeling_campaign.table._columns import require
from labeling_campaign.table._labels import as_list
from utils import strategies
from utils.common.cells import as_text, key
from utils.common.errors import check_count, warn
from utils.common.votes import OWNER


class Campaign:
    """Send batches to labelers, collect their answers and keep track of the budget.

    If the campaign has already begun, it continues where it stopped, with the settings that you
    pass here. It saves these settings in its store, and never writes to your original file.
    :doc:`own-data` follows one campaign from start to end.

    Parameters
    ----------
    path : str or Path
        The CSV or XLSX file with your original table. The campaign keeps its files beside it. Once
        the store exists, the original may be missing.
    target : str
        The name of the column of labels. It is added if the table has no such column.
    budget : float
        The total to spend.
    classes : list or dict
        All possible labels, or a dict from each label to its description. A labeler may also answer
        ``skip``.
    instructions : str, optional
        The guidelines for labelers. Every batch shows them, along with the class descriptions.
    pages : bool
        Whether to also write each batch as an HTML page, for labeling in a browser.
    id_column : str
        The name of the column that identifies each row. If the table has no such column, it is
        added, and numbers the rows from 1.
    cost : float
        The price of one answer.
    batch_size : int
        The number of new rows per round, for all labelers together.
    audit : int, optional
        The number of random rows that are set aside to score the model. The default is the smallest
        of 100, a fifth of the unlabeled rows, and a fifth of the answers that the budget buys.
        Passing a larger number later adds more random rows.
    accept_corrections : bool
        Whether a returned batch may change an earlier answer.
    labelers : list of str
        The names of the people who label. Each of them gets a separate batch file.
    overlap : float
        The share of each round's rows that go to two labelers, so that agreement can be measured.
    positive : optional
        The class to look for when scoring, ranking and using `utils.strategies.greedy`. With two
        classes, the default is the second in sorted order.
    drop : list of str
        The columns that must not be used as features, such as those that leak the label. They still
        appear in the batch.
    model : scikit-learn classifier, optional
        The classifier to train. The default is `utils.models.smooth_forest`, or a support vector
        machine if you pass ``text``.
    strategy : callable, optional
        The function that scores the unlabeled rows. The default is `utils.strategies.recommended`.
        With ``text``, the default chooses typical rows among those with the smallest margin.
    text : str or list of str, optional
        The columns of free text to learn from. The first batch then consists of typical rows, and a
        text that appears in several rows is sent only once.
    embed : callable or str, optional
        The encoder that turns texts into embeddings. It is either a function from a list of texts
        to their vectors, or the name of a sentence-transformers model. Each text is embedded once,
        and its vector is kept in the store.
    guess : str, optional
        The name of a column that holds a guess of each label, such as an LLM's. The classifier uses
        the guesses, but they are left out of the batch so that labelers cannot copy them.
    search : str, optional
        A word or phrase to look for, in upper or lower case. Only rows whose text contains it are
        sent, and no audit rows.
    seed : int
        The seed decides every random choice, including any unset ``random_state`` of the model.
    sheet : str, optional
        The name of the sheet to read, if the original is an XLSX file. The default is the first
        visible sheet that holds a table.
    header : int, optional
        The number of the original's row that holds the column names, counted from 1. By default,
        that row is detected, and any title above it is skipped.
    sep : str, optional
        The character that separates the cells, if the original is a CSV file. By default, a comma,
        semicolon, tab or vertical bar is detected.
    decimal : {".", ","}, optional
        The decimal mark of the numbers, if the original is a CSV file. By default it is detected,
        except that a file separated by commas is assumed to use a point.
    encoding : str, optional
        The text encoding, if the original is a CSV file. By default, UTF-8, Windows-1252 and UTF-16
        with a byte-order mark are detected.
    verbose : bool
        Whether to print what is sent and collected.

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
        classes: Sequence[Any] | Mapping[Any, str] = (),
        instructions: str | None = None,
        pages: bool = False,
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
        embed: Callable[[list[str]], Any] | str | None = None,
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
        given = {n: value for n, value in locals().items() if n not in ("self", "path", "verbose")}
        self._steps, self._verbose = Steps(Path(path).absolute(), _settings.checked(given)), verbose
        self._last: tuple[Any, ...] = ()  # what the last learner was made from, and that learner
        self._steps.run(self._check)
        self._say()

    @classmethod
    def open(cls, path: str | os.PathLike[str], **changes: Any) -> Self:
        """Continue a campaign with the settings that it has stored.

        Parameters
        ----------
        path : str or Path
            The file of the original table, or the campaign's store.
        **changes
            The arguments of `Campaign` that you want to change. They are stored, and also apply
            wherever else this campaign is open. A function or a model cannot be stored, so pass it
            again each time.
        """
        path = Path(path).absolute()
        named = re.fullmatch(r"(.*)-store.*(\.sqlite)", path.name)
        folder = Folder(path.with_name(named[1] + named[2]) if named else path)
        if not (best := fullest(folder.copies("store"))):
            raise FileNotFoundError(
                f"Found no {folder.path('store')}. To start a campaign, call Campaign(...)."
            )
        facts = best[1].facts
        stored = facts["settings"]
        original = folder.original.with_suffix(facts["suffix"]) if named else path
        if "labelers" in changes and len(as_list(changes["labelers"])) < 2:
            changes.setdefault("overlap", 0)
        campaign = cls(original, **_settings.reopened(stored, changes))
        now = _settings.storable(campaign._steps.settings)
        names = [*changes, *["descriptions"] * ("classes" in changes)]
        code = {n for n in now if _settings.PASS_AGAIN in (now[n], stored.get(n))}
        if news := {name: now[name] for name in now if name in names and name not in code}:
            campaign._steps.run(lambda state: state.facts["changes"].append(news))
        return campaign

    @property
    def table(self) -> pd.DataFrame:
        """The rows and their labels after the last step, as the campaign file shows them."""
        return self._steps.state.rows.table.copy()

    @property
    def target(self) -> str:
        """The name of the column of labels, as the table spells it."""
        return self._steps.state.rows.target

    @property
    def answers(self) -> pd.DataFrame:
        """Every answer ever collected, with its ``id``, ``label``, ``labeler`` and ``batch``.

        After `rename`, the column ``answered_as`` has the name that the labeler used. After
        `ask_again`, the column ``superseded`` marks the answers that no longer count.
        """
        state = self._steps.state
        rows, answers, spelled = state.rows, _exports.answers_table(state), state.spellings()
        ids = {i: cells.get(rows.id_column, i) for i, cells in state.deleted.items()}
        ids |= zip(rows.ids, rows.table[rows.id_column].tolist(), strict=True)
        return answers.drop(columns="replaces", errors="ignore").assign(
            id=[ids.get(row_id, row_id) for row_id in answers["id"]],
            label=[spelled[key(label)] for label in answers["label"]],
        )

    @property
    def spent(self) -> float:
        """The cost of the answers so far. Corrections and your own labels are free."""
        return self._steps.state.spent()

    @property
    def files(self) -> list[Path]:
        """The campaign's files, except the batches. The first is the store, which you must keep."""
        folder = self._steps.folder
        kinds = "store", "campaign", "answers", "sent", "ranked", "labeled"
        ties = [file.path for file in folder.batches("ties")]
        return [path for path in map(folder.path, kinds) if path.exists()] + ties

    def send(self, *, search: str | None = None) -> list[Path]:
        """Return the batch files that are waiting for answers, one per labeler.

        If no batch is waiting, this starts a new round and writes its files. At the end of the
        campaign, the list is empty. With ``pages``, each file has an HTML page beside it.

        A batch counts as returned once `collect` has taken any answer from it. Its unanswered rows
        keep their share of the budget, and their file is handed out again when there is no money
        left for a new batch.

        Parameters
        ----------
        search : str, optional
            A word or phrase that the text of this round's rows must contain. It replaces the
            campaign's own ``search`` for one round.
        """
        return self._act(partial(self._deal, search), _sending.to_hand_out)

    def collect(self) -> None:
        """Read the returned files beside the original, save their answers, and print a summary.

        Raises
        ------
        ValueError
            If a file has a problem. The answers in all other files are saved first. To fix a
            rejected file, correct it and put it back in the folder.
        """
        faults: list[str] = []

        def work(state: State) -> None:
            faults[:] = _collecting.collect(state, self._steps.folder)
            n_out = state.n_payable() - state.room()
            state.notes.append(f"{_money(state)}, with {n_out} answers still out.")

        self._act(work)
        self._steps.folder.warn_of_unread_files()
        if faults:
            raise ValueError("\n\n".join(faults))

    def correct(self, row_id: Any, label: Any) -> None:
        """Set a row's label yourself, as the campaign's owner. This costs nothing.

        Unlike an edit to the campaign file, this can also undo an earlier correction.

        Parameters
        ----------
        row_id
            The id of the row to correct.
        label
            The right label, which must be one of the campaign's classes.
        """

        def work(state: State) -> None:
            if as_text(row_id) not in state.rows.ids:
                raise ValueError(f"The table has no id {row_id}.")
            meant = state.rows.class_named(label)
            if state.answers.verdict(as_text(row_id)) != key(meant):
                state.add_answer(as_text(row_id), meant, OWNER)
                state.apply_answers()

        self._act(work)

    def rename(self, names: Mapping[Any, Any]) -> None:
        """Give classes new names, or merge them.

        The former names are still understood in batches, in tables and in ``classes``.

        Parameters
        ----------
        names : dict
            The new name for each old name. Two classes with the same new name are merged, for
            example by ``{"svn": "tools", "git": "tools"}``. To undo a merge, map a former name to
            itself: ``{"git": "git"}``.
        """
        self._act(lambda state: _classes.rename(state, names))

    def ask_again(self, ids: Iterable[Any]) -> None:
        """Buy a new answer for each of these rows in the next round, at the usual price.

        The new answer replaces the row's earlier ones, unless it is ``skip``. In a team, the row
        goes to a labeler who has not seen it, if there is one.

        Parameters
        ----------
        ids : list or DataFrame
            The ids of the rows, or a table that has the id column, such as ``report.suspects``.

        Raises
        ------
        ValueError
            If an id is unknown, or the budget cannot pay for all the rows. Nothing is ordered then.
        """
        if isinstance(ids, pd.DataFrame):
            ids = ids[require(ids, self._steps.state.rows.id_column)]
        texts = [as_text(row_id) for row_id in (ids if is_list_like(ids) else [ids])]
        self._act(lambda state: _sending.ask_again(state, texts))

    def second_opinions(self, n: int | None = None) -> None:
        """In the next round, have a second labeler answer each audit row that has only one answer.

        Both answers count as votes, and a tie is settled in the same way as on any shared row. The
        model plays no part in choosing the rows, so the audit stays unbiased.

        Parameters
        ----------
        n : int, optional
            The number of those rows to ask about, drawn at random. By default, all are asked.

        Raises
        ------
        ValueError
            If there is no other labeler, or the budget cannot pay. Nothing is ordered then.
        """
        if n is not None:
            check_count(n, "n")
        self._act(lambda state: _sending.second_opinions(state, n))

    def score(self) -> pd.DataFrame:
        """Score the current model on the audit sample, and return the table of `audit_score`."""
        return _scoring.score(self._current())

    def ranking(self) -> pd.DataFrame:
        """Rank the unlabeled rows with `rank_unlabeled`, and also save them as the ranked file."""
        ranked = _scoring.rank(self._current())
        write_file(ranked, self._steps.folder.path("ranked"))
        return ranked

    def export(self) -> pd.DataFrame:
        """Return every row with a label, and also save this table as the labeled file.

        The column ``source`` says whether a label came from ``"people"`` or from the ``"model"``.
        The column ``probability`` is the model's probability for that label.
        """
        labeled = _scoring.every_label(self._current())
        self._steps.export([], labeled)
        return labeled

    def model(self, *, needs_guesses: bool = True) -> Any:
        """Return the `final_model` for the labels so far: an estimator that takes raw tables.

        Parameters
        ----------
        needs_guesses : bool
            Whether the returned model expects the ``guess`` column in new rows too. If False, it is
            trained on the labels and the corrected guesses (distillation), and needs no such
            column.
        """
        learner = self._current()
        return (learner if needs_guesses else learner.without_guesses).estimator()

    def report(self, *, precision: float = 0.95) -> Report:
        """Show where the campaign stands, plot the audit's score by round, and return a `Report`.

        A notebook shows the report's tables as HTML. Anywhere else, the report is printed.

        Parameters
        ----------
        precision : float
            The share of the model's automatic decisions that must be right. The report looks for a
            confidence threshold at which the audit proves this.
        """
        if not 0 < precision < 1:
            raise ValueError(f"precision must lie between 0 and 1, not {precision!r}.")
        learner, state = self._current(), self._steps.state
        report = make_report(learner, state, _money(state), precision)
        report._show()
        return report

    def _check(self, state: State) -> None:
        """Refuse a wrong setting before anything is written."""
        state.rows.refuse_other_classes()
        if state.settings.pages and len(state.rows.known) < 2:
            raise ValueError(
                "pages=True needs classes=, because a page lists the classes to choose from."
            )
        learner = self._learner(state)
        strategy_for(learner, state.settings.strategy)
        learner.features.warn_of_free_text()
        if callable(state.settings.embed) and not self._steps.store.path.exists():
            one_text = learner.features.encoder.embed.samples[:1]
            Embedder(state.settings.embed, progress=False)(one_text)
        if state.n_payable() < 0:
            warn(
                f"{_money(state)}: the answers so far cost more than this budget. Raise it to go "
                "on."
            )

    def _deal(self, search: str | None, state: State) -> None:
        own, folder, pick = state.settings, self._steps.folder, None
        if (stored := state.facts["settings"]["budget"]) < own.budget:
            warn(
                f"This Campaign has a budget of {own.budget}, but one that was opened later stored "
                f"{stored}. To use the stored budget, call Campaign.open(path)."
            )
        again, learner = _sending.release_leavers(state, folder), self._learner(state)
        if not _sending.awaited(state):
            how = {"strategy": own.strategy, "search": own.search if search is None else search}
            pick = partial(pick_rows, learner, verbose=self._verbose, **how)
        elif search is not None:
            warn("A batch is still out, so the search is ignored. Collect that batch first.")
        _sending.deal_round(state, folder, again, pick)
        is_asked = state.rows.ids.isin([*state.answers.by_id, *(o.id for o in state.out())])
        n_unsent = sum(state.rows.audit & learner.features.copies.one_each(besides=is_asked))
        if n_unsent > max(state.room(), 0):
            warn(
                f"The budget cannot pay for the audit's last {n_unsent} rows. If the audit has "
                "grown, or rows were added to the table, its score will be biased toward the rows "
                "that already have a label. Raise the budget to complete it."
            )

    def _act(self, work: Callable, out: Callable[[State], list[Order]] | None = None) -> list[Path]:
        """Run a step, then write the exports and the batch files of the orders that are ``out``."""

        def with_ties(state: State) -> None:
            work(state)
            _sending.refer_ties(state)
            _pages.keep_marks(state)

        self._steps.run(with_ties)
        paths = self._steps.export(out(self._steps.state) if out else [])
        self._say()
        return paths

    def _current(self) -> Learner:
        self._steps.run()
        self._say()
        return self._learner(self._steps.state)

    def _learner(self, state: State) -> Learner:
        """Reuse the features where possible: they are slow, and change less often than labels."""
        own, rows, last = state.settings, state.rows, self._last
        if not last or last[0] is not state.cells or last[1] is not self._steps.settings:
            embed = own.embed
            if embed is not None:
                embed = Embedder(embed, self._steps.store, progress=self._verbose)
            features = Features(rows, drop=own.drop, embed=embed, guess=own.guess, model=own.model)
        elif last[2] == state.answers.all:
            return last[3]
        else:
            features = last[3].features
        learner = Learner(rows, features, positive=own.positive, model=own.model, seed=own.seed)
        self._last = state.cells, self._steps.settings, list(state.answers.all), learner
        return learner

    def _say(self) -> None:
        if self._verbose and self._steps.state.notes:
            print(*self._steps.state.notes, sep="\n")


def _money(state: State) -> str:
    return f"Spent {state.spent():,} of {state.settings.budget:,}"
