"""The guide, the glossary, the slides and the main figure keep step with the chapters."""

import re

from tools import notebooks

STORED = {int(path.name[:2]): notebooks.read(path) for path in notebooks.CHAPTERS}
FIGURES = {n: {name: png for name, _, png in notebooks.figures(nb)} for n, nb in STORED.items()}


def text(path):
    return (notebooks.ROOT / path).read_text(encoding="utf-8")


def test_the_main_figure_is_chapter_6s():
    assert notebooks.MAIN_FIGURE_FILE.read_bytes() == FIGURES[6][notebooks.MAIN_FIGURE]


def test_each_chapter_repeats_the_glossary_word_for_word():
    glossary = set(re.findall(r"^(.+)\n: (.+)$", text("docs/glossary.md"), flags=re.M))
    for notebook in STORED.values():
        (cell,) = notebooks.tagged(notebook, "glossary")
        entries = re.findall(r"\*\*(.+?)\.\*\* (.+)", cell.source)
        assert entries and set(entries) <= glossary


def test_the_minutes_of_each_plan_add_up():
    _, one_class, lab, weeks = re.split(
        r"## (?:One class|A lab|Three weeks)", text("teaching/guide.md")
    )
    for plan, total in [(one_class, 90), (lab, 180)]:
        assert sum(map(int, re.findall(r"^\| (\d+) \|", plan, flags=re.M))) == total
    classes = [line.split("|")[3:-1] for line in weeks.splitlines() if re.match(r"\| \d", line)]
    assert len(classes) == 6
    for cells in classes:
        *blocks, total = (int(re.search(r"\d+", cell)[0]) for cell in cells)
        assert sum(blocks) == total == 90


def test_every_chapter_has_notes_and_slides():
    notes = re.split(r"^## ", text("teaching/chapter-notes.md"), flags=re.M)[1:]
    decks = "".join(text(path) for path in notebooks.ROOT.glob("teaching/slides/part*.md"))
    for (number, figures), section in zip(FIGURES.items(), notes, strict=True):
        assert section.startswith(f"{number}. ")
        assert all(part in section for part in ("**Misconceptions", "**Discuss", "**Skip"))
        assert any(f"(figure:{name})" in decks for name in figures)
