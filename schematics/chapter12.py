import numpy as np

from schematics.canvas import MODEL, PALE, PEOPLE, Canvas


def noise_and_bias() -> Canvas:
    """Six sentences, labeled by three people and by an LLM that is asked three times. Each person
    errs on a different sentence, so their majority is right on all six. The LLM errs on the same
    sentence every time, so its majority is wrong there too.
    """
    truth = np.array([1, 0, 0, 1, 0, 0])
    panels = [
        (4.6, "Three people", PEOPLE, [1, 3, 5], "Noise is\noutvoted"),
        (9.6, "One LLM, 3 times", MODEL, [2, 2, 2], "Bias is\nrepeated"),
    ]
    c = Canvas("More votes remove noise, but not bias", 8)
    heights = [2.1, 3.1, 3.8, 4.5, 5.5]
    for y, words in zip(heights, ["Truth", "Vote 1", "Vote 2", "Vote 3", "Majority"], strict=True):
        c.text(0.25, y, words, "left", bold="Vote" not in words)
    for center, name, color, slips, verdict in panels:
        x = center + 0.7 * (np.arange(6) - 2.5)
        said = truth ^ np.eye(6, dtype=int)[slips]
        c.text(center, 1.3, name, bold=True, color=color)
        c.box(center, 3.8, 4.5, 2.3, kind="people" if color == PEOPLE else "model")
        for y, labels in zip(heights, [truth, *said, said.sum(axis=0) // 2], strict=True):
            c.rows(x, y, labels, guessed=color == MODEL and y > 3)
            errors = x[labels != truth]
            c.wrong(errors, np.full(len(errors), y))
        c.text(center, 6.6, verdict, bold=True)
    c.key(7.55, yes="negative", no="not negative", wrong="wrong")
    return c


def llm_and_people() -> Canvas:
    """Sentences lined up by an LLM's probability of negative, in three steps. At the threshold of
    0.5, the LLM calls too many negative. Votes on a few random sentences show where people draw the
    line, and the threshold moves there. The remaining votes go to the sentences nearest the new
    threshold, and the LLM's answer stands for all the others.
    """
    x = np.linspace(0.7, 11.3, 17)
    truth = np.array([0] * 10 + [1, 0, 1, 1, 1, 1, 1])
    captions = [
        "1. The LLM labels all, and leans to “negative”",
        "2. Random votes show where the threshold belongs",
        "3. The rest of the budget goes to the rows nearest to it",
    ]
    drawn, doubtful = [2, 6, 9, 12, 15], [10, 11]
    half, corrected = x[7:9].mean(), x[10:12].mean()
    c = Canvas("Correct the LLM, then ask people about its doubts", 9.1)
    steps = zip(captions, [half, corrected, corrected], [[], drawn, drawn + doubtful], strict=True)
    for step, (caption, threshold, bought) in enumerate(steps):
        y, is_bought = 2.3 + 2.1 * step, np.isin(np.arange(17), bought)
        labels = np.where(is_bought, truth, x > threshold)
        c.text(0.3, y - 0.95, caption, "left")
        c.line(x[[0, -1]], [y, y], PALE)
        c.threshold([threshold] * 2, [y - 0.55, y + 0.55])
        c.rows(x[~is_bought], y, labels[~is_bought], guessed=True)
        c.rows(x[is_bought], y, labels[is_bought])
        errors = x[labels != truth]
        c.wrong(errors, np.full(len(errors), y - 0.1))
    c.sampled(x[drawn], [4.4] * len(drawn), 19)
    c.chosen(x[doubtful], [6.5] * len(doubtful), 20)
    c.text(0.3, 7.35, "0", "left")
    c.text(6, 7.35, "the LLM's probability of “negative”")
    c.text(11.7, 7.35, "1", "right")
    c.key(8.05, guessed_yes="LLM's guess", yes="person's vote", wrong="wrong")
    c.key(8.65, sampled="drawn at random", chosen="chosen")
    return c
