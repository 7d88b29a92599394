"""Play "Be the labeler", check its figures, and take a class's files to chapter 11."""

import json
import shutil
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import utils
from labeling_campaign import read_table
from tests.site.clock import let_a_second_pass
from tools import notebooks
from tools.book import play

PAGE = "chapters/be-the-labeler.html"
SENTENCES = play.sentences()
IDS = [sentence["id"] for sentence in SENTENCES]
REVIEWS = utils.load_dataset("reviews").set_index("id").loc[IDS]
RATINGS = utils.load_dataset("review_ratings").set_index("id").loc[IDS].reset_index()
VOTES = (RATINGS["rating"] < 0).to_numpy().reshape(20, 20)
MAJORITY = VOTES.mean(axis=1) > 0.5
EVERY_THIRD = np.arange(20) % 3 == 0


def part(page, name):
    return page.locator(f"#labeler [data-part={name}]")


def label(page, answers):
    for negative in answers:
        let_a_second_pass(page)
        page.keyboard.press("1" if negative else "2")


def finish(page, answers):
    label(page, answers)
    let_a_second_pass(page)
    page.keyboard.press("Enter")
    expect(part(page, "verdict")).to_be_focused()


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my answers").press("Enter")
    path = path / download.value.suggested_filename if path.is_dir() else path
    download.value.save_as(path)
    return path


def shown(page, name):
    return [int(text.rstrip("%")) for text in part(page, name).locator("td").all_text_contents()]


def test_easy_and_hard_sentences_come_in_their_usual_mix():
    everything = utils.load_dataset("review_ratings")
    shares = (everything["rating"] < 0).groupby(everything["id"]).mean()
    assert len(set(IDS)) == 20
    assert VOTES.mean() == pytest.approx(shares.mean(), abs=0.03)
    assert np.mean(VOTES.std(axis=1) == 0) == pytest.approx(shares.isin([0, 1]).mean(), abs=0.1)


@pytest.mark.parametrize("answers", [EVERY_THIRD, MAJORITY], ids=["every third", "majority"])
def test_the_figures_are_those_of_the_datasets(visit, answers):
    page, model = visit(PAGE), (REVIEWS["p_negative_1"] > 0.5).to_numpy()
    finish(page, answers)
    for name, said in {"you": answers, "model": model}.items():
        expected = 100 * np.array([np.mean(said[:, None] == VOTES), said.mean()])
        assert shown(page, name) == pytest.approx(expected, abs=0.501)
    pairs = np.mean([a == b for a, b in permutations(VOTES.T, 2)])
    assert shown(page, "rater") == pytest.approx([100 * pairs, 100 * VOTES.mean()], abs=0.501)

    support = (answers[:, None] == VOTES).mean(axis=1)
    best = int(100 * np.mean(MAJORITY[:, None] == VOTES) + 0.5)
    expect(part(page, "verdict")).to_contain_text(f"outvoted on {sum(support < 0.5) or 'none'} of")
    expect(part(page, "verdict")).to_contain_text(f"Nobody can score above {best}%")
    items, words = part(page, "list").locator("li").all(), ["not negative", "negative"]
    for item, row in zip(items, np.argsort(support, kind="stable"), strict=True):
        assert item.locator(".sentence").text_content() == REVIEWS["text"].iloc[row]
        assert item.locator(".negative").count() == VOTES[row].sum()
        assert item.locator(".votes").text_content() == (
            f"{VOTES[row].sum()} of 20 say negative. You: {words[int(answers[row])]}. "
            f"LLM: {words[int(model[row])]}."
        )


@pytest.mark.parametrize("key", ["1", "2", "Enter", "Space"])
def test_a_held_key_answers_once(visit, key):
    page = visit(PAGE)
    part(page, "no").focus()
    for _ in range(4):
        let_a_second_pass(page)
        page.keyboard.down(key)
    page.keyboard.up(key)
    expect(part(page, "count")).to_have_text("Sentence 2 of 20")


def test_a_double_click_answers_once_and_keys_meant_for_something_else_never(visit):
    page = visit(PAGE)
    part(page, "yes").click()
    let_a_second_pass(page)
    page.mouse.down(click_count=2)  # the second half of a slow double click
    page.mouse.up(click_count=2)
    page.keyboard.press("Alt+1")
    page.keyboard.press("Control+k")
    page.keyboard.type("12")
    expect(page.locator("input[type=search]:visible")).to_have_value("12")
    expect(part(page, "count")).to_have_text("Sentence 2 of 20")


def test_a_double_tap_answers_once_and_does_not_make_the_answers_final(visit):
    page = visit(PAGE, phone=True)

    def double_tap():
        let_a_second_pass(page)
        part(page, "no").scroll_into_view_if_needed()
        box = part(page, "no").bounding_box()
        for _ in range(2):
            page.touchscreen.tap(box["x"] + 20, box["y"] + 20)

    double_tap()
    expect(part(page, "count")).to_have_text("Sentence 2 of 20")
    label(page, [True] * 18)
    double_tap()
    expect(part(page, "count")).to_have_text("All 20 labeled")
    expect(part(page, "results")).to_be_hidden()


def test_a_tapped_button_is_not_left_shaded_or_ready_for_the_space_bar(visit):
    page = visit(PAGE, phone=True)
    part(page, "no").tap()
    plain = part(page, "yes").evaluate("button => getComputedStyle(button).backgroundColor")
    expect(part(page, "no")).to_have_css("background-color", plain)
    let_a_second_pass(page)
    page.keyboard.press("Space")
    expect(part(page, "count")).to_have_text("Sentence 2 of 20")


@pytest.mark.parametrize("key", ["1", "Enter"])
def test_a_key_first_shows_a_sentence_that_is_off_the_screen(visit, key):
    page = visit(PAGE, reduced_motion="reduce")
    part(page, "yes").focus()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(part(page, "sentence")).not_to_be_in_viewport()
    for count in ("Sentence 1 of 20", "Sentence 2 of 20"):
        let_a_second_pass(page)
        page.keyboard.press(key)
        expect(part(page, "count")).to_have_text(count)
        expect(part(page, "sentence")).to_be_in_viewport(ratio=1)


def test_every_quick_click_takes_back_an_answer(visit):
    page = visit(PAGE)
    label(page, [True] * 4)
    part(page, "undo").click(click_count=3)
    expect(part(page, "count")).to_have_text("Sentence 2 of 20")


def test_starting_over_asks_first_unless_the_answers_are_saved(visit, tmp_path):
    page, replies = visit(PAGE), ["dismiss", "accept"]
    page.on("dialog", lambda dialog: getattr(dialog, replies.pop(0))())
    finish(page, MAJORITY)
    save(page, tmp_path)
    page.reload()
    let_a_second_pass(page)
    part(page, "again").click()
    page.keyboard.press("1")  # or the second half of a double tap, which would be as early
    assert replies == ["dismiss", "accept"]
    finish(page, EVERY_THIRD)
    part(page, "again").click()
    expect(part(page, "results")).to_be_visible()
    assert shown(page, "you")[1] == 35
    part(page, "again").click()
    expect(part(page, "count")).to_have_text("Sentence 1 of 20")


def test_every_answer_can_be_taken_back_until_the_results_show(visit):
    page = visit(PAGE)
    label(page, [True] * 22)
    for _ in range(20):
        part(page, "undo").press("Enter")
    expect(part(page, "undo")).to_be_disabled()
    expect(part(page, "yes")).to_be_focused()
    finish(page, [False] * 20)
    label(page, [True])
    expect(part(page, "undo")).to_be_hidden()
    assert shown(page, "you")[1] == 0


def test_back_and_reload_keep_the_answers_and_the_code(visit, tmp_path):
    page = visit(PAGE, reduced_motion="reduce")

    def leave_and_return():
        page.locator("article a[href^='11-']").first.click()
        page.wait_for_url("**/11-*")
        page.go_back()

    label(page, EVERY_THIRD[:7])
    leave_and_return()
    expect(part(page, "sentence")).to_have_text(SENTENCES[7]["text"])
    part(page, "yes").focus()
    part(page, "card").evaluate("card => card.scrollIntoView()")
    finish(page, EVERY_THIRD[7:])
    before = save(page, tmp_path / "before.csv")
    leave_and_return()
    page.reload()
    assert shown(page, "you")[1] == 35
    assert save(page, tmp_path / "after.csv").read_bytes() == before.read_bytes()


def test_it_works_where_storage_is_blocked(visit):
    page = visit(PAGE)
    page.evaluate(
        "void Object.defineProperty(window, 'sessionStorage', {get() { throw Error('denied'); }})"
    )
    label(page, [True] * 5)
    page.evaluate("dispatchEvent(new Event('pageshow'))")
    finish(page, [False] * 15)
    assert shown(page, "you")[1] == 25


def test_a_sentence_stays_text(visit):
    page, text = visit(PAGE), '<img src="none.png"> <b>5 &lt; 6</b> $ 1 or $ 2'
    script = f"const SENTENCES = {json.dumps([SENTENCES[0] | {'text': text}])};"
    page.route("**/sentences.js", lambda route: route.fulfill(body=script))
    page.reload()
    expect(part(page, "sentence")).to_have_text(text)
    finish(page, [True])
    expect(part(page, "list").locator(".sentence")).to_have_text(text)


@pytest.mark.parametrize(("width", "theme"), [(320, "dark"), (390, "light")])
def test_on_a_phone_the_buttons_stay_put_and_the_results_are_legible(visit, width, theme):
    screen = {"width": width, "height": 640}
    page = visit(PAGE, viewport=screen, has_touch=True, color_scheme=theme, reduced_motion="reduce")
    part(page, "no").scroll_into_view_if_needed()
    box = part(page, "no").bounding_box()
    for sentence in SENTENCES:
        expect(part(page, "sentence")).to_have_text(sentence["text"])
        expect(part(page, "sentence")).to_be_in_viewport(ratio=1)
        assert part(page, "no").bounding_box() == box and box["height"] >= 44
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        let_a_second_pass(page)
        part(page, "no").tap()
    let_a_second_pass(page)
    part(page, "reveal").tap()
    expect(part(page, "verdict")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    found = Axe().run(page, "#labeler", {"resultTypes": ["violations"], "preload": False})
    assert found.response["violations"] == []
    page.on("dialog", lambda dialog: dialog.accept())
    part(page, "again").tap()
    expect(part(page, "sentence")).to_be_in_viewport(ratio=1)


def test_a_class_labels_offline_and_chapter_11_reads_its_files(visit, site, tmp_path, monkeypatch):
    students = [MAJORITY, VOTES[:, 0], MAJORITY ^ (np.arange(20) < 3), MAJORITY]
    shutil.unpack_archive(site / "downloads/labeling-budget.zip", tmp_path)
    address = (tmp_path / "labeling-budget" / PAGE).as_uri()
    page, files = visit(address, offline=True), []
    for answers in students:
        finish(page, answers)
        files.append(save(page, tmp_path))
        page.get_by_role("button", name="Start over").press("Enter")
    shutil.copy(files[0], files[0].with_stem(f"{files[0].stem} (1)"))
    files[1].rename(files[1].with_stem(f"group 2_{files[1].stem} (2)"))
    # As a spreadsheet in another language saves it again, sorted.
    resaved = read_table(files[2]).sort_values("label")
    resaved.to_csv(files[2], sep=";", index=False, encoding="utf-8-sig")

    (chapter,) = notebooks.ROOT.glob("chapters/11-*.ipynb")
    variables = {"utils": utils, "pd": pd, "ratings": RATINGS.assign(label=VOTES.ravel())}
    variables["reviews"] = utils.load_dataset("reviews")
    monkeypatch.chdir(tmp_path)
    for cell in notebooks.tagged(notebooks.read(chapter), "class-files"):
        exec(cell.source, variables)

    given = pd.DataFrame({"id": IDS * 4, "label": np.concatenate(students)})
    assert len(variables["files"]) == 5 and len(variables["ours"]) == 80
    assert variables["alphas"] == pytest.approx(
        [utils.agreement(given), utils.agreement(variables["ratings"])]
    )
