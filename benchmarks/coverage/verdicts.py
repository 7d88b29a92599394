"""Whether a verdict comes true: on rows that the campaign never saw, and with more money."""

import warnings
from functools import partial
from typing import Any

import pandas as pd
from sklearn.metrics import roc_auc_score

import utils
from benchmarks.coverage.campaigns import played
from benchmarks.shared.results import publish
from benchmarks.shared.text_tasks import task

BUDGET, MORE, N_SEEDS = 500, 250, 20
CASES = ["Banking77", "inbox", "digits", "spambase", "bank", "bank, shuffled labels"]
ON_MORE_LABELS = {
    "are likely to help": "Likely to help",
    "cannot tell whether more": "Cannot tell",
    "unlikely to help": "Unlikely to help much",
}


def case(name: str, seed: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return up to 6,000 rows with their true ``label``, and the campaign's settings."""
    settings: dict[str, Any] = {}
    if name == "Banking77":
        table, settings = task(name).pool, {"text": "text", "embed": task(name).embed}
    elif name == "inbox":
        table = utils.load_dataset(name).rename(columns={"topic": "label"})[["text", "label"]]
        settings = {"text": "text"}
    else:
        table = utils.load_dataset(name.partition(",")[0]).drop(columns="duration", errors="ignore")
        table = table.rename(columns={table.columns[-1]: "label"})
    table = table.sample(min(len(table), 6000), random_state=seed, ignore_index=True)
    if "shuffled" in name:
        table["label"] = table["label"].sample(frac=1, random_state=seed).to_numpy()
    return table, settings


def true_score(model: Any, test: pd.DataFrame) -> float:
    if len(model.classes_) > 2:
        return model.score(test, test["label"])
    return roc_auc_score(test["label"], model.predict_proba(test)[:, 1])


def one_campaign(name: str, seed: int) -> dict[str, Any]:
    table, settings = case(name, seed)
    pool, test = table[: 2 * len(table) // 3], table[2 * len(table) // 3 :]
    play = partial(played, pool, pool["label"].to_numpy().take, seed=seed, **settings)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        with play(budget=BUDGET) as campaign:
            verdict, model = campaign.report(show=False).verdict, campaign.model()
        with play(budget=BUDGET + MORE) as campaign:
            gain = true_score(campaign.model(), test) - true_score(model, test)
    said = (short for words, short in ON_MORE_LABELS.items() if words in verdict)
    return {
        "Campaign": name,
        "verdict": next(said, "No score"),
        "gain": 100 * gain,
        "works": "That is better than" in verdict or "ranking beats chance" in verdict,
    }


def main() -> None:
    runs = pd.DataFrame(
        run
        for name in CASES
        for run in utils.repeat(partial(one_campaign, name), seeds=range(N_SEEDS), n_jobs=-1)
    )
    by_case = runs.groupby("Campaign", sort=False)
    table = by_case["works"].sum().map(f"{{}} of {N_SEEDS}".format).to_frame("Said to work")
    for verdict in ON_MORE_LABELS.values():
        gains = runs[runs["verdict"] == verdict].groupby("Campaign")["gain"]
        table[verdict] = gains.apply(lambda g: f"{len(g)}: {g.mean():+.1f}, {(g >= 2).sum()} large")
    publish("coverage-verdicts", table)


if __name__ == "__main__":
    main()
