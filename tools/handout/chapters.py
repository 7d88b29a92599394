"""Read the module's pages from the built site, and make them fit to share one document."""

import posixpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

import yaml
from bs4 import BeautifulSoup, Tag

from tools.notebooks import ROOT

PART = "The module"


def module_pages() -> list[str]:
    """The module's pages in their order, such as "chapters/04-uncertainty.html"."""
    parts = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))["parts"]
    (module,) = [part for part in parts if part["caption"] == PART]
    return [f"{chapter['file']}.html" for chapter in module["chapters"]]


def read_page(site: Path, page: str) -> BeautifulSoup:
    return BeautifulSoup((site / page).read_text("utf-8"), "html.parser")


def resolve(page: str, path: str) -> str:
    """Turn a path that is relative to a page into one that is relative to the site."""
    if not path:
        return page
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path))


def anchor(page: str, fragment: str = "") -> str:
    """An id that is unique in the handout, where every chapter has its own "quiz"."""
    name = Path(page).stem
    return f"{name}--{fragment}" if fragment else name


def read_chapter(site: Path, page: str, module: list[str]) -> Tag:
    """A page's article, without controls or scripts, and with addresses for the handout."""
    (article,) = read_page(site, page).select("article.bd-article")
    for control in article.select("script, .buttons, .headerlink"):
        control.decompose()
    for image in article.select("img:not([src^='data:'])"):
        image["src"] = resolve(page, str(image["src"]))
    for link in article.select("a[href]"):
        redirect(link, page, module)
    for target in article.select("[id]:not(section)"):
        target["id"] = anchor(page, str(target["id"]))
    # The site styles the quiz and the exercises by their sections' ids, so these have to stay.
    for section in article.select("section[id]"):
        heading = section.select("h1, h2, h3, h4, h5, h6")[0]
        heading["id"] = anchor(page, str(section["id"]))
    article["id"] = anchor(page)
    return article


def redirect(link: Tag, page: str, module: list[str]) -> None:
    """Keep a link to the web or within the module. Any other becomes plain text."""
    address = urlsplit(str(link["href"]))
    if address.scheme in ("http", "https"):
        return
    target = resolve(page, address.path)
    if target in module:
        link["href"] = f"#{anchor(target, unquote(address.fragment))}"
    elif target.endswith(".html"):
        link.name, link.attrs = "cite", {}  # the title of another page
    else:
        link.unwrap()
