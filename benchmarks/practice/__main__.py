"""Time the exercises on the page, from the press on Check to the verdict, and their download."""

import gzip
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.shared.results import publish
from tools.handout.pdf import launch
from tools.notebooks import CHAPTERS, ROOT, Exercise, exercises, read

SITE = ROOT / "_build/html"
PRESS_AND_WAIT = """panel => new Promise(resolve => {
    const part = name => panel.querySelector(`[data-practice=${name}]`);
    const start = performance.now();
    part("check").click();
    const finish = () => resolve([part("verdict").textContent, (performance.now() - start) / 1000]);
    new MutationObserver(finish).observe(part("stop"), { attributeFilter: ["hidden"] });
})"""
served: set[Path] = set()


class Recorder(SimpleHTTPRequestHandler):
    def log_message(self, *args: Any) -> None:
        served.add(Path(self.translate_path(self.path)))


def seconds_to_verdict(page: Page, exercise: Exercise) -> float:
    panel = f".practice[aria-label='Exercise {exercise.name}']"
    cell = page.locator(f".cell:has(+ {panel})")
    cell.get_by_role("textbox").click()
    cell.locator(".cm-content").fill(exercise.solution)
    verdict, seconds = page.locator(panel).evaluate(PRESS_AND_WAIT)
    assert verdict == f"Exercise {exercise.name}: correct.", verdict
    return seconds


def solve(page: Page, site: str, chapter: Path) -> tuple[float, dict[str, float]]:
    """The first verdict's time, and then that of each exercise with Python running."""
    page.goto(f"{site}/chapters/{chapter.stem}.html", wait_until="networkidle")
    served.clear()
    on_the_page = [each for each in exercises(read(chapter)) if each.runs_on_the_page]
    first = seconds_to_verdict(page, on_the_page[0])
    return first, {each.name: seconds_to_verdict(page, each) for each in on_the_page}


def describe(first: list[float], later: dict[str, float]) -> dict[str, str]:
    files = [path.read_bytes() for path in served]
    size = sum(map(len, files)) / 1e6
    compressed = sum(len(gzip.compress(file, compresslevel=6)) for file in files) / 1e6
    slowest = max(later, key=later.__getitem__)
    return {
        "The editor, Python, NumPy and the checks": (
            f"{size:.1f} MB, or {compressed:.1f} MB from a server that compresses with gzip"
        ),
        f"A page's first verdict, in {len(first)} chapters": (
            f"Median {median(first):.1f} s, longest {max(first):.1f} s"
        ),
        f"A later verdict, on {len(later)} solutions": (
            f"Median {median(later.values()):.2f} s, "
            f"longest {later[slowest]:.2f} s (exercise {slowest})"
        ),
        "Later verdicts that take over a second": str(sum(s > 1 for s in later.values())),
    }


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Recorder, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    site = f"http://127.0.0.1:{server.server_port}"
    first: list[float] = []
    later: dict[str, float] = {}
    with sync_playwright() as playwright:
        for chapter in CHAPTERS:
            with launch(playwright) as browser:  # a new one, which has nothing in its caches
                seconds, by_exercise = solve(browser.new_page(), site, chapter)
            print(
                f"{chapter.stem}: {seconds:.1f} s, then", pd.Series(by_exercise).round(2).to_dict()
            )
            first.append(seconds)
            later |= by_exercise
    table = pd.Series(describe(first, later), name="Measured").rename_axis("What").to_frame()
    publish("speed-practice", table)


if __name__ == "__main__":
    main()
