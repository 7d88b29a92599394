"""Export what the interactive pages need from utils: colors, bank predictions and rated sentences.

All are written as scripts, since a page opened from a disk may not fetch a file.
"""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sphinx.application import Sphinx

import utils
from tools.notebooks import ROOT

STRATEGIES = ["random", "uncertainty", "stochastic"]
N_SEEDS = 4


def tally(model: Any, X: np.ndarray, y: np.ndarray) -> Any:
    """For each distinct score, highest first: the score, its customers and its subscribers."""
    groups = pd.Series(y).groupby(model.predict_proba(X)[:, 1]).agg(["size", "sum"])
    return list(groups[::-1].itertuples(name=None))


def predictions() -> dict[str, dict[int, list[Any]]]:
    """``[strategy][USD spent][seed]`` is the `tally` of that forest on that seed's test set."""
    forest = utils.models.forest()
    methods = {name: utils.Method(forest, getattr(utils.strategies, name)) for name in STRATEGIES}
    results = utils.compare(
        utils.bank_problem,
        methods,
        budget=500,
        metrics={"tally": tally},
        seeds=range(N_SEEDS),
        n_jobs=-1,
        progress=False,
    )
    tallies = results.groupby(["method", "spent"])["tally"].agg(list)
    return {name: tallies[name].to_dict() for name in STRATEGIES}


def sentences() -> list[dict[str, Any]]:
    """Twenty short review sentences, with easy and disputed ones in their usual mix."""
    reviews, ratings = utils.load_dataset("reviews"), utils.load_dataset("review_ratings")
    reviews["ratings"] = reviews["id"].map(ratings.groupby("id")["rating"].agg(sorted))
    reviews["model"] = reviews["p_negative_1"] > 0.5
    short = reviews[reviews["text"].str.len() <= 140]
    negative_ratings = (np.stack(short["ratings"]) < 0).sum(axis=1)
    groups = np.array_split(np.argsort(negative_ratings, kind="stable"), 20)
    rng = np.random.default_rng(0)
    drawn = short.iloc[rng.permutation([rng.choice(group) for group in groups])]
    return drawn[["id", "text", "ratings", "model"]].to_dict("records")


def fingerprint() -> str:
    """Changes whenever the predictions could."""
    sources = [Path(__file__), ROOT / "datasets/bank.csv.gz", *sorted(ROOT.glob("utils/*.py"))]
    content = b"".join(path.read_bytes() for path in sources) + repr(utils.versions()).encode()
    return hashlib.sha256(content).hexdigest()[:16]


def export(app: Sphinx) -> None:
    cached = ROOT / "_build/predictions" / f"{fingerprint()}.json"
    if not cached.exists():
        text = json.dumps(predictions(), separators=(",", ":"))
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(text)
    looks = {name: utils.plots.style(name) for name in STRATEGIES}
    styles = {"methods": looks, "classes": utils.plots.CLASS_COLORS}
    folder = app.outdir / "_static/play"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "predictions.js").write_text(f"const PREDICTIONS = {cached.read_text()};\n")
    (folder / "styles.js").write_text(f"const STYLES = {json.dumps(styles)};\n")
    (folder / "sentences.js").write_text(f"const SENTENCES = {json.dumps(sentences())};\n")
    shutil.copy(ROOT / "labeling_campaign/exchange/page/answering.js", folder)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", export)
    app.setup_extension("tools.book.movable")  # the interactive pictures inside the chapters
