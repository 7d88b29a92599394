"""The guide's plans point at the right slides."""

import re

from docutils.nodes import make_id

from tools.notebooks import ROOT

GUIDE = (ROOT / "teaching/guide.md").read_text(encoding="utf-8")
LINK = re.compile(
    r'<a href="../slides/part(\d).html#([\w-]+)">Part \1, slides? (\d+)(?: to (\d+))?<'
)


def slides_of(part):
    deck = (ROOT / f"teaching/slides/part{part}.md").read_text(encoding="utf-8")
    return re.split(r"^##? ", deck, flags=re.M)[1:]


def test_every_link_to_slides_has_the_right_numbers():
    assert LINK.search(GUIDE)
    for part, name, first, last in LINK.findall(GUIDE):
        names = [make_id(slide.splitlines()[0]) for slide in slides_of(part)]
        assert names.index(name) + 1 == int(first) <= int(last or first) <= len(names)
