"""Turn rows into features, a model and the next rows to buy. No files or money are involved.

Saved models name the classes and functions of ``_embedding``, ``_encoder``, ``_guesses``,
``_recipe``, ``_saving``, ``_text`` and ``_text_model``, so those must stay importable.
"""
