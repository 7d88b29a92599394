"""Write the folder ``team``, which is in the middle of a round, and what it must open as.

Run it with commit b1dba11 first on the path. It needs Chromium, to label on the real pages.

    git worktree add ../released b1dba11
    PYTHONPATH=../released python tests/campaign/format_3/save.py
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from labeling_campaign import Campaign, read_table, write_table

HERE = Path(__file__).parent
MESSAGES = {"billing": "I was charged twice", "login": "I cannot sign in", "other": "Grüße aus Ély"}
SETTINGS = {
    "target": "topic",
    "text": "message",
    "classes": {"billing": "Invoices and charges", "login": "Cannot get in", "other": ""},
    "instructions": "Label the main request.",
    "labelers": ["east", "north", "west"],
    "overlap": 0.25,
    "pages": True,
    "budget": 100,
    "cost": 2,
    "batch_size": 12,
    "audit": 8,
}


def letters(texts):
    return [[text.count(letter) for letter in "acinw123"] for text in texts]


def topic_of(message):
    return next(topic for topic, start in MESSAGES.items() if message.startswith(start))


def contents(campaign):
    """What a user can see of a campaign, as plain values."""

    def records(table):
        return json.loads(table.to_json(orient="records"))

    return {
        "spent": campaign.spent,
        "table": records(campaign.table),
        "answers": records(campaign.answers),
        "comments": records(campaign.report().comments),
    }


def fill(batch, to, *, instead=(), comment=None):
    table = read_table(batch)
    topics = table["message"].map(topic_of)
    table["topic"] = table["id"].map(dict(instead)).astype(object).fillna(topics)
    table["comment"] = [comment] + [None] * (len(table) - 1)
    write_table(table, to, overwrite=True)


def label_on_page(browser, batch, n_rows=None, comment=""):
    page = browser.new_page()
    page.goto(batch.with_suffix(".html").as_uri())
    page.fill("#comment", comment)
    for message in read_table(batch)["message"][:n_rows]:
        page.wait_for_timeout(1000)  # the page ignores an answer that comes too soon
        page.locator("#card").press(str(list(MESSAGES).index(topic_of(message)) + 1))
    return page


def save_page(page, folder):
    with page.expect_download() as download:
        page.locator("#save").press("Enter")
    download.value.save_as(folder / download.value.suggested_filename)


def first_round(campaign, browser, folder):
    """It ends with a skip, two comments, a correction, and a tie that waits for the owner."""
    east, north, west = campaign.send()
    ids = {batch: set(read_table(batch)["id"]) for batch in (east, north, west)}
    tied = min(ids[east] & (ids[north] | ids[west]))
    skipped, corrected, *_ = sorted(ids[east] - ids[north] - ids[west])
    topics = campaign.table.set_index("id")["message"].map(topic_of)
    wrong = {"billing": "login", "login": "other", "other": "billing"}
    mistakes = {row: wrong[topics[row]] for row in (tied, corrected)}
    fill(east, east, instead=mistakes | {skipped: "skip"}, comment="Is this one ours?")
    fill(north, north)
    save_page(label_on_page(browser, west, comment="Two requests in one"), folder)
    campaign.collect()
    campaign.correct(corrected, topics[corrected])
    return sorted(ids[north] - ids[east] - ids[west])


def write_folder(browser, folder):
    """Return what the browser of the labeler who has not saved yet has stored."""
    topics = list(MESSAGES) * 20
    table = pd.DataFrame({"id": [f"{row:03}" for row in range(60)], "amount": range(60)})
    table["message"] = [f"{MESSAGES[topic]}, ticket {row}" for row, topic in enumerate(topics)]
    write_table(table.assign(topic=topics[:2] + [None] * 58), folder / "a.xlsx")
    campaign = Campaign(folder / "a.xlsx", embed=letters, **SETTINGS)
    asked_now, asked_later, *_ = first_round(campaign, browser, folder)

    campaign.rename({"login": "access"})
    campaign = Campaign.open(folder / "a.xlsx", embed=letters, budget=120)
    campaign.ask_again([asked_now])
    east, north, west = campaign.send()
    campaign.ask_again([asked_later])

    # East's sheet and west's page are back and not collected. North is two rows into the page.
    fill(east, east.with_stem(f"{east.stem} (1)"), comment="Back late")
    save_page(label_on_page(browser, west), folder)
    return label_on_page(browser, north, 2).evaluate("({...localStorage})")


def main():
    from playwright.sync_api import sync_playwright

    import utils

    assert hasattr(utils, "Campaign") and not hasattr(utils, "__version__"), "Not that commit."
    (HERE / "team").mkdir()
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        expected = {"browser": write_folder(browser, HERE / "team")}
    with TemporaryDirectory() as folder:
        copy = shutil.copytree(HERE / "team", Path(folder, "team"))
        campaign = Campaign.open(copy / "a.xlsx", embed=letters)
        expected["opened"] = contents(campaign)
        campaign.collect()
        expected["collected"] = contents(campaign)
    (HERE / "team.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
