"""The visual language of the schematics. Each shape and each color always means the same thing.

A canvas is 12 units wide, and y runs downward. A line of text is about 0.45 high, and a letter 0.2
wide. The type has one size, the smallest that can be read on a phone.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle, Wedge

from utils import plots

Point = tuple[float, float]

WIDTH = 12
TYPE_SIZE = 13
NO, YES = plots.CLASS_COLORS
NO_WASH, YES_WASH = "#C4BFE0", "#F3DFAE"
INK, GRAY, PALE = "#1C1C28", "#8A8A8A", "#D5D5DD"
CHOSEN, CHOSEN_WASH = plots.color("uncertainty"), "#FBE3D2"
MODEL, MODEL_WASH = plots.color("committee"), "#DFEEF8"
PEOPLE, PEOPLE_WASH = "#117733", "#E1F1E5"
WRONG = "#CC3311"
BOXES = {
    "data": (GRAY, "#F3F3F5"),
    "chosen": (CHOSEN, CHOSEN_WASH),
    "model": (MODEL, MODEL_WASH),
    "people": (PEOPLE, PEOPLE_WASH),
}


def xy(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return points[:, 0], points[:, 1]


class Canvas:
    def __init__(self, title: str, height: float) -> None:
        self.figure = Figure(figsize=(WIDTH / 2, height / 2), dpi=240, facecolor="white")
        FigureCanvasAgg(self.figure)
        self.ax = self.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
        self.ax.set_axis_off()
        self.text(WIDTH / 2, 0.45, title, bold=True)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        align: str = "center",
        *,
        bold: bool = False,
        color: str = INK,
        **look: Any,
    ) -> None:
        weight = "bold" if bold else "normal"
        look |= {"size": TYPE_SIZE, "family": "DejaVu Sans", "weight": weight, "color": color}
        self.ax.text(x, y, words, ha=align, va="center", zorder=9, **look)

    def box(
        self, x: float, y: float, width: float, height: float, words: str = "", kind: str = "data"
    ) -> None:
        """Gray for data, blue for a model, green for people, and orange for choosing rows."""
        edge, fill = BOXES[kind]
        corner, shape = (x - width / 2, y - height / 2), "round,pad=0,rounding_size=0.15"
        self.ax.add_patch(FancyBboxPatch(corner, width, height, shape, ec=edge, fc=fill, lw=1.3))
        self.text(x, y, words)

    def area(self, corner: Point, opposite: Point, color: Any, **look: Any) -> None:
        width, height = np.subtract(opposite, corner)
        self.ax.add_patch(Rectangle(corner, width, height, fc=color, **look))

    def line(self, xs: Any, ys: Any, color: str = INK, width: float = 1.5, **look: Any) -> None:
        self.ax.plot(xs, ys, color=color, lw=width, **look)

    def threshold(self, xs: Any, ys: Any) -> None:
        self.line(xs, ys, width=2, linestyle=(0, (3, 1.5)))

    def arrow(self, start: Point, end: Point, color: str = INK, *, bend: float = 0) -> None:
        look: dict[str, Any] = {"mutation_scale": 15, "lw": 1.6, "shrinkA": 0, "shrinkB": 0}
        path = f"arc3,rad={bend}"
        self.ax.add_patch(
            FancyArrowPatch(start, end, arrowstyle="-|>", connectionstyle=path, color=color, **look)
        )

    def span(self, left: float, right: float, y: float, color: str = INK) -> None:
        self.line([left, left, right, right], [y - 0.14, y, y, y - 0.14], color)

    def rows(
        self, xs: Any, ys: Any, labels: Any = -1, *, guessed: bool = False, size: float = 11
    ) -> None:
        """An indigo circle for no, a gold triangle for yes, and a gray dot for no label (-1).

        A model's guess has the same shape as a label, but is pale.
        """
        xs, ys, labels = np.broadcast_arrays(xs, ys, labels)
        looks = [
            (-1, "o", 0.5, GRAY, GRAY),
            (0, "o", 1, NO, NO_WASH),
            (1, "^", 1.15, YES, YES_WASH),
        ]
        for label, marker, scale, color, wash in looks:
            look: dict[str, Any] = {"marker": marker, "ms": size * scale, "zorder": 5}
            look |= {"mfc": wash if guessed else color, "mew": 0.6 * (label >= 0), "mec": INK}
            self.ax.plot(xs[labels == label], ys[labels == label], ls="", **look)

    def chosen(self, xs: Any, ys: Any, size: float = 17) -> None:
        """An orange ring marks a row that a strategy chose."""
        self.ax.plot(xs, ys, "o", ms=size, mfc="none", mec=CHOSEN, mew=2, zorder=6)

    def sampled(self, xs: Any, ys: Any, size: float = 15) -> None:
        """A black square marks a row that was drawn at random."""
        self.ax.plot(xs, ys, "s", ms=size, mfc="none", mec=INK, mew=1.3, zorder=6)

    def wrong(self, xs: Any, ys: Any, shift: float = 0.2) -> None:
        """A red cross on a row's shoulder marks an error."""
        place = np.add(xs, shift), np.subtract(ys, shift)
        self.ax.plot(*place, "X", ms=9, color=WRONG, mec="white", mew=0.4, zorder=7)

    def person(self, x: float, y: float) -> None:
        self.ax.add_patch(Circle((x, y - 0.2), 0.16, color=PEOPLE, zorder=4))
        self.ax.add_patch(Wedge((x, y + 0.34), 0.32, 180, 360, color=PEOPLE, zorder=4))

    def key(self, y: float, **meanings: str) -> None:
        """Say in one line what the marks mean, such as ``yes="subscribes"``."""
        marks: dict[str, Callable[[float], None]] = {
            "no": lambda x: self.rows(x, y, 0),
            "yes": lambda x: self.rows(x, y, 1),
            "unlabeled": lambda x: self.rows(x, y),
            "guessed_no": lambda x: self.rows(x, y, 0, guessed=True),
            "guessed_yes": lambda x: self.rows(x, y, 1, guessed=True),
            "wrong": lambda x: self.wrong(x, y, shift=0),
            "chosen": lambda x: self.chosen(x, y, 13),
            "sampled": lambda x: self.sampled(x, y, 13),
            "boundary": lambda x: self.line([x, x], [y - 0.2, y + 0.2], MODEL, 2),
        }
        widths = [0.9 + 0.195 * len(words) for words in meanings.values()]
        x = (WIDTH - sum(widths)) / 2 + 0.45
        for (mark, words), width in zip(meanings.items(), widths, strict=True):
            marks[mark](x)
            self.text(x + 0.35, y, words, "left")
            x += width
