"""The drawings of how each method works. `make schematics` draws them into the notebooks.

Each chapter has a file. In it, each public function draws the schematic of its name, and its
docstring is the alt text.
"""

import inspect
from base64 import b64encode
from collections.abc import Callable
from html import escape
from importlib import import_module
from io import BytesIO
from pathlib import Path

from PIL import Image

from schematics.canvas import Canvas

Drawing = Callable[[], Canvas]


def drawings() -> dict[str, Drawing]:
    found: dict[str, Drawing] = {}
    for stem in ["landing", *sorted(p.stem for p in Path(__file__).parent.glob("chapter*.py"))]:
        module = import_module(f"schematics.{stem}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                found[name.replace("_", "-")] = function
    return found


def alt_text(drawing: Drawing) -> str:
    return " ".join(str(drawing.__doc__).split())


def as_png(canvas: Canvas) -> bytes:
    """With a palette, a picture takes a third of the room in its notebook."""
    drawn, small = BytesIO(), BytesIO()
    canvas.figure.savefig(drawn, format="png")
    image = Image.open(drawn).convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE)
    image.save(small, "png", optimize=True, dpi=(canvas.figure.dpi,) * 2)
    return small.getvalue()


def cell_source(name: str, drawing: Drawing) -> str:
    """The picture is inside the cell, so it needs no other file and nothing has to run."""
    alt, png = escape(alt_text(drawing)), b64encode(as_png(drawing())).decode()
    return (
        f'<img class="schematic" id="schematic-{name}" alt="{alt}" width="600" '
        f'src="data:image/png;base64,{png}">'
    )
