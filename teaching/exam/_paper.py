"""Draw an exam's questions, and lay out the paper and its key."""

from itertools import zip_longest

import numpy as np
from markdown_it import MarkdownIt

from teaching.exam import _judging, _labelers, _searching, _spending, _trust
from teaching.exam._answer import TOLERANCE
from teaching.exam._question import Question, ask

KINDS = _spending.KINDS | _judging.KINDS | _labelers.KINDS | _trust.KINDS | _searching.KINDS
RULES = (
    "You may use a calculator. Show your work. If an answer is not a whole number, give three "
    "decimals and round halves up. If you round along the way, keep at least three decimals and "
    "at least three significant digits, as in 0.417 and 0.00417. All questions count the same."
)
MARKING = (
    f"Answers are rounded to three decimals, with halves rounded up. The tolerance is {TOLERANCE}, "
    f"or {TOLERANCE:.1%} of an answer above 1, and wider where rounding along the way needs it. "
    "An answer without a range must match exactly. A yes or no can be right by luck, so count it "
    "only if it follows from the student's numbers."
)
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>The Labeling Budget</title>
<style>
  body {{ max-width: 44rem; margin: 2rem auto; padding: 0 1rem; font: 11pt/1.45 Georgia, serif; }}
  h2 {{ margin-bottom: 0; font-size: 1.1rem; }}
  section {{ break-inside: avoid; }}
  table {{ border-collapse: collapse; }}
  th, td {{ padding: 0.15rem 0.5rem; border: 1px solid gray; text-align: left; }}
</style>
{body}
</html>
"""


def draw(seed: int, chapters: list[int], size: int) -> list[tuple[int, Question]]:
    """Draw (chapter, question) pairs in order. No chapter gets a second before all have one."""
    rng = np.random.default_rng(seed)
    piles = [
        [(int(chapter), int(i)) for i in rng.permutation(len(KINDS[chapter]))]
        for chapter in rng.permutation(chapters)
    ]
    dealt = [card for turn in zip_longest(*piles) for card in turn if card]
    return [(chapter, ask(KINDS[chapter][i], rng)) for chapter, i in sorted(dealt[:size])]


def paper(questions: list[tuple[int, Question]]) -> list[str]:
    """The paper as sections of Markdown. It omits the seed, which would give the key away."""
    sections = [f"# The Labeling Budget: exam\n\nName: {'…' * 20}\n\n{RULES}"]
    for number, (_, question) in enumerate(questions, start=1):
        blanks = "\n".join(f"- {name}: {'…' * 6}" for name in question.answers)
        sections.append(f"## Question {number}\n\n{question.text}\n\n{blanks}")
    return sections


def key(questions: list[tuple[int, Question]], command: str) -> list[str]:
    sections = [f"# The Labeling Budget: key\n\nWritten by `{command}`.\n\n{MARKING}"]
    for number, (chapter, question) in enumerate(questions, start=1):
        answers = "\n".join(
            f"- {name}: {answer.for_the_key()}" for name, answer in question.answers.items()
        )
        heading = f"## Question {number} (chapter {chapter})"
        sections.append(f"{heading}\n\n{question.text}\n\n{answers}\n\n{question.working}")
    return sections


def as_markdown(sections: list[str]) -> str:
    return "\n\n".join(sections) + "\n"


def as_html(sections: list[str]) -> str:
    render = MarkdownIt().enable("table").render
    return PAGE.format(body="\n".join(f"<section>\n{render(s)}</section>" for s in sections))
