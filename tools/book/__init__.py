"""The Sphinx extensions with which one `jupyter-book build .` makes the whole site."""
