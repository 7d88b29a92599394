"""Where the model errs on the audit: each class's precision and recall, and the confused pairs."""

from collections import Counter

import numpy as np
import pandas as pd

from labeling_campaign.model._learner import Learner
from labeling_campaign.report._audit_intervals import share
from labeling_campaign.report._parts import Report
from labeling_campaign.report._scoring import scored_rows

_COLUMNS = [f"{name}{end}" for name in ("precision", "recall") for end in ("", "_low", "_high")]


def add_classes(report: Report, learner: Learner) -> None:
    rows, audited = learner.rows, scored_rows(learner)
    truth, predicted = rows.keys[audited], learner.predict(audited)
    is_right, table = truth == predicted, []
    for key in rows.known:
        precision, recall = (_share(is_right[keys == key]) for keys in (predicted, truth))
        table.append([np.sum(truth == key), *precision, *recall])
    by_class = pd.DataFrame(table, list(rows.known.values()), ["rows", *_COLUMNS])
    report.by_class = by_class.sort_values("rows", ascending=False, kind="stable")

    pairs = Counter(zip(truth[~is_right], predicted[~is_right], strict=True)).most_common()
    report.confused = pd.DataFrame(
        [(rows.known[label], rows.known[said], n) for (label, said), n in pairs],
        columns=["label", "predicted", "rows"],
    )


def _share(is_hit: np.ndarray) -> list[float]:
    return share(is_hit) if len(is_hit) else [np.nan] * 3
