import numpy as np
import pytest

from utils import models


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("C", [0.1, 1, 100])
def test_c_means_the_same_on_every_version_of_scikit_learn(C):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    y = X[:, 0] + rng.normal(size=60) > 0
    model = models.logistic(C=C).set_params(tol=1e-10).fit(X, y)
    # At the optimum, the gradient of the summed loss, times C, cancels that of the penalty.
    errors = y - model.predict_proba(X)[:, 1]
    np.testing.assert_allclose(model.coef_[0], C * errors @ X, atol=1e-3)


@pytest.mark.parametrize("C", [0, -1, np.nan])
def test_a_c_that_is_not_positive_is_refused(C):
    with pytest.raises(ValueError, match="C must be above 0"):
        models.logistic(C=C)
