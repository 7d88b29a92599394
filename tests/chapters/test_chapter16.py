import re

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom, hypergeom

import utils
from tests.chapters.test_exercises import solved
from tests.chapters.test_open_tasks import code_of

MISTAKES = {
    "16.1": [
        (" + 1", "", "still meet the goal"),
        ("// goal", "/ goal", "whole rows"),
        ("// goal", "// 100", "Divide by the goal"),
        ("(100 - goal)", "100", "only the missed ones"),
        (
            "found * (100 - goal) // goal",
            "int(found * (1 - goal / 100) / (goal / 100))",
            "90 finds",
        ),
    ],
    "16.2": [
        (", start=1", "", "one row too few"),
        ("0 if is_positive", "streak if is_positive", "again from zero"),
        ("== patience", "== 3", "Try [False"),
        ("return len(answers)", "return 0", "every row is read"),
    ],
    "16.3": [
        ("/ (n_unread - hidden)", "/ n_unread", "the chance of a positive"),
        ("hidden / (n_unread - hidden)", "(n_unread - hidden) / hidden", "upside down"),
        ("hidden = hidden - 1", "pass", "one positive fewer"),
        ("n_unread = n_unread - 1", "pass", "one row fewer"),
        ("(n_unread - hidden)", "(n_unread - 1 - hidden)", "before the draw"),
        ("return history", "return chips", "each answer"),
    ],
}
OTHER_SOLUTIONS = {
    "16.2": [
        """
def rows_until_quiet(answers, patience):
    start = "".join("+" if answer else "-" for answer in answers).find("-" * patience)
    return len(answers) if start < 0 else start + patience
""",
        """
def rows_until_quiet(answers, patience):
    finds = np.convolve(answers, np.ones(patience), "valid")
    return (np.flatnonzero(finds == 0) + patience).min(initial=len(answers))
""",
    ],
    "16.3": [
        """
def play(answers, n_unread, hidden, stake):
    p = (hidden - np.r_[0, np.cumsum(answers)[:-1]]) / (n_unread - np.arange(len(answers)))
    return np.cumprod(1 - stake + stake * ~answers / (1 - p))
""",
    ],
}
READ, ANY, SHORT = "rows read", "missed any (%)", "below 95% (%)"
BANK = "bank's subscribers"


@pytest.fixture
def ch(run_chapter):
    return run_chapter(16)


def test_the_written_out_bound_is_the_one_in_utils(ch):
    rng = np.random.default_rng(0)
    for hidden, n_read, aim in [(0, 150, 6), (2, 200, 6), (5, 120, 2), (20, 200, 11)] * 5:
        answers = rng.permutation(np.arange(400) < hidden)[:n_read]
        assert ch.upper_bound(answers, 400, aim) == utils.most_positives(answers, 400, aim=aim)[-1]


def test_the_solutions_agree_with_the_chapters_code(ch):
    for answers in ch.searches.iloc[0]:
        assert solved("16.2").rows_until_quiet(answers, 50) == len(ch.until_quiet(answers))
    played = solved("16.3").play(ch.readings[0], 2750, 30, 1 / 3)
    assert ch.chips_against(30, ch.readings[0], 2750, aim=0) == approx(played)


def test_a_good_ranking_finds_most_thefts_early(ch):
    assert {ch.messages["intent"][rows].nunique() for rows in ch.is_about.values()} == {2, 3}
    assert ch.thefts.mean() == approx(1 / 30, abs=0.003)
    assert len(ch.until_reached(ch.thefts, 95)) == approx(200, abs=30)
    last = np.flatnonzero(ch.thefts)[-4:]
    assert last.min() > 300
    assert not re.search("stol|theft|mug", " ".join(ch.messages["text"][ch.rows[ch.order[last]]]))


def test_fifty_in_a_row_depends_on_the_topic(ch):
    topics, short = ch.quiet.drop(BANK), ch.quiet[SHORT]
    assert topics[READ].max() < 500 and topics[ANY].mean() > 70
    assert topics[SHORT].mean() == approx(25, abs=5)
    assert short["identity checks"] == short["refunds"] == 0
    assert short["broken cards"] > 50 and short[BANK] == 100


def test_what_silence_can_prove(ch):
    assert ch.needed[[1, 6, 21]].tolist() == approx([0.95, 0.39, 0.13], abs=0.005)
    assert ch.chance_of_so_few(0, 6, 2750, [50, 1100]) == approx([0.9, 0.05], abs=0.005)
    assert [ch.too_many(found, 95) for found in (15, 60, 300)] == [1, 4, 16]  # the quiz
    assert [ch.share_to_read(4), ch.share_to_read(16)] == approx([0.53, 0.17], abs=0.005)


