"""Ridge regression and the lasso as scikit-learn pipelines.

Each function imports scikit-learn itself, because that is slow and only one lab needs it.
"""

from typing import Any

from numpy.typing import ArrayLike

from course_utils.reference.arrays import same_rows, vector


def tuned_ridge(X: ArrayLike, y: ArrayLike, penalties: ArrayLike) -> Any:
    """A fitted pipeline: add squares and products, standardise, then fit ridge regression.

    Of `penalties`, it takes the one with the lowest leave-one-out MSE on the standardised columns.
    """
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    same_rows(X=X, y=y)
    expand = PolynomialFeatures(degree=2, include_bias=False)
    ridge = RidgeCV(alphas=vector(penalties, "penalties"))
    return make_pipeline(expand, StandardScaler(), ridge).fit(X, y)


def lasso_pipeline(X: ArrayLike, y: ArrayLike, penalty: float) -> Any:
    """A fitted pipeline: standardise, then minimise RSS + penalty × Σ|slope|."""
    from sklearn.linear_model import Lasso
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    same_rows(X=X, y=y)
    if not penalty > 0:
        raise ValueError("penalty must be positive")
    # scikit-learn minimises RSS / 2n + alpha × Σ|slope|.
    lasso = Lasso(alpha=penalty / (2 * len(vector(y, "y"))), tol=1e-10, max_iter=100_000)
    return make_pipeline(StandardScaler(), lasso).fit(X, y)
