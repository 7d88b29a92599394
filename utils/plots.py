"""The course's figures. A method keeps one color, marker and line style through the whole book."""

import math
from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from utils.intervals import mean_interval

__all__ = ["CLASS_COLORS", "color", "intervals", "learning_curves", "style", "toy", "use_style"]

#: The colors of "no" and "yes". No method uses them.
CLASS_COLORS = ("#332288", "#DDAA33")

_STYLES = {  # Okabe and Ito's palette and Paul Tol's, which color-blind readers can tell apart
    "random": ("#555555", "o", "--"),
    "uncertainty": ("#D55E00", "s", "-"),
    "margin": ("#D55E00", "s", "-"),  # the same strategy, on two classes
    "committee": ("#0072B2", "^", "-."),
    "self-training": ("#56B4E9", "v", ":"),
    "label spreading": ("#CC79A7", "D", ":"),
    "margin + spreading": ("#8C613C", "<", ":"),
    "stochastic": ("#009E73", "P", "-"),
    "recommended": ("#009E73", "P", "-"),
    "diverse": ("#999933", "X", "-."),
    "greedy": ("#882255", "*", ":"),
    "words": ("#999999", "h", ":"),  # random rows, on two kinds of features
    "embeddings": ("#555555", "o", "--"),
    "typical rows": ("#44AA99", "d", "-"),
}
_SPARE = [("#000000", "h", "-"), ("#8C613C", "<", "--"), ("#AA4499", ">", "-.")]
_AXIS_NAMES = {
    "spent": "USD spent",
    "labels": "Labels bought",
    "positives": "Subscribers reached",
    "f1": "F1 at threshold 0.5",
    "f1_equal_calls": "F1 at equal calls",
    "average_precision": "Average precision",
    "roc_auc": "ROC AUC",
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
}


def use_style() -> None:
    """Set Matplotlib's defaults: large type, and a white background that also suits a dark page."""
    import seaborn as sns  # slow to import, and worker processes never draw

    sns.set_theme(
        style="whitegrid",
        palette=["#777777"],
        rc={
            "figure.figsize": (7.5, 4.2),
            "figure.dpi": 110,
            "figure.facecolor": "white",
            "figure.constrained_layout.use": True,
            "figure.titlesize": 13,
            "figure.titleweight": "bold",
            "axes.titlesize": 12,
            "axes.titleweight": "bold",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.color": "#E8E8E8",
            "font.sans-serif": ["DejaVu Sans"],
        },
    )
    if "inline" in plt.get_backend():  # in a notebook: twice the pixels, for phones and projectors
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("retina")


def style(method: str) -> dict[str, Any]:
    """Return a method's ``color``, ``marker`` and ``linestyle``, as keywords for Matplotlib.

    Parameters
    ----------
    method : str
        The method's name. Anything after a comma is ignored, and an unknown name is black.
    """
    return _styles([method])[method]


def color(method: str) -> str:
    """Return the color that a method has throughout the book.

    Parameters
    ----------
    method : str
        The method's name. Anything after a comma is ignored, and an unknown name is black.
    """
    return style(method)["color"]


