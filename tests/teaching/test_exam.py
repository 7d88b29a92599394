"""Each kind of question is solved again from its printed text, by other means than the key's."""

import itertools
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import optimize, stats
from sklearn import metrics

import utils
from teaching.exam.__main__ import main
from teaching.exam._answer import Answer, shown
from teaching.exam._paper import KINDS, draw
from teaching.exam._question import ask
from tools.notebooks import CHAPTERS, ROOT

ALL_KINDS = [kind for kinds in KINDS.values() for kind in kinds]
LETTERS = np.array(list("ABCDEF"))


def printed(text):
    """The rows of a question's table, and then the numbers in its sentences."""
    lines = [line for line in text.splitlines() if line.startswith("|")]
    rows = [re.sub(r"\byes\b", "1", re.sub(r"\bno\b", "0", line)) for line in lines[2:]]
    numbers = re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"\|.*", "", text))
    table = [np.array(row.split("|")[2:-1], dtype=float) for row in rows]
    return [*table, *(float(n) if "." in n else int(n) for n in numbers)]


def cases(*counts):
    """Two people's answers, from how often they were yes-yes, yes-no, no-yes and no-no."""
    return np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], counts, axis=0).T


class Solve:
    """A solver for each kind, which is given what is `printed`."""

    def oracle_bill(budget, cost, *rows):
        oracle = utils.Oracle(np.zeros(100), budget, cost=cost)
        oracle.ask(list(rows))
        return budget - oracle.spent, oracle.affordable

    def always_no(pool, subscribers, calls):
        accuracy = metrics.accuracy_score(*cases(0, subscribers, 0, pool - subscribers))
        return accuracy, stats.hypergeom.mean(pool, subscribers, calls)

    def precision_recall(subscribers, calls, hits, _):
        answers = cases(hits, subscribers - hits, calls - hits, 0)
        return metrics.precision_recall_fscore_support(*answers, average="binary")[:3]

    def average_precision(y):
        return [metrics.average_precision_score(y, -np.arange(len(y)))]

    def roc_auc(y):
        return [metrics.roc_auc_score(y, -np.arange(len(y)))]

    def pseudo_labels(p, bar):
        both = np.c_[p, 1 - p]
        assert not np.isclose(both, bar).any()
        return np.bincount(both.argmax(axis=1)[both.max(axis=1) > bar], minlength=2)

    def spreading(yes, no, *weights):
        b = c = 0
        for _ in range(100):
            b = np.average([yes, c], weights=weights[:2])
            c = np.average([b, no], weights=weights[1:])
        return b, c

    def halving(in_doubt):
        calls = 0
        while in_doubt:
            in_doubt, calls = max(map(len, np.array_split(np.arange(in_doubt - 1), 2))), calls + 1
        return [calls]

    def three_doubts(*classes):
        class Model:
            def predict_proba(p):
                return p

        p = np.transpose(classes)
        assert p.sum(axis=1) == pytest.approx(1)
        doubts = utils.strategies.uncertainty, utils.strategies.margin
        return [LETTERS[doubt(Model, p, None).argmax()] for doubt in doubts]

    def call_everyone(customers, subscribers, _):
        return [metrics.f1_score(*cases(subscribers, 0, customers - subscribers, 0))]

    def vote_entropy(*votes):
        return [stats.entropy(votes, base=2)]

    def two_splits(rows, pool, test):
        return [stats.hypergeom.mean(rows, pool, test)]

    def paired_interval(random, new, level, t):
        low, high = stats.ttest_rel(new, random).confidence_interval(level / 100)
        return (low + high) / 2, low, high, "yes" if low > 0 else "no"

    def equal_calls(scores, y, _, threshold, calls):
        return metrics.f1_score(y, scores > threshold), utils.metrics.f1_at_calls(y, scores, calls)

    def labels_saved(sizes, curve, goal):
        return [optimize.brentq(lambda n: np.interp(n, sizes, curve) - goal, 0, sizes[-1])]

    def lottery(p):
        weights = stats.bernoulli.var(p) ** 2
        return weights / weights.sum()

    def calls_that_pay(p, cost, value):
        lists = np.array(list(itertools.product([0, 1], repeat=len(p))))
        threshold = optimize.brentq(lambda q: q * (value - cost) - (1 - q) * cost, 0, 1)
        return threshold, np.max(lists @ (p * (value - cost) - (1 - p) * cost))

    def chosen_rows(hard, easy, in_pool, in_bought):
        return [np.repeat([hard, easy], [n, 100 - n]).mean() for n in (in_bought, in_pool)]

    def noisy_oracle(share, flips):
        truth, flipped = np.meshgrid(np.arange(100) < share, np.arange(100) < flips)
        said = truth ^ flipped
        return said.mean(), flipped[said].mean()

    def small_audit(percent, rows):
        return stats.binom.mean(rows, percent / 100), stats.binom.pmf(0, rows, percent / 100)

    def nearest_message(first, second, *new):
        (cosines,) = metrics.pairwise.cosine_similarity([new], np.c_[first, second])
        return LETTERS[cosines.argmax()], cosines.max()

    def routing(confidence, right, threshold):
        routed = confidence >= threshold
        return routed.mean(), metrics.precision_score(right, routed)

    def alpha(both, split, neither):
        one, other = cases(both, split, 0, neither)
        answers = pd.DataFrame({"id": [*range(len(one))] * 2, "label": [*one, *other]})
        return np.mean(one == other), utils.agreement(answers)

    def three_votes(p, votes):
        return stats.binom.sf(1, 3, p), votes / 3 * stats.binom.cdf(1, 3, p)

    def first_suspect(labels, p):
        return LETTERS[np.argsort(-np.abs(labels - p))[:2]]

    def team_budget(answers, overlap, audit):
        rows = next(n for n in range(answers) if 100 * n + n * overlap == 100 * answers)
        return rows, rows - audit

    def weighed_votes(hit, alarm, said, share):
        odds = np.prod(stats.bernoulli.pmf(said, hit) / stats.bernoulli.pmf(said, alarm))
        return [1 - 1 / (1 + odds * share / (1 - share))]

    def strata(shares, sizes, hits):
        right = np.concatenate([np.arange(n) < k for n, k in zip(sizes, hits, strict=True)])
        return np.average(right, weights=np.repeat(shares / sizes, sizes.astype(int))), right.mean()

    def proof(n, precision, level):
        chance = stats.binomtest(n - 1, n, precision, alternative="greater").pvalue
        return 100 * chance, "yes" if chance <= level / 100 else "no"

    def silent_sample(found, goal, risk):
        recalls = (Fraction(found, found + missed) for missed in itertools.count())
        hidden = next(m for m, recall in enumerate(recalls) if recall < Fraction(goal, 100))
        return hidden, optimize.brentq(lambda f: stats.binom.pmf(0, hidden, f) - risk / 100, 0, 1)

    def three_bets(hidden, unread, stake):
        def after_a_negative(p):
            """The factor that makes the bet fair, if a positive has the chance p."""
            return optimize.brentq(lambda won: (1 - p) * won + p * (1 - stake) - 1, 1, 10)

        first, last = map(after_a_negative, (hidden / unread, (hidden - 1) / (unread - 2)))
        return [first * (1 - stake) * last]

    def biased_count(share, found, alarms):
        negative, luck = np.meshgrid(np.arange(100) < share, np.arange(100))
        said = luck < np.where(negative, found, alarms)
        return said.mean(), np.mean(said == negative)

    def corrected_count(guessed, sample, *counts):
        model, person = cases(*counts, sample - sum(counts))
        return person.mean(), guessed - np.mean(model - person)

    def divided_budget(budget, reviews, price, vote, share, level, _):
        votes = (budget - reviews * price) / vote
        return votes, stats.norm.interval(level / 100, 0, stats.binom.std(round(votes), share))[
            1
        ] / votes


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_the_key_is_right_and_changes_with_the_seed(kind):
    questions = [ask(kind, np.random.default_rng(seed)) for seed in range(40)]
    for question in questions:
        solved = list(getattr(Solve, kind.__name__)(*printed(question.text)))
        values = [answer.value for answer in question.answers.values()]
        assert values == pytest.approx(solved, abs=1e-4), question.text
        assert not re.search(r"\d{7}|np\.|nan", question.text + question.working)
    assert len({str([a.value for a in q.answers.values()]) for q in questions}) >= 5


