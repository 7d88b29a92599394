"""Write a notebook that claims a win, and its key. The seed decides the lab and its flaws."""

import argparse
from pathlib import Path

import nbformat

from teaching.lab import published
from teaching.lab._draw import draw
from teaching.lab._key import key
from teaching.lab._notebook import lay_out, with_outputs
from tools.notebooks import ROOT

# Neither name holds the seed, from which a student could draw the key.
NOTEBOOK, KEY = "audit-lab.ipynb", "audit-lab-key.md"


def _arguments(argv: list[str] | None) -> tuple[int, Path]:
    parser = argparse.ArgumentParser(prog="python -m teaching.lab", description=__doc__)
    # `make lab` without SEED passes --seed with no number.
    parser.add_argument("--seed", nargs="?", help="a whole number; keep it secret for a grade")
    parser.add_argument("--output", help="a folder (default: teaching/drawn/SEED)")
    args = parser.parse_args(argv)
    if not args.seed:
        parser.error("the lab needs a seed, as in: make lab SEED=7")
    if not (args.seed.isascii() and args.seed.isdigit() and len(args.seed) <= 30):
        parser.error(f"the seed must be a whole number of 1 to 30 digits, not {args.seed!r}.")
    seed = int(args.seed)
    if seed == published.SEED:
        parser.error(f"seed {seed} draws the site's lab, whose key is public. Choose another seed.")
    try:
        folder = Path(args.output or ROOT / "teaching" / "drawn" / str(seed)).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:  # RuntimeError: a ~name that is no user
        parser.error(f"cannot use {args.output} as the output folder: {error}")
    for path in (folder / NOTEBOOK, folder / KEY):
        if path.exists():
            parser.error(f"{path} exists. Move it, or name another folder as the output.")
    return seed, folder


def _write_new(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:  # "x", in case one appeared during the draw
        file.write(text + "\n")


def main(argv: list[str] | None = None) -> None:
    seed, folder = _arguments(argv)
    print("Drawing a lab and measuring it. This can take half a minute...", flush=True)
    lab = draw(seed)
    _write_new(folder / NOTEBOOK, nbformat.writes(with_outputs(lay_out(lab))))
    title = f"# Key to the audit lab\n\nThis lab was drawn with `make lab SEED={seed}`."
    _write_new(folder / KEY, f"{title}\n\n{key(lab)}")
    print(f"Hand out {folder / NOTEBOOK}\nKeep {folder / KEY}")


if __name__ == "__main__":
    main()
