"""The buttons under a notebook's title, and the one that leads to the repository."""

from html import escape
from pathlib import PurePosixPath
from urllib.parse import quote

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config


def colab_url(config: Config, docname: str) -> str:
    """Where Colab opens a notebook, or "" while no repository is recorded."""
    options = config.html_theme_options
    repository = options["repository_url"].removeprefix("https://github.com/")
    path = quote(f"{repository}/blob/{options['repository_branch']}/{docname}.ipynb")
    return repository and f"https://colab.research.google.com/github/{path}"


def show_repository(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    options["use_repository_button"] = bool(options["repository_url"])


def add_buttons(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    colab, name = colab_url(app.config, docname), escape(PurePosixPath(docname).name)
    links = [
        colab and f'<a href="{colab}">Open in Colab</a>',
        f'<a href="../downloads/{name}.ipynb" download>Download the notebook</a>',
        '<a href="../docs/running.html">How to run it</a>',
    ]
    row = nodes.raw("", f'<p class="buttons">{"".join(links)}</p>', format="html")
    next(doctree.findall(nodes.section)).insert(1, row)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", show_repository)
    app.connect("doctree-resolved", add_buttons)
