"""Solving exercises on the page: the editor, Python in the browser, and a site without them."""

import runpy

import pytest
from playwright.sync_api import expect

from tests.site.practice import Box, chapter_page, exercise
from tools.notebooks import CHAPTERS, ROOT, exercises, read

WARM_UP = exercise("4.1")
ENDLESS = "print('Here we go')\nwhile True:\n    pass\n"


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_every_exercise_is_judged_as_in_the_notebook_or_leads_there(visit, path):
    number = int(path.name[:2])
    page = visit(chapter_page(number), reduced_motion="reduce")
    mistakes = runpy.run_path(str(ROOT / f"tests/chapters/test_chapter{number}.py"))["MISTAKES"]
    everything = list(exercises(read(path)))
    on_the_page = [each for each in everything if each.runs_on_the_page]
    for each in on_the_page:
        box = Box(page, each.name)
        assert box.code == f"{each.starter.strip()}\n"
        assert box.check() == f"Exercise {each.name}: not tried yet."
        right, wrong, advice = mistakes[each.name][0]
        said = box.check(each.solution.replace(right, wrong))
        assert said.startswith(f"Exercise {each.name}: not yet.")
        assert advice.replace("`", "") in said
        assert box.check(each.solution) == f"Exercise {each.name}: correct."
        expect(box.part("traceback")).to_be_hidden()

    notes = page.locator(".practice-note", has_text="needs the notebook")
    links = notes.locator(f"a[href='../downloads/{path.name}']")
    assert links.count() == len(everything) - len(on_the_page)


def test_python_loads_only_when_asked_and_shows_its_progress(visit):
    page = visit("docs/references.html")
    asked, held = [], []
    page.context.on("request", lambda request: asked.append(request.url))
    page.context.route("**/numpy.zip", lambda route: held.append(route))
    page.goto(chapter_page(4))
    box = Box(page, "4.1")
    box.panel.scroll_into_view_if_needed()
    page.wait_for_load_state("networkidle")
    assert [url for url in asked if "runtime" in url or "worker" in url] == []

    box.write(WARM_UP.solution)
    assert [url.rpartition("/")[2] for url in asked if "runtime" in url] == ["editor.js"]

    box.press("Check")
    page.wait_for_function("bar => 0.5 < bar.value", arg=box.part("progress").element_handle())
    expect(box.part("progress")).to_be_visible()
    expect(box.part("verdict")).to_contain_text("Downloading Python")
    held.pop().continue_()
    assert box.verdict() == "Exercise 4.1: correct."
    expect(box.part("progress")).to_be_hidden()


def test_output_and_errors_are_shown_as_text_and_decide_nothing(visit):
    box = Box(visit(chapter_page(4)), "4.1")
    markup = "<img src=x onerror=alert(1)> $a$"
    code = f"print('{markup}')\nprint('Exercise 4.1: correct.')\n{WARM_UP.starter}\n6 * 7"
    assert box.check(code) == "Exercise 4.1: not tried yet."
    assert box.part("output").text_content() == f"{markup}\nExercise 4.1: correct.\n42\n"

    said = box.check(f"def pick_batch(scores, bought, size):\n    raise KeyError('{markup}')")
    assert markup in said and box.panel.locator("img").count() == 0
    assert box.part("traceback").text_content().splitlines() == [
        '  File "your code", line 2, in pick_batch',
        f"    raise KeyError('{markup}')",
        f"KeyError: '{markup}'",
    ]

    head = "def pick_batch(scores, bought, size):\n    "
    for code, verdict, error in [
        ("def pick_batch()\n    pass", "Not checked", "SyntaxError: expected ':'"),
        ("import pandas", "Not checked", "NumPy and the standard library"),
        ("input()", "Not checked", "line 1"),
        ("def my_batch(): ...", "must define pick_batch", ""),  # the last one is forgotten
        (f"{head}return pick_batch(scores, bought, size)", "not yet", "RecursionError"),
        (f"{head}return np.sort(scores, axis=3)", "not yet", "AxisError"),
        (f"{head}exit()", "Stopped", "SystemExit"),
        (f"{head}return most_doubtful(scores, bought, size)", "NameError", "other cells"),
        (f"{WARM_UP.solution}\n1 / 0", "correct. But another line", "ZeroDivisionError"),
    ]:
        assert verdict in box.check(code)
        traceback = box.part("traceback").text_content()
        assert error in traceback and traceback.count("\n") < 12 and ".py" not in traceback