# The answers that are shares or scores. At 1 they would leave nothing to work out.
BELOW_ONE = {"Average precision", "ROC AUC", "Precision", "Share", "Dot product", "Probability"}
# The kinds that are there to show a difference between their first two answers.
CONTRASTS = {"precision_recall", "three_doubts", "equal_calls", "chosen_rows", "corrected_count"}


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_no_draw_is_empty(kind):
    for seed in range(300):
        question = ask(kind, np.random.default_rng(seed))
        answers = {name: shown(answer.value) for name, answer in question.answers.items()}
        assert not re.search(r"[×/+−] 0(?!\.?\d)|(?<![\d.])0 [×/+−]", question.working), seed
        assert not {"0", "0.001", "0.002", "-0.001", "-0.002"} & set(answers.values()), seed
        assert "1" not in [answers.get(name) for name in BELOW_ONE], seed
        if kind.__name__ in CONTRASTS:
            assert len(set(list(answers.values())[:2])) == 2, seed
        if "too low" in question.working:
            assert float(answers["Pooled"]) < float(answers["Accuracy"]), seed
        if "Proof" in answers:
            assert (float(answers["Chance, in percent"]) <= 2.5) == (answers["Proof"] == "yes"), (
                seed
            )


@pytest.mark.parametrize(("chapter", "part"), [(6, "Shown to be better"), (15, "Proof")])
def test_drawing_again_does_not_make_a_verdict_easy_to_guess(chapter, part):
    questions = [question for seed in range(200) for _, question in draw(seed, [chapter], 3)]
    assert (
        0.3
        < np.mean([q.answers[part].value == "yes" for q in questions if part in q.answers])
        < 0.7
    )


