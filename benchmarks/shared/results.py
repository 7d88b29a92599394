"""Print a result, and keep it where the book's page of measurements includes it."""

from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).parents[2] / "docs" / "results"
FEATURE_SETS = {"Protocol": False, "Known before": True}


def with_intervals(table: pd.DataFrame, digits: str) -> pd.Series:
    """Rows of (estimate, low, high) as text."""
    return table.apply(
        lambda row: "{0:{3}} ({1:{3}} to {2:{3}})".format(*row, digits).replace(
            "inf", "not reached"
        ),
        axis=1,
    )


def publish(name: str, table: pd.DataFrame) -> None:
    text = table.reset_index().fillna("").to_markdown(index=False, disable_numparse=True)
    print(f"\n{text}\n", flush=True)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(text + "\n", encoding="utf-8")
