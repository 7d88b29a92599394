"""Looking things up, and reading on a phone or a laptop."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.notebooks import CHAPTERS
from tools.terms import glossary

READY = """async () => {
    document.querySelectorAll('details').forEach(fold => fold.open = true);
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
}"""
CUT_OFF = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
# A formula is cut off by whatever box around it hides or scrolls what sticks out, on any side.
CUT_OFF_FORMULAS = """() => {
    const cuts = (box, formula) => {
        if (box.tagName === 'ARTICLE')
            return formula.getBoundingClientRect().right > box.getBoundingClientRect().right;
        const overflows = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
        const clips = box.closest('.math') && getComputedStyle(box).overflow !== 'visible';
        return (clips && overflows) || cuts(box.parentElement, formula);
    };
    return [...document.querySelectorAll('article mjx-math')]
        .filter(formula => cuts(formula.parentElement, formula))
        .map(formula => formula.parentElement.textContent);
}"""
SMALL_PHONE = {"width": 320, "height": 640}
every_chapter = pytest.mark.parametrize("chapter", [path.stem for path in CHAPTERS])


def test_every_term_has_an_address_and_leads_to_where_it_is_taught(visit):
    page = visit("docs/glossary.html#term-llm", phone=True, reduced_motion="reduce")
    expect(page.locator("dt:target")).to_have_text("LLM")
    expect(page.locator("dt:target")).to_be_in_viewport()
    taught = page.locator("article dt:has(+ dd .taught-in a)")
    assert taught.evaluate_all("terms => terms.map(term => term.id)") == list(glossary())
    # Chapter 11 uses the term first, and leaves it to chapter 12 to explain.
    page.locator("dt:target + dd a").first.click()
    page.wait_for_url("**/12-language-models.html#*")
    expect(page.locator("a:target")).to_have_text("LLM")
    expect(page.locator("a:target")).to_be_in_viewport()


def test_a_page_named_in_a_notebook_is_a_link(visit):
    page = visit("chapters/04-uncertainty.html")
    page.locator("article").get_by_role("link", name="Spend the budget").click()
    page.wait_for_url("**/chapters/spend-the-budget.html")


def test_on_a_phone_a_printed_table_scrolls_and_a_printed_sentence_wraps(visit, site):
    table = pd.DataFrame(0.25, ["card_payment_not_recognised", "top_up"], [*"abcdefgh"]).to_string()
    sentence = "A sentence that is too long for a phone,  with a stray gap. " * 2
    path = "chapters/01-budget-and-data.html"
    soup = BeautifulSoup((site / path).read_bytes(), "html.parser")
    outputs = soup.select(".cell:not(.tag_check) .output.stream pre")
    outputs[-2].string, outputs[-1].string = sentence, f"Shares:\n{table}"
    page = visit("docs/references.html", phone=True)
    page.route(f"**/{path}", lambda route: route.fulfill(body=str(soup), content_type="text/html"))
    page.goto(path)
    printed = page.locator(".cell:not(.tag_check) .output.stream pre")
    assert printed.evaluate_all(CUT_OFF) == [f"Shares:\n{table}"]
    expect(printed.last).to_have_attribute("tabindex", "0")


@every_chapter
def test_code_and_printed_lines_fit_a_laptop_and_formulas_fit_a_phone(visit, chapter):
    page = visit(f"chapters/{chapter}.html", viewport={"width": 1300, "height": 800})
    page.evaluate(READY)
    code = page.locator("article :is(.cell_input, details:not(.hide)) pre")
    expect(code.first).to_have_css("white-space", "pre")
    assert code.evaluate_all(CUT_OFF) == []
    page.set_viewport_size({"width": 1280, "height": 720})
    printed = page.locator(".output.stream pre")
    assert printed.count() > 0 and printed.evaluate_all(CUT_OFF) == []
    page.set_viewport_size(SMALL_PHONE)
    assert page.evaluate(CUT_OFF_FORMULAS) == []


def test_formulas_outside_the_chapters_fit_a_phone(visit, site):
    chapters = {path.stem for path in CHAPTERS}
    others = [path for path in site.glob("*/*.html") if path.stem not in chapters]
    for path in others:
        if path.parent.name != "slides" and 'class="math ' in path.read_text("utf-8"):
            page = visit(path.relative_to(site).as_posix(), viewport=SMALL_PHONE)
            page.evaluate(READY)
            assert page.evaluate(CUT_OFF_FORMULAS) == [], path.name


def test_a_figure_is_shown_at_half_its_pixels(visit):
    page = visit(
        "chapters/04-uncertainty.html",
    )
    page.add_style_tag(content="img { max-width: none !important }")
    figure = page.locator(".cell_output img").first
    width, height = figure.evaluate("image => [image.naturalWidth, image.naturalHeight]")
    box = figure.bounding_box()
    assert [box["width"], box["height"]] == pytest.approx([width / 2, height / 2], abs=2)


def test_a_tap_enlarges_a_figure(visit):
    page = visit("chapters/06-is-the-win-real.html", phone=True)
    figure, enlarged = page.locator(".cell_output img").nth(1), page.locator("dialog img")
    figure.tap()
    small, large = figure.bounding_box(), enlarged.bounding_box()
    assert large["width"] > 2 * small["width"]
    assert large["width"] / large["height"] == pytest.approx(small["width"] / small["height"], 0.01)
    page.get_by_role("button", name="Close", exact=True).tap()
    expect(enlarged).to_be_hidden()


def test_a_wide_table_keeps_its_row_names(visit):
    # The second table has two levels of row names, and is too wide only for a small phone.
    tables = {"06-is-the-win-real": "label spreading", "08-when-it-works": "past to future"}
    for chapter, name in tables.items():
        page = visit(f"chapters/{chapter}.html", viewport=SMALL_PHONE)
        box = page.locator(f".output:has(tbody th:text-is('{name}'))")
        expect(box).to_have_attribute("tabindex", "0")
        box.scroll_into_view_if_needed()
        box.evaluate("box => box.scrollLeft = box.scrollWidth")
        names, last = box.locator("tbody tr:first-child th"), box.locator("tbody td").last
        first, second = names.first.bounding_box(), names.last.bounding_box()
        assert first["x"] >= 0 and second["x"] + second["width"] <= last.bounding_box()["x"] + 1


def test_the_menu_closes_after_a_link_within_the_page(visit):
    page = visit("chapters/04-uncertainty.html", phone=True)
    page.locator(".bd-header-article .secondary-toggle").tap()
    link = page.locator(".bd-sidebar-secondary a[href='#the-loop']")
    link.tap()
    expect(link).not_to_be_in_viewport()
    expect(page.locator("#the-loop > h2")).to_be_in_viewport()


def test_the_api_reference_keeps_trailing_underscores(visit):
    fields = visit("docs/api.html").locator("dt[id='utils.SemiSupervised'] + dd strong")
    assert {"model_", "n_unreached_"} <= set(fields.all_inner_texts())
