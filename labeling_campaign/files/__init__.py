"""Tables to and from CSV and XLSX files, as people really save them. It knows nothing of labels."""

from labeling_campaign.files._tables import read_table, write_table

__all__ = ["read_table", "write_table"]
