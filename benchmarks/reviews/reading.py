"""How much reading a search saves on finished literature reviews, beside ASReview's default.

Each argument is a CSV file with the columns title, abstract and include, which is yes or no.
"""

import io
import sys
import warnings
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import utils
from benchmarks.shared.results import publish
from benchmarks.shared.searching import examples, fill, started
from benchmarks.shared.text_tasks import vectors_of

BATCH, SEEDS, TEXT = 25, range(5), ["title", "abstract"]


def wss(truth: np.ndarray, order: list[int]) -> float:
    """The work saved over random reading, if one could stop just as 95% have been found."""
    has_enough = np.cumsum(truth[order]) >= 0.95 * truth.sum()
    return 0.95 - (has_enough.argmax() + 1) / len(truth) if has_enough.any() else 0


def recall_when_quiet(truth: np.ndarray, order: list[int]) -> float:
    """The recall of a reader who stops after 50 negatives in a row."""
    answers = "".join(map(str, truth[order].astype(int)))
    return answers.partition("0" * 50)[0].count("1") / truth.sum()


def asreview_order(table: pd.DataFrame, truth: np.ndarray, seed: int) -> list[int]:
    import asreview
    from asreview.models.models import get_ai_config

    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    cycle.n_query = BATCH
    simulation = asreview.Simulate(table[TEXT], truth.astype(int), cycle, print_progress=False)
    simulation.label(examples(truth, seed))
    simulation.review()
    return simulation._results["record_id"].tolist()


def searched(table: pd.DataFrame, truth: np.ndarray, seed: int, **options: Any) -> dict[str, float]:
    order, answer, expected = examples(truth, seed), table["include"].to_numpy().take, None
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        options |= {"text": TEXT, "batch_size": BATCH, "seed": seed}
        campaign = started(Path(folder, "a.csv"), table, order, **options)
        while paths := campaign.send():
            order += fill(paths[0], answer)
            campaign.collect()
            if expected is None and len(order) >= len(table) / 3:
                expected = len(order) + int(campaign.report().reading_left or 0)
    plt.close("all")
    return {
        "wss": wss(truth, order),
        "saved": 1 - len(order) / len(table),
        "short": truth[order].sum() < options["recall"] * truth.sum(),
        "off": abs((expected or len(order)) - len(order)) / len(table),
    }


def one_seed(table: pd.DataFrame, vectors: dict[str, np.ndarray], seed: int) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    truth = (table["include"] == "yes").to_numpy()
    runs = {recall: searched(table, truth, seed, recall=recall) for recall in (0.95, 0.9, 0.8)}
    embedded = searched(
        table, truth, seed, recall=0.95, embed=lambda texts: [vectors[text] for text in texts]
    )
    theirs = asreview_order(table, truth, seed)
    when_quiet = recall_when_quiet(truth, theirs)
    return {
        "WSS@95, ASReview": wss(truth, theirs),
        "WSS@95, a search": runs[0.95]["wss"],
        "WSS@95, with the encoder": embedded["wss"],
        **{f"Saved with a proof of {recall:.0%}": runs[recall]["saved"] for recall in runs},
        "Saved at 95%, with the encoder": embedded["saved"],
        "Share of the runs that stopped short": np.mean(
            [run["short"] for run in (*runs.values(), embedded)]
        ),
        "Error of the reading left": runs[0.95]["off"],
        "Recall after 50 negatives in a row": when_quiet,
        "Share of those stops below 95%": when_quiet < 0.95,
    }


def main(files: list[str]) -> None:
    means, sizes = {}, {}
    for file in files:
        table, name = pd.read_csv(file)[[*TEXT, "include"]], Path(file).name.partition(".")[0]
        cells = table[TEXT].fillna("").to_numpy()
        texts = ["\n".join(filter(str.strip, row)) for row in cells]
        work = partial(one_seed, table, vectors_of(texts))
        means[name] = pd.DataFrame(utils.repeat(work, seeds=SEEDS, n_jobs=-1)).mean()
        sizes[name] = f"{len(table):,}; {np.sum(table['include'] == 'yes')}"
    results = pd.DataFrame(means).assign(Mean=lambda table: table.mean(axis=1))
    head = pd.DataFrame(sizes, index=["Records; relevant ones"])
    publish("search-reviews", pd.concat([head, results.map("{:.3f}".format)]).rename_axis("Review"))


if __name__ == "__main__":
    main(sys.argv[1:])
