"""Saved models name `TextModel` by this address. The code is in ``_text_model.py``."""

from labeling_campaign.model._text_model import TextModel

__all__ = ["TextModel"]
