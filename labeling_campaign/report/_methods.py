"""How a report's numbers came about, for a reader who has only the page."""

import numpy as np

import utils
from labeling_campaign.model._learner import Learner
from labeling_campaign.report._parts import Report
from labeling_campaign.store._state import State


def add_methods(report: Report, learner: Learner, state: State) -> None:
    own, rows = state.settings, learner.rows
    model = "a random forest" if own.model is None else "the owner's own classifier"
    if learner.is_text_model:
        model = f"a support vector machine on the texts' words{' and embeddings' * bool(own.embed)}"
        model += ", and on the other columns" * bool(learner.features.column_encoder.used_)
    paragraphs = {
        f"The table has {len(rows.ids):,} rows. The model is {model}, from labeling_campaign "
        f"{utils.__version__}, and learns from the {rows.training.sum():,} labels outside the "
        "audit. The audit is a random sample of the rows that had no label at the start. The "
        "results hold for rows like those, and treat the labelers' answers as right.": True,
        "Many texts appear in several rows. The scores and the threshold count each text once, so "
        "one mistake on a frequent text can affect many more rows.": rows.copies.are_common,
        "Accuracy is the share of rows on which the model gives the labelers' answer. It has an "
        "exact binomial interval, as do each class's precision and recall. Each interval holds on "
        "its own, so among many classes a few will miss. The gain of the last labels compares two "
        "models on the same audit rows. It measures the past, and further labels usually add "
        "less.": report.score is not None,
        "Each round's model learns from the labels up to that round. Today's model can score "
        "differently, because it also learns from the unlabeled texts.": report.score is not None
        and learner.is_text_model,
        "ROC AUC, the ranking score, is the chance that a row of the wanted class is ranked above "
        "another row. Average precision is the mean share of that class among the rows ranked at "
        "or above each of its rows. Both have bootstrap intervals, which are widened for a small "
        "audit.": report.score is not None and "roc_auc" in report.score.index,
        "The threshold for automatic decisions comes from a fixed sequence of binomial tests on "
        "the audit, in which a skipped or tied row counts as an error. The risk of a false proof "
        "is 2.5% for all of the campaign's reports together.": report.risk is not None,
        "The shares correct the model's probabilities with the audit's labels (prediction-powered "
        "inference). Where labelers share rows, their errors are allowed for.": report.shares
        is not None,
        "Agreement (Krippendorff's alpha) is 1 if"
        " the labelers always agree, and 0 if they agree no more than by chance. "
        "How often each is right is estimated from the shared rows with the Dawid-Skene model, "
        "which cannot see a mistake that they all make.": not np.isnan(report.agreement),
    }
    for paragraph in filter(paragraphs.__getitem__, paragraphs):
        report._say(paragraph, topic="methods")
