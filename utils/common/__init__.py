"""The helpers that both ``utils`` and the campaign tool need. No chapter imports them.

They are not on the API page, so they may change in any release.
"""
