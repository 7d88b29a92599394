"""Links that only the site has: from notebooks to pages, and from the glossary to chapters."""

from collections import defaultdict
from typing import NamedTuple

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from tools.notebooks import CHAPTERS
from tools.terms import LINK, anchor, taught_anchor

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


class Use(NamedTuple):
    """A link to a term in a chapter."""

    chapter: int
    docname: str
    section: nodes.Element
    teaches: bool


def uses_by_term(app: Sphinx) -> dict[str, list[Use]]:
    uses = defaultdict(list)
    for path in CHAPTERS:
        docname = f"chapters/{path.stem}"
        if docname not in app.env.found_docs:
            continue
        for html in app.env.get_doctree(docname).findall(nodes.raw):
            section = html.parent
            while section and not isinstance(section, nodes.section):
                section = section.parent
            for link in LINK.finditer(html.astext()):
                teaches = f'id="{taught_anchor(link[1])}"' in link[0]
                uses[link[1]].append(Use(int(path.name[:2]), docname, section, teaches))
    return uses


def where_taught(app: Sphinx, name: str, lesson: Use, uses: list[Use]) -> nodes.paragraph:
    """A link to the sentence that teaches a term, and to its first use in each other chapter."""

    def link(use: Use, target: str, text: str) -> nodes.reference:
        return make_refnode(app.builder, GLOSSARY, use.docname, target, nodes.Text(text))

    title = lesson.section[0].astext().removeprefix(f"{lesson.chapter}. ")
    line = nodes.paragraph(classes=["taught-in"])
    line += link(lesson, taught_anchor(name), f"Chapter {lesson.chapter}: {title}")
    listed = {lesson.chapter}
    for use in uses:
        if use.chapter not in listed:
            line += nodes.Text(" · also in " if len(listed) == 1 else ", ")
            line += link(use, use.section["ids"][0], str(use.chapter))
            listed.add(use.chapter)
    return line


def link_glossary(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if docname != GLOSSARY:
        return
    uses = uses_by_term(app)
    for term, definition in list(doctree.findall(nodes.definition_list_item)):
        name = anchor(term.astext())
        term["ids"].append(name)
        term[:] = [nodes.reference("", term.astext(), refid=name)]
        for use in uses[name]:
            if use.teaches:
                definition += where_taught(app, name, use, uses[name])


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_page_titles)
    app.connect("doctree-resolved", link_glossary)
