"""Draw the schematics into the notebooks' cells: python -m schematics [name ...]"""

import sys

import nbformat

from schematics import as_png, cell_source, drawings
from tools.notebooks import CHAPTERS, ROOT, read, tagged

MAP = ROOT / "docs/course-map.png"


def main() -> None:
    known = drawings()
    names = sys.argv[1:] or list(known)
    if unknown := set(names) - set(known):
        sys.exit(f"There is no schematic {unknown.pop()!r}. There are: {', '.join(known)}.")
    if MAP.stem in names:
        MAP.write_bytes(as_png(known[MAP.stem]()))
    for path in CHAPTERS:
        notebook = read(path)
        stills = [cell for cell in tagged(notebook, "schematic") if cell.metadata.figure in names]
        for cell in stills:
            cell.source = cell_source(cell.metadata.figure, known[cell.metadata.figure])
        if stills:
            nbformat.write(notebook, path)


if __name__ == "__main__":
    main()
