"""What is true of a campaign, in memory and in its SQLite file. No spreadsheet is read here.

Start with ``_history.py``, which is the schema. ``_state.py`` derives the labels and the money.
"""
