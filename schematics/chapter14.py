import numpy as np

from schematics import toys
from schematics.canvas import CHOSEN, INK, MODEL, PEOPLE, Canvas


def out_of_fold() -> Canvas:
    """Fifteen labeled rows, cut into five parts. A classifier trains on four parts, and gives each
    row of the fifth a belief, its probability for the label that was bought. A row labeled not
    negative, which the classifier thinks is 90% negative, has a belief of 0.1 and is a suspect.
    Each part takes its turn.
    """
    labels = np.array([0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 0, 0])
    p_negative = np.array([0.8, 0.9, 0.3])
    c = Canvas("Judge a label by a classifier that never saw it", 8.7)
    for part, x in enumerate(1.4 + 2.3 * np.arange(5)):
        c.box(x, 2.2, 2.1, 0.9, kind="data")
        c.rows(x + np.array([-0.6, 0, 0.6]), 2.2, labels[3 * part : 3 * part + 3])
    c.text(4.85, 1.35, "train on four parts")
    c.text(10.5, 1.35, "hold one out")
    c.span(0.35, 9.35, 2.95)
    c.arrow((1.9, 2.95), (1.9, 4.9))
    c.box(1.9, 5.6, 3.1, 1.4, "Classifier", "model")
    c.arrow((3.45, 5.6), (4.3, 5.6))
    c.arrow((10.6, 2.65), (10.6, 3.4))
    c.box(8.05, 5.55, 7.5, 4.3)
    for x, words in (
        (5.3, "Label\nbought"),
        (7.5, "Chance of\nnegative"),
        (10.2, "Belief in\nthe label"),
    ):
        c.text(x, 4.1, words, bold=True)
    beliefs = np.where(labels[12:], p_negative, 1 - p_negative)
    for y, label, p, belief in zip((5.2, 6.1, 7), labels[12:], p_negative, beliefs, strict=True):
        is_suspect = belief == beliefs.min()
        c.rows(5.3, y, label, size=13)
        c.text(7.5, y, f"{p:.1f}")
        working = f"{belief:.1f}" if label else f"1 − {p:.1f} = {belief:.1f}"
        c.text(8.8, y, working, "left", color=CHOSEN if is_suspect else INK, bold=is_suspect)
        if is_suspect:
            c.chosen(5.3, y, 21)
    c.key(8.2, yes="negative", no="not negative", chosen="the suspect")
    return c


def dawid_skene() -> Canvas:
    """A grid of five labelers' answers on eight sentences. Step 1 uses each sentence's probability
    of being negative to give each labeler a hit rate and a false alarm rate. Step 2 uses those
    rates to compute the probabilities again. The probabilities start as shares of the votes. In the
    end, labelers A and B turn out reliable and D and E no better than coins, and A and B overrule
    the majority on two sentences.
    """
    answers = toys.ANSWERS
    p = start = answers.mean(axis=1)
    for _ in range(30):
        hit, alarm = p @ answers / p.sum(), (1 - p) @ answers / (1 - p).sum()
        if_yes, if_no = (np.where(answers, rate, 1 - rate).prod(axis=1) for rate in (hit, alarm))
        p = p.mean() * if_yes / (p.mean() * if_yes + (1 - p.mean()) * if_no)

    c = Canvas("Estimate the labels and the labelers in turn", 11.9)
    xs, ys = 2.9 + 0.95 * np.arange(5), 2.5 + 0.56 * np.arange(8)
    c.text(4.8, 1.25, "Labelers", bold=True, color=PEOPLE)
    c.text(0.2, 4.4, "Eight\nsentences", "left")
    c.box(4.8, 4.46, 4.8, 4.7, kind="people")
    c.box(9.9, 4.46, 3.4, 4.7, kind="model")
    c.text(9.8, 1.25, "Chance of negative", bold=True, color=MODEL)
    c.text(9.1, 1.8, "at first")
    c.text(10.75, 1.8, "at last")
    for y, said, first, last in zip(ys, answers, start, p, strict=True):
        is_overruled = (first > 0.5) != (last > 0.5)
        c.rows(xs, y, said)
        c.text(9.1, y, f"{first:.1f}", bold=is_overruled)
        c.text(10.75, y, f"{last:.1f}", bold=is_overruled)
        if is_overruled:
            c.arrow((9.6, y), (10.25, y))
    c.box(4.8, 7.75, 4.8, 1.4, kind="model")
    c.text(0.2, 7.45, "Hit rate", "left")
    c.text(0.2, 8.05, "False alarm", "left")
    for x, name, *rates in zip(xs, toys.LABELERS, hit, alarm, strict=True):
        c.text(x, 1.8, name)
        for y, rate in zip((7.45, 8.05), rates, strict=True):
            c.text(x, y, f"{round(rate, 2):g}")
    c.arrow((9.7, 6.8), (7.2, 7.5), bend=-0.25)
    c.text(8.3, 7.15, "1", bold=True)
    c.arrow((7.2, 8.2), (10.3, 6.8), bend=0.35)
    c.text(10.05, 8, "2", bold=True)
    c.text(4.8, 8.8, "the records, at last", color=MODEL, bold=True)
    c.text(0.2, 9.55, "1  Count how often each says “negative” on the likely", "left")
    c.text(0.75, 10.05, "negatives (hits), and on the others (false alarms).", "left")
    c.text(0.2, 10.7, "2  Vote again, with more say for good records. Repeat.", "left")
    c.key(11.4, yes="says negative", no="says not negative")
    return c
