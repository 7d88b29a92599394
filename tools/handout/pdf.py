"""Print the handout with Chromium, and fill in its page numbers."""

import shutil
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, Error, Page, Playwright, Route
from pypdf import PdfReader

# No request leaves the browser: `serve` answers each from the site's folder.
ADDRESS = "http://handout.invalid/"
READY = """async () => {
    await MathJax.startup.promise;
    await document.fonts.ready;
}"""
FILL_IN = """pages => {
    for (const number of document.querySelectorAll(".page-number")) {
        number.textContent = pages[decodeURIComponent(number.closest("a").hash.slice(1))];
    }
}"""


class HandoutError(Exception):
    """A failure that the user can fix, in one sentence."""


def launch(playwright: Playwright) -> Browser:
    for name in ("chromium-headless-shell", "chromium", "chromium-browser"):
        if path := shutil.which(name):
            return playwright.chromium.launch(executable_path=path)
    # Playwright knows where each system installs Chrome and Edge. None is its own Chromium.
    for channel in ("chrome", "msedge", None):
        with suppress(Error):
            return playwright.chromium.launch(channel=channel)
    raise HandoutError("The handout needs a browser: install Chromium, Chrome or Edge.")


def load(page: Page, site: Path, html: str) -> None:
    """Show the handout as if it were the site's front page, with every image and formula."""
    missing = []

    def serve(route: Route) -> None:
        path = unquote(urlsplit(route.request.url).path).lstrip("/")
        if route.request.url == ADDRESS:
            route.fulfill(body=html, content_type="text/html")
        elif (site / path).is_file():
            route.fulfill(path=site / path)
        else:
            missing.append(path)
            route.abort()

    page.route("**/*", serve)
    page.emulate_media(media="print")
    page.goto(ADDRESS)
    if missing:
        raise HandoutError(f"The site in {site} lacks {missing[0]}, so build it again.")
    page.evaluate(READY)


def page_numbers(pdf: bytes) -> dict[str, int]:
    """The page of each id that a link leads to."""
    reader = PdfReader(BytesIO(pdf))
    numbers = {}
    for name, destination in reader.named_destinations.items():
        index = reader.get_destination_page_number(destination)
        assert index is not None
        numbers[unquote(name.removeprefix("/"))] = index + 1
    return numbers


def print_pdf(browser: Browser, site: Path, html: str, paper: str) -> bytes:
    """Chromium cannot refer to a page, so a draft shows where everything falls."""
    with browser.new_page() as page:
        load(page, site, html)
        # Writing the images takes most of the time, and the draft only needs their room.
        draft = page.add_style_tag(content="img { visibility: hidden; }")
        numbers = page_numbers(page.pdf(format=paper))
        draft.evaluate("style => style.remove()")
        page.evaluate(FILL_IN, numbers)
        pdf = page.pdf(format=paper, print_background=True, outline=True, tagged=True)
    if page_numbers(pdf) != numbers:
        raise HandoutError("Filling in the page numbers moved the pages, so they would be wrong.")
    return pdf
