"""The notebooks, the wheel and the zip that the site offers."""

from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tools.notebooks import NOTEBOOKS


@pytest.fixture(scope="module")
def unpacked(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("with a space")
    with ZipFile(site / "downloads/labeling-budget.zip") as archive:
        archive.extractall(folder)
    return folder / "labeling-budget"


def test_a_chapter_downloads_its_own_notebook(visit):
    page = visit(f"chapters/{NOTEBOOKS[1].stem}.html")
    with page.expect_download() as download:
        page.get_by_text("Download the notebook").click()
    assert download.value.suggested_filename == NOTEBOOKS[1].name
    assert download.value.path().read_bytes() == NOTEBOOKS[1].read_bytes()


def test_the_zip_has_every_notebook_beside_a_wheel_with_the_data(unpacked):
    assert {p.name for p in unpacked.glob("downloads/*.ipynb")} == {p.name for p in NOTEBOOKS}
    (wheel,) = unpacked.glob("downloads/labeling_budget-*.whl")
    with ZipFile(wheel) as archive:
        wanted = {"utils/loop.py", "labeling_campaign/campaign.py", "utils/datasets/bank.csv.gz"}
        assert wanted <= set(archive.namelist())
    assert "labeling-budget.zip" not in (unpacked / "docs/running.html").read_text("utf-8")


def test_on_a_disk_each_download_says_where_its_file_is(visit, unpacked):
    for name in ("docs/running", f"chapters/{NOTEBOOKS[1].stem}"):
        page = visit(f"{unpacked.as_uri()}/{name}.html", offline=True)
        assert page.locator("a[download], a[href$='.ipynb'], a[href$='/']").count() == 0
        files = page.locator(".on-disk code").all_inner_texts()
        assert f"downloads/{NOTEBOOKS[1].name}" in files
        assert all((unpacked / file).is_file() for file in files)


def test_the_zip_works_from_the_disk(visit, unpacked):
    home = unpacked.as_uri()
    page = visit(f"{home}/index.html", offline=True)
    page.wait_for_url("**/chapters/index.html")
    page.goto(f"{home}/chapters/02-random-baseline.html")
    expect(page.locator("mjx-container mjx-mfrac").first).to_be_visible()

    page.goto(f"{home}/chapters/spend-the-budget.html")
    page.get_by_role("application").press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("[data-part=left]")).to_have_text("USD 19 left")
    page.goto(f"{home}/chapters/move-the-threshold.html")
    expect(page.locator("#threshold [role=status]")).to_contain_text("F1 compared with random")

    page.goto(f"{home}/slides/part1.html")
    page.wait_for_function("Reveal.isReady()")
    with page.expect_popup() as notes:
        page.keyboard.press("s")
    expect(notes.value.locator("#connection-status")).to_be_hidden(timeout=20_000)


def test_on_a_disk_the_exercises_name_make_serve_and_keep_their_cells(visit, unpacked):
    page = visit(f"{unpacked.as_uri()}/chapters/04-uncertainty.html", offline=True)
    expect(page.locator(".practice-note", has_text="make serve")).to_have_count(2)
    expect(page.locator("article").get_by_role("textbox")).to_have_count(0)
    expect(page.locator(".tag_check").first).to_contain_text("not tried yet")


def test_search_leads_to_the_match_from_the_disk(visit, unpacked):
    page = visit(f"{unpacked.as_uri()}/search.html?q=vote+entropy", offline=True)
    first = page.locator("ul.search > li").first
    expect(first.locator("mark")).to_have_text("vote entropy")
    first.get_by_role("link").click()
    expect(page.locator("#vote-entropy mark")).to_be_in_viewport()
