"""Move the four pictures inside the chapters, and compare their numbers with utils."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import PolynomialFeatures

import utils
from schematics import toys
from tests.site.test_pages import serious_violations
from tests.site.test_spend_the_budget import features as kernel_features
from tests.site.test_spend_the_budget import part
from tools.book import movable
from utils import models, strategies
from utils.spreading import SpreadAndFit, neighbor_graph

PAGES = {
    "the-loop": "chapters/04-uncertainty.html",
    "ink": "chapters/03-semi-supervised.html",
    "votes": "chapters/05-committee.html",
    "dawid-skene": "chapters/14-whom-to-believe.html",
}
SMALL_PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}

# Clicks controls and places in the picture at random, and reports what the reader then sees.
WANDER = """root => {
    let seed = 1;
    const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
    const pick = (css) => {
        const all = root.querySelectorAll(css);
        return all[Math.floor(random() * all.length)];
    };
    const kinds = [
        '[data-part=next], [data-part=top]', '[data-part=next], [data-part=buy]',
        '.controls :is(button, input):not([data-part=reset])', '.picture, td button',
    ];
    return Array.from({length: root.id.endsWith('votes') ? 20 : 60}, () => {
        const target = pick(kinds[Math.floor(random() * kinds.length)]);
        const {x, y, width, height} = target.getBoundingClientRect();
        const place = {clientX: x + random() * width, clientY: y + random() * height};
        target.dispatchEvent(new MouseEvent('click', {bubbles: true, ...place}));
        return {
            height: root.offsetHeight,
            status: root.querySelector('.status').textContent,
            broken: /NaN|undefined|null/.test(root.innerHTML),
        };
    });
}"""


@pytest.fixture
def picture(visit):
    """Open a chapter without its formulas, which take most of the time to load."""

    def open_picture(name, **options):
        page = visit("about:blank", reduced_motion="reduce", **options)
        page.route("**/mathjax/**", lambda route: route.fulfill(body=""))
        page.goto(PAGES[name])
        page.locator(".movable").scroll_into_view_if_needed()
        return page

    return open_picture


def click(page, name, times=1):
    part(page, name).evaluate("(button, n) => { while (n--) button.click(); }", times)


def on_screen(page, point):
    part(page, "picture").scroll_into_view_if_needed()
    box = part(page, "picture").bounding_box()
    return box["x"] + point["x"], box["y"] + point["y"]


def exact_logistic(C):
    return models.logistic(C=C).set_params(solver="newton-cholesky", tol=1e-10)


def test_only_the_four_chapters_load_the_scripts(site):
    pages = [path for path in site.rglob("*.html") if b"play/movable.js" in path.read_bytes()]
    assert {path.relative_to(site).as_posix() for path in pages} == set(PAGES.values())


@pytest.mark.parametrize("name", PAGES)
def test_it_follows_its_still_keeps_its_size_on_a_phone_and_passes_axe(picture, name):
    page = picture(name, **SMALL_PHONE)
    root = page.locator(f"#schematic-{name} + .movable, :has(#schematic-{name}) + .movable")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 740})
        click(page, "reset")
        seen = pd.DataFrame(root.evaluate(WANDER))
        assert seen["status"].nunique() > 5 and not seen["broken"].any()
        assert seen["height"].max() - seen["height"].min() <= 1

    assert root.evaluate("root => root.scrollWidth <= root.clientWidth")
    ground, controls = (root.locator(css).bounding_box() for css in (".ground", ".controls"))
    assert controls["y"] + controls["height"] - ground["y"] < 560
    boxes = "targets => targets.map(t => Math.min(t.offsetWidth, t.offsetHeight))"
    assert min(root.locator("button, label").evaluate_all(boxes)) >= 36
    for theme in ("light", "dark"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        assert serious_violations(page, ".movable") == []
    page.emulate_media(media="print")
    expect(root).to_be_hidden()


def test_it_works_from_a_disk_and_moves_gently_unless_asked_not_to(browser, site):
    page = browser.new_page()  # not `visit`: on a disk, the theme's own fonts log errors
    page.goto((site / PAGES["the-loop"]).as_uri())
    refit = """button => {
        for (let i = 0; i < 4; i++) button.click();
        return document.querySelector('.movable .boundary').getAnimations().length;
    }"""
    click(page, "next")
    assert part(page, "next").evaluate(refit) == 1
    page.emulate_media(reduced_motion="reduce")
    assert part(page, "next").evaluate(refit) == 0
    page.close()


def test_the_loop_buys_the_rows_that_simulate_buys(picture):
    page, toy = picture("the-loop"), movable.the_loop()
    X, y, start, budget = toy["X"], toy["y"], toy["start"], toy["budget"]
    for batch_size in (1, 5):
        run = utils.simulate(
            utils.Problem(X, y, X, y),
            utils.Method(exact_logistic(toy["C"]), strategies.uncertainty),
            budget=len(start) + budget,
            batch_size=batch_size,
            first_batch=start,
            metrics={},
        )
        part(page, "reset").click()
        page.get_by_role("radio", name=str(batch_size)).check()
        click(page, "next", times=4 * budget + 9)  # more than the money lasts for
        expect(part(page, "left")).to_have_text("USD 0 left")
        assert page.evaluate("Loop.rows()") == run.rows.tolist()
        p = run.model.predict_proba(X)[:, 1]
        assert page.evaluate("Loop.probabilities()") == pytest.approx(p, abs=1e-6)
        expect(part(page, "status")).to_contain_text(f"gets {((p > 0.5) == y).sum()} of")

        # Each label is drawn on the gold side if and only if the model says yes.
        on_the_gold_side = part(page, "picture").evaluate(
            """svg => [...svg.querySelectorAll('.label')].map(mark => {
                const [x, y] = mark.getAttribute('d').slice(1).split(/[,m]/).map(Number);
                const pose = new DOMMatrix(svg.querySelector('.boundary').style.transform);
                return pose.inverse().transformPoint({x, y}).x > 0;
            })"""
        )
        assert on_the_gold_side == (p[run.rows] > 0.5).tolist()


def test_each_step_of_the_loop_adds_one_thing_and_can_be_taken_back(picture):
    page, toy = picture("the-loop"), movable.the_loop()
    n, budget = len(toy["start"]), toy["budget"]

    def seen():
        marks = [part(page, "picture").locator(css) for css in (".halo", ".ring", ".label")]
        halos, rings, labels = (mark.count() for mark in marks)
        step = page.locator(".movable [aria-current=step]").inner_text().split()[1]
        return step, halos > 0, rings, labels, part(page, "left").inner_text()

    steps = [
        ("Fit", False, 0, n, f"USD {budget} left"),
        ("Score", True, 0, n, f"USD {budget} left"),
        ("Pick", True, 1, n, f"USD {budget} left"),
        ("Ask", True, 1, n + 1, f"USD {budget - 1} left"),
    ]
    for step in steps:
        part(page, "next").press("Enter")
        assert seen() == step
    part(page, "back").click()
    assert seen() == steps[2]
    page.get_by_role("radio", name="5").check()
    expect(part(page, "picture").locator(".ring")).to_have_count(5)


def assert_ink_agrees(page, X, poured, alpha):
    labels = [poured.get(row, -1) for row in range(len(X))]
    model = SpreadAndFit(models.logistic(), n_neighbors=toys.N_NEIGHBORS, alpha=alpha)
    shares = model.fit(X, labels).label_distributions_
    points = pd.DataFrame(page.evaluate("Ink.points()"))
    assert points["yesShare"].to_numpy() == pytest.approx(shares[:, 1])
    links = neighbor_graph(X, n_neighbors=toys.N_NEIGHBORS)
    expect(part(page, "picture").locator("line")).to_have_count(links.nnz // 2)
    n_yes = int((shares[:, 1] > 0.5).sum())
    expect(part(page, "picture").locator(".yes")).to_have_count(n_yes)


def test_the_ink_spreads_as_in_utils(picture):
    page = picture("ink", **SMALL_PHONE)
    groups = np.array(toys.LEFT_GROUP + toys.RIGHT_GROUP)
    bridged, poured = np.vstack([groups, toys.BRIDGE]), dict(toys.POURED)

    part(page, "next").tap()
    S = neighbor_graph(groups, n_neighbors=toys.N_NEIGHBORS)
    Y = np.isin(np.arange(len(groups)), list(poured))
    amounts = [point["amount"] for point in page.evaluate("Ink.points()")]
    assert amounts == pytest.approx(toys.ALPHA * (S @ Y) + (1 - toys.ALPHA) * Y)

    part(page, "step").press("End")
    assert_ink_agrees(page, groups, poured, toys.ALPHA)
    expect(part(page, "picture").locator(".cross")).to_have_count(0)
    part(page, "bridge").tap()
    assert_ink_agrees(page, bridged, poured, toys.ALPHA)
    right = page.evaluate("Ink.points()")[len(toys.LEFT_GROUP) : len(groups)]
    leaked = sum(point["guess"] == 0 for point in right)
    assert part(page, "picture").locator(".cross").count() == leaked > 0
    part(page, "alpha").fill("0.5")
    assert_ink_agrees(page, bridged, poured, 0.5)

    row = len(bridged) - 1
    for label in (0, 1, -1):
        page.touchscreen.tap(*on_screen(page, page.evaluate("Ink.points()")[row]))
        assert_ink_agrees(page, bridged, poured | {row: label}, 0.5)


def test_the_keyboard_reaches_every_row_of_the_graph_and_pours_a_label(picture):
    page = picture("ink")
    part(page, "bridge").check()
    reached = part(page, "board").evaluate(
        """board => {
            const [keys, rows] = [['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'], new Set()];
            for (let i = 0, seed = 1; i < 400; i++, seed = (seed * 16807) % 2147483647) {
                board.dispatchEvent(new KeyboardEvent('keydown', {key: keys[seed % 4]}));
                rows.add(document.querySelector('.movable .status').textContent.split(',')[0]);
            }
            return rows.size;
        }"""
    )
    assert reached == len(movable.ink()["X"])
    part(page, "board").press("ArrowLeft")
    row = int(re.search(r"\d+", part(page, "status").inner_text())[0]) - 1
    page.keyboard.press("Enter")
    after = {-1: 0, 0: 1, 1: -1}[toys.POURED.get(row, -1)]
    assert page.evaluate("Ink.points()")[row]["guess"] == after


def members_votes(toy, rows):
    X, y = toy["X"], toy["y"]
    powers = [PolynomialFeatures(n, include_bias=False).fit_transform(4 * X - 2) for n in (1, 3)]
    p = [
        exact_logistic(toy["C"]).fit(features[rows], y[rows]).predict_proba(features)[:, 1]
        for features in [*powers, kernel_features(X)]
    ]
    nearest = KNeighborsClassifier(1).fit(X[rows], y[rows]).predict(X)
    return np.column_stack(p), np.column_stack([*(np.array(p) > 0.5), nearest])


def test_the_members_vote_as_in_scikit_learn_and_the_most_disputed_row_is_bought(picture):
    page, toy = picture("votes"), movable.votes()
    rows, n_disputed = toy["start"].tolist(), []
    for _ in range(toy["budget"]):
        p, votes = members_votes(toy, rows)
        points = pd.DataFrame(page.evaluate("Votes.points()"))
        assert np.stack(points["p"])[:, :3] == pytest.approx(p, abs=1e-5)
        assert points["votes"].tolist() == votes.tolist()
        bits = utils.vote_entropy(votes)
        assert points["bits"].to_numpy() == pytest.approx(bits)

        shaded = part(page, "picture").evaluate(
            """svg => Votes.points().map(point =>
                [...svg.querySelectorAll('.region')].filter(r => r.isPointInFill(point)).length)"""
        )
        minority = np.minimum(votes.sum(axis=1), (1 - votes).sum(axis=1))
        assert (shaded != minority).sum() <= 1  # a row may lie within a pixel of a boundary

        bits[rows] = 0
        n_disputed.append(int((bits > 0).sum()))
        expect(part(page, "picture").locator(".cross")).to_have_count(n_disputed[-1])
        if not bits.any():
            break
        click(page, "top")
        click(page, "buy", times=2)  # a row is bought once
        rows.append(int(bits.argmax()))
        assert page.evaluate("Votes.rows()") == rows
    assert n_disputed[-1] < n_disputed[0] / 2


def test_a_row_is_chosen_and_bought_by_touch_and_by_keyboard(picture):
    page, toy = picture("votes", **SMALL_PHONE), movable.votes()
    _, votes = members_votes(toy, toy["start"])
    bits = utils.vote_entropy(votes)
    for value in np.unique(bits):
        row = np.setdiff1d(np.flatnonzero(bits == value), toy["start"])[-1]
        page.touchscreen.tap(*on_screen(page, page.evaluate("Votes.points()")[row]))
        expect(part(page, "bits")).to_have_text(f"{value:.2f} bits")
        expect(page.locator("[data-part^=vote-]")).to_have_text(
            [("no", "yes")[v] for v in votes[row]]
        )
    part(page, "buy").tap()
    for key in ("ArrowLeft", "Enter"):
        part(page, "board").press(key)
    *_, by_touch, by_keyboard = page.evaluate("Votes.rows()")
    assert by_touch == row and toy["X"][by_keyboard, 0] < toy["X"][row, 0]
    expect(part(page, "left")).to_have_text(f"USD {toy['budget'] - 2} left")


def numbers(page, prefix):
    return [float(text) for text in page.locator(f"[data-part^={prefix}] .meter").all_inner_texts()]


def assert_the_end_agrees(page, answers):
    rows, labelers = np.indices(answers.shape).reshape(2, -1)
    table = pd.DataFrame({"id": rows, "labeler": labelers, "label": answers.ravel()})
    crowd = utils.dawid_skene(table, smoothing=0)
    assert numbers(page, "p-") == pytest.approx(crowd.probabilities[1], abs=0.01)
    for rate, truth in (("hit", 1), ("alarm", 0)):
        expected = crowd.confusion.xs(truth, level="truth")[1]
        assert numbers(page, rate) == pytest.approx(expected.tolist(), abs=0.01)
    overruled = crowd.labels.to_numpy() != (answers.mean(axis=1) > 0.5)
    expect(page.locator(".movable .differs")).to_have_count(int(overruled.sum()))


def test_dawid_skene_follows_the_chapters_formulas_and_ends_where_utils_does(picture):
    page, answers = picture("dawid-skene", **SMALL_PHONE), toys.ANSWERS.copy()
    click(page, "end")
    assert_the_end_agrees(page, answers)

    # With as many answers of each kind, a wrong share of negative sentences would go unnoticed.
    click(page, "reset")
    part(page, "answer-0-0").tap()
    answers[0, 0] ^= 1
    p = answers.mean(axis=1)
    for _ in range(3):
        part(page, "next").tap()
        hit, alarm = p @ answers / p.sum(), (1 - p) @ answers / (1 - p).sum()
        shown = numbers(page, "hit") + numbers(page, "alarm") + numbers(page, "p-")
        assert shown == pytest.approx([*hit, *alarm, *p], abs=0.0051)
        click(page, "next")
        L1, L0 = (np.where(answers, rate, 1 - rate).prod(axis=1) for rate in (hit, alarm))
        p = p.mean() * L1 / (p.mean() * L1 + (1 - p.mean()) * L0)
        assert page.evaluate("DawidSkene.state().p") == pytest.approx(p)
    click(page, "end")
    assert_the_end_agrees(page, answers)

    part(page, "answer-0-0").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    answers[2, 1] ^= 1
    assert_the_end_agrees(page, answers)


def test_no_grid_of_answers_gives_nan(picture):
    page, shape = picture("dawid-skene"), toys.ANSWERS.shape
    flip_all_but = """kept => [...document.querySelectorAll('.movable td button')]
        .filter(button => !button.querySelector(kept)).forEach(button => button.click())"""
    for kept, p in ((".no", 0), (".yes", 1)):
        page.evaluate(flip_all_but, kept)
        for name in ("end", "back"):
            click(page, name)
            assert numbers(page, "p-") == [p] * shape[0]
            assert not re.search("NaN|null", page.locator(".movable").inner_html())

    rng = np.random.default_rng(0)
    grids = [(rng.random(shape) < share).astype(int).tolist() for share in np.linspace(0, 1, 500)]
    all_in_range = """grids => JSON.parse(grids).flatMap(Crowd.run).every(({p, record}) =>
        [p, ...Object.values(record ?? {})].flat().every(value => value >= 0 && value <= 1))"""
    assert page.evaluate(all_in_range, json.dumps(grids))
