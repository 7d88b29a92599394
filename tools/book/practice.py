"""Let a reader solve the exercises and answer the quizzes on the page.

The scripts in _static/practice work on the cells as they stand, so without them nothing is missing.
"""

import json
import shutil
from pathlib import Path
from textwrap import indent
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from sphinx.application import Sphinx
from sphinx.util import logging

from tools.book.runtime.fetch import NotFetched, fetch
from tools.notebooks import CHAPTERS, ROOT, exercises, read, tagged

DOWNLOADS = ["pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"]
DOWNLOADS += ["numpy.zip", "checks.zip"]
CHAPTER_SCRIPTS = ["quiz", "python", "code-box", "notebook", "exercises"]
NOT_FETCHED = """
Python for the exercises could not be fetched, so this build shows them without an editor.
The rest of the site is complete. The next build tries again. The installer said:
"""


def pack_checks(path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.write(ROOT / "tools/book/runtime/runner.py", "runner.py")
        archive.writestr("utils/__init__.py", "")  # the real one imports scikit-learn
        for module in sorted(ROOT.glob("utils/checks/*.py")):
            archive.write(module, module.relative_to(ROOT))


def add_python(app: Sphinx) -> dict[str, int] | None:
    """Put the runtime into the site, and return the sizes that its progress bar needs."""
    folder = app.outdir / "_static/runtime"
    shutil.rmtree(folder, ignore_errors=True)
    try:
        shutil.copytree(fetch(ROOT / "_build/runtime"), folder)
    except NotFetched as error:
        message = NOT_FETCHED + indent(str(error), "    ")
        # Last, to be seen. It is no warning, since a warning fails the build.
        log = logging.getLogger(__name__)
        app.connect("build-finished", lambda *_: log.info(message, color="red"), priority=999)
        return None
    pack_checks(folder / "checks.zip")
    return {name: (folder / name).stat().st_size for name in DOWNLOADS}


def to_do(chapter: Path) -> dict[str, Any]:
    notebook = read(chapter)
    on_the_page = [each.name for each in exercises(notebook) if each.runs_on_the_page]
    return {"exercises": on_the_page, "questions": len(tagged(notebook, "quiz"))}


def prepare(app: Sphinx) -> None:
    chapters = {f"chapters/{path.stem}": to_do(path) for path in CHAPTERS}
    facts = json.dumps({"chapters": chapters, "downloads": add_python(app)})

    def add_scripts(app: Sphinx, page: str, *context: Any) -> None:
        app.add_js_file(None, body=f"const PRACTICE = {facts};")
        for script in ["progress", *(CHAPTER_SCRIPTS if page in chapters else [])]:
            app.add_js_file(f"practice/{script}.js", loading_method="defer")

    app.connect("html-page-context", add_scripts)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", prepare)
