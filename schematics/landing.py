from schematics.canvas import Canvas


def course_map() -> Canvas:
    """The map of the course. The module runs from the problem in chapters 1 and 2, through three
    ways to spend in chapters 3 to 5, to what holds up in chapters 6 to 8. From there, one path
    leads to the project on your own data, chapter 9. Another leads to the electives on text,
    chapters 10 to 12, and on to those on trust, 14 to 16. The project on your own text, chapter
    13, needs both chapter 9 and the electives on text.
    """
    c = Canvas("Take the module first, and then choose", 9.6)
    c.box(6, 2.75, 11.7, 3.6, kind="model")
    c.text(0.45, 1.35, "The module", "left", bold=True)
    steps = {
        "The problem": "1 The data\n2 The baseline\n ",
        "Ways to spend": "3 Unlabeled\n4 Uncertainty\n5 Committee",
        "What holds up": "6 A fair test\n7 Batches\n8 Other data",
    }
    for x, (heading, chapters) in zip((2.1, 6, 9.9), steps.items(), strict=True):
        c.area((x - 1.7, 1.8), (x + 1.7, 4.3), "white")
        c.text(x, 2.2, heading, bold=True)
        c.text(x - 1.45, 3.35, chapters, "left", linespacing=1.4)
    c.arrow((3.8, 3), (4.3, 3))
    c.arrow((7.7, 3), (8.2, 3))

    parts = [
        (2.1, 6, "Project", "9 Your own data"),
        (2.1, 8.55, "Project", "13 Your own text"),
        (8.4, 6, "Electives on text", "10 Text    11 Votes    12 LLMs"),
        (8.4, 8.55, "Electives on trust", "14 Labelers  15 Audits  16 Recall"),
    ]
    for x, y, heading, chapters in parts:
        c.box(x, y, 3.9 if x < 6 else 6.9, 1.5)
        c.text(x, y - 0.3, heading, bold=True)
        c.text(x, y + 0.3, chapters)
        c.arrow((x, y - 1.45 if y < 7 else y - 1.8), (x, y - 0.75))
    c.arrow((5.7, 6.75), (3.9, 7.8))
    c.text(3.35, 7.25, "needs both")
    return c
