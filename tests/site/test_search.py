"""The search: what it finds first, what it shows, and where a result leads."""

import re
from functools import cache
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.terms import glossary, taught_anchor

# A query, the section that must come first, and the words that its excerpt must mark.
FIRST = [
    ("out-of-fold", "04-uncertainty", "The first doubt", "out-of-fold"),
    ("out of fold", "04-uncertainty", "The first doubt", "out-of-fold"),
    ("Knowledge Distillation", "12-language-models", "Five ways", "knowledge distillation"),
    ("PPI", "15-cost-to-know", "Prediction-powered inference", "PPI"),
    ("ssl", "03-semi-supervised", "3. Semi-supervised learning", "SSL"),
    ("QBC", "05-committee", "Three models", "QBC"),
    ("AUC", "02-random-baseline", "The ranking behind", "AUC"),
    ("stochastic batches", "07-better-batches", "Twelve times", "stochastic batch"),
    ("tfidf", "10-text", "Two ways to compare", "TF-IDF"),
    ("krippen", "11-labelers-disagree", "How well do they agree?", "Krippendorff"),
    ("Gligoric", "12-language-models", "Audit the LLM", "Gligorić"),
    ("What is a leak?", "01-budget-and-data", "The leak", "leak"),
    ("chapter 4", "04-uncertainty", "4. The uncertainty loop", "4"),
    ("utils.simulate", "api", "utils.simulate", "utils.simulate"),
    ("Campaign.send", "api", "labeling_campaign.Campaign.send", "send"),
    ("safe threshold", "api", "utils.safe_threshold", "safe_threshold"),
]


def address(query):
    return f"search.html?{urlencode({'q': query})}"


def results(page):
    return page.locator("ul.search > li")


def test_a_query_leads_first_to_where_it_is_taught(visit):
    page = visit("search.html")
    for query, name, section, marked in FIRST:
        page.goto(address(query))
        first = results(page).first
        assert f"/{name}.html" in first.get_by_role("link").get_attribute("href"), query
        assert first.get_by_role("link").inner_text().startswith(section), query
        assert first.locator("mark").first.inner_text() == marked, query


def test_every_term_of_the_glossary_finds_the_paragraph_that_teaches_it(visit, site):
    page = visit("search.html")
    read = cache(lambda url: BeautifulSoup((site / url).read_bytes(), "html.parser"))
    for name, (term, _) in glossary().items():
        best = page.evaluate("term => findSections(term)[0]", term)
        passage = read(best["section"]["url"]).find(id=best["passage"]["id"])
        assert passage.find(id=taught_anchor(name)), term


@pytest.mark.parametrize(
    ("query", "phone"),
    [
        ("knowledge distillation", False),  # far down a long section
        ("PPI", True),  # below formulas, which move the text as they arrive
        ("key points", True),  # a heading
        ("utils.simulate", False),  # across several tags
        ("def pick_batch", False),  # starter code, which becomes an editor
        ("entropy explores more of the pool", False),  # an option, which becomes a button
        ("def fill_in", False),  # code that is folded
        ("CAP_avg", True),  # a table
    ],
)
def test_a_result_opens_its_page_at_the_marked_match(visit, query, phone):
    page = visit(address(query), phone=phone)
    first = results(page).first
    shown = first.locator("mark").first.inner_text()
    assert shown.lower() == query.lower()
    first.get_by_role("link").click()
    page.wait_for_url(lambda url: "search.html" not in url)
    page.evaluate("window.MathJax?.startup?.promise")
    marks = page.locator("article mark")
    expect(marks.first).to_be_in_viewport(ratio=1)
    assert "".join(marks.all_text_contents()).startswith(shown)
    assert page.locator("article details[open]:not(.hide)").count() == 0


def test_a_link_arrives_at_once_and_leaves_no_scroll_to_carry_a_match_away(visit):
    page = visit("chapters/05-committee.html")
    top = page.evaluate("""() => {
        location.hash = "vote-entropy";
        return document.querySelector("#vote-entropy").getBoundingClientRect().top;
    }""")
    assert 0 <= top < page.viewport_size["height"] / 2


def test_the_field_on_every_page_searches_and_only_then_loads_the_index(visit):
    page = visit("chapters/index.html")
    assert page.locator("script[src*=search]").count() == 0
    page.keyboard.press("Control+k")
    page.locator("input[type=search]:visible").fill("vote entropy")
    page.keyboard.press("Enter")
    expect(results(page).first).to_contain_text("5. The committee")
    field = page.locator("article input")
    expect(field).to_have_value("vote entropy")
    field.fill("Platt")
    field.press("Enter")
    expect(results(page).first).to_contain_text("Platt scaling")


def test_the_index_holds_no_fold_no_tex_and_no_set_up_cell(visit, site):
    passages = visit("search.html").evaluate(
        "SEARCH_INDEX.flatMap(page => page.sections).flatMap(section => section.passages)"
        ".map(passage => passage.text).join('\\n')"
    )
    chapter = BeautifulSoup((site / "chapters/04-uncertainty.html").read_bytes(), "html.parser")
    hidden = chapter.select("article details:not(.hide) p, .tag_setup pre")
    texts = [" ".join(tag.get_text().split()) for tag in hidden]
    assert texts and [text for text in texts if len(text) > 40 and text in passages] == []
    assert re.findall(r"\) Right\.|\\(?:frac|text|sum|\(|\[)", passages) == []


def test_a_word_that_only_a_hint_has_is_not_found(visit, site):
    assert "billionaire" in (site / "chapters/01-budget-and-data.html").read_text("utf-8")
    page = visit(address("billionaire"))
    expect(page.locator(".search-summary")).to_contain_text("Nothing matches")
    assert results(page).count() == 0


@pytest.mark.parametrize(
    ("query", "title", "expected"),
    [
        ("bootstrap", "Bootstrap", r"^Bootstrap: [A-Z]"),
        ("entropy", "utils.strategies.entropy", r"entropy\(model, X_pool.*\): [A-Z]"),
    ],
)
def test_an_excerpt_keeps_a_term_apart_from_its_definition(visit, query, title, expected):
    page = visit(address(query))
    result = results(page).filter(has=page.get_by_role("link", name=title, exact=True))
    expect(result.locator(".context")).to_have_text(re.compile(expected))


def test_a_query_stays_text(visit):
    page = visit("search.html")
    for query in ["<img src=x> pool", "(*[\\", "constructor __proto__"]:
        page.goto(address(query))
        expect(page.locator(".search-summary")).to_contain_text(query)
        assert page.locator("article img").count() == 0
    marks = urlencode({"mark": ["<img src=x>", "(*[\\", "License"]}, doseq=True)
    page.goto(f"datasets/README.html?{marks}#licenses")
    assert page.locator("article :is(img, mark)").count() == 0
