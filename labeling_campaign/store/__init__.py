"""What is true of a campaign, in memory and in its SQLite file. It reads no spreadsheet."""
