"""Replace Sphinx's search, which knows only whole pages, with one that knows each paragraph.

The index is read from the finished HTML, and each passage in it gets an id for a result to link to.
It is written as a script, since a page opened from a disk may not fetch a file. The scripts in
_static/search/ rank and show the results, and site.js marks the match on the page that opens.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup, NavigableString, Tag
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.search.en import SearchEnglish

INDEX = "search/index.js"
SCRIPTS = [INDEX, "search/ranking.js", "search/results.js"]

# Hints, solutions and answers are folds. A fold of the class "hide" holds only a cell's code.
GIVES_AWAY = "details:not(.hide)"
NOT_CONTENT = ".tag_setup, .tag_check, div.math, script, style, noscript, [hidden]"
CONTROLS = "summary, button, select, .buttons, .headerlink"
REPEATS = "#glossary-for-this-chapter, .taught-in"
LEFT_OUT = f"{GIVES_AWAY}, {NOT_CONTENT}, {CONTROLS}, {REPEATS}"

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = {*HEADINGS, "p", "li", "dt", "dd", "pre", "div", "section"}
# As in "semi-supervised learning, or SSL" and "a support vector machine (SVM)".
ABBREVIATION = re.compile(r"(?<=, or )[A-Z]{2,}\b|(?<=\w \()[A-Z]{2,}(?=\))")

PAGE = """
<div class="bd-search-container">
  <h1>Search</h1>
  <noscript><p>The search needs JavaScript.</p></noscript>
  <form class="bd-search d-flex align-items-center" action="search.html">
    <i class="fa-solid fa-magnifying-glass"></i>
    <input type="search" class="form-control" name="q" aria-label="Search the course"
           autocomplete="off" autocapitalize="off" spellcheck="false">
  </form>
  <div id="search-results">
    <p class="search-summary" role="status"></p>
    <ul class="search"></ul>
  </div>
</div>
"""


def without_tex(math: Tag) -> str:
    tex = math.get_text().removeprefix(r"\(").removesuffix(r"\)")
    return "…" if re.search(r"[\\^_{]", tex) else tex


def pieces(block: Tag, tag: Tag, left_out: set[int]) -> Iterator[tuple[Tag, str]]:
    """Each piece of text within a tag, and its block. A table's row counts as one block."""
    for child in tag.children:
        if type(child) is NavigableString:  # and not a comment
            yield block, child
        elif not isinstance(child, Tag) or id(child) in left_out:
            continue
        elif "math" in child.get_attribute_list("class"):
            yield block, without_tex(child)
        else:
            is_block = child.name == "tr" or (child.name in BLOCKS and block.name != "tr")
            if child.name in ("td", "th") and child.find_previous_sibling():
                yield block, " · "
            yield from pieces(child if is_block else block, child, left_out)


def blocks(body: BeautifulSoup) -> Iterator[tuple[Tag, str]]:
    """Each block that may be found, with its text."""
    # Tags with equal contents compare as equal, so they are told apart by their identity.
    left_out = {id(tag) for tag in body.select(LEFT_OUT)}
    found: dict[int, tuple[Tag, list[str]]] = {}
    for block, piece in pieces(body, body, left_out):
        found.setdefault(id(block), (block, []))[1].append(piece)
    for block, parts in found.values():
        if text := " ".join("".join(parts).split()):
            yield block, text


def names_in(block: Tag, text: str) -> dict[str, list[str]]:
    """The terms that a paragraph teaches for the glossary, and the others that it introduces."""
    taught = [str(link["id"]).removeprefix("taught-") for link in block.select("a[id^=taught-]")]
    introduced = [italics.get_text() for italics in block.select("em:not(a em)")]
    introduced += ABBREVIATION.findall(text)
    names = {"teaches": taught, "introduces": introduced}
    return {kind: found for kind, found in names.items() if found}


def holder_of(block: Tag) -> Tag:
    """Scripts replace starter code and a quiz's options, so their id goes on the wrapper."""
    wrapper = block.parent
    if not wrapper or len(wrapper.find_all(recursive=False)) > 1:
        return block
    return wrapper if block.name == "pre" or wrapper.name == "li" else block


def sections_of(body: BeautifulSoup) -> list[dict[str, Any]]:
    """A section starts at a heading, at a term of the glossary, or at a name of the API."""
    sections: list[dict[str, Any]] = []
    for number, (block, text) in enumerate(blocks(body)):
        if block.name in HEADINGS and block.parent and block.parent.has_attr("id"):
            anchor = block.parent["id"]
            sections.append({"kind": "heading", "title": text, "passages": []})
        elif block.name == "dt" and block.has_attr("id"):
            anchor = block["id"]
            is_api = "sig" in block.get_attribute_list("class")
            kind, title = ("api", anchor) if is_api else ("term", text)
            sections.append({"kind": kind, "title": title, "passages": []})
        elif sections:
            anchor = holder_of(block).attrs.setdefault("id", f"passage-{number}")
        else:
            continue
        passage: dict[str, Any] = {"id": anchor, "text": text}
        if block.name == "pre":
            passage["code"] = True
        elif block.name in ("p", "li"):
            passage |= names_in(block, text)
        sections[-1]["passages"].append(passage)
    return sections


def write_index(app: Sphinx, pages: list[dict[str, Any]]) -> None:
    """Sphinx's stemmer goes with the index, so that "batches" finds "batch"."""
    script = app.outdir / "_static" / INDEX
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(
        f"{SearchEnglish.js_stemmer_code}\n"
        f"const STOP_WORDS = {json.dumps(sorted(SearchEnglish.stopwords))};\n"
        f"const SEARCH_INDEX = {json.dumps(pages, separators=(',', ':'))};\n",
        encoding="utf-8",
    )


def replace_search(app: Sphinx) -> None:
    if not isinstance(app.builder, StandaloneHTMLBuilder):
        return
    app.builder.search = False
    pages = []

    def on_page(
        app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        if name == "search":
            for script in SCRIPTS:
                app.add_js_file(script, loading_method="defer")
        elif doctree:
            body = BeautifulSoup(context["body"], "html.parser")
            if sections := sections_of(body):
                pages.append({"url": app.builder.get_target_uri(name), "sections": sections})
            context["body"] = str(body)

    def add_search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
        write_index(app, pages)  # Sphinx has written all other pages by now
        yield "search", {"title": "Search", "body": PAGE}, "page.html"

    app.connect("html-page-context", on_page, priority=900)  # after all that changes a page
    app.connect("html-collect-pages", add_search_page)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", replace_search)