def test_an_empty_draw_is_replaced_and_the_other_questions_stay(monkeypatch):
    exams = [draw(seed, list(KINDS), len(ALL_KINDS)) for seed in range(20)]
    monkeypatch.setattr("teaching.exam._paper.ask", lambda kind, rng: kind(rng))
    kept = []
    for seed, exam in enumerate(exams):
        for (_, final), (_, first) in zip(exam, draw(seed, list(KINDS), len(exam)), strict=True):
            assert final.worth_asking and (final == first) == first.worth_asking
            kept.append(final == first)
    assert 0.5 < np.mean(kept) < 1


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.5625, "0.563"),
        (np.nextafter(0.5625, 0), "0.563"),
        (0.56249, "0.562"),
        (-0.0125, "-0.013"),
        (-0.0001, "0"),
        (np.int64(1200), "1200"),
        (3100 / 3, "1033.333"),
    ],
)
def test_a_number_is_rounded_as_on_paper(value, text):
    assert shown(value) == text


def test_every_half_rounds_up_however_floating_point_reaches_it():
    for a, b in itertools.product(range(1, 100), repeat=2):
        thousandths = int(Fraction(a * b, 10) + Fraction(1, 2))
        for product in (a * b / 1e4, a / 100 * (b / 100), (1 - (100 - a) / 100) * b / 100):
            assert Fraction(shown(product)) == Fraction(thousandths, 1000)


def test_the_key_states_its_tolerance_and_a_range_for_each_decimal(tmp_path):
    assert Answer(0.5625).for_the_key() == "**0.563** (accept 0.561 to 0.565)"
    assert Answer(2000 / 3).for_the_key() == "**666.667** (accept 665.334 to 668)"
    assert Answer(7, drift=0.0301).for_the_key() == "**7** (accept 6.969 to 7.031)"
    assert Answer(0.07 * 100).for_the_key() == "**7**"
    assert Answer("A", {"a guess": "B"}).for_the_key() == "**A**. Usual mistakes: B (a guess)."
    main(["--seed", "1", "--output", str(tmp_path / "exam.md")])
    key = (tmp_path / "exam-key.md").read_text("utf-8")
    assert "tolerance is 0.002, or 0.2%" in key
    assert len(re.findall(r"\.\d+\*\* \(accept ", key)) == len(re.findall(r"\.\d+\*\*", key)) > 0


