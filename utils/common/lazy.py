"""Attributes that are computed, or imported, when they are first read."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """A cached property with no lock. Python 3.11's own shares one lock, which deadlocks Dask."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        # From now on, the instance's own attribute is found first.
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


def import_on_first_use(package: str, homes: dict[str, str]) -> tuple[Callable, Callable]:
    """Return a package's ``__getattr__`` and ``__dir__``. ``homes`` has each name's module."""
    names = vars(sys.modules[package])

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name]}")
        return names.setdefault(name, module if name == homes[name] else getattr(module, name))

    return find, lambda: sorted({*names, *homes})
