"""The saved report in Chromium: with no network, on a phone, and on paper."""

import io

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from campaign.office import campaign_on, customers, fill
from pypdf import PdfReader

from labeling_campaign import read_table, write_table

CLASSES = ['<img src="x">', "$5 to $10", "カード", "very_long" * 8]


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("report") / "<b>.csv", np.random.default_rng(0)
    write_table(customers(range(600)), path)
    team = {"labelers": ["east", "west"], "overlap": 0.3, "batch_size": 60}
    campaign = campaign_on(path, classes=CLASSES, budget=240, audit=60, **team)
    while batches := [
        *campaign.send(),
        *(path.parent / t["file"] for t in campaign.status()["ties"]),
    ]:
        for batch in batches:
            x = read_table(batch)["x"]
            fill(batch, answers=np.take(CLASSES, np.digitize(rng.normal(x, 0.1), [-0.7, 0, 0.7])))
        campaign.collect()
    saved = campaign.report(show=False).save(path.with_name("report.html"), quote_rows=True)
    with browser.new_context(offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(saved.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [saved.as_uri()]
        yield page


def test_the_pictures_come_between_the_verdict_and_the_methods(page):
    titles = page.locator("h2").all_inner_texts()
    pictured = page.locator("section:has(img, svg) h2").all_inner_texts()
    assert titles[:5] == pictured and len(pictured) == 5 and titles[-1] == "Methods"
    assert page.locator("h1 + .verdict p").count() == 4
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0
    assert Axe().run(page).violations_count == 0


def test_names_stay_text(page):
    assert "<b>.csv" in page.locator("h1").inner_text()
    assert set(CLASSES) <= set(page.locator("bdi").all_inner_texts())


def test_it_fits_a_phone_and_prints_whole(page):
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    assert "Next:" in sheets[0] and "Written on" in sheets[-1] and len(sheets) <= 6
