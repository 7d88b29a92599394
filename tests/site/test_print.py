"""Printing a page from the browser, and the module's two PDFs."""

import re
import sys
from io import BytesIO
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import Error
from pypdf import PdfReader

from tools.handout.__main__ import main
from tools.handout.chapters import module_pages, read_page
from tools.handout.document import document
from tools.handout.pdf import HandoutError, launch, print_pdf
from tools.notebooks import CHAPTERS

# The width of A4 inside the margins. Letter is wider.
A4 = {"width": 657, "height": 990}
OTHER_PAGES = ["teaching/audit-lab", "teaching/guide", "docs/measurements", "docs/api"]
# To print the whole module twice would take half a minute. These have every kind of fold.
SAMPLE = ["chapters/04-uncertainty.html", "teaching/audit-lab.html"]

READY = """async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
}"""
CUT_OFF = """all => all.filter(e => {
    const clips = getComputedStyle(e).overflow !== "visible";
    const overflows = e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1;
    return (clips && overflows) || e.getBoundingClientRect().right > innerWidth + 1;
}).map(e => e.textContent)"""
COLORS = """all => {
    const styles = all.filter(e => e.checkVisibility()).map(e => getComputedStyle(e));
    return ["color", "backgroundColor"].map(name => [...new Set(styles.map(s => s[name]))]);
}"""
SCREEN = """() => [
    getComputedStyle(document.body).backgroundColor,
    [...document.querySelectorAll("details")].map(fold => fold.open),
]"""


def brightness(color):
    """From 0 to 1, as the color looks on white paper."""
    red, green, blue, opacity = [*map(float, re.findall(r"[\d.]+", color)), 1][:4]
    return 1 - opacity * (1 - (0.3 * red + 0.59 * green + 0.11 * blue) / 255)


def letters(text):
    """A PDF keeps neither the spaces nor the line breaks of a text."""
    return re.sub(r"\W", "", text)


def read_pdf(content):
    reader = PdfReader(BytesIO(content))
    pages = [page.extract_text() for page in reader.pages]
    return SimpleNamespace(reader=reader, pages=pages, letters=letters("".join(pages)))


def image_spans(page):
    """The lower and the upper edge of each image on a page, in points above its foot."""
    objects = page["/Resources"].get("/XObject", {})
    spans = []

    def on_operator(operator, operands, matrix, _):
        if operator == b"Do" and objects[operands[0]]["/Subtype"] == "/Image":
            spans.append(sorted([matrix[5], matrix[5] + matrix[3]]))

    if objects:
        page.extract_text(visitor_operand_before=on_operator)
    return spans


def hints_and_answers(site, pages):
    """The paragraphs and the code in the folds, if they have no formula and cannot recur."""
    hints, answers = [], []
    for page in pages:
        for fold in read_page(site, page).select("section > details"):
            parts = [part for part in fold.select("p, pre") if not part.find(class_="math")]
            passages = hints if "hint" in fold.summary.text.lower() else answers
            passages += [letters(part.text) for part in parts if len(letters(part.text)) > 40]
    return hints, answers


@pytest.mark.parametrize("name", [f"chapters/{path.stem}" for path in CHAPTERS] + OTHER_PAGES)
def test_a_dark_page_prints_light_and_whole_without_controls(visit, name):
    page = visit(f"{name}.html", viewport=A4, color_scheme="dark")
    page.evaluate(READY)
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    page.emulate_media(media="print")

    boxes = page.locator("article :is(div, pre, table, img, details, mjx-container)")
    assert boxes.evaluate_all(CUT_OFF) == []
    assert page.locator("article img").evaluate_all("all => all.every(e => e.naturalWidth)")
    inks, grounds = page.locator("html, body, article, article *").evaluate_all(COLORS)
    assert [ink for ink in inks if brightness(ink) > 0.5] == []
    assert [ground for ground in grounds if brightness(ground) < 0.85] == []
    assert page.locator(":is(nav, .buttons, .copybtn, #pst-back-to-top):visible").count() == 0
    assert page.locator("h1:visible").count() == 1


def test_a_printed_chapter_has_its_folds_as_they_were_left_and_no_split_figure(visit):
    page = visit("chapters/11-labelers-disagree.html", color_scheme="dark")
    page.evaluate(READY)
    solutions = page.locator("details:has(> summary:text-is('Solution'))")
    solutions.first.locator("summary").click()
    opened, closed = [letters(code) for code in solutions.locator("pre").all_text_contents()[:2]]
    before = page.evaluate(SCREEN)

    pdf = read_pdf(page.pdf(format="Letter"))

    assert page.evaluate(SCREEN) == before
    assert opened in pdf.letters and closed not in pdf.letters
    assert "importlib" not in pdf.letters  # the set-up cell
    assert "Contents" not in pdf.letters
    for cell in page.locator(".cell > .cell_input pre").all_text_contents():
        assert [line for line in cell.splitlines() if letters(line) not in pdf.letters] == []
    # A split figure would be drawn on both of its pages, and reach past their edges.
    spans = [span for sheet in pdf.reader.pages for span in image_spans(sheet)]
    assert len(spans) == page.locator("article img").count()
    height = pdf.reader.pages[0].mediabox.height
    assert all(0 < lower < upper < height for lower, upper in spans)


