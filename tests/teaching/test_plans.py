"""The guide's plans cover every chapter and point at the right slides, and its map is true."""

import re

from docutils.nodes import make_id

from tools.notebooks import CHAPTERS, ROOT, exercises, read

GUIDE = (ROOT / "teaching/guide.md").read_text(encoding="utf-8")
LINK = re.compile(
    r'<a href="../slides/part(\d).html#([\w-]+)">Part \1, slides? (\d+)(?: to (\d+))?<'
)
NOTEBOOKS = {int(path.name[:2]): path for path in CHAPTERS}


def slides_of(part):
    """Each slide's text by its address, which comes from its heading."""
    deck = (ROOT / f"teaching/slides/part{part}.md").read_text(encoding="utf-8")
    slides = re.findall(r"^##? (.*)\n((?s:.*?))```{revealjs", deck, flags=re.M)
    return {make_id(heading): text for heading, text in slides}


def numbers(text):
    """The numbers in a phrase such as "1, 3 to 5 and 8"."""
    spans = re.findall(r"(\d+)(?: to (\d+))?", text)
    return {n for first, last in spans for n in range(int(first), int(last or first) + 1)}


def rows_under(header):
    tables = re.findall(rf"^{re.escape(header)}.*\n.*\n((?:\|.*\n)+)", GUIDE, flags=re.M)
    return [row.split("|")[1:-1] for table in tables for row in table.splitlines()]


def needs(path):
    """The chapters that a chapter's opening says it needs."""
    sentence = re.search(r"\*\*You need\*\*(.*?)\*\*Time", read(path).cells[0].source, re.S)[1]
    return numbers(" ".join(re.findall(r"[Cc]hapters? (\d+(?:(?:,| to|,? and) \d+)*)", sentence)))


def test_every_link_to_slides_has_the_right_numbers():
    assert len(LINK.findall(GUIDE)) == GUIDE.count("../slides/") > 0
    for part, name, first, last in LINK.findall(GUIDE):
        names = list(slides_of(part))
        assert names.index(name) + 1 == int(first) <= int(last or first) <= len(names)


def test_the_weekly_plans_teach_every_chapter_once_and_in_order():
    classes = rows_under("| Class | Chapters |")
    assert [n for row in classes for n in sorted(numbers(row[1]))] == list(NOTEBOOKS)


def test_the_weekly_plans_link_every_slide_once():
    classes = rows_under("| Class | Chapters |")
    linked = [
        (int(part), slide)
        for row in classes
        for part, _, first, last in LINK.findall(row[2])
        for slide in range(int(first), int(last) + 1)
    ]
    assert linked == [(part, n + 1) for part in range(1, 9) for n in range(len(slides_of(part)))]


def test_every_exercise_that_a_teacher_is_pointed_to_exists():
    known = {exercise.name for path in CHAPTERS for exercise in exercises(read(path))}
    pages = [*ROOT.glob("teaching/*.md"), *ROOT.glob("teaching/slides/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    phrases = re.findall(r"(?:[Ee]xercises?|\d, for) ((?:\d+\.\d(?:, | and )?)+)", text)
    named = set(re.findall(r"\d+\.\d", " ".join(phrases)))
    assert named and named <= known


def test_the_map_agrees_with_each_chapters_opening():
    needed = {number: needs(path) for number, path in NOTEBOOKS.items()}
    rows = rows_under("| Chapter | Needs |")
    for (number, path), (title, before, _, after) in zip(NOTEBOOKS.items(), rows, strict=True):
        assert title.startswith(f" [{number}. ") and path.name in title
        assert numbers(before) == needed[number], title
        assert numbers(after) == {later for later in needed if number in needed[later]}, title


def test_the_slide_before_the_five_plans_result_defines_each_plan():
    code = "\n".join(cell.source for cell in read(NOTEBOOKS[12]).cells)
    plans = re.findall(r'"(.+)":', re.search(r"^plans = \{(.*?)\}", code, re.M | re.S)[1])
    slides = list(slides_of(5).values())
    result = next(i for i, text in enumerate(slides) if "figure:five-plans" in text)
    defined = re.findall(r"^\| (.+?) \|", slides[result - 1], flags=re.M)[1:]
    assert [name.lower() for name in defined] == [name.lower() for name in plans] != []
