"""The course's models. Each is an unfitted scikit-learn classifier."""

from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from utils.spreading import SpreadAndFit

__all__ = [
    "committee",
    "forest",
    "label_spreading",
    "logistic",
    "self_training",
    "smooth_forest",
    "spread_and_fit",
    "text_logistic",
]


def forest(*, seed: int | None = None) -> RandomForestClassifier:
    """Return the case study's forest: 100 full-grown trees, with both classes weighted equally.

    Parameters
    ----------
    seed : int, optional
        The ``random_state`` of the forest. If it is None, `utils.simulate` sets it.
    """
    # "balanced" means different things before and after scikit-learn 1.9. This setting does not.
    return RandomForestClassifier(class_weight="balanced_subsample", random_state=seed)


def smooth_forest(*, seed: int | None = None) -> RandomForestClassifier:
    """Return chapter 6's better forest: no class weights, and at least three rows per leaf.

    Parameters
    ----------
    seed : int, optional
        The ``random_state`` of the forest. If it is None, `utils.simulate` sets it.
    """
    return RandomForestClassifier(min_samples_leaf=3, random_state=seed)


def logistic(*, C: float = 1) -> LogisticRegression:
    """Return a logistic regression with enough iterations to converge on the course's data.

    Parameters
    ----------
    C : float
        The larger it is, the weaker the regularization. From version 1.10 on, scikit-learn takes
        ``alpha = 1 / C`` in its place, and this function passes whichever your version takes.
    """
    if not C > 0:
        raise ValueError(f"C must be above 0, not {C!r}.")
    model = LogisticRegression(max_iter=1000)
    if "alpha" in model.get_params():
        return model.set_params(alpha=1 / C)
    return model.set_params(C=C)


def committee(*, seed: int | None = None) -> VotingClassifier:
    """Return chapter 5's committee: a forest, gradient boosting and an SVM, with one vote each.

    Parameters
    ----------
    seed : int, optional
        The ``random_state`` of the two tree models. If it is None, `utils.simulate` sets it.
    """
    return VotingClassifier(
        [
            ("forest", RandomForestClassifier(n_estimators=50, random_state=seed)),
            ("boosting", GradientBoostingClassifier(n_estimators=50, random_state=seed)),
            ("svm", SVC()),
        ]
    )


def self_training(*, seed: int | None = None) -> SelfTrainingClassifier:
    """Return chapter 3's self-training, in which `forest` adopts its surest guesses four times.

    Parameters
    ----------
    seed : int, optional
        The ``random_state`` of the forest. If it is None, `utils.simulate` sets it.
    """
    return SelfTrainingClassifier(forest(seed=seed), threshold=0.99, max_iter=4)


def label_spreading() -> LabelSpreading:
    """Return chapter 3's label spreading, which uses each row's seven nearest neighbors."""
    return LabelSpreading(kernel="knn", n_neighbors=7, alpha=0.2, max_iter=30)


def text_logistic() -> LogisticRegression:
    """Return the text recipe's logistic regression, whose weak penalty suits unit vectors."""
    return logistic(C=100)


def spread_and_fit() -> SpreadAndFit:
    """Return the text recipe's label spreading, which then fits `text_logistic` to the pool."""
    return SpreadAndFit(text_logistic())
