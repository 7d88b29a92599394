"""The import of a folder that has no store: one of format 1 or 2, or one whose store is lost.

It runs once, and writes nothing. Only here are the answers and sent files read.
"""

from labeling_campaign.older._importing import has_files, import_folder
from labeling_campaign.older._ledgers import former_names

__all__ = ["former_names", "has_files", "import_folder"]
