"""The guide, the glossary, the slides and the main figure keep step with the chapters."""

import re
from copy import deepcopy

from tools import notebooks, terms

STORED = {int(path.name[:2]): notebooks.read(path) for path in notebooks.CHAPTERS}
FIGURES = {n: {name: png for name, _, png in notebooks.figures(nb)} for n, nb in STORED.items()}


def text(path):
    return (notebooks.ROOT / path).read_text(encoding="utf-8")


def test_the_main_figure_is_chapter_6s():
    assert notebooks.MAIN_FIGURE_FILE.read_bytes() == FIGURES[6][notebooks.MAIN_FIGURE]


def test_each_chapter_repeats_the_glossary_word_for_word():
    for path in notebooks.CHAPTERS:
        stored = notebooks.read(path)
        assert terms.with_definitions(deepcopy(stored)) == stored, "Run python -m tools.terms"
        assert terms.LINK.search("".join(cell.source for cell in stored.cells))


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def test_each_term_is_taught_at_exactly_one_of_its_links():
    links = [link for stored in STORED.values() for link in terms.LINK.finditer(prose(stored))]
    marked = [(link[1], found) for link in links for found in re.findall(r' id="(.*?)"', link[0])]
    assert sorted(marked) == sorted((name, terms.taught_anchor(name)) for name in terms.glossary())


def test_selective_classification_has_its_own_precision_and_threshold():
    def entries(number):
        return set(
            re.findall(r'<a href="(.*?)"[^>]*>(?:precision|threshold)<', prose(STORED[number]))
        )

    for number in (10, 13, 15):
        assert len(entries(number)) == 2
        assert entries(number).isdisjoint(entries(2))


def test_every_reference_has_a_link():
    rows = re.findall(r"^\| [\d, ]+ \| (.+?) \|", text("docs/references.md"), flags=re.M)
    assert rows and [source for source in rows if "](https://" not in source] == []


def test_no_citation_is_left_without_its_link():
    pages = [text("datasets/README.md"), *map(prose, STORED.values())]
    paragraphs = [part for page in pages for part in re.split(r"\n\n|\n- ", page)]
    cites = re.compile(r"[a-zć]{2}(,| \()\s?(19[5-9]|20[0-2])\d\)")
    assert [part for part in paragraphs if cites.search(part) and "](https://" not in part] == []
    assert re.findall(r"(?<!\[)(?:doi|arXiv):\S+", "\n".join(pages)) == []


def test_each_chapter_repeats_its_further_reading():
    for number, stored in STORED.items():
        assert terms.with_reading(deepcopy(stored), number) == stored, "Run python -m tools.terms"


def tables_with_minutes(column):
    """The rows of each table of the guide that has "Minutes" at the head of this column."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", text("teaching/guide.md"), flags=re.M):
        header, _, *rows = ([c.strip(" *") for c in r.split("|")[1:-1]] for r in table.splitlines())
        found += [rows] if header[column] == "Minutes" else []
    assert found
    return found


def test_the_minutes_of_each_plan_add_up():
    for rows in tables_with_minutes(0):
        *blocks, total = (int(row[0]) for row in rows)
        assert sum(blocks) == total and total in (60, 90, 180)
    for rows in tables_with_minutes(-1):
        for row in rows:
            *blocks, total = (int(re.search(r"\d+", cell)[0]) for cell in row[2:])
            assert sum(blocks) == total == 90


def test_every_chapter_has_notes_and_slides():
    notes = re.split(r"^## ", text("teaching/chapter-notes.md"), flags=re.M)[1:]
    decks = "".join(text(path) for path in notebooks.ROOT.glob("teaching/slides/part*.md"))
    for (number, figures), section in zip(FIGURES.items(), notes, strict=True):
        assert section.startswith(f"{number}. ")
        assert any(f"(figure:{name})" in decks for name in figures)
