"""The embeddings file, which keeps the texts' vectors from one sitting to the next."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np


class VectorFile:
    """The vectors that one function has given, each under a 16-byte digest of its text."""

    def __init__(self, path: Path, embed: Callable) -> None:
        self._path, self._function = path, _name_of(embed)

    def read(self) -> dict[bytes, np.ndarray]:
        """Vectors of another function, or in a damaged file, are simply made again."""
        with (
            suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
            np.load(self._path) as kept,
        ):
            if kept["function"] == self._function:
                return dict(zip(map(bytes, kept["texts"]), kept["vectors"], strict=True))
        return {}

    def write(self, vectors: dict[bytes, np.ndarray]) -> None:
        texts = np.frombuffer(b"".join(vectors), dtype=np.uint8).reshape(-1, 16)
        draft = self._path.with_name(f".writing-{self._path.name}")
        np.savez(draft, function=self._function, texts=texts, vectors=list(vectors.values()))
        os.replace(draft, self._path)


def _name_of(function: Callable) -> str:
    code = getattr(getattr(function, "__code__", None), "co_names", ())
    return f"{getattr(function, '__qualname__', type(function).__qualname__)} {code}"
