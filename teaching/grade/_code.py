"""Read a student's code from one script or notebook. Where it holds several versions, refuse."""

import json
import re
from pathlib import Path, PurePosixPath

from labeling_campaign.files._csv import decode
from utils.checks._grading import Ungradable

WRITEFILE = re.compile(r"^[ \t]*%%(?:write)?file\b(.*)", re.M)


class NoCode(Ungradable):
    """A notebook that does not define the function."""


def definition(function: str) -> re.Pattern:
    return re.compile(rf"^(def {function}\(|{function} *=|from .* import .*\b{function}\b)", re.M)


def read(path: Path, function: str) -> str:
    if path.suffix.lower() == ".zip":
        raise Ungradable("This is an archive. Please unpack it and grade again.")
    try:
        text, _ = decode(path.read_bytes())
        if path.suffix.lower() == ".ipynb" or text.lstrip().startswith("{"):
            text = _code_in(json.loads(text), function)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Ungradable(f"Could not read the file: {error!r}") from error
    # Cells may have been pasted into a file, with their first lines.
    _refuse_several([_target(line) for line in WRITEFILE.findall(text)])
    return WRITEFILE.sub("", text)


def _code_in(notebook: dict, function: str) -> str:
    """The file as *Run all* would leave it, or else the one cell that defines the function."""
    cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    written: list[str] = []
    targets = []
    for cell in cells:
        first, _, body = cell.lstrip().partition("\n")
        if (match := WRITEFILE.match(first)) and _target(match[1]).name == f"{function}.py":
            written = [*written, body] if {"-a", "--append"} & set(first.split()) else [body]
            targets.append(_target(match[1]))
    _refuse_several(targets)
    if written:
        return "\n".join(part.removesuffix("\n") for part in written)
    found = [n for n, cell in enumerate(cells, start=1) if definition(function).search(cell)]
    if not found:
        raise NoCode(f"No cell of the notebook defines a function named {function}.")
    if len(found) > 1:
        raise Ungradable(
            f"No cell writes {function}.py, and code cells {', '.join(map(str, found))} each "
            f"define {function}. Ask the student which one counts."
        )
    return cells[found[0] - 1]


def _target(arguments: str) -> PurePosixPath:
    """The file that a %%writefile line names."""
    name = " ".join(word for word in arguments.split() if not word.startswith("-"))
    return PurePosixPath(name.strip("'\"").replace("\\", "/"))


def _refuse_several(targets: list[PurePosixPath]) -> None:
    if len(set(targets)) > 1:
        names = ", ".join(sorted({str(target) for target in targets}))
        raise Ungradable(f"The cells write several files. Ask the student which counts: {names}")
