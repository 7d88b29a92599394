"""Read and write CSV and XLSX as people really save them, and read RIS. No labels are involved."""

from labeling_campaign.files._tables import read_table, write_table

__all__ = ["read_table", "write_table"]
