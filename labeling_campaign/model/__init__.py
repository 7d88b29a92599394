"""From rows to features, a model and the next rows to buy. It knows nothing of files or money.

Saved models name the classes and functions of ``_embedding``, ``_encoder``, ``_guesses``,
``_recipe`` and ``_text``, so those must stay importable. ``utils/own_data.py`` has older addresses.
"""
