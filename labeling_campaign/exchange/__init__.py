"""The files that go out to people, and the files that come back. No model is involved here.

Batches, their pages and the exports go out. There are two ways in: ``_collecting.py`` takes the
answers to orders, and ``_updating.py`` takes a table that the owner hands over.
"""
