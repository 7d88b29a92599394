import doctest
from pathlib import Path

import utils


def test_the_examples_that_the_api_page_adds_run():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(
        page.replace("```", ""), {"utils": utils}, "api", None, 0
    )
    failed, tried = doctest.DocTestRunner().run(examples)
    assert failed == 0 < tried
