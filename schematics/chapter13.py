from schematics.canvas import Canvas


def team_files() -> Canvas:
    """What goes where in a team's campaign. The store sends each of two labelers a batch, with a
    few rows in both, and collects their answers. Rows on which they disagree go to the owner as
    ties, and the owner's answer is final. The LLM's guesses enter the store, but no labeler sees
    them. From the store come the report, a label for every row, and the classifier.
    """
    c = Canvas("Labelers answer alone, and you settle the ties", 9.6)
    for x, name in ((2.2, "east"), (9.8, "west")):
        c.box(x, 1.9, 3.9, 1.6, kind="people")
        c.person(x - 1.3, 1.85)
        c.text(x + 0.45, 1.9, f"Labeler\n“{name}”")
    c.text(6, 2.5, "batches,\nwith a few\nrows in both")
    for side in (-1, 1):
        c.arrow((6 + side * 0.8, 4.2), (6 + side * 2.2, 2.7))
        c.arrow((6 + side * 3.1, 2.7), (6 + side * 1.7, 4.2))
        c.text(6 + side * 3.7, 3.5, "answers")

    c.box(6, 5.3, 3.8, 2.2)
    c.text(6, 5.3, "The store", bold=True)
    c.box(1.7, 5.3, 2.9, 2.2, "LLM's guesses\n(no labeler\nsees them)", "model")
    c.arrow((3.15, 5.3), (4.1, 5.3))
    c.box(10.8, 5.3, 2, 2.2, kind="people")
    c.person(10.8, 4.85)
    c.text(10.8, 5.8, "You")
    c.arrow((7.9, 5), (9.8, 5))
    c.text(8.85, 4.65, "ties")
    c.arrow((9.8, 5.6), (7.9, 5.6))
    c.text(8.85, 6.2, "the last\nword")

    results = [
        "A report, from\nthe audit rows",
        "A label for\nevery row",
        "A classifier and\nits threshold",
    ]
    for x, words in zip((2.05, 6, 9.95), results, strict=True):
        c.arrow((6 + (x - 6) / 4, 6.4), (6 + (x - 6) * 0.75, 7.8))
        c.box(x, 8.55, 3.6, 1.5, words, "model" if x > 9 else "data")
    return c
