"""The settings that _config.yml cannot express."""

import os
from typing import Any

from nbclient import NotebookClient
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from tools.notebooks import keep_figures_inline


def configure(app: Sphinx, config: Config) -> None:
    keep_figures_inline()
    if os.environ.get("LABELING_BUDGET_STORED_OUTPUTS") == "1":
        config.nb_execution_mode = "off"
    # MyST-NB's own nb_merge_streams would print each state of a progress bar on a new line.
    NotebookClient.coalesce_streams = True  # type: ignore[assignment]
    # Jupyter Book puts every script in _static on every page. The games load their own.
    config.html_js_files = ["site.js"]
    # The rules for print override those for the screen, so they come last.
    config.html_css_files.sort(key=lambda entry: entry == "print.css")


def every_page(app: Sphinx, env: BuildEnvironment, *changes: Any) -> set[str]:
    """Sphinx would skip an unchanged notebook, although utils or the repository has changed."""
    return env.found_docs


def write_root(app: Sphinx) -> None:
    """Jupyter Book's own redirect names no icon, so a browser would ask the host for one."""
    (app.outdir / "index.html").write_text(
        f'<link rel="icon" href="{app.config.html_favicon}" />\n'
        f'<meta http-equiv="Refresh" content="0; url={app.config.root_doc}.html" />\n',
        encoding="utf-8",
    )


def setup(app: Sphinx) -> None:
    app.keep_going = True  # as --warningiserror --keep-going: report every warning, then fail
    app.connect("config-inited", configure)
    app.connect("builder-inited", write_root)
    app.connect("env-get-outdated", every_page)
