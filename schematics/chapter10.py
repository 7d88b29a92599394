import numpy as np

import utils
from schematics.canvas import CHOSEN_WASH, GRAY, MODEL, Canvas, xy


def similarity_votes() -> Canvas:
    """A new message, "I was robbed", is compared with three labeled ones by its words and by its
    meaning. "My card got stolen" shares no word with it but is close in meaning. "I was charged
    twice" shares words but not meaning. Each labeled message pulls toward its own intent by its
    similarity, and the intent with the most pull wins. The bars are an illustration.
    """
    labeled = [
        ("“My card got stolen”", "stolen card", 0.03, 0.9),
        ("“I was charged twice”", "double charge", 0.55, 0.2),
        ("“How do I top up?”", "top-up", 0.15, 0.08),
    ]
    c = Canvas("Labeled messages vote, by how alike they are", 8.4)
    c.box(6, 1.55, 7, 0.9, "New message: “I was robbed”")
    c.text(5.75, 2.85, "Same\nwords?", bold=True)
    c.text(7.9, 2.85, "Same\nmeaning?", bold=True)
    c.text(10.55, 2.85, "Mixed: its\nvote's size", bold=True)
    for line, (message, intent, by_words, by_meaning) in enumerate(labeled):
        y = 4.1 + 1.15 * line
        c.line([0.3, 11.7], [y - 0.58] * 2, GRAY, 0.6)
        c.text(0.3, y - 0.22, message, "left")
        c.text(0.3, y + 0.25, intent, "left", color=MODEL, bold=True)
        mixed = 0.25 * by_words + 0.75 * by_meaning
        for left, size in ((5, by_words), (7, by_meaning), (9.5, mixed)):
            color = MODEL if left > 9 else GRAY
            c.area((left, y - 0.2), (left + size * (2.9 if left > 9 else 1.9), y + 0.2), color)
    c.box(6, 7.65, 9, 0.9, "The largest vote wins: stolen card", "model")
    return c


def typical_doubts() -> Canvas:
    """A round of typical doubts in three steps. First, shortlist the rows with the smallest margin,
    which lie near the boundaries. Second, cut the shortlist into as many clusters as the batch has
    rows. Third, buy the row at the center of each cluster, so that no two are alike.
    """
    rng = np.random.default_rng(0)
    clumps = np.array([(0.2, -1.35), (-0.15, 0), (0.15, 1.35)])
    turns = np.linspace(0, 2 * np.pi, 5, endpoint=False)
    clump = 0.43 * np.vstack([(0, 0), np.column_stack([np.cos(turns), np.sin(turns)])])
    doubts = np.vstack([center + clump + rng.uniform(-0.05, 0.05, (6, 2)) for center in clumps])
    sure = np.column_stack(
        [rng.uniform(0.95, 1.6, 26) * np.tile([-1, 1], 13), np.linspace(-1.8, 1.8, 26)]
    )
    captions = [
        "1. Shortlist the\nmost doubtful",
        "2. Cluster\nthe shortlist",
        "3. Buy each\ncluster's center",
    ]
    c = Canvas("Buy doubts that are not copies of each other", 6.6)
    for step, (x, caption) in enumerate(zip((2.05, 6, 9.95), captions, strict=True)):
        c.text(x, 1.5, caption)
        c.area((x - 1.85, 2.2), (x + 1.85, 6.3), "none", ec=GRAY)
        c.rows(*xy(doubts + [x, 4.25]))
        if step == 0:
            c.area((x - 0.75, 2.2), (x + 0.75, 6.3), CHOSEN_WASH, zorder=0)
            c.line([x, x], [2.2, 6.3], MODEL, 2)
            c.rows(*xy(sure + [x, 4.25]))
        else:
            c.line(*xy(clumps + [x, 4.25]), GRAY, marker="o", ms=44, mfc="#EDEDF2", ls="")
        if step == 2:
            c.chosen(*xy(doubts[utils.typical_rows(doubts, 3, seed=0)] + [x, 4.25]), 14)
    return c
