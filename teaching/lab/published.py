"""Draw the site's lab again, with its key folded at the end: python -m teaching.lab.published"""

import nbformat

from teaching.lab._draw import Lab, draw
from teaching.lab._key import key
from teaching.lab._notebook import lay_out, with_outputs
from tools.notebooks import ROOT

FILE = ROOT / "teaching" / "audit-lab.ipynb"
SEED = 5  # the first seed whose lab has three flaws

FOLDED_KEY = """\
## The key

Write your page before you open this. Each gain was measured by running the notebook with the \
named cells changed.

<details>
<summary>Show the key</summary>

{}

</details>"""


def with_folded_key(lab: Lab) -> nbformat.NotebookNode:
    return lay_out(lab, FOLDED_KEY.format(key(lab)))


if __name__ == "__main__":
    nbformat.write(with_outputs(with_folded_key(draw(SEED))), FILE)
    print(f"Wrote {FILE}")
