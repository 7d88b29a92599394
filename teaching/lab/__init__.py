"""Notebooks that claim a win, with hidden flaws and a measured key. See teaching/guide.md."""
