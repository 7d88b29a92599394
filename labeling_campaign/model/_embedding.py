"""Call the user's encoder. It is slow, so each text is embedded only once."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Self
from uuid import uuid4

import joblib
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import murmurhash3_32
from tqdm import tqdm

from utils.common.errors import warn

_CHUNK, _WIDEST = 256, 4096


class Embedder:
    """Returns vectors of length 1, and zeros for an empty text. A ``store`` caches them."""

    def __init__(self, embed: Any, store: Any = None, *, progress: bool = True) -> None:
        if not (callable(embed) or (isinstance(embed, str) and embed)):
            raise ValueError(f"embed must be a function or a model's name, not {embed!r}.")
        self._name = embed if isinstance(embed, str) else None
        self._embed = partial(_encode, embed) if self._name else embed
        self._store, self._progress, self._is_checked = store, progress, store is None
        self._encoder, self._vectors = "", dict[bytes, np.ndarray]()
        self.samples: Sequence[str] = ()  # texts by which to recognize the stored vectors' encoder

    def __call__(self, texts: Any) -> np.ndarray:
        digests = [*map(_digest, texts)]
        if self._store and not self._encoder:
            self._encoder, self._vectors = self._store.vectors()
        wanted = {digest: text for digest, text in zip(digests, texts, strict=True) if text}
        # A model that is known by its name is not loaded for the check alone.
        if not self._is_checked and (self._encoder != self._name or wanted.keys() - self._vectors):
            self._check_encoder()
        if new := {d: text for d, text in wanted.items() if d not in self._vectors}:
            self._add(new)
        if not self._vectors:
            raise ValueError("All the texts are empty.")
        nothing = np.zeros(self.width, dtype=np.float32)
        return np.array([self._vectors.get(digest, nothing) for digest in digests])

    @property
    def width(self) -> int:
        return len(next(iter(self._vectors.values()), ()))

    def for_saving(self, text: str) -> "SavedEmbedder":
        return SavedEmbedder(self._embed, text, self([text])[0])

    def _check_encoder(self) -> None:
        texts = list(islice((t for t in self.samples if _digest(t) in self._vectors), 3))
        kept = np.array([self._vectors[_digest(text)] for text in texts])
        if not (texts and _are_alike(_vectors_of(self._embed, texts, self.width), kept)):
            if texts:
                warn(
                    "embed returns different vectors than before, so the texts are embedded again."
                )
            self._encoder, self._vectors = self._name or uuid4().hex, {}
            self._store.add_vectors(uuid4().hex, {})
        elif self._name not in (None, self._encoder):
            self._encoder = str(self._name)
            self._store.add_vectors(self._encoder, self._vectors)
        self._is_checked = True

    def _add(self, new: dict[bytes, str]) -> None:
        digests, texts, blank = list(new), list(new.values()), list[str]()
        bar = "{bar:20} {n:,}/{total:,} texts embedded, {remaining} left"
        with tqdm(
            total=len(new), bar_format=bar, file=sys.stdout, disable=not self._progress
        ) as done:
            for start in range(0, len(new), _CHUNK):
                vectors = _vectors_of(self._embed, texts[start : start + _CHUNK], self.width)
                if self.width not in (0, vectors.shape[1]):
                    raise ValueError(_CHANGED)
                self._vectors |= (made := dict(zip(digests[start:], vectors, strict=False)))
                if self._store:  # at once, so that an interrupted run keeps what it has got
                    self._store.add_vectors(self._encoder, made)
                blank += [new[digest] for digest, vector in made.items() if not vector.any()]
                done.update(len(vectors))
        if blank:
            warn(f"embed returned only zeros for {len(blank)} texts, such as {blank[0][:60]!r}.")


class SavedEmbedder:
    """The encoder inside a finished model: the function, and one vector to recognize it by."""

    def __init__(self, embed: Callable, text: str, vector: np.ndarray) -> None:
        # Plain pickling cannot carry a lambda, or a notebook's function, to another process.
        self._embed = joblib.wrap_non_picklable_objects(embed)
        self._text, self._vector = text, vector

    def __call__(self, texts: np.ndarray) -> np.ndarray:
        # With one known vector, the embedder refuses another width and accepts all-empty texts.
        embedder = Embedder(self._embed, progress=False)
        embedder._vectors[b""] = self._vector
        vectors = embedder([*texts, self._text])
        if vectors[-1] @ self._vector < 0.98 * (self._vector @ self._vector):
            raise ValueError(_CHANGED)
        return vectors[:-1]

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # scikit-learn copies a model to fit it again, which writes no file

    def __getstate__(self) -> dict[str, Any]:
        """Save no row's text. A neutral sentence takes its place, if the function can embed it."""
        self(np.array([], dtype=object))
        _check_saving(self._embed)
        text, vector = "", np.zeros_like(self._vector)
        with suppress(Exception):
            text, vector = _NEUTRAL, _vectors_of(self._embed, [_NEUTRAL], len(vector))[0]
        return vars(self) | {"_text": text, "_vector": vector}


