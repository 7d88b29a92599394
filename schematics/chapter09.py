from schematics.canvas import WRONG, Canvas


def campaign_files() -> Canvas:
    """What goes where in a campaign. Your table is read into the store. Send writes a batch file
    for the labeler, and collect takes the answers back into the store, matched by id. In the store,
    training rows fit the model that picks the next batch and ranks the rest. Audit rows are drawn
    at random, and only score that model.
    """
    c = Canvas("One file, the store, holds the whole campaign", 9)
    c.box(1.5, 2.3, 2.6, 2.4, kind="people")
    c.person(1.5, 1.7)
    c.text(1.5, 2.8, "You bring\na table")
    c.arrow((2.8, 2.3), (3.5, 2.3))
    c.box(5.4, 3.15, 3.8, 4.1)
    c.text(5.4, 1.6, "The store", bold=True)
    c.box(5.4, 2.7, 3.3, 1.25, "Training rows,\nchosen", "chosen")
    c.area((3.75, 3.65), (7.05, 4.9), "white", ec="black")
    c.text(5.4, 4.28, "Audit rows,\nat random")

    c.box(10.6, 3.15, 2.4, 4.1, kind="people")
    c.person(10.6, 1.9)
    c.text(10.6, 3.6, "Labeler\nfills in a\nbatch file")
    c.arrow((7.3, 2.3), (9.4, 2.3))
    c.text(8.35, 1.9, "send", bold=True)
    c.arrow((9.4, 4), (7.3, 4))
    c.text(8.35, 3.6, "collect", bold=True)
    c.text(8.35, 4.4, "by id")

    c.arrow((3.75, 3.2), (1.9, 5.8), bend=0.1)
    c.text(1.5, 4.7, "train")
    c.box(1.9, 6.4, 3.4, 1.2, "Model", "model")
    c.arrow((3.6, 6.4), (4.6, 6.4))
    c.arrow((5.9, 4.9), (5.9, 5.8))
    c.text(6.15, 5.5, "never trained on", "left", color=WRONG)
    c.box(8.2, 6.4, 7.2, 1.2, "You get a score, with its interval")
    c.arrow((1.9, 7), (1.9, 7.7))
    c.box(6, 8.2, 11.6, 1, "It picks the rows to send next, and ranks the rest for you")
    return c
