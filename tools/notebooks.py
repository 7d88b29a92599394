"""Find and run the course's notebooks. As a command, it stores fresh outputs in them.

python -m tools.notebooks [chapters/04-uncertainty.ipynb ...]
"""

import base64
import html
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[1]
CHAPTERS = sorted((ROOT / "chapters").glob("*.ipynb"))
NOTEBOOKS = [*CHAPTERS, *sorted((ROOT / "teaching").glob("*.ipynb"))]
MAIN_FIGURE, MAIN_FIGURE_FILE = "tempting-and-fair", ROOT / "docs" / "main-figure.png"


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


class Exercise(NamedTuple):
    """Its number, such as "4.1", the code of its three cells, and the starter's tags."""

    name: str
    starter: str
    check: str
    solution: str
    tags: tuple[str, ...]

    @property
    def runs_on_the_page(self) -> bool:
        return "numpy-only" in self.tags


def exercises(notebook: NotebookNode) -> Iterator[Exercise]:
    parts = (tagged(notebook, tag) for tag in ("exercise", "check", "solution"))
    for starter, check, solution in zip(*parts, strict=True):
        (name,) = re.findall(r'check\("(.*?)"', check.source)
        (code,) = re.findall(r"```python\n(.*?)```", solution.source, flags=re.S)
        yield Exercise(name, starter.source, check.source, code, tuple(starter.metadata.tags))


def figures(notebook: NotebookNode) -> Iterator[tuple[str, str, bytes]]:
    """The name, the alt text and the PNG of each figure, and of each schematic."""
    for cell in notebook.cells:
        if drawn := re.search(r'alt="(.*?)".*"data:image/png;base64,(.*?)"', cell.source):
            yield cell.metadata.figure, html.unescape(drawn[1]), base64.b64decode(drawn[2])
        for output in cell.get("outputs", []):
            if png := output.get("data", {}).get("image/png"):
                yield cell.metadata.figure, cell.metadata.mystnb.image.alt, base64.b64decode(png)


def keep_figures_inline() -> None:
    """A kernel that inherits MPLBACKEND draws its figures elsewhere than in the notebook."""
    os.environ.pop("MPLBACKEND", None)


def execute(notebook: NotebookNode, folder: Path) -> NotebookNode:
    keep_figures_inline()
    client = NotebookClient(notebook, timeout=1800, record_timing=False, coalesce_streams=True)
    return client.execute(cwd=folder)


def with_version(notebook: NotebookNode, version: str) -> NotebookNode:
    """Name this version of the course in the set-up cell."""
    (cell,) = tagged(notebook, "setup")
    cell.source = re.sub(r'^VERSION = ".*"', f'VERSION = "{version}"', cell.source, flags=re.M)
    return notebook


def main() -> None:
    from utils import __version__  # not at the top: the tests use this module without the package

    for path in [Path(name) for name in sys.argv[1:]] or NOTEBOOKS:
        start = time.perf_counter()
        notebook = execute(with_version(read(path), __version__), path.parent)
        nbformat.write(notebook, path)
        for name, _, png in figures(notebook):
            if name == MAIN_FIGURE:
                MAIN_FIGURE_FILE.write_bytes(png)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
