"""The command ``labeling-campaign``: the verbs of `Campaign`, in a terminal."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from labeling_campaign._arguments import parser
from labeling_campaign._terminal import Command, running

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def main(arguments: Sequence[str] | None = None, program: str = "labeling-campaign") -> int:
    """Run one command, and return its exit code."""
    options = vars(parser(program).parse_args(arguments))
    verb, file = options.pop("verb").replace("-", "_"), options.pop("file")
    with _speaking_as(Command(program, file, options.pop("takes"))):
        try:
            from labeling_campaign import _commands  # the help has no need of pandas

            _commands.run(verb, file, options)
        except KeyboardInterrupt:
            print("Stopped. A step is saved whole or not at all.", file=sys.stderr)
            return 130
        except BrokenPipeError:  # whoever read the output, such as `head`, has enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return 141
        except Exception as error:
            print(f"Error: {_in_words(error)}", file=sys.stderr)
            return 1
    return 0


def _in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    if isinstance(error, ValueError | OSError | ImportError):
        return str(error)
    return f"The command failed with {type(error).__name__}: {error}"


@contextmanager
def _speaking_as(command: Command) -> Iterator[None]:
    """Word advice for this command, and print each warning once, without a line of Python."""
    said = set[str]()

    def show(message: Warning | str, *where: object, **more: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            print(f"Warning: {message}", file=sys.stderr)

    token = running.set(command)
    with (
        warnings.catch_warnings(action="always", category=UserWarning),
        redirect_stdout(_OnlyText(sys.stdout)),
        redirect_stderr(_OnlyText(sys.stderr)),
    ):
        warnings.showwarning = show
        try:
            yield
        finally:
            running.reset(token)


class _OnlyText(io.TextIOBase):
    """A cell must not send codes to the terminal, or stop a command with a letter that it lacks."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        shown = _CONTROLS.sub("?", text).encode(encoding, "replace").decode(encoding)
        self._stream.write(shown)
        self._stream.flush()  # or a log would have the warnings out of order
        return len(text)

    def isatty(self) -> bool:
        return self._stream.isatty()
