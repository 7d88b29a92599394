"""Models that need more than the loop gives them at first."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from unit.toys import blobs

from utils import Method, Problem, models, simulate, strategies


@pytest.mark.parametrize(
    "model",
    [
        CalibratedClassifierCV(GaussianNB()),
        GridSearchCV(models.logistic(), {"max_iter": [1000]}, cv=3, error_score="raise"),
    ],
)
def test_chance_chooses_until_a_class_is_large_enough_for_inner_folds(model):
    first = [1, *range(0, 20, 2)]
    with pytest.warns(UserWarning) as said:
        run = simulate(blobs(), Method(model, strategies.margin), budget=60, first_batch=first)
    assert any("rarest has 1" in str(warning.message) for warning in said)
    assert run.history["roc_auc"].iloc[0] == 0.5 and isinstance(run.model, type(model))


def test_a_semi_supervised_model_without_its_flag_is_reported():
    with pytest.warns(UserWarning, match="semi_supervised=True"):
        simulate(blobs(), Method(LabelSpreading(gamma=1), strategies.random), budget=20)


def test_self_training_says_where_the_encoder_belongs():
    X, y = pd.DataFrame({"town": ["Ely", "Rye"] * 20}), [0, 1] * 20
    encoder = make_column_transformer((OneHotEncoder(), ["town"]))

    def run(model):
        method = Method(model, strategies.random, semi_supervised=True)
        return simulate(Problem(X, y, X, y), method, budget=10)

    with pytest.raises(ValueError, match="make_pipeline.encoder, SelfTraining"):
        run(SelfTrainingClassifier(make_pipeline(encoder, models.logistic())))
    right = make_pipeline(encoder, SelfTrainingClassifier(models.logistic()))
    assert run(right).history["roc_auc"].item() == 1


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_raw_texts(container):
    texts, y = container(["bad service", "fine service"] * 20), [0, 1] * 20
    method = Method(make_pipeline(TfidfVectorizer(), models.logistic()), strategies.margin)
    run = simulate(Problem(texts, y, texts, y), method, budget=20, batch_size=10)
    assert run.history["roc_auc"].tolist() == [1, 1]
