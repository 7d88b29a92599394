"""Every chapter has a picture of how its method works, which is legible and up to date."""

from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import schematics
from schematics.__main__ import MAP
from tools.notebooks import CHAPTERS, ROOT, figures, read, tagged

NOTEBOOKS = [read(path) for path in CHAPTERS]
DRAWINGS = schematics.drawings()
STORED = {name: (alt, png) for notebook in NOTEBOOKS for name, alt, png in figures(notebook)}
PHONE_PIXELS = 340


def test_every_chapter_has_a_schematic_and_the_slides_show_them_all():
    slides = "".join(path.read_text("utf-8") for path in ROOT.glob("teaching/slides/*.md"))
    for path, notebook in zip(CHAPTERS, NOTEBOOKS, strict=True):
        names = [cell.metadata.figure for cell in tagged(notebook, "schematic")]
        assert names, path.name
        assert [name for name in names if f"(figure:{name})" not in slides] == []


@pytest.mark.parametrize("name", DRAWINGS)
def test_the_stored_picture_is_the_one_that_its_source_draws(name):
    alt = schematics.alt_text(DRAWINGS[name])
    if name == MAP.stem:
        assert f"![{alt}]" in (ROOT / "chapters/index.md").read_text("utf-8")
        stored = MAP.read_bytes()
    else:
        stored_alt, stored = STORED[name]
        assert stored_alt == alt, "Run make schematics"
    pngs = stored, schematics.as_png(DRAWINGS[name]())
    old, new = (np.asarray(Image.open(BytesIO(png)).convert("L"), dtype=int) for png in pngs)
    assert old.shape == new.shape, "Run make schematics"
    assert np.sum(np.abs(old - new) > 100) < 20, "Run make schematics"


@pytest.mark.parametrize("name", DRAWINGS)
def test_its_words_are_apart_inside_the_picture_and_legible_on_a_phone(name):
    figure = DRAWINGS[name]().figure
    texts = [text for text in figure.axes[0].texts if text.get_text()]
    for text in texts:
        box = text.get_window_extent()
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert text.get_fontsize() / 72 * PHONE_PIXELS / figure.get_figwidth() >= 10, text
    for one, other in combinations(texts, 2):
        assert not one.get_window_extent().overlaps(other.get_window_extent()), (one, other)
