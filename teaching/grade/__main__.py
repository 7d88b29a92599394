"""Score a folder of submissions and write a ranked CSV. Students' code runs without a sandbox."""

import argparse
import math
import re
import signal
import sys
from pathlib import Path

from joblib import delayed

from teaching._paths import expanded
from teaching.grade import _scoring, _submissions, _workers
from teaching.grade._gradebook import Gradebook
from utils.checks._grading.progress import say, with_progress


def _seeds(text: str) -> range:
    if match := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text):
        seeds = range(int(match[1]), int(match[2] or match[1]) + 1)
        if 0 < len(seeds) <= 1000:
            return seeds
    raise argparse.ArgumentTypeError(
        f"{text!r} is neither a seed such as 7001 nor a range of up to 1,000 such as 7001-7020"
    )


def _arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m teaching.grade", description=__doc__)
    option = parser.add_argument
    option("folder", type=expanded, help="holds one .py file, .ipynb file or subfolder per student")
    option("--seeds", type=_seeds, nargs="+", required=True, help="such as 7001-7020, or 3 14 15")
    option(
        "--assignment",
        type=int,
        choices=_scoring.ASSIGNMENTS,
        default=1,
        help="1 is Beat random, and 2 is Count the complaints (default: %(default)s)",
    )
    option(
        "--output",
        type=expanded,
        default=Path("grades.csv"),
        help="the new file to write (default: %(default)s)",
    )
    option("--time-limit", type=float, help="CPU seconds per seed (default: as in the handout)")
    option(
        "--jobs", type=int, default=2, help="submissions to grade at once (default: %(default)s)"
    )
    args = parser.parse_args(argv)
    args.seeds = [seed for seeds in args.seeds for seed in seeds]
    if not args.folder.is_dir():
        parser.error(f"{args.folder} is not a folder. If it is an archive, unpack it first.")
    if len(args.seeds) < 2 or len(set(args.seeds)) < len(args.seeds):
        parser.error("an interval needs at least two seeds, and none twice. Try 7001-7020.")
    if args.output.exists():
        parser.error(f"{args.output} exists. Move it, or name another file with --output.")
    if not args.output.parent.is_dir():
        parser.error(f"there is no folder {args.output.parent} for the output.")
    args.assignment = _scoring.ASSIGNMENTS[args.assignment]
    if args.time_limit is None:
        args.time_limit = args.assignment.time_limit
    if not 0 < args.time_limit < math.inf or args.jobs < 1:
        parser.error("--time-limit and --jobs must be above 0.")
    args.submissions, args.skipped = _submissions.find(args.folder)
    if not args.submissions:
        parser.error(f"{args.folder} holds no .py file, no .ipynb file and no subfolder.")
    if hint := _scoring.wrong_assignment_hint(args.assignment, args.submissions):
        parser.error(f"no submission defines a function named {args.assignment.function}. {hint}")
    return args


def _grade(args: argparse.Namespace, book: Gradebook) -> None:
    assignment = args.assignment
    seeds = with_progress(args.seeds, "preparing the data")
    problems = {seed: assignment.problem_for(seed) for seed in seeds}

    def outcome(entry: _scoring.Entry) -> str:
        score = entry.reason or f"{entry.results[assignment.score].mean():.4f}"
        return f"{entry.name}: {score}"

    score = delayed(_scoring.score_baseline)
    jobs = [score(assignment, name, problems) for name in assignment.baselines]
    baselines = list(_workers.run(jobs, args.jobs))
    book.record(*baselines)
    for entry in baselines:
        say(f"Baseline {outcome(entry)}")

    score = delayed(_scoring.score_submission)
    jobs = [score(assignment, path, problems, args.time_limit) for path in args.submissions]
    for done, entry in enumerate(_workers.run(jobs, args.jobs), start=1):
        book.record(entry)
        say(f"{done}/{len(jobs)} {outcome(entry)}")


def main(argv: list[str] | None = None) -> None:
    args = _arguments(argv)
    for path in args.skipped:
        say(f"Skipping {path.name}")
    for path in args.submissions:
        if choice := _submissions.choice_in(path, args.assignment.function):
            say(choice)
    say(f"Grading {len(args.submissions)} submissions on {len(args.seeds):,} seeds.")
    names = [_submissions.name_of(path) for path in args.submissions]
    book = Gradebook(args.assignment, names, args.output)
    try:
        _grade(args, book)
    except KeyboardInterrupt:
        kept = f"The finished rows are in {book.path}" if book.is_saved else "Nothing was written."
        say(f"Stopped. {kept}")
        sys.exit(130)
    say(f"Wrote {book.path}")
    if again := book.not_graded():
        say(f"Not graded, perhaps only because the computer was busy: {', '.join(again)}")
        say("Grade these again on an idle computer before you take any points off.")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    main()
