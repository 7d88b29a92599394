"""Play "Spend the budget", and check its model and its claims."""

import itertools
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics.pairwise import rbf_kernel

from tests.site.clock import let_a_second_pass
from utils import models

PAGE = "chapters/spend-the-budget.html"
MAPS = ["border", "moons", "island", "outpost"]


def part(page, name):
    return page.locator(f"[data-part={name}]")


def place(page):
    """Where on the screen a gray point lies, and not within a pixel of a labeled one."""
    part(page, "you-map").scroll_into_view_if_needed()
    x, y = page.evaluate(
        """() => {
            const { labeled, unlabeled } = Spend.game().players.you;
            const isApart = p => labeled.every(q => Math.hypot(p.x - q.x, p.y - q.y) > 0.02);
            const { x, y } = unlabeled.find(isApart);
            return [x, y];
        }"""
    )
    box = part(page, "you-map").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


@pytest.mark.parametrize("hand", ["mouse", "touch", "keyboard"])
def test_can_be_played_to_the_end(visit, hand):
    page = visit(PAGE, phone=hand == "touch")
    page.get_by_label("Outpost").check()
    arrows = itertools.cycle(["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowUp"])
    for _ in range(21):  # one more than the money buys
        if hand == "keyboard":
            part(page, "you-map").press(next(arrows))
            page.keyboard.press("Enter")
        else:
            press = page.mouse.click if hand == "mouse" else page.touchscreen.tap
            press(*place(page))
    expect(part(page, "left")).to_have_text("USD 0 left")
    expect(part(page, "status")).to_contain_text("A cluster of yes points was hiding")
    for player in ("you", "random", "uncertainty"):
        expect(part(page, f"{player}-map").locator(".labeled")).to_have_count(22)
    curves = part(page, "curves").locator("polyline")
    assert curves.evaluate_all("lines => lines.map(line => line.points.length)") == [21] * 3

    page.get_by_role("button", name="New deal").click()
    expect(part(page, "left")).to_have_text("USD 20 left")
    expect(part(page, "status")).to_contain_text("Deal 2")


def test_a_label_moves_the_boundary_and_is_charged_once(visit):
    page = visit(PAGE)
    boundary = part(page, "you-map").locator("path").first
    before = boundary.get_attribute("d")
    page.mouse.dblclick(*place(page))
    expect(part(page, "left")).to_have_text("USD 19 left")
    assert boundary.get_attribute("d") != before


def test_going_back_shows_the_map_that_is_chosen(visit):
    page = visit(PAGE)
    page.get_by_label("Outpost").check()
    page.locator("article").get_by_role("link", name="Chapter 4").click()
    page.wait_for_url("**/04-*")
    page.go_back()
    assert page.locator("[name=map]:checked").input_value() == page.evaluate("Spend.game().map")


def test_a_held_key_buys_once(visit):
    page = visit(PAGE)
    part(page, "you-map").press("ArrowLeft")
    for _ in range(5):
        page.keyboard.down("Enter")
    expect(part(page, "left")).to_have_text("USD 19 left")


@pytest.mark.parametrize(("width", "height"), [(320, 568), (390, 844), (1300, 700)])
def test_the_ending_is_in_sight_the_rivals_are_large_and_nothing_sticks_out(visit, width, height):
    page = visit(PAGE, viewport={"width": width, "height": height}, reduced_motion="reduce")
    part(page, "you-map").focus()
    part(page, "you-map").evaluate("map => map.scrollIntoView({block: 'end'})")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for _ in range(21):
        page.keyboard.press("Enter")
    expect(part(page, "status")).to_contain_text("The money is gone")
    expect(part(page, "status")).to_be_in_viewport(ratio=1)
    assert part(page, "random-map").bounding_box()["width"] >= 230
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("button", ["New deal", "Start over"])
def test_a_new_game_shows_its_map_and_a_double_tap_buys_nothing(visit, button):
    page = visit(PAGE, phone=True, reduced_motion="reduce")
    page.get_by_role("button", name=button).evaluate("button => button.scrollIntoView()")
    let_a_second_pass(page)
    page.get_by_role("button", name=button).tap()
    for name in ("left", "you-map", "status"):
        expect(part(page, name)).to_be_in_viewport(ratio=0.99)
    for left in ("USD 20 left", "USD 19 left"):
        page.touchscreen.tap(*place(page))
        expect(part(page, "left")).to_have_text(left)
        let_a_second_pass(page)


def test_the_first_thing_to_try_works_on_the_first_deals(visit):
    moves = visit(PAGE).evaluate(
        """() => [1, 2, 3, 4, 5].map(seed => {
            const { you } = Game.deal("border", seed).players;
            const sides = () => you.test.map(point => you.probability(point) > 0.5);
            return [-1, 1, -1].map(sign => {
                let changed = 0;
                const score = point => sign * Math.abs(you.probability(point) - 0.5);
                for (let i = 0; i < 5; i++) {
                    const before = sides();
                    you.buy(Game.best(you.unlabeled, score));
                    changed += sides().filter((side, j) => side !== before[j]).length;
                }
                return changed;
            });
        })"""
    )
    assert all(min(close, close_again) > 5 * deep for close, deep, close_again in moves)


def test_the_models_belief_shows_under_the_mouse_from_the_start(visit):
    page = visit(PAGE)
    page.mouse.move(*place(page))
    expect(part(page, "cursor")).to_be_visible()
    expect(part(page, "cursor")).to_contain_text("% yes")


def features(points):
    knots = list(itertools.product(np.linspace(0, 1, 7), repeat=2))
    return np.c_[2 * points[:, :2], rbf_kernel(points[:, :2], knots, gamma=20)]


def test_the_model_and_the_uncertainty_rival_agree_with_scikit_learn(visit):
    page = visit(PAGE)
    for name, rival in itertools.product(MAPS, ["random", "uncertainty"]):
        *tables, accuracies = page.evaluate(
            """([map, rival]) => {
                const player = Game.rivalsAlone(map, 1)[rival];
                const rows = points => points.map(p => [p.x, p.y, p.label, player.probability(p)]);
                return [player.labeled, player.pool, player.test].map(p => JSON.stringify(rows(p)))
                    .concat([player.accuracies]);
            }""",
            [name, rival],
        )
        labeled, pool, test = (np.array(json.loads(table)) for table in tables)
        for spent in (0, 5, 10, 20):
            known = labeled[: 2 + spent]
            model = models.logistic(C=30).set_params(solver="newton-cholesky", tol=1e-10)
            model.fit(features(known), known[:, 2])
            assert accuracies[spent] == pytest.approx(model.score(features(test), test[:, 2]))
            if rival == "uncertainty" and spent < 20:
                left = pool[~np.isin(pool[:, 0], known[:, 0])]
                choice = left[np.abs(model.decision_function(features(left))).argmin()]
                assert (choice == labeled[2 + spent]).all()
        assert test[:, 3] == pytest.approx(model.predict_proba(features(test))[:, 1], abs=1e-6)


@pytest.mark.parametrize("name", MAPS)
def test_uncertainty_wins_most_deals_except_where_a_cluster_hides(visit, name):
    page = visit(PAGE)
    page.locator(f"[value={name}]").check()
    page.get_by_role("button", name="Let the rivals play").click()
    expect(part(page, "many")).to_contain_text("Mean accuracy", timeout=120_000)
    counts = re.findall(r"(?:won|in) (\d+)", part(page, "many").inner_text())
    wins, *found = map(int, counts)
    if name == "outpost":
        by_random, by_uncertainty = found
        assert wins < 10 and by_uncertainty < 10 and by_random >= 18
    else:
        assert wins > 10