@pytest.mark.parametrize("chapters", [*(str(int(path.name[:2])) for path in CHAPTERS), "10-13"])
def test_every_chapter_has_an_exam(tmp_path, chapters):
    main(["--seed", "1", "--chapters", chapters, "--output", str(tmp_path / "exam.md")])
    asked = re.findall(r"\(chapter (\d+)\)", (tmp_path / "exam-key.md").read_text("utf-8"))
    ends = [int(number) for number in chapters.split("-")]
    assert set(map(int, asked)) == set(range(ends[0], ends[-1] + 1))


def test_without_a_seed_each_exam_is_new_and_its_key_can_repeat_it(tmp_path):
    def write(name, options):
        main([*options.split(), "--output", str(tmp_path / f"{name}.md")])
        return (tmp_path / f"{name}-key.md").read_text("utf-8")

    key = write("as_make_calls_it", "--seed --chapters 10-13")
    assert key != write("another", "--chapters 10-13")
    assert key == write("again", re.search(r"teaching.exam ([-\w ]+)", key)[1])


def test_the_page_counts_the_kinds():
    page = (ROOT / "teaching/exams.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \| (\d+) \|", page, flags=re.M)
    assert {int(c): int(n) for c, n in rows} == {c: len(kinds) for c, kinds in KINDS.items()}
    assert len(set(ALL_KINDS)) >= 20


def test_questions_are_spread_over_the_chapters():
    for seed in range(20):
        chapters = [chapter for chapter, _ in draw(seed, [2, 4, 6, 9], 7)]
        assert chapters == [2, 2, 4, 4, 6, 6, 9]


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_the_key_has_the_answers_and_a_command_that_repeats_the_exam(tmp_path, suffix):
    def write(name, options):
        main([*options.split(), "--output", str(tmp_path / f"{name}{suffix}")])
        return [(tmp_path / f"{name}{end}{suffix}").read_text("utf-8") for end in ("", "-key")]

    paper, key = write("a", "--seed 73920418 --chapters 1-6 11")
    assert write("b", re.search(r"teaching.exam ([-\w ]+)", key)[1]) == [paper, key]
    assert write("c", "--seed 5 --chapters 1-6 11")[0] != paper
    assert "73920418" not in paper and paper.count("Question ") == key.count("Question ") == 12
    visible = [BeautifulSoup(text, "html.parser").get_text() for text in (paper, key)]
    for _, question in draw(73920418, [1, 2, 3, 4, 5, 6, 11], 12):
        assert [question.working in text for text in visible] == [False, True]
    assert ["Usual mistakes" in text for text in visible] == [False, True]
    assert not re.search(r"\*\*|<strong>", paper) and ("<table>" in paper) == (suffix == ".html")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    main(["--seed", "1", "--output", "~/exam.md"])
    assert {path.name for path in tmp_path.iterdir()} == {"exam.md", "exam-key.md"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--seed 1 --output old.html", "old-key.html exists"),
        ("--seed 1 --output exam.pdf", "must end in .html"),
        ("--seed 1 --output missing/exam.md", "no folder missing"),
        ("--seed 1 --chapters 6-1", "neither a chapter"),
        ("--seed 1 --chapters 0-99", "neither a chapter"),
        ("--seed 1 --chapters 1 --questions 3", "from 1 to 2"),
        ("--seed 1 --questions 0", "from 1 to"),
        ("--seed -1", "not be negative"),
    ],
)
def test_a_bad_command_is_explained(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old-key.html").write_text("last year")
    with pytest.raises(SystemExit):
        main(arguments.split())
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["last year"]
