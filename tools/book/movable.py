"""Give four schematics a version that the reader can move, on the site only.

A page that holds such a still gets its toy, the colors and the scripts. The scripts put the movable
picture below the still, so without them nothing is missing.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances_argmin
from sphinx.application import Sphinx

from schematics import canvas, toys
from utils import spreading

Toy = dict[str, Any]

SHARED_SCRIPTS = ["draw", "model", "map", "movable"]
ARITHMETIC = {"votes": ["committee"], "dawid-skene": ["crowd"]}


def colors() -> dict[str, str]:
    classes = ["no", "yes", "no-wash", "yes-wash"]
    names = [*classes, "ink", "gray", "pale", "chosen", "model", "model-wash", "wrong"]
    return {name: getattr(canvas, name.upper().replace("-", "_")) for name in names}


def the_loop() -> Toy:
    """Chapter 4's two clouds, with few enough rows to tell them apart on a phone."""
    X, y = make_blobs(60, centers=[(-1.5, -0.7), (1.5, 0.7)], random_state=0)
    start = np.concatenate([np.flatnonzero(y == label)[:2] for label in (0, 1)])
    return {"X": X, "y": y, "start": start, "budget": 15, "C": 1}


def ink() -> Toy:
    groups = [toys.LEFT_GROUP, toys.RIGHT_GROUP, toys.BRIDGE]
    X = np.vstack(groups)
    pools = {"apart": X[: -len(toys.BRIDGE)], "bridged": X}
    graphs = {
        name: spreading.neighbor_graph(pool, n_neighbors=toys.N_NEIGHBORS).toarray()
        for name, pool in pools.items()
    }
    return {
        "X": X,
        "groups": np.repeat(["left", "right", "bridge"], [len(group) for group in groups]),
        "graphs": graphs,
        "labels": [toys.POURED.get(row, -1) for row in range(len(X))],
        "alpha": toys.ALPHA,
        "steps": spreading._STEPS,
    }


def votes() -> Toy:
    """Two classes with a wavy border. The rows lie near a grid, so that a finger can hit each."""
    rng = np.random.default_rng(0)
    grid = np.array([(x, y) for x in range(9) for y in range(6)])
    X = (grid + 0.5 + rng.uniform(-0.25, 0.25, grid.shape)) / [9, 6]
    X = rng.permutation(X)
    y = (X[:, 0] > 0.5 + 0.08 * np.sin(5 * X[:, 1])).astype(int)
    # The first labels are all near the top, which leaves the members a gap to argue about.
    places = [(0.15, 0.1), (0.35, 0.25), (0.15, 0.4), (0.7, 0.25), (0.95, 0.1)]
    start = pairwise_distances_argmin(places, X)
    return {"X": X, "y": y, "start": start, "budget": 10, "C": 30}


def dawid_skene() -> Toy:
    return {"labelers": toys.LABELERS, "answers": toys.ANSWERS}


TOYS: dict[str, Callable[[], Toy]] = {
    "the-loop": the_loop,
    "ink": ink,
    "votes": votes,
    "dawid-skene": dawid_skene,
}


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    for name, toy in TOYS.items():
        if f'id="schematic-{name}"' in context.get("body", ""):
            numbers = json.dumps(toy(), default=np.ndarray.tolist)
            app.add_js_file(None, body=f"const TOY = {numbers}, COLORS = {json.dumps(colors())};")
            for script in [*SHARED_SCRIPTS, *ARITHMETIC.get(name, []), name]:
                app.add_js_file(f"play/{script}.js", loading_method="defer")


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", add_scripts)
