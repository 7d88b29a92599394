"""Read CSV, XLSX and RIS files as people really save them, and write tables. No labels here."""

from labeling_campaign.files._tables import read_table, write_table

__all__ = ["read_table", "write_table"]
