"""Problems and models small enough to simulate hundreds of times."""

import numpy as np
from sklearn.ensemble import VotingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

from utils import Method, Problem, strategies

PLAIN = Method(GaussianNB(), strategies.uncertainty)
SEMI_SUPERVISED = {
    "spreading": Method(LabelSpreading(gamma=1), strategies.margin, semi_supervised=True),
    "self-training": Method(
        SelfTrainingClassifier(GaussianNB()), strategies.margin, semi_supervised=True
    ),
}


def blobs(seed=0, *, n_pool=120, classes=(0, 1)):
    """Overlapping clouds, one for each class, with 40 test rows."""
    codes = np.arange(n_pool + 40) % len(classes)
    X = np.random.default_rng(seed).normal(size=(len(codes), 3)) + codes[:, None]
    y = np.array(classes)[codes]
    return Problem(X[:n_pool], y[:n_pool], X[n_pool:], y[n_pool:])


def committee(voting="soft"):
    tree = DecisionTreeClassifier(max_features=1)
    members = [("bayes", GaussianNB()), ("tree", tree), ("nearest", KNeighborsClassifier(1))]
    return VotingClassifier(members, voting=voting)