def learning_curves(
    results: pd.DataFrame,
    metric: str,
    *,
    title: str = "",
    x: str = "spent",
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw each method's mean score against the money spent, with a 95% band over the seeds.

    Parameters
    ----------
    results : DataFrame
        The table that `utils.compare` returned. A method with a single round is drawn as a point.
    metric : str
        The name of the column to put on the vertical axis.
    title : str
        The title of the plot.
    x : str
        The name of the column to put on the horizontal axis.
    legend : bool
        Whether to draw a legend.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.
    """
    ax = ax or plt.subplots()[1]
    for name, look in _styles(results["method"].unique()).items():
        runs = results[results["method"] == name]
        curve = mean_interval(runs.pivot(index="seed", columns=x, values=metric))
        if len(curve) == 1:
            look = look | {"linestyle": "none", "markersize": 8}
            ax.vlines(curve.index, curve["low"], curve["high"], color=look["color"])
        else:
            band = curve.index, curve["low"], curve["high"]
            ax.fill_between(*band, color=look["color"], alpha=0.12, linewidth=0)
        ax.plot(curve["mean"], label=name, **look)
    ax.set(xlabel=_AXIS_NAMES.get(x, x), ylabel=_AXIS_NAMES.get(metric, metric), title=title)
    if legend:
        ax.legend()
    return ax


def intervals(
    panels: Mapping[str, pd.DataFrame],
    *,
    title: str = "",
    xlabel: str = "Gain over random, with its 95% interval",
    sharex: bool = True,
) -> list[Axes]:
    """Draw means with their intervals beside a line at zero, in one panel for each table.

    Parameters
    ----------
    panels : dict of str to DataFrame
        Each panel's title and its table, such as from `utils.paired_gain`. All need the same rows.
    title : str
        The title of the whole figure.
    xlabel : str
        The label of the horizontal axis.
    sharex : bool
        Whether all panels use the same horizontal scale.
    """
    names = next(iter(panels.values())).index
    n_columns = min(len(panels), 2)  # any more could not be read on a phone
    n_rows = math.ceil(len(panels) / n_columns)
    size = (7.5, 1.3 + n_rows * (0.6 + 0.3 * len(names)))
    figure, grid = plt.subplots(n_rows, n_columns, figsize=size, sharex=sharex, sharey=True)
    axes = list(np.ravel(grid))
    if len(axes) > len(panels):
        axes.pop().remove()
    for ax, (heading, table) in zip(axes, panels.items(), strict=True):
        ax.tick_params(labelbottom=True)
        ax.axvline(0, color="black", linewidth=1)
        for height, (name, look) in enumerate(_styles(names).items()):
            mean, low, high = table.loc[name, ["mean", "low", "high"]]
            ax.hlines(height, low, high, color=look["color"], linewidth=2.5)
            ax.plot(mean, height, markersize=8, **look)
        ax.xaxis.set_major_locator(MaxNLocator(3))
        ax.set_yticks(range(len(names)), names)
        ax.set(title=_AXIS_NAMES.get(heading, heading), ylim=(len(names) - 0.5, -0.5))
    figure.suptitle(title)
    figure.supxlabel(xlabel, fontsize=12)
    return axes


def toy(
    X: np.ndarray,
    y: np.ndarray,
    rows: Any = (),
    *,
    model: Any = None,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw a pool with two features and two classes as gray dots, and show some of its labels.

    Parameters
    ----------
    X : ndarray of shape (rows, 2)
        The two features of every row.
    y : ndarray
        The class of every row. Class 0 is drawn as an indigo circle, and 1 as a gold triangle.
    rows : array-like of int
        The positions of the rows whose labels are shown.
    model : classifier, optional
        A fitted classifier, whose probabilities shade the background and whose boundary is drawn.
    title : str
        The title of the plot.
    ax : Axes, optional
        The axes to draw on. By default, a new figure is made.
    """
    ax = ax or plt.subplots()[1]
    if model is not None:
        edges = np.linspace(X.min(axis=0) - 0.3, X.max(axis=0) + 0.3, 120).T
        across, up = np.meshgrid(*edges)
        grid = np.column_stack([across.ravel(), up.ravel()])
        p = model.predict_proba(grid)[:, 1].reshape(up.shape)
        shades = LinearSegmentedColormap.from_list("classes", ["#C4BFE0", "white", "#F3DFAE"])
        ax.pcolormesh(across, up, p, cmap=shades, vmin=0, vmax=1)
        if p.min() < 0.5 < p.max():
            ax.contour(across, up, p, levels=[0.5], colors="black", linewidths=1.2)
    ax.scatter(X[:, 0], X[:, 1], s=9, color="#909090", linewidths=0)
    rows = np.asarray(rows, dtype=int)
    size = 70 if len(rows) < 100 else 25
    for label, marker in enumerate("o^"):
        shown = rows[y[rows] == label]
        x1, x2 = X[shown].T
        ax.scatter(x1, x2, s=size, color=CLASS_COLORS[label], marker=marker, ec="black", lw=0.5)
    ax.set(title=title, xticks=[], yticks=[])
    return ax


def _styles(methods: Any) -> dict[str, dict[str, Any]]:
    styles, n_unknown = {}, 0
    for name in methods:
        look = _STYLES.get(str(name).split(",")[0].lower())
        if look is None:
            look = _SPARE[n_unknown % len(_SPARE)]
            n_unknown += 1
        styles[name] = dict(zip(("color", "marker", "linestyle"), look, strict=True))
    return styles
