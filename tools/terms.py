"""Copy the glossary's definitions and the further reading from their pages into the chapters.

python -m tools.terms

A link shows its definition as a tooltip, and the cell tagged `glossary` lists them all. So a
notebook on its own needs neither the site nor a viewer that jumps to anchors.

One link to each term also has an id, such as `taught-pool`. It marks the sentence that teaches the
term, which is not always the first to use it. The site's glossary and its search lead there.
"""

import re
from html import escape

import nbformat
from nbformat import NotebookNode

from tools.notebooks import CHAPTERS, ROOT, read, tagged

LINK = re.compile(r'<a href="#(term-[\w-]+)"[^>]*>')
TOOLTIP = re.compile(r' title="[^"]*"')


def anchor(term: str) -> str:
    return "term-" + re.sub(r"\W+", "-", term.lower().replace("'", "").replace("’", ""))


def taught_anchor(name: str) -> str:
    """The id of the link at which the term with this anchor is taught."""
    return name.replace("term-", "taught-", 1)


def glossary() -> dict[str, tuple[str, str]]:
    """Each entry's term and definition, by its anchor."""
    text = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    return {anchor(entry[0]): entry for entry in re.findall(r"^(.+)\n: (.+)$", text, flags=re.M)}


def with_definitions(notebook: NotebookNode) -> NotebookNode:
    entries = glossary()
    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    linked = {name for cell in prose for name in LINK.findall(cell.source)}
    if unknown := sorted(linked - entries.keys()):
        raise ValueError(f"docs/glossary.md has no entry for {', '.join(unknown)}.")

    def with_tooltip(link: re.Match) -> str:
        definition = escape(entries[link[1]][1], quote=False).replace('"', "&quot;")
        tag = TOOLTIP.sub("", link[0]).removesuffix(">")
        return f'{tag} title="{definition}">'

    for cell in prose:
        cell.source = LINK.sub(with_tooltip, cell.source)
    (cell,) = tagged(notebook, "glossary")
    cell.source = "## Glossary for this chapter\n" + "".join(
        f'\n- <a id="{name}" name="{name}"></a>**{term}.** {definition}'
        for name, (term, definition) in entries.items()
        if name in linked
    )
    return notebook


def further_reading(chapter: int) -> list[str]:
    text = (ROOT / "docs" / "references.md").read_text(encoding="utf-8")
    table = text.partition("## Further reading")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| ([\d, ]+) \| (.+) \| (.+) \|$", table, flags=re.M)
    return [
        f"{source}. {offer}"
        for chapters, source, offer in rows
        if str(chapter) in chapters.split(", ")
    ]


def with_reading(notebook: NotebookNode, chapter: int) -> NotebookNode:
    (cell,) = tagged(notebook, "further-reading")
    cell.source = "## Further reading\n" + "".join(f"\n- {x}" for x in further_reading(chapter))
    return notebook


def main() -> None:
    for path in CHAPTERS:
        nbformat.write(with_reading(with_definitions(read(path)), int(path.name[:2])), path)


if __name__ == "__main__":
    main()
