"""The ids, labels, audit marks and copies in a DataFrame. It knows nothing of files."""
