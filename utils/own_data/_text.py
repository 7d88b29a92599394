from labeling_campaign.model._encoder import RowEncoder
from labeling_campaign.model._text import NgramClassifier, _start

__all__ = ["NgramClassifier", "RowEncoder", "_start"]
