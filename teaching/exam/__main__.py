"""Write an exam and its key. The seed decides the questions and their numbers."""

import argparse
import re
import secrets
from pathlib import Path

from teaching._paths import expanded
from teaching.exam import _paper

FORMATS = {".html": _paper.as_html, ".md": _paper.as_markdown}


def _chapters(text: str) -> range:
    if match := re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", text):
        chapters = range(int(match[1]), int(match[2] or match[1]) + 1)
        if chapters and set(chapters) <= set(_paper.KINDS):
            return chapters
    raise argparse.ArgumentTypeError(
        f"{text!r} is neither a chapter from 1 to {max(_paper.KINDS)} nor a range such as 1-6"
    )


def _arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m teaching.exam", description=__doc__)
    option = parser.add_argument
    # `make exam` without SEED passes --seed with no number.
    option("--seed", type=int, nargs="?", help="a long number to keep secret (default: random)")
    option("--chapters", type=_chapters, nargs="+", help="such as 1-6, or 2 4 10-12 (default: all)")
    option("--questions", type=int, help="how many (default: 12, or as many as there are)")
    option("--output", type=expanded, default=Path("exam.html"), help=".html or .md (%(default)s)")
    args = parser.parse_args(argv)
    args.chapters = sorted(set().union(*args.chapters or [_paper.KINDS]))
    available = sum(len(_paper.KINDS[chapter]) for chapter in args.chapters)
    if args.questions is None:
        args.questions = min(12, available)
    if not 1 <= args.questions <= available:
        parser.error(f"--questions must be from 1 to {available} for these chapters.")
    if args.seed is None:
        args.seed = secrets.randbelow(10**12)
    if args.seed < 0:
        parser.error("--seed must not be negative.")
    if args.output.suffix not in FORMATS:
        parser.error("--output must end in .html, to print, or in .md, to edit.")
    if not args.output.parent.is_dir():
        parser.error(f"there is no folder {args.output.parent} for the output.")
    args.key = args.output.with_stem(f"{args.output.stem}-key")
    for path in (args.output, args.key):
        if path.exists():
            parser.error(f"{path} exists. Move it, or name another file with --output.")
    return args


def main(argv: list[str] | None = None) -> None:
    args = _arguments(argv)
    questions = _paper.draw(args.seed, args.chapters, args.questions)
    command = f"python -m teaching.exam --seed {args.seed} --questions {args.questions}"
    command += f" --chapters {' '.join(map(str, args.chapters))}"
    lay_out = FORMATS[args.output.suffix]
    args.output.write_text(lay_out(_paper.paper(questions)), encoding="utf-8")
    args.key.write_text(lay_out(_paper.key(questions, command)), encoding="utf-8")
    print(f"Wrote {args.output} and {args.key}")


if __name__ == "__main__":
    main()
