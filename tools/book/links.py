"""Links that only the site has: from notebooks to pages, and from the glossary to chapters."""

from collections import defaultdict

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from tools.notebooks import CHAPTERS
from tools.terms import LINK, anchor

GLOSSARY = "docs/glossary"


def is_notebook(app: Sphinx, docname: str) -> bool:
    return str(app.env.doc2path(docname)).endswith(".ipynb")


def link_page_titles(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A notebook may be far from the site, so it names a page by its title, in italics."""
    if not is_notebook(app, docname):
        return
    pages = {title.astext(): name for name, title in app.env.titles.items()}
    for italics in list(doctree.findall(nodes.emphasis)):
        if page := pages.get(italics.astext()):
            italics.replace_self(make_refnode(app.builder, docname, page, None, italics.children))


def sections_by_term(app: Sphinx) -> dict[str, dict[int, tuple[str, nodes.Element]]]:
    """For each term and each chapter, the page and the first section that links to the term."""
    found: dict[str, dict[int, tuple[str, nodes.Element]]] = defaultdict(dict)
    for path in CHAPTERS:
        docname = f"chapters/{path.stem}"
        if docname not in app.env.found_docs:
            continue
        for html in app.env.get_doctree(docname).findall(nodes.raw):
            section = html.parent
            while section and not isinstance(section, nodes.section):
                section = section.parent
            for name in LINK.findall(html.astext()):
                found[name].setdefault(int(path.name[:2]), (docname, section))
    return found


def where_taught(app: Sphinx, chapters: dict[int, tuple[str, nodes.Element]]) -> nodes.paragraph:
    def link(number: int, text: str) -> nodes.reference:
        docname, section = chapters[number]
        return make_refnode(app.builder, GLOSSARY, docname, section["ids"][0], nodes.Text(text))

    first, *later = chapters
    title = chapters[first][1][0].astext().removeprefix(f"{first}. ")
    line = nodes.paragraph(classes=["taught-in"])
    line += link(first, f"Chapter {first}: {title}")
    for number in later:
        line += [
            nodes.Text(" · also in " if number == later[0] else ", "),
            link(number, str(number)),
        ]
    return line


def link_glossary(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if docname != GLOSSARY:
        return
    sections = sections_by_term(app)
    for term, definition in list(doctree.findall(nodes.definition_list_item)):
        name = anchor(term.astext())
        term["ids"].append(name)
        term[:] = [nodes.reference("", term.astext(), refid=name)]
        if name in sections:
            definition += where_taught(app, sections[name])


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_page_titles)
    app.connect("doctree-resolved", link_glossary)
