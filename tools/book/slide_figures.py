"""For the slides: ``![](figure:NAME)`` shows the figure of that name from the notebooks."""

import base64
from functools import cache
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from tools.notebooks import NOTEBOOKS, ROOT, figures, read


@cache
def figures_in(folder: Path) -> dict[str, tuple[str, bytes]]:
    notebooks = (read(folder / path.relative_to(ROOT)) for path in NOTEBOOKS)
    return {name: (alt, png) for notebook in notebooks for name, alt, png in figures(notebook)}


def insert_figures(app: Sphinx, doctree: nodes.document) -> None:
    app.env.metadata[app.env.docname]["orphan"] = True  # a deck is in no table of contents
    known = figures_in(Path(app.config.figures_from))
    for image in list(doctree.findall(nodes.image)):
        scheme, _, name = image["uri"].partition(":")
        if scheme != "figure":
            continue
        if name in known:
            image["alt"], png = known[name]
            image["uri"] = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        else:
            message = f"No notebook has a figure {name!r}. They have: {', '.join(sorted(known))}."
            logging.getLogger(__name__).warning(message, location=image)
            image.parent.remove(image)


def setup(app: Sphinx) -> None:
    app.add_config_value("figures_from", str(ROOT), "env")
    app.connect("doctree-read", insert_figures, priority=100)  # before Sphinx looks for the files
