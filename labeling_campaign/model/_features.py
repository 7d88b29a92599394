"""Choose a table's feature columns and encode them as a matrix. The encoding uses no labels."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from labeling_campaign._terminal import option, progress
from labeling_campaign.model._embedding import Embedder
from labeling_campaign.model._encoder import RowEncoder, stems_of
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import AUDIT, ROUND, find, require
from labeling_campaign.table._rows import Rows
from labeling_campaign.table._texts import texts_in
from utils.common.encoding import FREE_TEXT
from utils.common.errors import warn
from utils.common.lazy import lazy

_BLOCK = 100_000  # rows encoded at once, and the most that the encoder is fitted on
_TEXT_BLOCK = _LENDING_ROWS = 10_000
_MOST_DENSE_CELLS = 50_000_000
_VECTOR_IN_SEARCH = 0.3  # its length, beside stems of length 1


class Features:
    """A table's features, fitted on the rows outside the audit. Slow steps run on first use."""

    def __init__(
        self,
        rows: Rows,
        *,
        drop: Iterable[Any] = (),
        embed: Any = None,
        guess: Any = None,
        model: Any = None,
        verbose: bool = True,
        only_text: bool = False,
    ) -> None:
        table = rows.table
        self.text = [require(table, name) for name in rows.text]
        self.guess = None if guess is None else require(table, guess)
        reasons = {} if rows.id_column is None else {rows.id_column: "the id"}
        reasons |= {require(table, name): "dropped" for name in _labels.as_list(drop)}
        reasons |= {} if guess is None else {self.guess: "the guesses"}
        never = {rows.target, find(table, AUDIT), find(table, ROUND), *reasons}
        if clash := never.intersection(self.text) or {self.guess} & {rows.target}:
            raise ValueError(
                f"Column {clash.pop()!r} is named for two different purposes. Use it for only one."
            )
        if embed is not None and not self.text:
            raise ValueError(
                f"{option('embed')} needs {option('text')}, which names the columns to embed."
            )
        columns = [name for name in table.columns if name not in never and name not in self.text]
        columns = [] if only_text and self.text else columns
        for name in [name for name in columns if rows.repeats_the_labels(name)]:
            warn(f"Column {name!r} repeats the labels, so the model does not see it.")
            reasons[name] = "a copy of the labels"
            columns.remove(name)
        self._table = table[[*columns, *self.text]]

        self.texts = texts_in(table, self.text) if self.text else np.empty(0, dtype=object)
        self.copies, self.audit = rows.copies, rows.copies.of(rows.audit)
        pool = np.flatnonzero(~self.audit)
        if self.text and self.copies.is_empty[pool].all():
            raise ValueError(f"The columns {self.text} hold no text outside the audit sample.")
        if embed is not None and not isinstance(embed, Embedder):
            embed = Embedder(embed, progress=verbose)
        if embed is not None:  # from all over the table
            embed.samples = np.random.default_rng(0).permutation(self.texts[self.texts != ""])
        self.embed, self._sample = embed, self._table.iloc[pool[:: len(pool) // _BLOCK + 1]]
        self.column_encoder = RowEncoder(columns, [], None, ngrams=model is None).fit(self._sample)
        self.left_out = reasons | self.column_encoder.table_encoder_.left_out_
        self._free_text = [name for name, why in self.left_out.items() if why == FREE_TEXT]
        if not (self.column_encoder.used_ or self.text):
            hints = (f" To learn from text, pass {option('text', n)}." for n in self._free_text)
            raise ValueError(
                f"No column is left to learn from. Left out: {self.left_out}.{next(hints, '')}"
            )

    def warn_of_free_text(self) -> None:
        if names := self._free_text:
            warn(
                f"The model will not see the free text in {names}. To learn from it, name it in "
                f"{option('text')} before the first batch. To leave it out without this warning, "
                f"add it to {option('drop')}."
            )

    def of(self, positions: np.ndarray) -> Any:
        """Return some rows' features. A large table of texts is encoded only where it is needed."""
        return self._encoded(positions) if len(self.texts) > 2 * _TEXT_BLOCK else self.X[positions]

    @lazy
    def encoder(self) -> RowEncoder:
        """The encoder of whole rows. Its n-grams are slow, and a search does without them."""
        encoder = copy(self.column_encoder).set_params(text=self.text, embed=self.embed)
        return encoder.fit_text(self._sample)

    @lazy
    def X_for_search(self) -> Any:
        """The texts' stems and vectors, which are much quicker to make than `X`."""
        if self.embed is None:
            return stems_of(self.texts)
        vectors = self.embed(self.texts)
        vectors = _VECTOR_IN_SEARCH * normalize(vectors - vectors.mean(axis=0))
        return sparse.hstack([stems_of(self.texts), sparse.csr_matrix(vectors)], format="csr")

    @lazy
    def X(self) -> Any:
        X = self._encoded(np.arange(len(self._table)))
        fits_dense = not self.text and np.prod(X.shape) <= _MOST_DENSE_CELLS
        return X.toarray() if fits_dense else X  # not every model takes a sparse matrix

    @lazy
    def X_pool(self) -> Any:
        return self.X[~self.audit] if self.audit.any() else self.X

    def _encoded(self, positions: np.ndarray) -> Any:
        if self.embed is not None:
            self.embed(self.texts[positions])  # under one progress bar
        parts = gen_batches(len(positions), _TEXT_BLOCK if self.text else _BLOCK)
        parts = progress(list(parts), "Encoding the rows")
        X = [self.encoder.transform(self._table.iloc[positions[part]]) for part in parts]
        return sparse.vstack(X, format="csr") if sparse.issparse(X[0]) else np.vstack(X)

    def vector_in(self, X: Any) -> slice:
        """Return the columns that hold the texts' vectors."""
        stop = X.shape[1] - sum(len(ngrams.used) for ngrams in self.encoder.vectorizers_)
        return slice(stop - (self.embed.width if self.embed else 0), stop)

    def of_names(self, names: np.ndarray) -> Any:
        """Encode class names as rows. Each borrows its vector from ten texts with similar words."""
        words = self.encoder.ngrams_of([str(name).replace("_", " ") for name in names])
        pool = np.flatnonzero(~self.audit & ~self.copies.is_empty)
        X = self.of(pool[:: len(pool) // _LENDING_ROWS + 1])
        alike = (words @ X[:, -words.shape[1] :].T).toarray()
        alike[alike < np.sort(alike)[:, -10:][:, :1]] = 0
        lent = normalize(alike, norm="l1") @ X[:, : -words.shape[1]]
        return sparse.hstack([lent, words], format="csr", dtype=np.float32)
