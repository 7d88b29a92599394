"""Paper cannot fold. Decide what becomes of each fold in each version of the handout."""

import re
from html import escape

from bs4 import BeautifulSoup, Tag

HINT = re.compile(r"Hint( \d)?|Second hint")
# The set-up, the table of versions and each "not tried yet" only matter in a running notebook.
NOTEBOOK_ONLY = ".tag_setup, .cell:has(.cell_output details), .tag_check .cell_output"
PROGRESS_BAR = "█"
SET_UP_NOTE = '<p class="aside">The set-up cell is in each notebook, and is not printed here.</p>'


def tidy(chapters: list[Tag]) -> None:
    """In both versions, drop what only a notebook needs, and show all other folded code."""
    # The first chapter's prose points at its set-up cell.
    chapters[0].select(".tag_setup")[0].insert_before(element(SET_UP_NOTE))
    for chapter in chapters:
        for part in chapter.select(NOTEBOOK_ONLY):
            part.decompose()
        for output in chapter.select(".output.stream"):
            if all(line.startswith(PROGRESS_BAR) for line in output.text.strip().splitlines()):
                output.decompose()
        for fold in chapter.select("details.hide"):
            fold.select("summary")[0].decompose()
            fold.unwrap()


def open_all(chapter: Tag) -> None:
    for fold in chapter.select("details"):
        fold["open"] = ""
    for label in chapter.select("#the-key summary"):  # "Show the key" would be a dead button
        label["hidden"] = ""


def remove_answers(chapter: Tag) -> None:
    """Only hints stay, so that a new kind of fold cannot give an answer away."""
    for key in chapter.select("section#the-key"):  # the lab's, with the lines that introduce it
        key.decompose()
    for fold in chapter.select("details"):
        if not HINT.fullmatch(fold.select("summary")[0].text.strip()):
            fold.extract()


def move_hints(chapters: list[Tag]) -> Tag:
    """Return an appendix of all hints, so that a student reads one only by choice."""
    appendix = element('<article class="bd-article" id="hints"><h1>Hints</h1></article>')
    for chapter in chapters:
        for exercise in chapter.select("section:has(> details)"):
            appendix.append(take_hints(exercise))
    return appendix


def take_hints(exercise: Tag) -> Tag:
    """Cut an exercise's hints out, and leave their page number in their place."""
    heading = exercise.select("h2, h3")[0]
    hints = exercise.select(":scope > details")
    address = f"{heading['id']}--hints"
    number = f'<a class="page-number" href="#{address}"></a>'
    hints[0].insert_before(element(f'<p class="aside">For a hint, see page {number}.</p>'))

    way_back = f'<a href="#{heading["id"]}">{escape(heading.text)}</a>'
    entry = element(f'<dl id="{address}"><dt>{way_back}</dt><dd></dd></dl>')
    for hint in hints:
        label = hint.select("summary")[0].extract().text
        hint.select("p")[0].insert(0, element(f"<em>{label}. </em>"))
        entry.select("dd")[0].extend(list(hint.extract().children))
    return entry


def element(html: str) -> Tag:
    return BeautifulSoup(html, "html.parser").select("*")[0]
