"""Write the module as a PDF, in a student's version and one with solutions."""

import argparse
from io import BytesIO
from pathlib import Path

from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from tools.handout.chapters import module_pages
from tools.handout.document import document
from tools.handout.pdf import HandoutError, launch, print_pdf

FILES = {"labeling-budget-student.pdf": False, "labeling-budget-solutions.pdf": True}


def write_handouts(site: Path, output: Path, paper: str) -> None:
    pages = module_pages()
    for page in pages:
        if not (site / page).is_file():
            raise HandoutError(f"There is no {site / page}, so build the site with `make preview`.")
    with sync_playwright() as playwright, launch(playwright) as browser:
        output.mkdir(parents=True, exist_ok=True)
        for name, solutions in FILES.items():
            html = document(site, pages, solutions=solutions)
            pdf = print_pdf(browser, site, html, paper)
            (output / name).write_bytes(pdf)
            n_pages = len(PdfReader(BytesIO(pdf)).pages)
            print(f"Wrote {output / name}: {n_pages} pages of {paper}, {len(pdf) / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.handout", description=__doc__)
    parser.add_argument("site", type=Path, help="the folder of the built site")
    parser.add_argument("output", type=Path, help="the folder for the two PDFs")
    parser.add_argument("--paper", type=str.capitalize, choices=["A4", "Letter"], default="A4")
    arguments = parser.parse_args()
    try:
        write_handouts(arguments.site, arguments.output, arguments.paper)
    except (HandoutError, OSError) as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