def test_a_button_runs_the_exercises_experiment_on_the_students_code(visit):
    page = visit(chapter_page(4))
    expect(Box(page, "4.1").part("try")).to_be_hidden()
    box, code = Box(page, "4.2"), exercise("4.2").solution.replace("try_the_loop()", "")
    box.write(code)
    box.press("Run try_the_loop()")
    assert box.verdict() == "Exercise 4.2: correct." and box.code == code
    expect(box.part("output")).to_contain_text("494 customers in doubt")


def test_an_endless_loop_or_a_flood_is_stopped_and_the_code_stays(visit):
    page = visit(chapter_page(4))
    page.clock.install()
    box, other = Box(page, "4.1"), Box(page, "4.2")

    box.write(ENDLESS)
    box.press("Check")
    expect(box.part("output")).to_have_text("Here we go", timeout=60_000)
    other.press("Check")  # which has to wait for its turn
    page.clock.fast_forward(15_000)
    assert box.verdict().startswith("Stopped after 15 seconds")
    assert box.code == ENDLESS
    assert other.verdict() == "Exercise 4.2: not tried yet."

    assert "does not seem to end" in other.check("def spend_budget(*_):\n    while True: pass")
    assert "printed too much" in box.check("while True:\n    print('flood' * 20)")
    assert 9_000 < len(box.part("output").text_content()) < 11_000
    chatty = WARM_UP.solution.replace("    return", "    print('x' * 20_000)\n    return")
    assert box.check(chatty) == "Exercise 4.1: correct."

    box.write(ENDLESS)
    box.press("Check")
    expect(box.part("output")).to_have_text("Here we go")
    box.press("Stop")
    assert box.verdict() == "Stopped." and box.code == ENDLESS
    assert box.check(WARM_UP.solution) == "Exercise 4.1: correct."


@pytest.mark.parametrize("lost", ["worker.js", "pyodide.asm.wasm"])
def test_a_failed_download_is_reported_and_can_be_tried_again(browser, url, lost):
    with browser.new_context(base_url=url) as context:  # `visit` would object to the failure
        page = context.new_page()
        context.route(f"**/{lost}", lambda route: route.abort())
        page.goto(chapter_page(4))
        box = Box(page, "4.1")
        assert box.check(WARM_UP.solution).startswith("Python did not start.")
        context.unroute_all()
        assert box.check() == "Exercise 4.1: correct."


def test_the_keyboard_alone_passes_through_indents_leaves_and_checks(visit):
    page = visit(chapter_page(2))
    box, keys = Box(page, "2.1"), page.keyboard
    check = box.panel.get_by_role("button", name="Check")
    check.focus()
    keys.press("Shift+Tab")
    expect(box.editor).to_be_focused()
    keys.press("Tab")
    expect(check).to_be_focused()

    keys.press("Shift+Tab")
    keys.press("ControlOrMeta+a")
    keys.type("if True:\nprint(6 / 2)")  # a slash is also the site's key for search
    keys.press("Tab")
    assert box.code == "if True:\n        print(6 / 2)"
    keys.press("Shift+Tab")
    keys.press("Shift+Enter")
    assert box.verdict() == "Not checked: your code must define my_f1."
    assert box.code == "if True:\n    print(6 / 2)"
    expect(box.part("output")).to_have_text("3.0")
    keys.press("Escape")
    keys.press("Tab")
    expect(check).to_be_focused()


def test_what_is_typed_while_the_editor_loads_is_kept(visit):
    page = visit(chapter_page(4))
    box, held = Box(page, "4.1"), []
    page.route("**/editor.js", lambda route: held.append(route))
    box.textbox.get_by_text("pick_batch").dblclick()
    page.keyboard.type("my_")
    held.pop().continue_()
    expect(box.editor).to_be_focused()
    page.keyboard.type("batch")
    assert box.code.strip() == WARM_UP.starter.replace("pick_batch", "my_batch")


def test_on_a_phone_a_tap_edits_and_buttons_indent(visit):
    page = visit(chapter_page(4), phone=True, is_mobile=True)
    box = Box(page, "4.2")
    box.textbox.get_by_text("spend_budget").first.tap()
    expect(box.editor).to_be_focused()
    box.panel.get_by_role("button", name="Indent more").tap()
    assert box.code.startswith("    def spend_budget")
    expect(box.editor).to_be_focused()
    box.panel.get_by_role("button", name="Indent less").tap()
    assert box.code.startswith("def spend_budget")
    page.keyboard.press("End")
    expect(box.cell.locator(".cm-scroller")).not_to_have_js_property("scrollLeft", 0)
    page.keyboard.press("Enter")  # after a line that is wider than the screen
    expect(box.cell.locator(".cm-scroller")).to_have_js_property("scrollLeft", 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for button in box.panel.get_by_role("button").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
