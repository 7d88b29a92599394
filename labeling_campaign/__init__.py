"""A real labeling campaign: from your own table or texts to labels, a model and a report.

`Campaign` keeps the budget and the files. The functions keep no state, and go from a table to a
table. Imports go one way, down this list, and from there to ``utils``:

1. ``campaign.py``, the functions beside it, and ``report/`` are what you call. ``_steps.py`` has
   the one pass that each of a campaign's methods makes.
2. ``older/`` imports a folder that has no store.
3. ``exchange/`` sends batches and exports out, and takes returned and edited files in.
4. ``store/`` holds what is true, in one SQLite file.
5. ``model/`` makes features, chooses rows and learns.
6. ``table/`` understands the ids, labels and columns of a DataFrame.
7. ``files/`` reads and writes CSV and XLSX.
"""

import utils

if not hasattr(utils, "_COURSE"):  # many projects have a utils.py of their own
    raise ImportError(f"{utils} hides the course's utils. Rename it, then restart Python.")

from labeling_campaign.batches import next_batch, start_campaign
from labeling_campaign.campaign import Campaign
from labeling_campaign.files import read_table, write_table
from labeling_campaign.merging import merge_labels
from labeling_campaign.report import Report
from labeling_campaign.results import TooFewLabels, audit_score, final_model, rank_unlabeled

__all__ = [
    "Campaign",
    "Report",
    "TooFewLabels",
    "audit_score",
    "final_model",
    "merge_labels",
    "next_batch",
    "rank_unlabeled",
    "read_table",
    "start_campaign",
    "write_table",
]