@pytest.fixture(scope="module")
def student(browser, site):
    return read_pdf(print_pdf(browser, site, document(site, SAMPLE, solutions=False), "A4"))


@pytest.fixture(scope="module")
def with_solutions(browser, site):
    return read_pdf(print_pdf(browser, site, document(site, SAMPLE, solutions=True), "Letter"))


@pytest.fixture(params=["student", "with_solutions"])
def handout(request):
    return request.getfixturevalue(request.param)


def test_the_contents_give_the_page_of_every_chapter_and_section(handout, site):
    entries = re.findall(r"^(.+?) *(\d+)$", handout.pages[1], flags=re.MULTILINE)
    entries = [(title, int(number)) for title, number in entries]
    headings = [h for page in SAMPLE for h in read_page(site, page).select("article :is(h1, h2)")]
    titles = {letters(heading.text) for heading in headings} - {"Thekey"}
    assert titles <= {letters(title) for title, _ in entries}
    for title, number in entries:
        foot, *lines = handout.pages[number - 1].splitlines()
        assert foot.startswith(str(number))
        # The last line would be a heading that has lost its section.
        assert letters(title) in [letters(line) for line in lines[:-1]]


def test_a_handout_has_its_license_bookmarks_and_formulas(handout):
    assert "CC BY 4.0" in handout.pages[0]
    chapters = [mark for mark in handout.reader.outline if not isinstance(mark, list)]
    assert [mark.title for mark in chapters[1:3]] == ["4. The uncertainty loop", "The audit lab"]
    for mark in chapters:
        index = handout.reader.get_destination_page_number(mark)
        assert handout.pages[index].splitlines()[1] == mark.title
    assert not re.search(r"\\[(\[]|\\frac|not tried yet|Show the code", "".join(handout.pages))


def test_every_link_leads_into_the_handout_or_to_the_web(handout):
    links = [link.get_object() for page in handout.reader.pages for link in page.annotations or []]
    targets = {link["/Dest"] for link in links if "/Dest" in link}
    assert targets and targets <= set(handout.reader.named_destinations)
    addresses = [link["/A"]["/URI"] for link in links if "/A" in link]
    assert [a for a in addresses if not re.match(r"https://(?!localhost|127\.)", a)] == []


def test_the_paper_can_be_chosen(student, with_solutions):
    assert student.reader.pages[-1].mediabox.height == pytest.approx(842, abs=2)
    assert with_solutions.reader.pages[-1].mediabox.height == 792


def test_only_the_version_with_solutions_prints_them(student, with_solutions, site):
    _, answers = hints_and_answers(site, SAMPLE)
    assert len(answers) > 20
    assert [answer for answer in answers if answer in student.letters] == []
    # A page may end within a long solution.
    assert [answer for answer in answers if answer[:40] not in with_solutions.letters] == []
    assert not re.search(r"^(Solution|Answer|The key)$", "\n".join(student.pages), re.MULTILINE)


def test_an_exercise_names_the_page_of_its_hints(student):
    text = "\n".join(student.pages)
    pointers = re.findall(r"^(Exercise \d\.\d).*?For a hint, see page\s*(\d+)", text, re.M | re.S)
    assert [name for name, _ in pointers] == ["Exercise 4.1", "Exercise 4.2", "Exercise 4.3"]
    for name, number in pointers:
        assert re.search(rf"{name}.*\nHint\.", student.pages[int(number) - 1])


def test_the_whole_module_keeps_its_hints_and_links_and_hides_no_answer(site):
    pages = module_pages()
    assert pages[:8] == [f"chapters/{path.stem}.html" for path in CHAPTERS[:8]]
    soup = BeautifulSoup(document(site, pages, solutions=False), "html.parser")
    everything, appendix = letters(soup.text), letters(soup.find(id="hints").text)
    hints, answers = hints_and_answers(site, pages)
    assert [answer for answer in answers if answer in everything] == []
    assert [hint for hint in hints if hint not in appendix] == []
    assert soup.select("details, article script") == [] and "█" not in soup.text
    ids = {f"#{target['id']}" for target in soup.select("[id]")}
    assert {link["href"] for link in soup.select("a[href]:not([href^=http])")} <= ids


def test_without_a_browser_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    playwright = Mock(**{"chromium.launch.side_effect": Error("not found")})
    with pytest.raises(HandoutError, match="install Chromium, Chrome or Edge"):
        launch(playwright)


def test_without_a_site_the_error_says_how_to_build_it(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["handout", str(tmp_path), str(tmp_path / "handout")])
    with pytest.raises(SystemExit, match="make preview"):
        main()
