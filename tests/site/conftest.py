"""The built site, served under a sub-path as GitHub Pages does, and a real Chromium to read it."""

import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tools.notebooks import ROOT

SUB_PATH = "/some-fork/"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


class Pages(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH) if inside else "no-such-file")

    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def build_book():
    """Build a book, by default from its stored outputs, and return the finished process."""

    def build(source, output, stored="1"):
        command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
        return subprocess.run(
            [*command, source, "--path-output", output],
            cwd=source,
            env=os.environ | {"LABELING_BUDGET_STORED_OUTPUTS": stored},
            capture_output=True,
            text=True,
        )

    return build


@pytest.fixture(scope="session")
def site(build_book, tmp_path_factory):
    if built := os.environ.get("LABELING_BUDGET_SITE"):
        return Path(built).resolve()
    output = tmp_path_factory.mktemp("site")
    result = build_book(ROOT, output)
    assert result.returncode == 0, result.stderr
    return output / "_build/html"


@pytest.fixture(scope="session")
def url(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        server.shutdown()


# Not for the session: Playwright holds an event loop, which would disturb tests that run notebooks.
@pytest.fixture(scope="module")
def browser():
    # The headless shell is the same engine, and does not build a whole window for every test.
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, url):
    """Open a page. The test fails on any error, missing file or request to another host."""
    contexts, problems = [], []

    def on_request(request):
        if not request.url.startswith((url, "file:", "data:", "blob:")):
            problems.append(f"outside request: {request.url}")

    def on_error(message):
        if "THEBE_JS_URL" not in message:  # the theme's own
            problems.append(message)

    def open_page(path, *, phone=False, **options):
        context = browser.new_context(base_url=url, **(PHONE if phone else {}), **options)
        contexts.append(context)
        context.on("request", on_request)
        context.on("weberror", lambda event: on_error(f"{event.page.url}: {event.error}"))
        context.on("console", lambda m: m.type == "error" and on_error(f"{m.location}: {m.text}"))
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
