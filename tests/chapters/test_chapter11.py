import re
import shutil

import numpy as np
import pandas as pd
import pytest

import utils
from tests.chapters.test_exercises import solved
from tools.notebooks import tagged

MISTAKES = {
    "11.1": [
        (" + e**3", "", "All three"),
        ("3 * e**2", "e**2", "Any of the three"),
        ("np.mean(3", "np.sum(3", "two or three"),
    ],
    "11.2": [
        ("if votes[0] != votes[1]", "if True", "first two agreed"),
        ("if votes[0] != votes[1]", "if False", "a third if"),
        ("votes[0] != votes[1]", "ask(row) != ask(row)", "first two agreed"),
        ("len(labels) < n_rows and ", "", "rows can run out"),
        ("money >= 3", "money >= 2", "only if USD 3"),
        ("money -= len(votes)", "money -= 3", "settles more rows"),
        ("money -= len(votes)", "money -= 2", "only if USD 3"),
        ("votes[-1]", "votes[0]", "third decides"),
        ("row = len(labels)", "row = 0", "first two agreed"),
        ("        row = len(labels)", "        continue", "does not seem to end"),
    ],
    "11.3": [
        ("row[row != -1]", "row", "gap as an answer"),
        ("len(row) >= 2", "len(row) >= 1", "fewer than two"),
        ("np.concatenate(rows)", "grid[grid != -1]", "one answer out"),
        (
            "np.concatenate([matches(row) for",
            "np.array([matches(row).mean() for",
            "over the answers",
        ),
        ("(observed - chance) / (1 - chance)", "observed", "for chance"),
    ],
}
OTHER_SOLUTIONS = {
    "11.2": [
        """
def settle_rows(ask, n_rows, budget):
    labels = []
    for row in np.arange(n_rows):
        if budget < 3:
            break
        counts = [0, 0]
        while max(counts) < 2:
            counts[ask(row)] += 1
            budget -= 1
        labels.append(counts[1] == 2)
    return np.array(labels)
""",
        """
def settle_rows(ask, n_rows, budget, row=0):
    if row == n_rows or budget < 3:
        return []
    total = ask(row) + ask(row)
    label, price = (ask(row), 3) if total == 1 else (total // 2, 2)
    return [label, *settle_rows(ask, n_rows, budget - price, row + 1)]
""",
    ],
    "11.3": [
        """
def alpha_with_gaps(grid):
    counts = (grid[:, :, None] == np.arange(grid.max() + 1)).sum(axis=1)
    counts = counts[counts.sum(axis=1) > 1]
    totals, n = counts.sum(axis=0), counts.sum()
    observed = ((counts * (counts - 1)).sum(axis=1) / (counts.sum(axis=1) - 1)).sum() / n
    chance = totals @ (totals - 1) / (n * (n - 1))
    return 1 - (1 - observed) / (1 - chance)
""",
        """
def alpha_with_gaps(grid):
    from itertools import permutations

    rows = [[a for a in row if a >= 0] for row in grid.tolist() if sum(a >= 0 for a in row) > 1]
    pooled = sum(rows, [])
    within = sum((a != b) / (len(row) - 1) for row in rows for a, b in permutations(row, 2))
    return 1 - within * (len(pooled) - 1) / sum(a != b for a, b in permutations(pooled, 2))
""",
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(11)


def test_what_the_chapter_writes_out_agrees_with_utils(ch):
    for answers in ch.questions.values():
        assert ch.alpha(answers) == pytest.approx(utils.agreement(answers))
    three = ch.for_sale[:, :3]
    answers = pd.DataFrame({"id": np.arange(three.size) // 3, "label": three.ravel()})
    np.testing.assert_array_equal(ch.majority(three), utils.majority_vote(answers)["label"])


def test_how_the_raters_split(ch):
    assert ch.votes.shape == (3708, 20) and np.bincount(ch.n_negative).min() > 0
    assert np.isin(ch.n_negative, [0, 20]).mean() > 0.5
    assert np.mean(abs(ch.n_negative - 10) <= 4) == pytest.approx(0.1, abs=0.01)
    assert ch.votes.mean() == pytest.approx(1 / 3, abs=0.01)


def test_the_rare_class_has_the_highest_agreement_and_the_lowest_alpha(ch):
    assert ch.scores["observed"].idxmax() == ch.scores["alpha"].idxmin() == "furious?"
    assert ch.scores.loc["furious?", "observed"] > 0.98
    assert ch.scores.loc["furious?", "alpha"] == pytest.approx(0.25, abs=0.01)
    assert ch.scores.loc["negative?", "alpha"] == pytest.approx(0.75, abs=0.01)
    assert ch.scores.loc["negative?", "observed"] == pytest.approx(0.89, abs=0.005)
    one_sentence = pd.DataFrame({"id": 0, "label": [1, 1, 0]})
    assert ch.observed_agreement(one_sentence) == pytest.approx(1 / 3)


def test_real_majorities_fall_short_of_independent_ones(ch):
    one, three, _, nine = ch.real
    assert [one, three, nine] == pytest.approx([1 / 13, 0.05, 0.03], abs=0.005)
    assert three > one / 2 and ch.promised[-1] < 0.001
    assert ch.promised[1] == pytest.approx(3 * one**2 * (1 - one) + one**3)
    wrong = ch.majority(ch.for_sale[:, :3]) != ch.truth
    assert np.mean(abs(ch.n_negative[wrong] - 10) <= 4) > 0.5


def test_the_truth_comes_from_votes_that_are_not_for_sale(ch):
    np.testing.assert_array_equal(ch.truth, ch.n_negative - ch.for_sale.sum(axis=1) > 5)


def test_one_vote_per_row_trains_the_weak_classifier_better(ch):
    curves = ch.results.pivot_table("average_precision", "spent", "method")
    for spent in curves.index:
        gains = utils.paired_gain(ch.results, "average_precision", baseline="one vote", spent=spent)
        assert gains.loc["three votes", "high"] < 0
    assert curves.loc[900, "three votes"] < curves.loc[450, "one vote"]
    three, perfect = ch.gains["mean"]
    assert perfect == pytest.approx(0.01, abs=0.004) and -three > 3 * perfect


def test_the_gap_vanishes_where_labels_add_nothing(ch):
    curves = ch.better.pivot_table("average_precision", "spent", "method")
    np.testing.assert_allclose(curves, 0.91, atol=0.012)
    np.testing.assert_allclose(curves["one vote"], curves["three votes"], atol=0.005)
    np.testing.assert_allclose(curves[["one vote", "three votes"]], ch.llm_alone, atol=0.007)


def test_class_files_are_known_by_their_content(ch, tmp_path, monkeypatch, capsys):
    ids = ch.reviews["id"][[5, 6, 7, 8]].tolist()

    def answers(code, negative):
        labels = np.where(negative, "negative", "not negative")
        return pd.DataFrame({"id": ids, "label": labels, "labeler": code})

    first, second = answers("bb", [1, 1, 0, 1]), answers("cc", [1, 0, 0, 1])
    third, fourth = answers("dd", [1, 1, 0, 1]), answers("ff", [1, 0, 0, 0])
    first.to_csv(tmp_path / "my homework", index=False)
    first.to_csv(tmp_path / "be-the-labeler-bb (1).csv", index=False)
    second.to_excel(tmp_path / "second.xlsx", index=False)
    retyped = third.assign(label=third["label"].str.title() + " ").rename(columns=str.title)
    retyped.to_csv(tmp_path / "third.CSV", sep=";", index=False, encoding="utf-16")
    (tmp_path / "fourth.txt").write_text("My answers\n\n" + fourth.to_csv(index=False))
    (tmp_path / "._be-the-labeler-bb.csv").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    (tmp_path / "be-the-labeler-empty.csv").touch()
    (tmp_path / "photo.png").write_bytes(bytes(range(256)))
    first.assign(id=range(4)).to_csv(tmp_path / "campaign.csv", index=False)
    shutil.make_archive(tmp_path / "folder", "zip", tmp_path, "photo.png")

    monkeypatch.chdir(tmp_path)
    variables = dict(vars(ch))
    capsys.readouterr()
    for cell in tagged(ch.notebook, "class-files"):
        exec(cell.source, variables)
    said = capsys.readouterr().out
    skipped = ["be-the-labeler-empty.csv", "campaign.csv", "folder.zip", "photo.png"]
    assert re.findall("Skipped (.*?):", said) == skipped and "Labelers: 4." in said
    everyone = pd.concat([first, second, third, fourth])
    assert variables["alphas"][0] == pytest.approx(utils.agreement(everyone))
    split = [("50%", ch.reviews["text"][6]), ("75%", ch.reviews["text"][8])]
    assert re.findall("(.*) of you said negative: (.*)", said) == split


def test_three_votes_catch_up_only_with_too_little_regularization(ch):
    weak, strong = (ch.by_crowd.xs(C, level="C") for C in (3, 0.1))
    assert (weak["three votes"] - weak["one vote"]).is_monotonic_increasing
    assert weak.loc[0.6, "three votes"] > weak.loc[0.6, "one vote"]
    assert (strong["one vote"] > strong["three votes"]).all()
    assert ((strong - weak).loc[0.4:, ["one vote", "three votes"]] > 0.02).all(axis=None)
    assert strong.loc[0.6, "alpha"] == pytest.approx(0.1, abs=0.02)


def test_the_wages(ch):
    assert ch.wages.loc["a call to a customer", "USD 1.00"] == pytest.approx(10, abs=0.6)
    assert ch.wages["USD 0.01"].max() < 3


def test_the_audits_answer_depends_on_the_candidate(ch):
    one, three = ch.errors["one vote"], ch.errors["three votes"]
    assert (one.std() < three.std()).all() and (one.mean() < three.mean()).all()
    assert (one.mean() < -0.01).all() and (one["Person"] < 0).mean() > 0.95
    assert ch.misses.idxmin(axis=1).tolist() == ["one vote", "three votes"]
    assert ch.accuracies[1] == pytest.approx(0.92, abs=0.005)


def test_the_correction_for_independent_noise_overshoots(ch):
    misses = []
    for seed in range(10):
        for_sale, truth, pool, _ = ch.prepare(seed)
        model = ch.new_model().fit(ch.X[pool[:450]], for_sale[pool[:450], 0])
        unseen = np.setdiff1d(np.arange(len(truth)), pool[:450])
        said, votes, truth = model.predict(ch.X[unseen]), for_sale[unseen, 0], truth[unseen]
        measured, e = np.mean(said == votes), np.mean(votes != truth)
        misses.append(np.array([measured, (measured - e) / (1 - 2 * e)]) - np.mean(said == truth))
    raw, corrected = np.transpose(misses)
    assert corrected.min() > 0.01 and np.mean(corrected > abs(raw)) >= 0.7


def test_three_votes_help_little_on_hard_sentences():
    (one, even), (also_one, uneven) = solved("11.1").numbers
    assert one == also_one and even < one / 4 and uneven > 0.85 * one


def test_a_third_vote_only_on_ties_settles_more_rows():
    assert 210 < solved("11.2").numbers[0][0] < 220


def test_alpha_with_gaps_is_the_one_in_utils():
    toy = solved("11.3")
    assert toy.numbers == [pytest.approx([0.7, 0], abs=0.05)]
    for grid in (toy.toy_grid, np.random.default_rng(0).integers(-1, 3, size=(50, 3))):
        answers = pd.DataFrame({"id": np.nonzero(grid >= 0)[0], "label": grid[grid >= 0]})
        assert toy.alpha_with_gaps(grid) == pytest.approx(utils.agreement(answers))
