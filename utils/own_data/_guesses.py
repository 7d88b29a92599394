from labeling_campaign.model._guesses import WithGuesses

__all__ = ["WithGuesses"]