_NEUTRAL = "A sentence by which to recognize this encoder."
_CHANGED = "embed returns different vectors than before. Make the campaign and its model again."
_ADVICE = "To save only a name, set embed= to a model's name or to a function that you import."


def _check_saving(wrapped: Any) -> None:
    """Warn unless only a name is saved, because an API key could be anywhere in an object."""
    embed = getattr(wrapped, "_obj", wrapped)
    home = sys.modules.get(str(getattr(embed, "__module__", "")).removeprefix("__main__"))
    is_imported = getattr(home, getattr(embed, "__qualname__", ""), None) is embed
    if is_imported or getattr(embed, "func", None) is _encode:
        return
    try:
        joblib.hash(wrapped)
    except Exception as error:
        raise ValueError(f"embed cannot be saved with the model: {error}. {_ADVICE}") from error
    warn(
        "The saved model holds embed and everything that it uses, such as a client's API key. "
        f"{_ADVICE}"
    )


def _encode(name: str, texts: list[str]) -> np.ndarray:
    """Saved models refer to this function by its address."""
    return _model(name).encode(texts)


@lru_cache(1)
def _model(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError(
            f"embed={name!r} needs the course's extra 'encoders': pip install sentence-transformers"
        ) from error
    return SentenceTransformer(name)


def _digest(text: str) -> bytes:
    return hashlib.md5(text.encode(errors="surrogatepass")).digest()


def _are_alike(a: np.ndarray, b: np.ndarray) -> bool:
    return a.shape == b.shape and bool(np.linalg.norm(a - b, axis=1).max() < 0.15)


def _vectors_of(embed: Callable, texts: list[str], known_width: int) -> np.ndarray:
    vectors: Any = embed(texts)
    if sparse.issparse(vectors):
        vectors = vectors.tocoo()
        if _WIDEST < vectors.shape[1] != known_width:  # hashing preserves their similarities
            hashes = murmurhash3_32(vectors.col.astype(np.int32))
            places = vectors.row, abs(hashes) % (_WIDEST // 2)
            shape = vectors.shape[0], _WIDEST // 2
            vectors = sparse.coo_array((vectors.data * np.sign(hashes), places), shape)
        vectors = vectors.toarray()
    problem = "embed must return a row of finite numbers for each text"
    try:
        if hasattr(vectors, "detach") or isinstance(vectors, list):  # tensors may be on a GPU
            vectors = vectors if isinstance(vectors, list) else vectors.tolist()
            vectors = [row.tolist() if hasattr(row, "detach") else row for row in vectors]
        vectors = np.asarray(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{problem}, all of one length: {error}") from error
    if vectors.ndim != 2 or len(vectors) != len(texts):
        raise ValueError(f"{problem}. For {len(texts)} texts it returned shape {vectors.shape}.")
    if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
        raise ValueError(f"{problem}, but did not for {texts[is_finite.argmin()][:60]!r}.")
    return normalize(vectors)
