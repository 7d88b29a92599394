"""Run a real labeling campaign, from your own table or texts to labels, a model and a report.

`Campaign` keeps track of the budget and the files. The functions keep no state: each takes a table
and returns its result.

The package has layers. A layer may import only from those below it in this list, from
``_spelling.py``, and from the public names of ``utils`` and the helpers in ``utils.common``:

1. ``campaign.py``, the functions beside it, and ``report/`` are what you call. ``_steps.py`` has
   the read-and-save step that every method of a campaign runs, and ``_opening.py`` the first one.
   ``_finding.py`` has the rounds of a search.
2. ``older/`` upgrades a campaign of an earlier format, once.
3. ``exchange/`` writes batches and exports, and reads what `collect` and `update` take.
4. ``store/`` keeps the campaign's state in one SQLite file.
5. ``model/`` makes features, chooses rows and trains the classifier.
6. ``table/`` interprets the ids, labels and columns of a DataFrame.
7. ``files/`` reads and writes CSV and XLSX, and reads RIS.
"""

import utils

if not hasattr(utils, "_COURSE"):  # many projects have a utils.py of their own
    raise ImportError(f"{utils} hides the course's utils. Rename it, then restart Python.")

from labeling_campaign.batches import next_batch, start_campaign
from labeling_campaign.campaign import Campaign
from labeling_campaign.files import read_table, write_table
from labeling_campaign.merging import merge_labels
from labeling_campaign.model._saving import set_embed
from labeling_campaign.report import Report
from labeling_campaign.results import audit_score, final_model, rank_unlabeled
from utils import TooFewLabels

__version__ = utils.__version__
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
    "set_embed",
    "start_campaign",
    "write_table",
]
