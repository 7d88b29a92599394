"""What every page of the site promises."""

from urllib.parse import unquote, urlsplit

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.notebooks import ROOT

TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"

# Colors and sizes are final only once math, fonts and fades are done. The frames let observers run.
SETTLE = """async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    do {
        await Promise.allSettled(document.getAnimations().map(animation => animation.finished));
        await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
    } while (document.getAnimations().some(animation => animation.playState === 'running'));
}"""

# Whatever sticks out must lie in a box of its own that scrolls.
TOO_WIDE = """() => {
    const article = document.querySelector('article');
    const scrolls = e => e !== article &&
        (/auto|scroll/.test(getComputedStyle(e).overflowX) || scrolls(e.parentElement));
    const wide = [...article.querySelectorAll(':not(mjx-assistive-mml, mjx-assistive-mml *)')]
        .filter(e => e.getBoundingClientRect().right > 391 && !scrolls(e.parentElement));
    if (document.documentElement.scrollWidth > 390) wide.push(document.documentElement);
    return wide.map(e => e.outerHTML.slice(0, 120));
}"""

# Most of axe's time would go into thousands of equal tokens of code. One of each kind is enough.
ONE_TOKEN_OF_A_KIND = """() => {
    const seen = new Set();
    const ground = e => e ? getComputedStyle(e).backgroundColor + ground(e.parentElement) : '';
    const tokens = [...document.querySelectorAll('article .highlight pre > span')];
    const repeats = tokens.filter(token => {
        const kind = token.className + getComputedStyle(token).color + ground(token);
        return seen.has(kind) || !seen.add(kind);
    });
    repeats.forEach(token => token.replaceWith(...token.childNodes));
    document.querySelector('article').normalize();
}"""


def serious_violations(page, within="article", **options):
    page.evaluate(SETTLE)
    page.evaluate(ONE_TOKEN_OF_A_KIND)
    # Preloading would make axe itself ask for style sheets under the wrong path.
    found = Axe().run(page, within, {"resultTypes": ["violations"], "preload": False, **options})
    return [
        (violation["id"], node["html"][:120], node["failureSummary"])
        for violation in found.response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@pytest.mark.parametrize("name", PAGES)
def test_page_loads_alone_renders_its_math_fits_a_phone_and_passes_axe(visit, name):
    page = visit(f"{name}.html", phone=True, reduced_motion="reduce")
    page.evaluate(UNFOLD)
    page.evaluate(SETTLE)
    assert page.locator("article .math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert page.evaluate(TOO_WIDE) == []
    assert serious_violations(page) == []


@pytest.mark.parametrize(
    "name",
    ["index", "02-random-baseline", "spend-the-budget", "move-the-threshold", "../docs/api"],
)
def test_the_dark_theme_has_enough_contrast(visit, name):
    page = visit(f"chapters/{name}.html", color_scheme="dark")
    page.evaluate(UNFOLD)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert serious_violations(page, runOnly=["color-contrast"]) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_linked_api_entry_and_the_words_of_a_search_have_enough_contrast(visit, theme):
    page = visit("docs/api.html?mark=budget#utils.simulate", color_scheme=theme)
    expect(page.locator("dt:target mark").first).to_be_visible()
    assert serious_violations(page, "dt:target", runOnly=["color-contrast"]) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_search_page_fits_a_phone_and_passes_axe(visit, theme):
    page = visit("search.html?q=safe_threshold", phone=True, color_scheme=theme)
    expect(page.locator("ul.search mark").first).to_be_visible()
    assert page.evaluate(TOO_WIDE) == []
    assert serious_violations(page) == []


@pytest.mark.parametrize(("color", "expected"), [("black", set()), ("silver", {"color-contrast"})])
def test_contrast_is_judged_after_a_fade(visit, color, expected):
    page = visit("docs/references.html")
    page.locator("article").evaluate(
        """(article, color) => {
            article.innerHTML = `<p style="color: ${color}">Fading in</p>`;
            article.firstChild.animate({opacity: [0.2, 0.3]}, 3000);
        }""",
        color,
    )
    assert {rule for rule, *_ in serious_violations(page)} == expected


def test_one_faint_token_among_thousands_is_found(visit):
    page = visit("chapters/02-random-baseline.html")
    token = page.locator(".cell_input span.n:visible").last
    token.evaluate("token => token.style.color = 'silver'")
    assert [rule for rule, *_ in serious_violations(page)] == ["color-contrast"]


@pytest.mark.parametrize(("motion", "fades"), [("no-preference", True), ("reduce", False)])
def test_folds_fade_in_unless_the_reader_asks_for_less_motion(visit, motion, fades):
    page = visit("chapters/01-budget-and-data.html", reduced_motion=motion)
    assert page.evaluate(f"{UNFOLD}; document.getAnimations().length > 0") == fades


def test_the_root_leads_to_the_landing_page(visit):
    visit("./").wait_for_url("**/chapters/index.html")


def test_math_renders(visit):
    page = visit("chapters/02-random-baseline.html")
    expect(page.locator("mjx-container mjx-mfrac").first).to_be_visible()


def test_the_phone_menu_opens(visit):
    page = visit("chapters/index.html", phone=True)
    link = page.locator(".bd-sidebar-primary a[href='01-budget-and-data.html']")
    expect(link).not_to_be_in_viewport()
    page.locator(".bd-header-article .primary-toggle").tap()
    link.tap()
    page.wait_for_url("**/01-budget-and-data.html")


@pytest.fixture(scope="module")
def documents(site):
    paths = [site / f"{name}.html" for name in PAGES] + list(site.glob("slides/part*.html"))
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


def test_every_page_names_its_icon(site, documents):
    # Without one, a browser asks the host for /favicon.ico, which lies outside the site.
    root = BeautifulSoup((site / "index.html").read_bytes(), "html.parser")
    for path, soup in {site / "index.html": root, **documents}.items():
        icons = [path.parent / link["href"] for link in soup.select("link[rel~=icon]")]
        assert icons and all(icon.is_file() for icon in icons), path


def test_no_internal_link_is_broken(site, documents):
    ids = {path: {tag["id"] for tag in soup.select("[id]")} for path, soup in documents.items()}
    broken = []
    for path, soup in documents.items():
        for tag in soup.select("[href], [src]"):
            link = urlsplit(tag.get("href", tag.get("src")))
            if link.scheme:
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            found = target.is_relative_to(site) and target.is_file()
            if not found or unquote(link.fragment) not in {"", *ids.get(target, ())}:
                broken.append((path.name, link.geturl()))
    assert broken == []


def test_every_figure_has_alt_text(documents):
    images = [
        image for soup in documents.values() for image in soup.select("article img, .slides img")
    ]
    assert images
    assert [image["src"][:80] for image in images if not image.get("alt", "").strip()] == []


def test_the_api_reference_has_every_public_name(site, documents):
    import labeling_campaign
    import utils
    import utils.checks

    exported = [getattr(utils, name) for name in utils.__all__]
    modules = [utils, utils.checks, labeling_campaign]
    modules += [value for value in exported if type(value) is type(utils)]
    public = {f"{module.__name__}.{name}" for module in modules for name in module.__all__}
    ids = {
        tag["id"].removeprefix("module-")
        for tag in documents[site / "docs/api.html"].select("[id]")
    }
    public |= {"labeling_campaign.Campaign.send", "utils.Problem.classes"}
    assert public - ids == set()
