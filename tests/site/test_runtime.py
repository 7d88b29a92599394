"""The build takes Python's files only with their checksums, and gets by without them."""

import json
import re
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tools.book.runtime import fetch
from tools.notebooks import CHAPTERS, ROOT

LOCKED = json.loads((fetch.HERE / "package-lock.json").read_text())["packages"]


class Impostor(BaseHTTPRequestHandler):
    """A registry that has every pinned version, with other contents."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        if self.path == "/other.tgz":
            with tarfile.open(fileobj=self.wfile, mode="w|gz") as package:
                package.addfile(tarfile.TarInfo("package/index.js"))
            return
        name = unquote(self.path[1:])
        version = LOCKED[f"node_modules/{name}"]["version"]
        tarball = f"http://{self.headers['Host']}/other.tgz"
        release = {"name": name, "version": version, "dist": {"tarball": tarball}}
        self.wfile.write(json.dumps({"name": name, "versions": {version: release}}).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def wrong_registry(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Impostor) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm-cache"))
        yield
        server.shutdown()


def test_the_files_are_fetched_without_node_and_only_once(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = fetch.fetch(tmp_path)
    for path in folder.iterdir():
        assert path.read_bytes() == (site / "_static/runtime" / path.name).read_bytes()
    monkeypatch.delattr(fetch, "call")
    assert [fetch.fetch(tmp_path)] == list(tmp_path.iterdir()) == [folder]


def test_another_wheel_under_numpys_name_is_refused(tmp_path, monkeypatch):
    (tmp_path / "wheels").mkdir()
    name = f"numpy-2.6.0-cp314-cp314-{fetch.PLATFORM}.whl"
    with ZipFile(tmp_path / "wheels" / name, "w") as wheel:
        wheel.writestr("numpy/__init__.py", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    shutil.copy(fetch.HERE / "numpy.txt", tmp_path)
    with pytest.raises(fetch.NotFetched, match="DO NOT MATCH THE HASHES"):
        fetch.add_numpy(tmp_path, tmp_path)


def test_without_the_files_the_build_says_so_and_the_exercises_stay_as_they_are(
    wrong_registry, build_book, visit, tmp_path
):
    book, chapter = tmp_path / "book", CHAPTERS[1]
    for name in ("tools", "_static"):
        shutil.copytree(ROOT / name, book / name)
    (book / "chapters").mkdir()
    shutil.copy(chapter, book / "chapters")
    slow = r" +tools.book.(play|slides|downloads).*\n"
    (book / "_config.yml").write_text(re.sub(slow, "", (ROOT / "_config.yml").read_text()))
    (book / "_toc.yml").write_text(f"format: jb-book\nroot: chapters/{chapter.stem}")

    result = build_book(book, book)
    assert result.returncode == 0, result.stderr
    assert "could not be fetched" in result.stdout and "EINTEGRITY" in result.stdout
    assert list(book.glob("_build/runtime/*")) == []

    page = visit("docs/references.html")
    root = page.url.removesuffix("docs/references.html")

    def serve(route):
        path = route.request.url.removeprefix(root).partition("?")[0]
        route.fulfill(path=book / "_build/html" / path)

    page.route(f"{root}**", serve)
    page.goto(f"chapters/{chapter.stem}.html")
    expect(page.locator(".practice-note", has_text="built without Python")).to_have_count(3)
    expect(page.locator("article").get_by_role("textbox")).to_have_count(0)
    expect(page.locator(".tag_check").first).to_contain_text("not tried yet")
