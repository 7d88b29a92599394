"""Lay a lab out as a notebook."""

from random import Random

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from teaching.lab import _prose
from teaching.lab._cells import IMPORTS
from teaching.lab._draw import Lab
from tools.notebooks import CHAPTERS, ROOT, execute, read, tagged


def heading(step: str) -> str:
    """Colab and the site both show headings, and neither numbers the cells."""
    return f"Step {list(_prose.STEPS).index(step) + 1}: {_prose.STEPS[step][0]}"


def lay_out(lab: Lab, *closing: str) -> NotebookNode:
    """The notebook without outputs, and with any `closing` Markdown cells at its end."""
    design, words = lab.design, Random(f"words {lab.seed}")
    chapter = read(CHAPTERS[0])
    (set_up,) = tagged(chapter, "setup")

    def one_of(*wordings: str) -> str:
        return design.fill(words.choice(wordings))

    cells = [
        new_markdown_cell(_prose.TASK),
        new_code_cell(set_up.source, metadata=set_up.metadata),
        new_code_cell(IMPORTS),
        new_markdown_cell(one_of(*_prose.OPENINGS)),
    ]
    for step, code in design.code().items():
        _, *wordings = _prose.STEPS[step]
        cells.append(new_markdown_cell(f"### {heading(step)}\n\n{one_of(*wordings)}"))
        cells.append(new_code_cell(code))
    cells.append(new_markdown_cell(f"### Conclusion\n\n{one_of(*_prose.CONCLUSIONS)}"))
    cells += map(new_markdown_cell, closing)
    for place, cell in enumerate(cells):
        cell.id = f"cell-{place}"  # nbformat's own ids are random
    return new_notebook(cells=cells, metadata={"kernelspec": chapter.metadata.kernelspec})


def with_outputs(notebook: NotebookNode) -> NotebookNode:
    return execute(notebook, ROOT)  # where the set-up cell finds the course, and installs nothing
