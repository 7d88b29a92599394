"""A report's parts, and how they are shown: as text, or as tables in a notebook."""

import html
import sys
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labeling_campaign.table._columns import COMMENT

MOST_SHOWN = 10
_STYLE = """<style>
.campaign-report { padding-left: 0.6em; border-left: 3px solid #8886; font-size: 0.95em; }
.campaign-report > div { overflow-x: auto; margin-bottom: 1em; }
div.campaign-report table { margin: 0; border-collapse: collapse; font-size: 0.9em; }
div.campaign-report table :is(th, td) {
  padding: 0.25em 0.4em; border-bottom: 1px solid #8886; text-align: start; vertical-align: top;
}
</style>"""


@dataclass(kw_only=True, eq=False)
class Report:
    """The results that `Campaign.report` shows. A part that cannot be computed yet is None.

    Attributes
    ----------
    text : str
        The whole report as plain text, with the first rows of each table.
    score : DataFrame
        The current model's scores on the audit sample, each with its 95% interval and a baseline.
    by_round : DataFrame
        The audit score of each round's model, and the money ``spent`` by the end of that round.
    gain : Series
        How much the last quarter or more of the training labels changed the audit score, with a 95%
        interval. The score is ROC AUC if there is a positive class, and accuracy otherwise.
    automatic : Series
        The ``share`` of rows that the model can decide on its own, and the ``threshold`` that its
        largest probability must reach. The threshold comes from `utils.safe_threshold`.
    risk : float
        The risk of a false proof that this report took, out of the campaign's 2.5%.
    forecast : DataFrame
        For two larger audit sizes, the ``chance`` of proving a threshold, and the ``share`` of rows
        that the model could then decide.
    shares : DataFrame
        The estimated share of the rows in each class, with its 95% interval.
    recall : Series
        With ``find``, the number ``found``, the lower bound ``low`` on the recall, and whether the
        target is ``proved``. The bounds of all reports hold together, with a risk of 5%.
    reading_left : int
        With ``find``, a rough estimate of how many more rows must be read for the proof.
    method : str
        With ``find``, a paragraph that describes the search and its proof, for a paper.
    agreement : float
        The agreement among the labelers (Krippendorff's alpha). It is NaN while it is undefined.
    labelers : DataFrame
        How often each labeler is ``right`` on their ``shared_rows``, which another labeler also
        answered. The estimate comes from `utils.dawid_skene`, and ``low`` to ``high`` is its 95%
        interval.
    disagreements : DataFrame
        The rows on which the labelers disagree, with each labeler's answer.
    suspects : DataFrame
        The ten training labels that are most likely to be wrong, according to the model.
    comments : DataFrame
        Every comment that a labeler wrote, with its row's id and label.
    earlier : DataFrame
        The rows that were labeled before a class was added, and have not been asked about again.
    """

    text: str = ""
    score: pd.DataFrame | None = None
    by_round: pd.DataFrame | None = None
    gain: pd.Series | None = None
    automatic: pd.Series | None = None
    risk: float | None = None
    forecast: pd.DataFrame | None = None
    shares: pd.DataFrame | None = None
    recall: pd.Series | None = None
    reading_left: int | None = None
    method: str | None = None
    agreement: float = np.nan
    labelers: pd.DataFrame | None = None
    disagreements: pd.DataFrame | None = None
    suspects: pd.DataFrame | None = None
    comments: pd.DataFrame | None = None
    earlier: pd.DataFrame | None = None
    _html: str = field(default="", init=False)

    def __repr__(self) -> str:
        return self.text

    def _ipython_display_(self) -> None:
        """Display nothing, because `Campaign.report` has already shown the report."""

    def _repr_html_(self) -> str:
        # The classes keep a dollar sign in a row's text from turning into math.
        return (
            f'<div class="campaign-report tex2jax_ignore mathjax_ignore">{_STYLE}{self._html}</div>'
        )

    def _show(self) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if shell is None:
            return print(self)
        forms = {"text/plain": self.text, "text/html": self._repr_html_()}
        sys.modules["IPython.display"].display(forms, raw=True)

    def _say(self, sentence: str, table: pd.DataFrame | None = None, index: bool = True) -> None:
        text, markup = sentence, f"<p>{html.escape(sentence)}</p>"
        if table is not None and len(table):
            top, n_more = table[:MOST_SHOWN].round(2), len(table[MOST_SHOWN:])
            width = 400 if COMMENT in table else 45 if table.shape[1] <= 3 or index else 22
            more = f"... and {n_more} more" * bool(n_more)
            text += (
                f"\n{top.to_string(index=index, max_colwidth=width, na_rep='')}\n{more}".rstrip()
            )
            markup += _as_html(top, index) + f"<p>{more}</p>" * bool(more)
        # Half an emoji cannot be shown.
        text, markup = (form.encode(errors="replace").decode() for form in (text, markup))
        self.text, self._html = f"{self.text}\n\n{text}".lstrip(), self._html + markup


def _as_html(table: pd.DataFrame, index: bool) -> str:
    """Write the HTML here, since pandas would cut texts short and not wrap them on a phone."""

    def cell(value: object, tag: str = "td") -> str:
        text = "" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else str(value)
        text = html.escape(text if len(text) <= 400 else f"{text[:400]}...")
        return f'<{tag} dir="auto">{text.replace("_", "_<wbr>")}</{tag}>'

    head = "<td></td>" * index + "".join(cell(name, "th") for name in table.columns)
    rows = (
        f"<tr>{cell(name, 'th') * index}{''.join(map(cell, cells))}</tr>"
        for name, *cells in table.itertuples(name=None)
    )
    body = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    return f'<div tabindex="0"><table>{body}</table></div>'
