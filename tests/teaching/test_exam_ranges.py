"""The printed key accepts each fair way to work a question, and refuses each usual mistake.

The ways start from the printed question, and share no code with the key. Each is a row of results,
one for each part, with None for a part that it does not affect. `r` marks a step where a student
may round.
"""

import math
import os
import re
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from teaching.exam._paper import key
from teaching.exam._question import ask
from tests.teaching.test_exam import ALL_KINDS, LETTERS, printed

SEEDS = range(int(os.environ.get("EXAM_SEEDS", 60)))


def rounded(x, decimals=3):
    return float(Decimal(f"{x:.12f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))


def as_allowed(x):
    """Three decimals, or three significant digits in a number below 0.1."""
    return rounded(x, max(3, 2 - math.floor(math.log10(abs(x))))) if abs(x) > 1e-9 else 0


def students(seed):
    """One never rounds along the way, one always does, and two do so now and then."""
    coin = np.random.default_rng(seed).random
    sometimes = lambda x: as_allowed(x) if coin() < 0.5 else x  # noqa: E731
    return float, as_allowed, sometimes, sometimes


def f1(r, hits, calls, subscribers):
    p, q = r(hits / calls), r(hits / subscribers)
    fair = [2 * hits / (calls + subscribers), 2 * r(p * q) / r(p + q), 2 / (r(1 / p) + r(1 / q))]
    return fair, [p, q, (p + q) / 2, p * q / (p + q)]


def mean_precision(r, y):
    return sum(r(y[: k + 1].mean()) for k in np.flatnonzero(y)) / y.sum()


def ordered_pairs(y):
    return sum(a > b for k, a in enumerate(y) for b in y[k:])


def column(*values):
    return [[value] for value in values]


class Ways:
    """For each kind, the fair ways and then the wrong ones."""

    def oracle_bill(r, budget, cost, *rows):
        left, twice = budget - cost * len(set(rows)), budget - cost * len(rows)
        wrong = [twice, twice // cost], [budget - left, None], [None, math.ceil(left / cost)]
        return [[left, int(r(left / cost))]], [*wrong, [None, left / cost]]

    def always_no(r, pool, yes, calls):
        share = r(yes / pool)
        fair = [1 - share, calls * share], [(pool - yes) / pool, r(calls / pool) * yes]
        return fair, [[share, calls * (1 - share)]]

    def precision_recall(r, subscribers, calls, hits, _):
        p, q = hits / calls, hits / subscribers
        fair, wrong = f1(r, hits, calls, subscribers)
        return [[p, q, f] for f in fair], [[q, p, f] for f in wrong]

    def average_precision(r, y):
        mean, k = mean_precision(r, y), int(y.sum())
        at_each = [r(y[:n].mean()) for n in range(1, 9)]
        area = sum(r(r(1 / k) * at_each[n]) for n in np.flatnonzero(y))
        auc = ordered_pairs(y) / k / (8 - k)
        wrong = np.mean(at_each), mean * k / 8, at_each[k - 1], mean_precision(r, y[::-1]), auc
        return column(mean, area), column(*wrong)

    def roc_auc(r, y):
        k, pairs = y.sum(), ordered_pairs(y)
        area = sum(r(r(y[:n].sum() / k) * r(1 / (8 - k))) for n in np.flatnonzero(y == 0))
        wrong = ordered_pairs(y[::-1]) / k / (8 - k), pairs / 28, mean_precision(r, y)
        return column(pairs / k / (8 - k), area), column(*wrong)

    def pseudo_labels(r, p, bar):
        wrong = (
            [sum(p > 0.5), sum(p < 0.5)],
            [None, sum(p < bar)],
            [sum(p > bar) + sum(p < 1 - bar), 0],
        )
        return [[sum(p > bar), sum(p < 1 - bar)]], wrong

    def spreading(r, _, __, a, b, c):
        pull, from_c, from_b = r(a / (a + b)), r(b / (a + b)), r(b / (b + c))
        solved = r(pull / (1 - r(from_c * from_b)))
        B = C = 0
        for _ in range(25):
            B = r(pull + r(from_c * C))
            C = r(from_b * B)
        lengths = [(b + c) / (a + b + c), c / (a + b + c)]
        wrong = [2 / 3, 1 / 3], [pull, pull * from_b], lengths
        return [[solved, from_b * solved], [B, C]], wrong

    def halving(r, n):
        fair = math.ceil(math.log2(n + 1)), math.ceil(math.log2(n))
        return column(*fair), column(int(math.log2(n)), math.ceil(math.log(n)), n // 2)

    def three_doubts(r, *classes):
        low, second, top = np.sort(classes, axis=0)
        fair = [(1 - top).argmax(), (top - second).argmin()]
        wrong = fair[::-1], [top.argmax(), (top - second).argmax()]
        return LETTERS[[fair]], LETTERS[[*wrong, [low.argmin(), (top - low).argmin()]]]

    def call_everyone(r, customers, subscribers, _):
        return [column(*ways) for ways in f1(r, subscribers, customers, subscribers)]

    def vote_entropy(r, *votes):
        shares = [r(v / sum(votes)) for v in votes]
        bits, nats, digits = (
            -sum(r(s * r(log(s))) for s in shares) for log in (math.log2, math.log, math.log10)
        )
        fair = bits, nats / r(math.log(2)), digits / r(math.log10(2))
        return column(*fair), column(nats, digits, -bits, math.log2(3), bits / math.log2(3))

    def two_splits(r, rows, pool, test):
        fair = test * r(pool / rows), pool * r(test / rows)
        return column(*fair), column(0, test * (1 - pool / rows))

    def paired_interval(r, random, new, _, t):
        gains = new - random
        mean, sd, root = r(gains.mean()), r(r(gains.var(ddof=1)) ** 0.5), r(5**0.5)
        half, apart = r(t * r(sd / root)), (random.var(ddof=1) + new.var(ddof=1)) ** 0.5
        spreads = 1.96 * sd, 2 * sd, t * r(gains.std()), t * sd * root, t * sd / root, t * apart
        wrong = [[None, mean - s / root, mean + s / root, None] for s in spreads]
        fair = [mean, mean - half, mean + half, "yes" if mean > half else "no"]
        return [fair], [*wrong, [-mean, None, None, None], [gains.sum(), None, None, None]]

    def equal_calls(r, scores, y, _, threshold, calls):
        called = scores > threshold, scores >= np.sort(scores)[-calls]
        (fair, wrong), (fair2, wrong2) = (f1(r, y[c].sum(), c.sum(), y.sum()) for c in called)
        return np.c_[fair, fair2], [*np.c_[wrong, wrong2], [fair2[0], fair[0]]]

    def labels_saved(r, sizes, curve, goal):
        k = np.searchsorted(curve, goal)
        start, end, low, high = *sizes[k - 1 : k + 1], *curve[k - 1 : k + 1]
        extra = 200 * r((goal - low) / (high - low))
        fair = start + extra, end - (high - goal) / r((high - low) / 200), round(start + extra)
        return column(*fair), column(start, end, extra, end - extra, start * goal / low)

    def lottery(r, p):
        weights = np.array([r(r(q * (1 - q)) ** 2) for q in p])
        wrong = [w / w.sum() for w in (p * (1 - p), p**2, np.ones(3))]
        return [weights / r(weights.sum())], [*wrong, weights]

    def calls_that_pay(r, p, cost, value):
        gains, called = p * value - cost, p > r(cost / value)
        wrong = (
            [0.5, gains[p > 0.5].sum()],
            [cost / (value - cost), gains.sum()],
            [cost / (value + cost), value * p[called].sum()],
            [None, (p * value - (1 - p) * cost)[called].sum()],
        )
        return [[cost / value, gains[called].sum()]], wrong

    def chosen_rows(r, hard, easy, in_pool, in_bought):
        def mix(*percents):
            return [r(n / 100 * hard) + r((1 - n / 100) * easy) for n in percents]

        wrong = mix(in_pool, in_bought), mix(50, 50), mix(100 - in_bought, 100 - in_pool)
        return [mix(in_bought, in_pool)], wrong

    def noisy_oracle(r, share, flips):
        s, f = share / 100, flips / 100
        true, false = r(s * (1 - f)), r((1 - s) * f)
        yes = r(true + false)
        wrong = [s, f], [true, false], [s + f, true / yes], [s + false, false / s]
        return [[yes, false / yes], [yes, 1 - r(true / yes)]], wrong

    def small_audit(r, percent, n):
        p = percent / 100
        fair = (1 - p) ** n, math.exp(r(n * r(math.log(1 - p)))), math.exp(-n * p)
        wrong = 1 - (1 - p) ** n, 1 - n * p, 1 - p, p**n
        return [[n * p, none] for none in fair], [[n * (1 - p), none] for none in wrong]

    def nearest_message(r, first, second, *new):
        def unit(v):
            return np.array([r(x / r(math.hypot(*v))) for x in v])

        known = np.c_[first, second]
        dots = known @ new
        by_parts = np.array([sum(map(r, unit(v) * unit(new))) for v in known])
        at_once = dots / [r(r(math.hypot(*v)) * r(math.hypot(*new))) for v in known]
        best = known[at_once.argmax()]
        fair = [[LETTERS[c.argmax()], c.max()] for c in (by_parts, at_once)]
        half_done = best @ new, unit(best) @ new, best @ unit(new)
        by_sums = best @ new / np.abs(best).sum() / np.abs(new).sum()
        unscaled = [[name, None] for name in LETTERS[:3][dots == dots.max()]]
        return fair, [*unscaled, *([None, dot] for dot in (*half_done, by_sums))]

    def routing(r, confidence, right, threshold):
        routed, above = confidence >= threshold, confidence > threshold
        wrong = (
            [above.mean(), right[above].mean()],
            [1 - routed.mean(), right.mean()],
            [None, right[routed].sum() / 10],
            [None, confidence[routed].mean()],
        )
        return [[routed.mean(), right[routed].mean()]], wrong

    def alpha(r, both, split, neither):
        n, counts = 2 * (both + split + neither), (2 * both + split, 2 * neither + split)
        agreed = r(1 - 2 * split / n)
        chance = sum(r(r(k / n) * r((k - 1) / (n - 1))) for k in counts)
        replaced = sum(r(r(k / n) ** 2) for k in counts)
        fair, *wrong = (r(agreed - c) / r(1 - c) for c in (chance, replaced, 0.5))
        by_disagreement = 1 - r(2 * split / n) / r(2 * math.prod(counts) / n / (n - 1))
        wrong = [[2 * both / n, value] for value in (*wrong, agreed - chance)]
        return [[agreed, fair], [agreed, by_disagreement]], wrong

    def three_votes(r, p, votes):
        def answers(*chances):
            return [[chance, votes / 3 * (1 - chance)] for chance in chances]

        q = 1 - p
        three, two = r(r(p * p) * p), r(r(p * p) * q)
        exact = r(p**3 + 3 * p * p * q)
        fair = answers(exact, three + 3 * two, 1 - r(q**3) - r(3 * r(q * q) * p))
        wrong = answers(p, three, 3 * two, three + two, 1 - q**3)
        return fair, [*wrong, [None, votes * (1 - exact)], [None, votes / 3 * exact]]

    def biased_count(r, *percents):
        s, found, alarms = np.array(percents) / 100
        true, false = r(s * found), r((1 - s) * alarms)
        fair = true + r((1 - s) * (1 - alarms)), 1 - false - r(s * (1 - found))
        wrong = (
            [s, found],
            [true, 1 - alarms],
            [true + alarms, (found + 1 - alarms) / 2],
            [s + false, true / (true + false)],
        )
        return [[true + false, accuracy] for accuracy in fair], wrong

    def divided_budget(r, budget, reviews, price, _, share, __, z):
        def error(n):
            return r(r(r(share * (1 - share)) / n) ** 0.5)

        votes = budget - reviews * price
        wrong = [[None, times * error(votes)] for times in (1, 1.645, 2 * z)]
        wrong += [[budget, z * error(budget)], [reviews * price, z * error(reviews)]]
        return [[votes, times * error(votes)] for times in (z, 2)], wrong

    def team_budget(r, answers, overlap, audit):
        o = overlap / 100
        fair = answers / (1 + o), round(answers * r(1 / (1 + o)))
        wrong = [[n, n - audit] for n in (answers, answers * (1 - o), answers / (1 + 2 * o))]
        return [[n, n - audit] for n in fair], [*wrong, [None, fair[0]]]

    def first_suspect(r, labels, p):
        orders = -abs(labels - p), p, -p, abs(p - 0.5), abs(labels - p)
        fair, *wrong = (LETTERS[np.argsort(order)[:2]] for order in orders)
        return [fair], wrong

    def weighed_votes(r, hit, alarm, said, share):
        def product(start, rates, heard=slice(None)):
            for factor in abs(1 - said - rates)[heard]:
                start = r(start * factor)
            return start

        yes, no = product(share, hit), product(1 - share, alarm)
        odds = r(share / (1 - share))
        for ratio in abs(1 - said - hit) / abs(1 - said - alarm):
            odds = r(odds * r(ratio))
        pairs = (
            (no, yes),
            (product(1, hit), product(1, alarm)),
            (product(share, hit, said == 1), product(1 - share, alarm, said == 1)),
            (yes, product(1 - share, 1 - hit)),
        )
        wrong = said.mean(), yes, *(a / (a + b) for a, b in pairs)
        return column(yes / r(yes + no), odds / (1 + odds)), column(*wrong)

    def strata(r, shares, sizes, hits):
        each = np.array([r(accuracy) for accuracy in hits / sizes])
        fair = [sum(map(r, shares * each)), hits.sum() / sizes.sum()]
        return [fair], [fair[::-1], [each.mean()] * 2]

    def corrected_count(r, guessed, n, both, model_only, person_only):
        person, model = r((both + person_only) / n), r((both + model_only) / n)
        wrong = (
            [model, guessed + model - person],
            [both / n, guessed - model_only / n],
            [None, guessed],
            [None, person],
        )
        return [[person, guessed + person - model]], wrong

    def proof(r, n, p, level):
        none, one = r(p**n), r(r(n * (1 - p)) * r(p ** (n - 1)))
        fair = r(none + one), r(p ** (n - 1)) * r(p + n * (1 - p))
        wrong = one, none, none + one / n, none + one * p, 1 - none - one, 1 - none
        verdicts = [[100 * c, "yes" if 100 * c <= level else "no"] for c in fair]
        return verdicts, [[100 * c, None] for c in wrong]

    def silent_sample(r, found, goal, risk):
        hidden = math.floor(r(found / (goal / 100)) - found + 1e-9) + 1
        left = r((risk / 100) ** r(1 / hidden)), math.exp(r(r(math.log(risk / 100)) / hidden))
        wrong = (
            [hidden - 1, 1 - (risk / 100) ** (1 / (hidden - 1))],
            [found * (100 - goal) // 100, left[0]],
            [None, 1 - (1 - risk / 100) ** (1 / hidden)],
        )
        return [[hidden, 1 - share] for share in left], wrong

    def three_bets(r, m, u, stake):
        def chips(first, last):
            return r(r(1 + stake * r(first)) * (1 - stake)) * r(1 + stake * r(last))

        first, last = m / (u - m), (m - 1) / (u - m - 1)
        wrong = (
            chips(first, first),
            chips(m / u, (m - 1) / (u - 2)),
            chips(1 / first, 1 / last),
            chips(first, m / (u - m - 2)),
        )
        return column(chips(first, last)), column(*wrong)


def marks(question):
    """For each part, the word or the two ends that a marker reads in the key."""
    section = key([(1, question)], "")[1]
    return re.findall(r"^- .*?: \*\*(.+?)\*\*(?: \(accept (\S+) to (\S+)\))?", section, re.M)


def passes(result, answer, low, high):
    if isinstance(result, str):
        return result == answer
    return float(low or answer) <= rounded(result) <= float(high or answer)


def misjudged(kind, seed):
    question = ask(kind, np.random.default_rng(seed))
    numbers, parts = printed(question.text), marks(question)
    for r in students(seed):
        fair, wrong = getattr(Ways, kind.__name__)(r, *numbers)
        for name, ways in {"fair": fair, "wrong": wrong}.items():
            for way, results in enumerate(ways):
                for result, part in zip(results, parts, strict=True):
                    if result is not None and passes(result, *part) != (name == "fair"):
                        yield name, way, result, part


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_the_key_accepts_the_fair_ways_and_no_others(kind):
    for seed in SEEDS:
        assert list(misjudged(kind, seed)) == [], seed
