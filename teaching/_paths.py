"""Paths on the teachers' command lines."""

import os
from pathlib import Path


def expanded(text: str) -> Path:
    return Path(os.path.expanduser(text))  # make quotes the path, so no shell has expanded its ~
