"""Build the decks of teaching/slides into the site, once the notebooks have run."""

import shutil
import subprocess
import sys
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from tools.notebooks import ROOT


def build(decks: Path, notebooks: Path, output: Path) -> None:
    """Turn the Markdown in ``decks`` into slides, with the figures of ``notebooks``."""
    shutil.rmtree(output, ignore_errors=True)
    # A process of its own, since two Sphinx projects would share docutils' global state.
    command = [sys.executable, "-m", "sphinx", "-b", "revealjs", "-q", "-W", "--keep-going"]
    command += ["-c", str(ROOT / "teaching/slides"), "-D", f"figures_from={notebooks}"]
    sphinx = subprocess.run([*command, decks, output], cwd=ROOT, capture_output=True, text=True)
    if sphinx.returncode:
        raise SphinxError(f"The slides did not build:\n{sphinx.stderr}")
    shutil.rmtree(output / ".doctrees")


def add_slides(app: Sphinx, error: Exception | None) -> None:
    if not error:
        executed = app.outdir.parent / "jupyter_execute"
        build(ROOT / "teaching/slides", executed, app.outdir / "slides")


def setup(app: Sphinx) -> None:
    app.connect("build-finished", add_slides)
