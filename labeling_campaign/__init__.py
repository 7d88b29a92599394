"""Run a real labeling campaign, from your own table or texts to labels, a model and a report.

`Campaign` keeps track of the budget and the files. The functions keep no state: each takes a table
and returns its result.

The package has layers. A layer may import only from those below it in this list, from
``_spelling.py`` and ``_terminal.py``, and from the public names of ``utils`` and the helpers in
``utils.common``:

1. ``cli.py`` runs the command ``labeling-campaign``. ``_arguments.py`` has its options, and
   ``_commands.py`` its calls of `Campaign`.
2. ``campaign.py``, the functions beside it, and ``report/`` are what you call. ``_steps.py`` has
   the read-and-save step that every method of a campaign runs, and ``_opening.py`` the first one.
   ``_finding.py`` has the rounds of a search, and ``_status.py`` says where a campaign stands.
3. ``older/`` upgrades a campaign of an earlier format, once.
4. ``exchange/`` writes batches and exports, and reads what `collect` and `update` take.
5. ``store/`` keeps the campaign's state in one SQLite file.
6. ``model/`` makes features, chooses rows and trains the classifier.
7. ``table/`` interprets the ids, labels and columns of a DataFrame.
8. ``files/`` reads and writes CSV and XLSX, and reads RIS.
"""

from typing import TYPE_CHECKING

import utils

if not hasattr(utils, "_COURSE"):  # many projects have a utils.py of their own
    raise ImportError(f"{utils} hides the course's utils. Rename it, then restart Python.")

from utils import TooFewLabels
from utils.common.lazy import import_on_first_use

if TYPE_CHECKING:
    from labeling_campaign.batches import next_batch, start_campaign
    from labeling_campaign.campaign import Campaign
    from labeling_campaign.files import read_table, write_table
    from labeling_campaign.merging import merge_labels
    from labeling_campaign.model._saving import set_embed
    from labeling_campaign.report import Report
    from labeling_campaign.results import audit_score, final_model, rank_unlabeled

__version__ = utils.__version__
# The command's help and status must not wait for scikit-learn.
_HOMES = {
    "Campaign": "campaign",
    "Report": "report",
    "audit_score": "results",
    "final_model": "results",
    "merge_labels": "merging",
    "next_batch": "batches",
    "rank_unlabeled": "results",
    "read_table": "files",
    "set_embed": "model._saving",
    "start_campaign": "batches",
    "write_table": "files",
}
__all__ = ["TooFewLabels", *_HOMES]
__getattr__, __dir__ = import_on_first_use(__name__, _HOMES)
