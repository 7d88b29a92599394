import numpy as np

from schematics.canvas import GRAY, PEOPLE, Canvas


def sale_and_panel() -> Canvas:
    """The twenty votes on a clear sentence and on a hard one. Ten of each are for sale, and the
    majority of the other ten, the panel, counts as the truth. On the clear sentence, every vote for
    sale matches the truth. On the hard one, four of ten are wrong, and even the first three
    together give the wrong majority.
    """
    sentences = {
        "A clear sentence": ([1] * 10, [1] * 10),
        "A hard one": ([0, 1, 0, 1, 1, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, 1, 0, 1, 0, 1]),
    }
    c = Canvas("Ten votes are for sale, and ten set the truth", 6.6)
    x = 0.45 * np.arange(10)
    c.text(2.55, 1.4, "For sale, USD 1 each", bold=True, color=PEOPLE)
    c.text(7.6, 1.4, "The panel, never sold", bold=True)
    c.text(11, 1.6, "Its\nmajority", bold=True)
    for y, (name, (for_sale, panel)) in zip((2.9, 4.7), sentences.items(), strict=True):
        truth = int(sum(panel) > 5)
        c.text(0.25, y - 0.8, name, "left")
        c.box(2.55, y, 4.7, 0.9, kind="people")
        c.box(7.6, y, 4.7, 0.9)
        c.rows(0.52 + x, y, for_sale, size=10)
        c.rows(5.57 + x, y, panel, size=10)
        c.arrow((9.95, y), (10.7, y))
        c.rows(11.1, y, truth, size=15)
        errors = 0.52 + x[np.array(for_sale) != truth]
        c.wrong(errors, np.full(len(errors), y - 0.1), 0.14)
    c.key(6.1, yes="yes, it is negative", no="no, it is not", wrong="wrong vote")
    return c


def wide_or_deep() -> Canvas:
    """Two ways to spend USD 9 on nine sentences. One vote per row labels all nine, and one label is
    wrong. Three votes per row label only three sentences, but the majority outvotes the wrong vote.
    """
    truth = np.array([1, 0, 0, 1, 0, 0, 1, 0, 0])
    x = 2.9 + 1.02 * np.arange(9)
    c = Canvas("The same USD 9 buys more rows or more votes", 8.6)
    for top, k, heading in ((1.3, 1, "One vote per row"), (4.5, 3, "Three votes per row")):
        n_rows, label_at = 9 // k, top + 1.05 + 0.6 * k
        bought = np.tile(truth[:n_rows], (k, 1))
        bought[0, 1] = 1 - bought[0, 1]
        labels = np.pad(bought.mean(axis=0) > 0.5, (0, 9 - n_rows)).astype(int)
        labels[n_rows:] = -1
        c.text(0.3, top, heading, "left", bold=True)
        c.text(0.3, top + 0.5 + 0.3 * k, "votes", "left")
        c.text(0.3, label_at, "labels", "left")
        for place in x[:n_rows]:
            c.box(place, top + 0.5 + 0.3 * k, 0.8, 0.1 + 0.6 * k, kind="people")
        for i, votes in enumerate(bought):
            c.rows(x[:n_rows], top + 0.8 + 0.6 * i, votes, size=10)
        c.rows(x, label_at, labels, size=14)
        c.wrong(x[1], top + 0.8)
        if labels[1] != truth[1]:
            c.wrong(x[1], label_at)
    c.text(11.6, 3.7, "Nine examples, and one is wrong", "right", bold=True)
    c.text(
        11.6,
        5.9,
        "The error is outvoted, but\nsix rows get no label",
        "right",
        bold=True,
    )
    c.line([0.3, 11.7], [4.08, 4.08], GRAY, 0.6)
    c.key(8.15, yes="negative", no="not negative", wrong="wrong")
    return c
