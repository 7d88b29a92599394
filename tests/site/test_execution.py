"""The build runs a notebook, unless it is told to use the stored outputs."""

import re
import shutil

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.notebooks import ROOT

PROGRESS = "for i in range(3): print(f'\\rstep{i}', end='', flush=True)"
FIGURE = "import matplotlib.pyplot as plt\nplt.plot([0, 1])\nplt.show()"


def test_a_build_runs_the_notebook_and_a_preview_does_not(build_book, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")  # which must not cost the pages their figures
    for name in ("tools", "_static"):
        shutil.copytree(ROOT / name, tmp_path / name)
    slow = r" +tools.book.(play|practice|slides|downloads).*\n|, sphinx-mathjax-offline"
    (tmp_path / "_config.yml").write_text(re.sub(slow, "", (ROOT / "_config.yml").read_text()))
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: chapters/only")
    (tmp_path / "chapters").mkdir()
    cell = new_code_cell(PROGRESS, outputs=[new_output("stream", text="step9")])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=[new_markdown_cell("# Only"), cell, new_code_cell(FIGURE)])
    notebook.metadata.kernelspec = kernel
    nbformat.write(notebook, tmp_path / "chapters/only.ipynb")

    for stored, shown in [("1", ["step9"]), ("", ["step2"])]:
        result = build_book(tmp_path, tmp_path, stored=stored)
        assert result.returncode == 0, result.stderr
        page = (tmp_path / "_build/html/chapters/only.html").read_text("utf-8")
        assert re.findall(r"step\d", page) == shown
        assert ("_images/" in page) != bool(stored)
