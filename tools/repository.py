"""Record the GitHub repository that the Colab buttons open and the set-up cells install from."""

import argparse
import re
from pathlib import Path

from tools.notebooks import NOTEBOOKS, ROOT

ADDRESS = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/|(?:ssh://)?git@github\.com[:/])?"
    r"([A-Za-z0-9][\w-]*/(?!\.+(?:\.git)?/?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)


def owner_and_name(address: str) -> str:
    if match := ADDRESS.fullmatch(address.strip()):
        return match[1]
    raise ValueError(
        f"{address!r} is not a GitHub repository. Give OWNER/NAME or https://github.com/OWNER/NAME."
    )


def record(address: str, branch: str | None = None) -> None:
    """Change every file, or none if one of them lacks its line."""
    repository, config = owner_and_name(address), ROOT / "_config.yml"
    if branch is not None and not re.fullmatch(r"[\w./+-]+", branch):
        raise ValueError(f"{branch!r} is not a branch name of letters, digits and . / + - _")
    # Edited as text, so that comments, outputs and line endings stay as they are.
    edits = [(config, r'^(  url: ")[^"]*', f"https://github.com/{repository}")]
    edits += [(config, r'^(  branch: ")[^"]*', branch)] if branch else []
    edits += [(path, r'^( *"REPOSITORY = \\")[^\\]*', repository) for path in NOTEBOOKS]
    texts: dict[Path, str] = {}
    for path, pattern, value in edits:
        text = texts.get(path) or path.read_bytes().decode()
        texts[path], count = re.subn(pattern, rf"\g<1>{value}", text, flags=re.MULTILINE)
        if count != 1:
            raise ValueError(f"{path.name} needs one line for the repository, and has {count}.")
    for path, text in texts.items():
        path.write_bytes(text.encode())
    print(f"Recorded {repository} in _config.yml and {len(NOTEBOOKS)} notebooks. Commit them.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.repository", description=__doc__)
    parser.add_argument("repository", help="OWNER/NAME, or its address on GitHub")
    parser.add_argument("--branch", help="its default branch, if not the one in _config.yml")
    arguments = parser.parse_args()
    try:
        record(arguments.repository, arguments.branch)
    except ValueError as error:
        parser.error(f"{error} Nothing was changed.")


if __name__ == "__main__":
    main()
