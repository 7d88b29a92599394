"""Join the chapters into one page of HTML, behind a title page and the contents."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader

import utils
from tools.handout import folds
from tools.handout.chapters import read_chapter, read_page, resolve

TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)


def document(site: Path, pages: list[str], *, solutions: bool) -> str:
    """The handout, with addresses relative to the site, and with its page numbers still empty."""
    chapters = [read_chapter(site, page, pages) for page in pages]
    folds.tidy(chapters)
    if solutions:
        for chapter in chapters:
            folds.open_all(chapter)
    else:
        for chapter in chapters:
            folds.remove_answers(chapter)
        chapters.append(folds.move_hints(chapters))

    first_page = read_page(site, pages[0])
    links = first_page.select("link[rel=stylesheet]")
    return TEMPLATES.get_template("handout.html").render(
        stylesheets=[resolve(pages[0], str(link["href"])) for link in links],
        license=first_page.select(".extra_footer")[0].text.strip(),
        version=utils.__version__,
        solutions=solutions,
        chapters=chapters,
    )
