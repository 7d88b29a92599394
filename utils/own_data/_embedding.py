from labeling_campaign.model._embedding import SavedEmbedder

__all__ = ["SavedEmbedder"]
