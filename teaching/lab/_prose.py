"""The words of a lab. Each sentence is true of every spelling of its step, sound or flawed."""

TASK = """\
# The audit lab

A colleague has sent you the report below, which claims a win over random sampling. **Would you \
sign it?** It has up to three flaws that flatter the claim, and it may have none. Its sentences \
say what the code does, but they do not say everything.

1. Run the notebook, and read each step against what chapters 1 to 8 teach.
2. When you suspect a step, change its cell and run the notebook again. Keep a copy of the original.
3. Hand in one page. For each flaw, give the step's number, what is wrong, your corrected code, \
and the gain with only that flaw fixed. End with the gain that you would report, its interval, \
and your verdict. If you find no flaw, show the checks that convinced you.

A false accusation counts against you, and code that looks odd can be harmless, so measure before \
you accuse. A remark on poor practice is no accusation. And a smaller win may survive its flaws.

**You need** chapters 1 to 8. **Time:** about 45 minutes. The cells take under a minute to run."""

OPENINGS = [
    "## The report: $title pays off\n\n$story\n\nWe compare random sampling with $title, which "
    "$idea.",
    "## The report: better labels with $title\n\n$story\n\n$Title $idea. We test whether that "
    "trains a better model than random rows do.",
    "## The report: $title against random labels\n\n$story\n\nSo far the rows have been drawn at "
    "random. We propose $title, which $idea.",
]

# Each step's heading, and the sentences from which a lab draws one.
STEPS = {
    "leak": (
        "The data",
        "We load the $rows, and give each plan its features.",
        "`y` holds the labels, and `features` holds the columns that each plan learns from.",
    ),
    "overlap": (
        "The split",
        "Each seed draws a pool and a test set, which both plans share.",
        "`split` returns the row numbers of one seed's pool and test set.",
    ),
    "baseline": (
        "The models",
        "Both plans end in a logistic regression, which is quick to train.",
        "`learners` holds the model that each plan trains on its labels.",
    ),
    "budget": (
        "The rounds",
        "The random plan buys its labels at once. $Title starts with $first random labels, and "
        "goes on in batches of $batch.",
        "`schedule` lists how many labels a plan holds after each of its rounds.",
    ),
    "buy": (
        "Buying labels",
        "The course's loop buys the labels. `buy` returns their positions in the pool.",
        "`utils.simulate` runs the rounds, and we keep the pool positions that it bought.",
    ),
    "threshold": (
        "The metric",
        "One function judges the models of both plans.",
        "`quality` scores a model on the rows that it is given. Higher is better.",
    ),
    "tuning": (
        "The final model",
        "A later round does not always give a better model, so each plan keeps its best one.",
        "We train a model for each of a plan's rounds, and keep one of them.",
    ),
    "scoring": (
        "The score",
        "`score` gives the number that we report for one plan on one seed.",
        "The final model gets one score. `rows` are the rows that its plan bought.",
    ),
    "seeds": (
        "The repeats",
        "One run depends on luck, so we repeat the experiment on these seeds.",
        "Each seed gives another split and other first labels.",
    ),
    "result": (
        "The result",
        "We standardize the features by the pool, run both plans, and subtract seed by seed.",
        "Both plans run on every seed, so we can put an interval around their paired difference.",
    ),
}

CONCLUSIONS = [
    "The whole interval is above zero. We recommend $title, and expect it to bring about this "
    "gain on new $rows.",
    "$Title is ahead, and the interval excludes zero. We conclude that choosing the rows is worth "
    "this much, and that the project should switch.",
    "Even the low end of the interval is a gain. We credit it to the choice of rows, and advise "
    "planning the next campaign with $title and this figure.",
]