def test_the_guides_hidden_cards():
    no_ace = hypergeom.pmf(0, 52, 4, np.arange(49))
    assert no_ace[10] == approx(0.4, abs=0.02) and np.argmax(no_ace <= 0.05) == 27


def test_trusting_the_ranking_fails_only_with_the_plant(ch):
    assert (ch.trusting[SHORT] == 0).all()
    assert ch.trusting[READ].drop(BANK).mean() == approx(1500, abs=200)
    assert ch.fooled[SHORT].mean() == approx(40, abs=8)
    assert list(ch.unlike.values()).count("top_up_limits") > 3
    originals = ch.searches[list(ch.TOPICS)].map(np.sum)
    assert 1 - (originals / ch.planted.map(np.sum)).mean(axis=None) == approx(0.25, abs=0.03)


def test_the_rule_fails_where_it_never_meets_the_planted_group(ch):
    topic = ch.fooled[SHORT].idxmax()
    for seed, answers in ch.planted[topic].items():
        found = ch.trust_the_ranking(answers).sum()
        assert found >= 0.95 * answers.sum() or found <= ch.searches[topic][seed].sum()


def test_repeated_looks_overspend_the_risk_and_bets_do_not(ch):
    assert ch.errors[1] <= 0.05 and ch.errors[80] == approx(0.2, abs=0.025)
    assert ch.won < 0.05
    bounds = [ch.upper_bound(ch.silence[:n], 2750, aim=6) for n in (50, 1150)]
    assert bounds[0] > 200 and bounds[1] == 5


def test_looks_overspend_far_less_if_they_only_ask_for_the_goal(ch):
    """After 95 finds by rank, 30 more are hiding, so the goal takes 24 of them."""
    found, n_drawn = 95 + np.arange(24)[:, None], np.arange(25, 2001, 25)
    chances = ch.chance_of_so_few(found - 95, found - 95 + ch.too_many(found, 95), 2750, n_drawn)
    stops_short = np.vstack([chances <= 0.05, np.zeros((7, 80), dtype=bool)])
    finds = ch.readings.cumsum(axis=1)[:, n_drawn - 1]
    assert stops_short[finds, np.arange(80)].any(axis=1).mean() < ch.errors[80] / 2


def test_only_the_proof_survives_the_plant(ch):
    assert ch.switch > len(ch.until_reached(ch.thefts, 95)) and 1500 < ch.stop < 2500
    plain, plant = ch.verdicts.loc["no plant"], ch.verdicts.loc["plant"]
    assert 1 < plain.loc["random proof", READ] / plain.loc["trust the ranking", READ] < 1.25
    assert plant[SHORT].drop("random proof").min() > 3 * plant.loc["random proof", SHORT]
    assert plant.loc["random proof", READ] > 2600


def test_over_many_random_phases_the_proof_keeps_its_risk(ch):
    noise = np.sqrt(0.05 * 0.95 / (100 * ch.planted.size))
    assert 0 < ch.risks["no plant"] < ch.risks["plant"] <= 0.05 + 2 * noise
    assert binom.sf(5, 60, 0.05) > 0.05  # six failures of sixty are no surprise


def test_the_proof_costs_more_than_the_search(ch):
    reach, prove = ch.to_reach.drop(BANK).mean(), ch.to_prove.drop(BANK).mean()
    assert reach[95] < 300 and prove[95] / reach[95] == approx(7, abs=0.7)
    assert prove[80] > 500 and prove[99] > 2750 and ch.to_reach.loc[BANK, 95] > 0.8 * 3000


def test_few_positives_make_the_proof_expensive(ch):
    cost = ch.by_size[95]
    assert cost.is_monotonic_decreasing and cost[12] > 0.95 * 3000
    assert cost[400] < cost[12] / 2 and ch.reached.max() < 600
    for goal, costs in ch.by_size.items():
        assert (costs > 3000 * ch.share_to_read(ch.too_many(costs.index, goal))).all()


def test_the_open_task_finds_a_flat_optimum(ch):
    task = dict(vars(ch)) | {"utils": utils}
    exec(code_of(16), task)
    assert (task["extra"].loc[[10, 1600], "low"] > 300).all()
    assert np.ptp(task["rows_read"][[50, 100, 200, 400]].mean()) < 260


def test_the_toys_give_what_their_solutions_say():
    assert solved("16.1").numbers == [[1, 6, 21]]
    assert solved("16.2").numbers == [[9, 0.625], [15, 0.75], [24, 1]]
    assert [chips >= 20 for _, chips in solved("16.3").numbers] == [False, True, False]
