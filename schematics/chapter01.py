import utils
from schematics.canvas import CHOSEN, GRAY, INK, PALE, WRONG, Canvas


def the_customers() -> Canvas:
    """Bars to scale. From 45,211 customers we draw a sample of 10,000, and split it into a pool of
    8,000 whom we may call and a test set of 2,000. The budget buys labels for 500 of the pool.
    Those train the model, and the test set only scores it.
    """
    problem = utils.bank_problem(42)
    everyone, pool, test = len(utils.load_dataset("bank")), len(problem.y_pool), len(problem.y_test)
    c = Canvas("USD 500 buys a small part of the answers", 8.2)
    left, right = 0.4, 11.6
    sample_ends = left + (right - left) * (pool + test) / everyone
    pool_ends = left + (right - left) * pool / (pool + test)
    calls_end = left + (right - left) * 500 / (pool + test)

    c.area((left, 1.1), (right, 2.1), "#F3F3F5", ec=GRAY)
    c.area((left, 1.1), (sample_ends, 2.1), PALE, ec=INK)
    c.text((left + sample_ends) / 2, 1.6, f"{pool + test:,}")
    c.text(7.2, 1.6, f"of {everyone:,} customers")
    c.ax.fill([left, sample_ends, right, left], [2.1, 2.1, 3.3, 3.3], color="#EDEDF2", zorder=0)
    c.text(2.6, 2.8, "split once, at random")

    c.area((left, 3.3), (pool_ends, 4.9), PALE, ec=INK)
    c.area((pool_ends, 3.3), (right, 4.9), "white", ec=INK)
    c.area((left, 3.3), (calls_end, 4.9), CHOSEN, ec=INK)
    c.text(5.1, 3.8, f"Pool: {pool:,}, of whom we call 500", bold=True)
    c.text(5.1, 4.4, "features are free, and a label costs USD 1")
    c.text(10.48, 4.1, f"Test set:\n{test:,}", bold=True)

    c.arrow((0.68, 4.9), (0.68, 6.2))
    c.box(2, 6.9, 3.2, 1.4, "500 calls\ngive 500 labels", "chosen")
    c.arrow((3.6, 6.9), (4.9, 6.9))
    c.text(4.25, 6.5, "train")
    c.box(6.2, 6.9, 2.6, 1.4, "Model", "model")
    c.arrow((7.5, 6.9), (9.36, 6.9))
    c.arrow((10.48, 4.9), (10.48, 6.2))
    c.text(10.3, 5.55, "used for nothing else", "right")
    c.box(10.48, 6.9, 2.24, 1.4, "Score")
    return c


def known_when() -> Canvas:
    """A timeline of one call. Age, job, balance and earlier campaigns are known before the model
    chooses whom to call. The channel, day, month and number of calls are known once the call is
    placed. The duration and the answer are known only when it is over, so using the duration as a
    feature is a leak.
    """
    c = Canvas("Ask of each column: when is it known?", 7.7)
    columns = {
        "Before the call": "age, job\nbalance, loans\npast campaigns",
        "During it": "contact\nday, month\ncampaign",
        "After it": "duration\n\nthe answer, y",
    }
    for x, (moment, names) in zip((2, 6.3, 10.05), columns.items(), strict=True):
        c.text(x, 1.4, moment, bold=True)
        c.line([x, x], [1.85, 2.5], GRAY)
        c.box(x, 3.6, 3.3, 2.2, names)
    c.arrow((0.2, 2), (11.85, 2))
    c.threshold([4.15, 4.15], [1.1, 5.6])
    c.box(4.15, 6.35, 3.5, 1.5, "The model picks\nwhom to call", "model")
    c.arrow((1.2, 4.7), (2.4, 6.35), bend=0.35)
    c.text(0.8, 6.6, "safe")
    c.text(6.5, 5.1, "only if planned ahead")
    c.arrow((10.6, 4.7), (5.9, 6.5), WRONG, bend=-0.3)
    c.text(10.3, 6.9, "a leak: from\nthe future", color=WRONG, bold=True)
    return c
