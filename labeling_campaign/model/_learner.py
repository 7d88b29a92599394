"""The model that follows from a table's labels."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from labeling_campaign.model import _guesses
from labeling_campaign.model._features import Features
from labeling_campaign.model._text import NgramClassifier
from labeling_campaign.table import _labels
from labeling_campaign.table._rows import Rows
from utils import TooFewLabels, models
from utils._shared import (
    check_count,
    explaining_missing_probabilities,
    fit,
    held_out_probabilities,
    in_all_classes,
    lazy,
    learns_from_unlabeled_rows,
    seeded,
    warn_of_assumed_positive,
)


class Learner:
    """Learns from the labels outside the audit. A model is fitted when something first needs it."""

    def __init__(
        self, rows: Rows, features: Features, *, positive: Any, model: Any, seed: int
    ) -> None:
        check_count(seed, "seed", least=0)
        self.rows, self.features, self.seed = replace(rows, audit=features.audit), features, seed
        self.positive = None if positive is None else _labels.key(positive)
        if self.positive is not None and self.positive not in rows.known:
            if len(rows.known) > 1:
                raise ValueError(f"positive={positive!r} is not among {list(rows.known.values())}.")
            self.positive = None  # no answer has brought it yet

        self.model, self._is_recipe = model, model is None and features.encoder.embed is not None
        if self._is_recipe:
            self.model = models.text_logistic()
        elif model is None and features.text:
            names = rows.labels(rows.known)
            self.model = NgramClassifier(names, features.of_names(names))
        elif model is None:
            self.model = models.smooth_forest()

        self.guesses: Any = None  # the key of each row's guess
        if features.guess is not None:
            _guesses.refuse_useless(rows.table[features.guess], rows.known)
            self.guesses = _guesses.guess_keys(rows.table[features.guess], rows.known)

    def as_of(self, is_known: np.ndarray) -> "Learner":
        """With only these rows' labels to learn from, and without a slow last fit."""
        rows = replace(self.rows, keys=np.where(is_known | self.rows.audit, self.rows.keys, ""))
        model, positive = self.model, self.positive
        return Learner(rows, self.features, positive=positive, model=model, seed=self.seed)

    @lazy
    def chooser(self) -> Any:
        """The model that a strategy consults."""
        return self._fit(self.model)

    @lazy
    def fitted(self) -> Any:
        """The model that is scored, and handed over at the end."""
        chooser = self.chooser
        if not self._is_recipe:
            return chooser
        # The recipe suits labels that the text settles. Noisy ones need a stronger penalty instead.
        cautious = models.text_logistic().set_params(C=3)
        if self._log_loss(cautious) < self._log_loss(self.model):
            return self._fit(cautious)
        # Neighbors share their labels only if the text is all that there is to a row.
        return chooser if self.features.encoder.used_ else self._fit(models.spread_and_fit())

    def _held_out(self, model: Any) -> np.ndarray:
        """For each training row and known class, the probability from a fit without that row."""
        rows, training = self.rows, np.flatnonzero(self.rows.training)
        X, y = self.features.X[training], rows.labels(rows.keys[training])
        folds = KFold(min(5, len(y)), shuffle=True, random_state=0).split(y)
        with many_classes():
            return held_out_probabilities(model, X, y, folds, rows.labels(rows.known), self.seed)

    def _marks(self, keys: np.ndarray) -> np.ndarray:
        """For each training row, which known class its key names."""
        return keys[self.rows.training, None] == list(self.rows.known)

    def _log_loss(self, model: Any) -> float:
        return -np.mean(np.log(self._held_out(model)[self._marks(self.rows.keys)] + 0.001))

    def _fit(self, model: Any) -> Any:
        rows = self.rows
        if len(set(rows.keys[rows.training])) < 2:
            raise TooFewLabels("A model needs labels of two classes outside the audit sample.")
        with many_classes():
            return fit(
                seeded(model, self.seed),
                self.features.X_pool,
                np.flatnonzero(rows.labeled[~rows.audit]),
                rows.labels(rows.keys[rows.training]),
                learns_from_unlabeled_rows(model),
            )

    @lazy
    def is_constant(self) -> bool:
        """Whether the model tells no two rows apart, as a forest on a handful of labels may not."""
        if not hasattr(self.chooser, "predict_proba"):
            return False
        p = self.chooser.predict_proba(self.features.X[np.flatnonzero(self.rows.training)[:1000]])
        return bool(np.allclose(p, p[0]))

    @lazy
    def class_keys(self) -> np.ndarray:
        """The key of each column of `probabilities`."""
        keys = _labels.keys_of(pd.Series(self.fitted.classes_))
        return keys if self.guesses is None else np.array(list(self.rows.known), dtype=object)

    @lazy
    def _boost(self) -> float:
        is_guess, is_label = self._marks(self.guesses), self._marks(self.rows.keys)
        return _guesses.best_boost(self._held_out(self.model), is_guess, is_label)

    def probabilities(self, positions: np.ndarray) -> np.ndarray:
        if len(positions) == 0:
            return np.empty((0, len(self.class_keys)))
        X = self.features.X[positions]
        with explaining_missing_probabilities("A ranking"):
            if self.guesses is None:
                return self.fitted.predict_proba(X)
            p = in_all_classes(self.fitted, X, self.rows.labels(self.class_keys))
        return _guesses.boosted(p, self.guesses[positions, None] == self.class_keys, self._boost)

    def predict(self, positions: np.ndarray) -> np.ndarray:
        """The keys of the predicted labels."""
        if self.guesses is not None:
            return self.class_keys[self.probabilities(positions).argmax(axis=1)]
        return _labels.keys_of(pd.Series(self.fitted.predict(self.features.X[positions])))

    def wanted(self) -> str | None:
        """The key of the class that a ranking looks for, if there is one."""
        if self.positive is None and len(self.rows.known) == 2:
            warn_of_assumed_positive(list(self.rows.known.values()), "The ranking")
            return max(self.rows.known)
        return self.positive

    def estimator(self) -> Any:
        """All of it as one scikit-learn estimator, which takes a raw table."""
        features, fitted, encoder = self.features, self.fitted, copy(self.features.encoder)
        if encoder.embed is not None:
            encoder.embed = encoder.embed.for_saving(next(filter(None, features.texts)))
        is_densified = not features.text and not sparse.issparse(features.X)
        steps = [FunctionTransformer(sparse.csr_matrix.toarray)] * is_densified
        pipeline = make_pipeline(encoder, *steps, fitted)
        if self.guesses is None:
            return pipeline
        known = dict(zip(self.class_keys, self.rows.labels(self.class_keys).tolist(), strict=True))
        return _guesses.WithGuesses(pipeline, features.guess, known, self._boost)


@contextmanager
def many_classes() -> Iterator[None]:
    with warnings.catch_warnings():
        # Early on, most of many classes have one label, which scikit-learn takes for a mistake.
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield
