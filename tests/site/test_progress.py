"""What a student has done stays in their browser, and can be reset or taken away."""

import json
import re

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.site.practice import Box, chapter_page, exercise
from tools.notebooks import CHAPTERS, exercises, read, tagged
from utils.checks import check

WARM_UP, LOOP = exercise("4.1"), exercise("4.2")
# Quotes, markup, math and other scripts all have to come back as they were typed.
DRAFT = '# “é” 日本 </script><b> $x$ \\(y\\)\n\ndef pick_batch(*_):\n    return "\\n"\n'


def done(page, number):
    return page.locator(".bd-sidenav a", has_text=f"{number}. ").first.locator(".done")


def options(page, question):
    return page.locator("#quiz .options").nth(question - 1).get_by_role("button")


def test_code_solved_exercises_and_quiz_answers_survive_a_reload(visit):
    page = visit(chapter_page(4), reduced_motion="reduce")
    sent = []
    page.context.on("request", lambda request: sent.append(request))
    warm_up, loop = Box(page, "4.1"), Box(page, "4.2")
    expect(page.locator(".done")).to_have_count(0)
    warm_up.write(DRAFT)
    loop.check(LOOP.solution)
    for question, option in [(1, 0), (2, 0)]:
        options(page, question).nth(option).click()
    expect(done(page, 4)).to_have_text("Exercises 1/2 · Quiz 1/4")

    page.reload()
    page.evaluate("MathJax.startup.promise")
    assert (warm_up.code, loop.code) == (DRAFT, LOOP.solution)
    assert (warm_up.verdict(), loop.verdict()) == ("", "You have solved this exercise.")
    expect(options(page, 1).first).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#quiz .feedback").first).to_contain_text("Not this one. A label costs")

    warm_up.check(WARM_UP.solution)
    for question, option in [(1, 2), (3, 1), (4, 2)]:
        options(page, question).nth(option).click()
    page.goto("chapters/index.html")
    expect(page.locator(".done")).to_have_text(["✓ Exercises 2/2 · Quiz 4/4"])
    assert {request.method for request in sent} == {"GET"}
    assert not any("pick_batch" in request.url for request in sent)
    assert page.context.cookies() == []


def test_every_quiz_has_one_right_option_and_explains_the_others(visit):
    page = visit("docs/references.html")
    for number, path in enumerate(CHAPTERS, 1):
        page.goto(chapter_page(number))
        said = page.locator("#quiz .options").evaluate_all(
            """lists => lists.map(list => [...list.querySelectorAll('button')].map(button => {
                button.click();
                return list.nextElementSibling.textContent.trim();
            }))"""
        )
        for cell, feedback in zip(tagged(read(path), "quiz"), said, strict=True):
            letters = re.findall(r"^- \*\*(\w)\)", cell.source.partition("<details>")[0], re.M)
            for letter, text in zip(letters, feedback, strict=True):
                is_right = f"- **{letter})** Right" in cell.source.partition("<details>")[2]
                assert text.startswith("Right" if is_right else "Not this one. ")


def test_progress_as_browsers_have_stored_it_still_opens(visit):
    page = visit(chapter_page(4))
    stored = {
        "exercise 4.1": '{"code":"x = 1","solvedWith":"x = 1"}',
        "exercise 4.2": "damaged{",
        "question 1 of chapters/04-uncertainty": '{"choice":"c","isRight":true}',
    }
    for item, value in stored.items():
        key = f"labeling-budget:/some-fork/:{item}"
        page.evaluate("([key, value]) => localStorage.setItem(key, value)", [key, value])
    page.reload()
    assert (Box(page, "4.1").code, Box(page, "4.2").code) == ("x = 1", f"{LOOP.starter}\n")
    expect(options(page, 1).last).to_have_attribute("aria-pressed", "true")
    expect(done(page, 4)).to_have_text("Exercises 1/2 · Quiz 1/4")


def test_a_reset_brings_back_one_starter_and_can_be_undone(visit):
    page = visit(chapter_page(4), reduced_motion="reduce")
    warm_up, loop = Box(page, "4.1"), Box(page, "4.2")
    loop.write(DRAFT)
    warm_up.check(WARM_UP.solution)
    warm_up.press("Reset")
    expect(warm_up.editor).not_to_contain_text("return left[")
    expect(done(page, 4)).to_have_count(0)
    page.reload()
    warm_up.press("Undo the reset")
    assert warm_up.code == WARM_UP.solution
    expect(done(page, 4)).to_contain_text("Exercises 1/2")
    warm_up.press("Reset")
    page.reload()
    assert (warm_up.code, warm_up.verdict(), loop.code) == (f"{WARM_UP.starter}\n", "", DRAFT)


def test_changed_code_is_never_called_solved(visit):
    page = visit(chapter_page(4), reduced_motion="reduce")
    box = Box(page, "4.1")
    box.check(WARM_UP.solution)
    box.write(DRAFT)
    assert box.verdict() == "You solved this exercise before, with other code."
    assert "not yet" in box.check()
    page.reload()
    assert box.verdict() == "You solved this exercise before, with other code."
    expect(done(page, 4)).to_contain_text("Exercises 1/2")


def test_two_tabs_keep_each_others_work(visit):
    first = visit(chapter_page(4))
    second = first.context.new_page()
    second.goto(first.url)
    Box(first, "4.1").write("one = 1")
    Box(second, "4.2").write("two = 2")
    for page in (first, second):
        expect(page.locator("article").get_by_role("textbox")).to_have_text(["one = 1", "two = 2"])


def download(box):
    with box.page.expect_download() as event:
        box.press("Download my notebook")
    notebook = nbformat.reads(event.value.path().read_text("utf-8"), as_version=4)
    nbformat.validate(notebook)
    return notebook


def test_a_full_storage_is_reported_and_the_code_can_be_taken_away(visit):
    page = visit(chapter_page(4))
    page.evaluate(
        """() => { for (let size = 2 ** 23; size >= 1; size /= 2)
            try { localStorage.setItem(size, 'x'.repeat(size)) } catch {} }"""
    )
    box = Box(page, "4.1")
    box.write(DRAFT)
    expect(box.panel.get_by_role("alert")).to_contain_text("not saving")
    assert next(exercises(download(box))).starter == DRAFT


@pytest.mark.parametrize("keeps_the_helper", [True, False])
def test_the_notebook_holds_the_students_code_and_it_runs(visit, capsys, keeps_the_helper):
    box = Box(visit(chapter_page(4)), "4.2")
    helper = LOOP.starter[LOOP.starter.index("def try_") :]
    code = f"{helper}\n\n\n{LOOP.solution}" if keeps_the_helper else LOOP.solution
    box.write(code)
    mine, original = download(box), read(CHAPTERS[3])

    pairs = zip(mine.cells, original.cells, strict=True)
    answer, check_cell = [new for new, old in pairs if json.dumps(new) != json.dumps(old)]
    assert answer.source.endswith(code) and (answer.source == code) == keeps_the_helper
    assert check_cell.outputs == []
    exec(f"{answer.source}\n{check_cell.source}", {"np": np, "check": check})
    assert capsys.readouterr().out.endswith("494 customers in doubt\nExercise 4.2: correct.\n")


def test_an_exercise_that_needs_the_notebook_brings_the_other_answers_along(visit):
    page = visit(chapter_page(4), reduced_motion="reduce")
    Box(page, "4.1").write(DRAFT)
    with page.expect_download() as event:
        page.locator(".practice-note").get_by_text("Download the notebook").click()
    assert next(exercises(read(event.value.path()))).starter == DRAFT


def test_the_students_code_prints_whole_and_without_buttons(visit):
    page = visit(chapter_page(4))
    box = Box(page, "4.1")
    code = "\n".join(f"line_{number} = '{'x' * 150}'" for number in range(200))
    box.write(code)
    page.emulate_media(media="print")
    assert box.cell.inner_text().strip() == code
    assert box.textbox.evaluate("box => box.scrollWidth <= box.clientWidth")
    expect(box.panel.get_by_role("button")).to_have_count(0)
