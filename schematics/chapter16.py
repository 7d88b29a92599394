import numpy as np

from schematics.canvas import CHOSEN, PALE, WRONG, Canvas


def quiet_streak() -> Canvas:
    """Twenty-four rows in the order of a ranking. The first ten hold six positives. Five negatives
    in a row follow, and the reader stops. The nine unread rows all look alike to the reader, but
    two of them are positive, so the recall is six out of eight.
    """
    answers, patience = np.isin(np.arange(24), [0, 1, 2, 4, 5, 9, 16, 21]).astype(int), 5
    stop = "".join(map(str, answers)).index("0" * patience) + patience
    x = np.linspace(0.5, 11.5, len(answers))
    edge, found = x[stop - 1 : stop + 1].mean(), answers[:stop].sum()
    c = Canvas("A quiet stretch need not be the end", 6.7)
    c.text(0.3, 1.4, "What the reader sees, by rank", "left")
    c.rows(x, 2.2, np.where(np.arange(len(x)) < stop, answers, -1))
    c.span(x[stop - patience] - 0.2, x[stop - 1] + 0.2, 2.7)
    c.text(edge - 0.2, 3.15, f"{patience} in a row: stop", "right", bold=True)
    c.threshold([edge] * 2, [1.7, 5.5])
    c.text(0.3, 3.9, "What is there", "left")
    c.rows(x, 4.6, answers)
    missed = x[stop:][answers[stop:] == 1]
    c.wrong(missed, [4.6] * len(missed))
    c.text(3.7, 5.3, f"{found} found", bold=True)
    c.text(9.5, 5.3, f"{len(missed)} missed", bold=True, color=WRONG)
    c.key(6.25, yes="positive", no="negative", unlabeled="unread")
    return c


def ranked_or_random() -> Canvas:
    """The same twenty unread rows twice, in the order of a ranking, with four positives at the very
    end. Reading the next eight by rank finds nothing, and never could. Eight rows that are drawn at
    random are spread over the whole list, and one of them hits the group.
    """
    answers, n_read = (np.arange(20) >= 16).astype(int), 8
    x = np.linspace(0.7, 11.3, len(answers))
    drawn = np.random.default_rng(0).choice(len(x), n_read, replace=False)
    c = Canvas("Random rows can reach the bottom of the list", 7.4)
    c.area((x[16] - 0.35, 1.1), (11.7, 5.2), PALE)
    c.text(x[16:].mean(), 1.65, "these look\ndifferent")
    c.text(0.4, 1.9, f"The next {n_read} by rank find nothing", "left", bold=True, color=CHOSEN)
    c.rows(x, 2.7, answers)
    c.chosen(x[:n_read], [2.7] * n_read)
    c.text(0.4, 3.85, f"{n_read} random rows find {answers[drawn].sum()}", "left", bold=True)
    c.rows(x, 4.65, answers)
    c.sampled(x[drawn], [4.65] * n_read, 17)
    c.arrow((0.5, 5.55), (11.5, 5.55))
    c.text(6, 6.05, "Unread rows, from the highest rank to the lowest")
    c.key(6.95, yes="positive", no="negative")
    return c


def fair_bet() -> Canvas:
    """The claim is that two of ten unread rows are positive. You have eight chips, and stake four
    on a negative. Eight times in ten, you win one chip and have nine. Two times in ten, you lose
    the stake and have four. If the claim is true, you have eight chips on average, as before.
    """
    unread, hidden, chips, stake = 10, 2, 8, 4
    negatives = unread - hidden
    prize = stake * hidden // negatives
    outcomes = [
        (3, f"Negative, {negatives} times in {unread}", f"win {prize}", chips + prize),
        (9, f"Positive, {hidden} times in {unread}", f"lose {stake}", chips - stake),
    ]
    c = Canvas("If the claim is true, the bet is fair", 8.6)
    c.text(6, 1.35, f"The claim: {hidden} of the {unread} unread rows are positive")
    c.rows(np.linspace(3.3, 8.7, unread), 2.05, np.arange(unread) >= negatives, guessed=True)
    c.box(6, 3.3, 9.4, 1, f"You have {chips} chips, and stake {stake} on a negative")
    for x, row, result, left in outcomes:
        c.arrow(((6 + x) / 2, 3.8), (x, 4.7))
        c.box(x, 5.5, 5.4, 1.6)
        c.text(x, 5.2, row)
        c.text(x, 5.85, f"{result}, and have {left}", bold=True)
    won, lost = (left for *_, left in outcomes)
    mean = (negatives * won + hidden * lost) / unread
    c.text(6, 7.1, "On average, you have what you had:")
    sum_ = f"{negatives / unread} × {won} + {hidden / unread} × {lost} = {mean:.0f} chips"
    c.text(6, 7.75, sum_, bold=True)
    return c
