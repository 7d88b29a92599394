"""A real labeling campaign, in which your table is the only state. Chapter 9 walks through it.

Use these functions through ``utils``: ``utils.read_table`` and so on.
"""

__all__: list[str] = []
