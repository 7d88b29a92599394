"""Word advice for whoever reads it: as Python, or as the command and its options."""

import os
import shlex
import subprocess
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from tqdm import tqdm

T = TypeVar("T")


class Command(NamedTuple):
    program: str  # as it was started
    file: str  # the campaign's, as it was typed
    options: Collection[str]  # that this command takes, by their names in Python


running: ContextVar[Command | None] = ContextVar("running", default=None)


def option(name: str, value: Any = ...) -> str:
    """Return ``drop=`` or ``--drop``. A setting that the running command lacks points to `set`."""
    if not (command := running.get()):
        return f"{name}={'' if value is ... else repr(value)}"
    return _joined(_words(name, value)) if name in command.options else call("set", **{name: value})


def call(verb: str, *arguments: Any, **options: Any) -> str:
    """Return a call of a campaign's method, or the same as a command. ``...`` is any value."""
    if running.get():
        return f"`{line(verb, *arguments, **options)}`"
    shown = ["..." if value is ... else repr(value) for value in (*arguments, *options.values())]
    names = [""] * len(arguments) + [f"{name}=" for name in options]
    inside = ", ".join(name + value for name, value in zip(names, shown, strict=True))
    if verb == "set":
        return f"Campaign.open(path, {inside})"
    if verb == "start":
        return "Campaign(...)"
    return f"campaign.{verb}({inside})" if inside else f"campaign.{verb}"


def line(verb: str, *arguments: Any, **options: Any) -> str:
    """Return a command for the running campaign, quoted so that it can be pasted into a shell."""
    command = running.get()
    assert command
    words = [command.file, *map(str, arguments)]
    for name, value in options.items():
        words += _words(name, value) + ["..."] * (value is ...)
    return f"{command.program} {verb.replace('_', '-')} {_joined(words)}"


def progress(items: Iterable[T], what: str) -> Iterable[T]:
    """In a terminal, show a bar once the work has taken a second."""
    if not running.get():
        return items
    bar = "{desc} {bar:20} {percentage:.0f}%, {remaining} left"
    return tqdm(items, what, bar_format=bar, delay=1, leave=False, disable=None)


def _words(name: str, value: Any) -> list[str]:
    name = name.replace("_", "-")
    if value is ... or value is True:
        return [f"--{name}"]
    if value is False:
        return [f"--no-{name}"]
    if isinstance(value, dict):
        return [f"--{name}", *(f"{key}={each}" for key, each in value.items())]
    if value is None or value == []:
        return ["--clear", name]
    return [f"--{name}", *map(str, value if isinstance(value, list) else [value])]


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
