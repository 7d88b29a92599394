"""The reader's function from texts to vectors, which is slow: it gets each text once."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import joblib
import numpy as np
from sklearn.preprocessing import normalize
from tqdm import tqdm

_CHUNK = 256
Vectors = dict[bytes, np.ndarray]  # by the digest of each text


class Embedder:
    """Gives vectors of length 1, and zeros for an empty text.

    It starts from the ``known`` vectors, and hands all of them to ``keep`` when it has made more.
    """

    def __init__(
        self,
        embed: Callable,
        known: Vectors | None = None,
        keep: Callable[[Vectors], None] | None = None,
        *,
        progress: bool = True,
    ) -> None:
        if not callable(embed):
            raise ValueError(f"embed must be a function from texts to vectors, not {embed!r}.")
        self._embed, self._vectors, self._keep, self._progress = embed, known or {}, keep, progress

    def __call__(self, texts: np.ndarray) -> np.ndarray:
        digests = [hashlib.md5(text.encode(errors="surrogatepass")).digest() for text in texts]
        new = {
            d: text
            for d, text in zip(digests, texts, strict=True)
            if text and d not in self._vectors
        }
        if new:
            self._add(new)
        if not self._vectors:
            raise ValueError("All the texts are empty.")
        nothing = np.zeros(self.width, dtype=np.float32)
        return np.array([self._vectors.get(digest, nothing) for digest in digests])

    @property
    def width(self) -> int:
        return len(next(iter(self._vectors.values())))

    def for_saving(self, text: str) -> "SavedEmbedder":
        return SavedEmbedder(self._embed, text, self(np.array([text], dtype=object))[0])

    def _add(self, new: dict[bytes, str]) -> None:
        digests, texts = list(new), list(new.values())
        bar = "{bar:20} {n:,}/{total:,} texts embedded, {remaining} left"
        with tqdm(
            total=len(new), bar_format=bar, file=sys.stdout, disable=not self._progress
        ) as done:
            try:
                for start in range(0, len(new), _CHUNK):
                    vectors = _vectors_of(self._embed, texts[start : start + _CHUNK])
                    if self._vectors and self.width != vectors.shape[1]:
                        raise ValueError(_CHANGED)
                    self._vectors.update(zip(digests[start:], vectors, strict=False))
                    done.update(len(vectors))
            finally:  # also what an interrupted run has got
                if self._keep and self._vectors:
                    self._keep(self._vectors)


class SavedEmbedder:
    """What a finished model holds: the function, and one vector by which to recognize it."""

    def __init__(self, embed: Callable, text: str, vector: np.ndarray) -> None:
        # Plain pickling cannot carry a lambda, or a notebook's function, to another process.
        self._embed = joblib.wrap_non_picklable_objects(embed)
        self._text, self._vector = text, vector

    def __call__(self, texts: np.ndarray) -> np.ndarray:
        # Knowing a vector's width, it refuses another width and takes texts that are all empty.
        embedder = Embedder(self._embed, {b"": self._vector}, progress=False)
        vectors = embedder(np.append(texts, np.array(self._text, object)))
        if vectors[-1] @ self._vector < 0.98 * (self._vector @ self._vector):
            raise ValueError(_CHANGED)
        return vectors[:-1]

    def __getstate__(self) -> dict[str, Any]:
        """A file gets no row's text: a neutral one takes its place, if the function knows it."""
        self(np.array([], dtype=object))
        text, vector = "", np.zeros_like(self._vector)
        with suppress(Exception):
            text, vector = _NEUTRAL, _vectors_of(self._embed, [_NEUTRAL])[0]
        return vars(self) | {"_text": text, "_vector": vector}


_NEUTRAL = "A sentence by which to recognize this encoder."
_CHANGED = (
    "embed gives other vectors than before. If you have changed its model, delete the campaign's "
    "embeddings file, and make the campaign and its model again."
)


def _vectors_of(embed: Callable, texts: list[str]) -> np.ndarray:
    vectors: Any = embed(texts)
    vectors = np.asarray(vectors.toarray() if hasattr(vectors, "toarray") else vectors, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise ValueError(
            f"embed must return a row of finite numbers for each text. For {len(texts)} texts it "
            f"returned shape {vectors.shape}."
        )
    return normalize(vectors)
