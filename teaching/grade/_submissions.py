"""Find what each student handed in, and which of the files holds the code to score."""

import re
import unicodedata
from pathlib import Path

from teaching.grade import _code
from utils.checks._grading import Ungradable

SUFFIXES = (".py", ".ipynb", ".zip")  # in order of preference


def find(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return one file or subfolder per student, and the files that are skipped."""
    entries = [path for path in sorted(folder.iterdir()) if not _is_litter(path.name)]
    files: dict[str, Path] = {}
    for suffix in SUFFIXES:
        for path in entries:
            if path.suffix.lower() == suffix and not path.is_dir():
                files.setdefault(path.stem, path)
    found = [path for path in entries if path.is_dir() or path in files.values()]
    return found, [path for path in entries if path not in found]


def name_of(path: Path) -> str:
    """Keep the extension or add a slash, so that no spreadsheet sees a number or a date."""
    return unicodedata.normalize("NFC", path.name) + ("/" if path.is_dir() else "")


def code_of(path: Path, function: str) -> str:
    """The code that defines ``function``, from a file, a notebook or a folder."""
    return _code.read(_file_in(path, function) if path.is_dir() else path, function)


def defines(path: Path, function: str) -> bool:
    """Whether the submission appears to define ``function``, judging by its text alone."""
    try:
        return bool(_code.definition(function).search(code_of(path, function)))
    except Ungradable:
        return False


def choice_in(path: Path, function: str) -> str:
    """A line that says which script is scored, if the submission holds others too."""
    try:
        chosen = _file_in(path, function) if path.is_dir() else path
    except Ungradable:  # its row will give the reason
        return ""
    others = [file for file in _files_in(path) if file != chosen and _is_script(file)]
    if not others:
        return ""
    return f"{name_of(path)}: using {_names([chosen], path)}, and not {_names(others, path)}"


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__")


def _is_script(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def _files_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES and path.is_file()
        if not any(map(_is_litter, path.relative_to(folder).parts))
    ]


def _file_in(folder: Path, function: str) -> Path:
    """The file that the handout asks for, or else the only version of the code. Never a guess."""
    files = _files_in(folder)
    if not files:
        raise Ungradable("No .py or .ipynb file in the folder.")
    files = _as_asked(list(filter(_is_script, files)), function) or files
    versions = {file: version for file in files if (version := _version(file, function))}
    if len(set(versions.values())) > 1:
        raise Ungradable(
            f"Several files could be the submission. Ask the student which one is {function}.py, "
            f"and keep only that one: {_names(list(versions), folder)}"
        )
    return next(iter(versions or files))


def _as_asked(scripts: list[Path], function: str) -> list[Path]:
    """The script with the handout's name, together with those that may have replaced it."""
    asked = next((script for script in scripts if script.stem.lower() == function), None)
    if asked is None:
        return []
    # Browsers and learning platforms number a second copy, as "strategy (1)" or "strategy-1".
    copy = re.compile(rf"{function}( ?\(\d+\)|[- ]\d+)?", re.I)
    # A script outside its folder counts too, since old/strategy.py does not outrank final.py.
    return [s for s in scripts if copy.fullmatch(s.stem) or asked.parent not in s.parents]


def _version(file: Path, function: str) -> object:
    """A value that is equal for files with the same code, and None for a notebook without any."""
    try:
        return tuple(_code.read(file, function).strip().splitlines())
    except _code.NoCode:
        return None
    except Ungradable:  # it could hold anything
        return file


def _names(files: list[Path], folder: Path, most: int = 10) -> str:
    names = ", ".join(file.relative_to(folder).as_posix() for file in files[:most])
    return names + (f" and {len(files) - most} more" if len(files) > most else "")
