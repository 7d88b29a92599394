"""A reader who edits a chapter's settings cell and runs it on their own file, perhaps in Colab."""

import shutil
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt

import utils
from tools import notebooks


def run_with_settings(number, settings):
    (path,) = [path for path in notebooks.CHAPTERS if path.name.startswith(f"{number:02}-")]
    plt.switch_backend("agg")
    variables = {"sys": sys, "Path": Path, "utils": utils}
    for cell in notebooks.read(path).cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code" and "setup" not in tags:
            exec(cell.source + settings * ("settings" in tags), variables)
    plt.close("all")
    return SimpleNamespace(**variables)


def mock_of_colab(monkeypatch, laptop, machine, uploads):
    """Neither Colab nor a browser overwrites: a second ``a.csv`` is saved as ``a (1).csv``."""

    def copy(path, folder):
        names = (f"{path.stem}{f' ({n})' * bool(n)}{path.suffix}" for n in count())
        name = next(name for name in names if not (folder / name).exists())
        return shutil.copy(path, folder / name)

    files = SimpleNamespace(
        upload=lambda: {copy(path, Path.cwd()).name: path.read_bytes() for path in uploads},
        download=lambda path: copy(Path(path), laptop),
    )
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(files=files))
    (laptop / machine).mkdir(exist_ok=True)  # a new machine has an empty disk
    monkeypatch.chdir(laptop / machine)
