"""The settings that _config.yml cannot express."""

import os
from typing import Any

from nbclient import NotebookClient
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment


def configure(app: Sphinx, config: Config) -> None:
    if os.environ.get("LABELING_BUDGET_STORED_OUTPUTS") == "1":
        config.nb_execution_mode = "off"
    # MyST-NB's own nb_merge_streams would print each state of a progress bar on a new line.
    NotebookClient.coalesce_streams = True  # type: ignore[assignment]
    # Jupyter Book puts every script in _static on every page. The games load their own.
    config.html_js_files = ["site.js"]


def every_page(app: Sphinx, env: BuildEnvironment, *changes: Any) -> set[str]:
    """Sphinx would skip an unchanged notebook, although utils or the repository has changed."""
    return env.found_docs


def setup(app: Sphinx) -> None:
    app.keep_going = True  # as --warningiserror --keep-going: report every warning, then fail
    app.connect("config-inited", configure)
    app.connect("env-get-outdated", every_page)
