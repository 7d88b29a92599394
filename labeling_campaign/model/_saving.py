"""The pipeline that users save. Under another scikit-learn, it works or says what to do."""

import io
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import FrameType, FunctionType
from typing import Any

import numpy as np
import sklearn
from joblib.numpy_pickle import NumpyUnpickler
from scipy import sparse
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from labeling_campaign.model._embedding import SavedEmbedder


class CheckedPipeline(Pipeline):
    """A pipeline that saves its answers to made-up rows, which another version must repeat."""

    _failure: Exception | None = None  # set by `watch_released_file`

    def __getstate__(self) -> dict[str, Any]:
        answers = None
        with suppress(Exception):  # a clone is not fitted, and a slice has no classifier
            answers = self._answers()
        # The steps are saved as bytes, so that an error in loading them can be explained.
        file = io.BytesIO()
        pickler = _Pickler(file)
        pickler.dump(self.steps)
        return vars(self) | {
            "steps": file.getvalue(),
            "_set_aside": pickler.set_aside,
            "_saved_answers": answers,
            "_sklearn_version": sklearn.__version__,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("_sklearn_version")
        set_aside = state.pop("_set_aside", [])
        saved_answers = state.pop("_saved_answers", None)
        self.__dict__.update(state)
        with _explaining(version), warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)
            if self._failure:
                raise self._failure
            if isinstance(state["steps"], bytes):  # earlier releases saved a list
                self.steps = _Unpickler(state["steps"], set_aside).load()
            if version != sklearn.__version__:
                answers = self._answers()
                if saved_answers and not all(map(_agree, answers, saved_answers)):
                    raise ValueError("its predictions would differ")

    def _answers(self) -> list[np.ndarray]:
        """Return what the encoder and the classifier make of made-up input."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            X = encoder_of(self).made_up_features()
            is_sparse = sparse.issparse(X)
            X = X.toarray() if is_sparse else X
            encoded = X @ np.cos(np.arange(X.shape[1]))  # one number for each row
            # Made-up rows are much alike, so noise spreads them over the classifier's inputs.
            noise = np.random.RandomState(0).standard_normal(X.shape)  # the same in every NumPy
            X = (X + noise * np.geomspace(0.01, 2, len(X))[:, None]).astype(np.float32)
            X = sparse.csr_matrix(X) if is_sparse else X
            rest = self[1:]
            answers = [encoded, np.asarray(rest.predict(X)).astype(str)]
            if hasattr(rest, "predict_proba"):
                answers.append(rest.predict_proba(X))
            return answers


def set_embed(model: Any, embed: Callable[[list[str]], Any] | str) -> Any:
    """Give a loaded model its ``embed`` function again, and return the model.

    A saved model holds only the name of an encoder, or of a function that can be imported. Any
    other function could hold a key or your texts, so it is left out of the file.

    Parameters
    ----------
    model : estimator
        A model from `Campaign.model` or `final_model`. It is changed in place.
    embed : callable or str
        The encoder that the model was trained with. One that returns different vectors is refused.
    """
    encoder = encoder_of(model)
    if getattr(encoder, "embed", None) is None:
        raise ValueError(
            "set_embed takes a model that Campaign.model or final_model made with embed=."
        )
    encoder.embed = encoder.embed.using(embed)
    return model


def encoder_of(model: Any) -> Any:
    pipeline = getattr(model, "pipeline", model)  # `WithGuesses` has one inside
    if not isinstance(pipeline, Pipeline):
        return None
    first = pipeline[0]
    return first.estimator if isinstance(first, FrozenEstimator) else first


def watch_released_file(caller: FrameType) -> None:
    """If ``joblib.load`` is the caller, check the rest of the model that it is reading.

    Earlier releases saved a plain `Pipeline`. Creating its encoder is the only code of ours that is
    sure to run before the parts that can fail, so the check has to reach back to the loader.
    """
    loader = caller.f_locals.get("self")
    if not isinstance(loader, NumpyUnpickler):
        return
    # The pipeline around the encoder has been created, but is still empty.
    pipelines = [part for part in loader.memo.values() if type(part) is Pipeline and not vars(part)]
    if not pipelines:
        return
    loader.pipeline = pipelines[-1]  # kept on the loader, since a file may hold several in turn
    loader.pipeline.__class__ = CheckedPipeline

    def load_embed(unwrap: Callable, *args: Any) -> Any:
        try:
            return unwrap(*args)
        except Exception as error:
            if vars(
                loader.pipeline
            ):  # the model is complete, so this is another object in the file
                raise
            loader.pipeline._failure = error  # raised once the saved version has been read
            return None

    def find_class(module: str, name: str) -> Any:
        if not module.startswith(("sklearn.", "_loss")):
            found = NumpyUnpickler.find_class(loader, module, name)
            return partial(load_embed, found) if name == "_reconstruct_wrapper" else found
        version = _version_read_by(loader)
        with _explaining(version):
            found = NumpyUnpickler.find_class(loader, module, name)
        # Loading calls Tree, with arguments that depend on the version.
        return _explaining(version)(found) if name == "Tree" else found

    loader.find_class = find_class


def _version_read_by(loader: NumpyUnpickler) -> str | None:
    strings = [part for part in loader.memo.values() if isinstance(part, str)]
    if "_sklearn_version" not in strings:
        return None
    return strings[strings.index("_sklearn_version") + 1]


@contextmanager
def _explaining(version: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_other = version not in (None, sklearn.__version__)
        origin = f"with scikit-learn {version}" if is_other else "in another environment"
        raise ValueError(
            f"This model was saved {origin}, and does not work here, with scikit-learn "
            f"{sklearn.__version__}. Make it again with Campaign.open(...).model(), or install the "
            f"versions that it was saved with. (The cause: {error})"
        ) from error


def _agree(found: np.ndarray, saved: np.ndarray) -> bool:
    if saved.dtype.kind == "U":
        return np.array_equal(found, saved)
    return np.allclose(found, saved, atol=1e-4, equal_nan=True)


class _Pickler(pickle.Pickler):
    """Leaves embed and local code to the caller, which may be deepcopy or cloudpickle."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.set_aside: list[Any] = []

    def persistent_id(self, part: Any) -> int | None:
        is_code = isinstance(part, type | FunctionType)
        is_local = is_code and (part.__module__ == "__main__" or "<" in part.__qualname__)
        if not (is_local or isinstance(part, SavedEmbedder)):
            return None
        self.set_aside.append(part)
        return len(self.set_aside) - 1


class _Unpickler(pickle.Unpickler):
    def __init__(self, saved: bytes, set_aside: list[Any]) -> None:
        super().__init__(io.BytesIO(saved))
        self._set_aside = set_aside

    def persistent_load(self, position: int) -> Any:
        return self._set_aside[position]
