import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from scipy import special

import utils
from schematics.canvas import CHOSEN, CHOSEN_WASH, GRAY, MODEL, Canvas, xy
from utils import models


def votes() -> Canvas:
    """Four members of a committee draw different boundaries between the same labels. They vote on
    three unlabeled rows. Row A gets four votes for no, and has a vote entropy of 0 bits. Row B
    splits them three to one, for 0.81 bits. Row C splits them two to two, for 1 bit, and is bought.
    """
    c = Canvas("Buy the row that splits the committee most", 9.4)
    members = [(3.6, 6.4), (5.5, 4.2), (6.4, 8.4), (8.6, 6.9)]  # a boundary's x at top and bottom
    top, bottom = 1.7, 4.7
    for number, ends in enumerate(members, start=1):
        c.line(ends, [top, bottom], MODEL, 2)
        c.text(ends[0], top - 0.35, str(number), color=MODEL, bold=True)
    c.text(2.9, top - 0.35, "Model", "right", color=MODEL, bold=True)
    c.rows([0.8, 1.7, 1.1, 2.9], [2.4, 3.2, 4.2, 4.3], 0)
    c.rows([9.6, 10.9, 10.2, 11.2], [2.2, 2.7, 3.9, 4.4], 1)

    rows = {"A": (2.8, 2.6), "B": (4.25, 1.95), "C": (5.9, 3)}
    c.text(0.9, 5.5, "Row", bold=True)
    c.text(6.9, 5.5, "Split (vote entropy)", "left", bold=True)
    for number in range(4):
        c.text(2.5 + number, 5.5, str(number + 1), color=MODEL, bold=True)
    for line, (name, (x, y)) in enumerate(rows.items()):
        said = [int(x > np.interp(y, [top, bottom], ends)) for ends in members]
        bits, height = utils.vote_entropy([said])[0], 6.3 + 0.85 * line
        c.rows(x, y, size=14)
        c.text(x + 0.35, y, name, "left")
        c.text(0.9, height, name)
        c.rows(2.5 + np.arange(4), height, said, guessed=True, size=13)
        c.area((6.9, height - 0.2), (6.93 + 2.6 * bits, height + 0.2), CHOSEN)
        c.text(7.15 + 2.6 * bits, height, f"{bits:.2f} bits", "left")
    c.chosen(*rows["C"])
    c.chosen(0.9, 8, 21)
    c.key(8.9, guessed_no="votes no", guessed_yes="votes yes", boundary="boundary")
    return c


def two_doubts() -> Canvas:
    """Two maps of the same labels: two classes that overlap in the middle, with no labels at the
    top or the bottom. Aleatoric uncertainty is high in the middle, where the classes mix and every
    member says fifty-fifty. Epistemic uncertainty is high at the top and the bottom, far from the
    labels, where the members contradict each other.
    """
    rng = np.random.default_rng(0)
    X = np.column_stack([np.linspace(-2.4, 2.4, 36), rng.uniform(-0.45, 0.45, 36)])
    y = (rng.random(36) < special.expit(2 * X[:, 0])).astype(int)
    across, up = np.meshgrid(np.linspace(-2.75, 2.75, 90), np.linspace(-2, 2, 70))
    grid = np.column_stack([across.ravel(), up.ravel()])
    resamples = rng.integers(36, size=(60, 36))
    members = [models.logistic(C=100).fit(X[rows], y[rows]) for rows in resamples]
    p = np.array([member.predict_proba(grid) for member in members])
    aleatoric = special.entr(p).sum(axis=2).mean(axis=0)
    epistemic = special.entr(p.mean(axis=0)).sum(axis=1) - aleatoric

    c = Canvas("Two kinds of doubt, darker where it is larger", 7.6)
    shades = LinearSegmentedColormap.from_list("doubt", ["white", CHOSEN_WASH, CHOSEN])
    panels = [
        (3.05, aleatoric, "Aleatoric", "The classes mix, so every\nmember says 50-50.", "cannot"),
        (8.95, epistemic, "Epistemic", "The members' boundaries\nfan out, and disagree.", "can"),
    ]
    for x, doubt, name, reason, verb in panels:
        c.text(x, 1.25, name, bold=True)
        c.ax.contourf(across + x, up + 3.7, doubt.reshape(up.shape), 7, cmap=shades)
        c.area((x - 2.75, 1.7), (x + 2.75, 5.7), "none", ec=GRAY, zorder=3)
        c.rows(*xy(X + [x, 3.7]), y, size=7)
        c.text(x, 6.35, reason)
        c.text(x, 7.15, f"Labels {verb} remove it.", bold=True)
    ends = np.array([-1.8, 1.8])
    for member in members[:8]:
        across_at = -(member.intercept_[0] + member.coef_[0, 1] * ends) / member.coef_[0, 0]
        c.line(8.95 + across_at, 3.7 + ends, MODEL, 1)
    return c
