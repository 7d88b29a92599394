"""What every chapter promises: its shape, and a clean run."""

import re
import sys
from collections import Counter
from io import BytesIO

import pytest
from PIL import Image

import utils
from tools.notebooks import CHAPTERS, NOTEBOOKS, ROOT, figures, read, tagged

NUMBERS = [int(path.name[:2]) for path in CHAPTERS]
STORED = dict(zip(NUMBERS, map(read, CHAPTERS), strict=True))
every_chapter = pytest.mark.parametrize("number", NUMBERS, ids="chapter{}".format)
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def test_these_tests_find_every_chapter_of_the_book():
    listed = re.findall(r"file: chapters/(\d+)-", (ROOT / "_toc.yml").read_text(encoding="utf-8"))
    assert sorted(map(int, listed)) == NUMBERS != []


def test_all_notebooks_start_with_the_same_folded_set_up_cell():
    cells = [next(c for c in read(path).cells if c.cell_type == "code") for path in NOTEBOOKS]
    assert len({cell.source for cell in cells}) == 1
    for cell in cells:
        assert {"setup", "hide-input"} <= set(cell.metadata.tags)
        assert cell.metadata.cellView == "form" and cell.metadata.jupyter.source_hidden


@every_notebook
def test_a_notebook_names_todays_version(path):
    (set_up,) = tagged(read(path), "setup")
    assert f'\nVERSION = "{utils.__version__}"\n' in set_up.source, "Run make chapters"


def test_figure_names_are_unique_and_every_figure_has_alt_text():
    found = [figure for notebook in STORED.values() for figure in figures(notebook)]
    assert len({name for name, _, _ in found}) == len(found)
    assert all(alt.strip() for _, alt, _ in found)


@every_chapter
def test_outputs_are_stored(number):
    # nbval alone would pass a notebook whose outputs had been stripped.
    code = [cell for cell in STORED[number].cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert all(cell.outputs for cell in code if "figure" in cell.metadata)
    assert "<details>" in code[-1].outputs[0].data["text/html"]


@every_chapter
def test_prose_uses_only_markup_that_works_in_a_lone_notebook(number):
    prose = "\n".join(c.source for c in STORED[number].cells if c.cell_type == "markdown")
    assert not re.findall(r"```\{|\{\w+\}`|\\\$|^:::", prose, flags=re.M)
    anchors = set(re.findall(r'<a id="(.*?)"', prose))
    assert set(re.findall(r'href="#(.*?)"', prose)) <= anchors


@every_notebook
def test_no_link_depends_on_the_checkout(path):
    prose = "\n".join(c.source for c in read(path).cells if c.cell_type == "markdown")
    prose = re.sub(r"```.*?```|`.*?`", "", prose, flags=re.S)
    links = re.findall(r'(?:\]\(|href="|src=")([^)"]+)', prose)
    allowed = ("#term-", "https://", "data:image/png;")
    assert [link for link in links if not link.startswith(allowed)] == []


@every_chapter
def test_figures_are_sharp_and_narrow_enough_for_a_phone(number):
    for name, _, png in figures(STORED[number]):
        image = Image.open(BytesIO(png))
        dots_per_inch = round(image.info["dpi"][0])
        assert dots_per_inch >= 200 and image.width / dots_per_inch < 7.7, name


def quiz_questions(notebook):
    """Each question's options, by their letters, and the right letter."""
    for cell in tagged(notebook, "quiz"):
        asked, answer = cell.source.split("<details>")
        (right,) = re.findall(r"^- \*\*(\w)\)\*\* Right", answer, re.M)
        yield dict(re.findall(r"^- \*\*(\w)\)\*\* (.+)", asked, re.M)), right


def reading_questions(notebook):
    prose = "\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    lists = re.findall(r'(?:^- `"\w"`: .+\n?)+', prose, re.M)
    letters = re.findall(r'^reading = "(\w)"', prose, re.M)
    for options, right in zip(lists, letters, strict=True):
        yield dict(re.findall(r'`"(\w)"`: (.+)', options)), right


@pytest.mark.parametrize("questions_of", [quiz_questions, reading_questions])
def test_neither_length_nor_place_gives_an_answer_away(questions_of):
    questions = [question for notebook in STORED.values() for question in questions_of(notebook)]
    wins = Counter()
    for options, right in questions:
        shortest, *_, longest = sorted(options, key=lambda letter: len(options[letter]))
        wins.update([right, {shortest: "shortest", longest: "longest"}.get(right, "in between")])
    # Guessing wins one time in three.
    assert max(wins.values()) <= 0.42 * len(questions), wins


@every_chapter
def test_the_quiz_explains_every_option(number):
    questions = tagged(STORED[number], "quiz")
    assert questions
    for cell in questions:
        asked, answer = (
            re.findall(r"^- \*\*(\w)\)", p, re.M) for p in cell.source.split("<details>")
        )
        assert sorted(answer) == asked != []


@every_chapter
def test_runs_without_warnings_and_draws_every_figure(run_chapter, number):
    fresh = run_chapter(number).notebook
    outputs = [output for cell in fresh.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    drawn, stored = ([name for name, _, _ in figures(nb)] for nb in (fresh, STORED[number]))
    assert drawn == stored != []


@pytest.mark.skipif(sys.platform != "linux", reason="memory is measured on Linux only")
@every_chapter
def test_runs_in_under_2_gb(run_chapter, number):
    assert 0.1 < run_chapter(number).peak_gb < 2  # the imports alone take more than 0.1


@every_chapter
def test_no_later_cell_uses_a_students_answer(number):
    answers = set()
    for cell in STORED[number].cells:
        tags = cell.metadata.get("tags", [])
        if "check" in tags:
            answers |= set(re.findall(r"\w+", cell.source.partition(",")[2]))
        elif cell.cell_type == "code" and "exercise" not in tags:
            names = re.findall(r"(?<![.\w])\w+", re.sub(r'".*?"|#.*', "", cell.source))
            assert not answers & set(names), cell.source
    assert answers
