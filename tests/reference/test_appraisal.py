import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import OneHotEncoder

from course_utils import reference
from course_utils.lab import load


def made_up_sales(rng, n):
    area, age = rng.integers(700, 3000, n), rng.integers(1, 90, n)
    price = 400 * area**0.85 * np.exp(-0.004 * age + rng.normal(0, 0.12, n))
    table = {"sale_price": price.round(-2), "gr_liv_area": area, "age": age}
    return pd.DataFrame(table, index=rng.choice(4 * n, n, replace=False))


generators = st.integers(0, 10**6).map(np.random.default_rng)
AMES = load("ames")
FORMULA = "np.log(sale_price) ~ gr_liv_area + age"
SALES = made_up_sales(np.random.default_rng(0), 12).assign(place=list("AB") * 6)


@given(generators)
def test_price_intervals_are_the_textbook_ones_exponentiated(rng):
    train, new, level = made_up_sales(rng, 15), made_up_sales(rng, 1), rng.uniform(0.5, 0.99)
    predictors = ["gr_liv_area", "age"]
    limits = reference.prediction_interval(
        train[predictors], np.log(train["sale_price"]), new[predictors].iloc[0], level
    )
    price, low, high = reference.price_intervals(FORMULA, train, new, level).loc[new.index[0]]
    assert np.log([low, high]) == pytest.approx(limits)
    assert price == pytest.approx(np.sqrt(low * high))


@given(generators)
def test_out_of_fold_prices_match_scikit_learn(rng):
    sales, folds = made_up_sales(rng, 16), rng.permutation(16) % 2
    X, y = sales[["gr_liv_area", "age"]], np.log(sales["sale_price"])
    logs = cross_val_predict(LinearRegression(), X, y, cv=PredefinedSplit(folds))
    assert list(reference.out_of_fold_prices(FORMULA, sales, folds)) == pytest.approx(np.exp(logs))


@given(generators)
def test_pooling_matches_scikit_learns_infrequent_categories(rng):
    train, new = rng.choice(list("ABCDE"), 15), rng.choice(list("ABCDEF"), 8)
    min_count = int(rng.integers(2, 5))
    encoder = OneHotEncoder(min_frequency=min_count, handle_unknown="infrequent_if_exist")
    decoded = encoder.fit(train[:, None]).inverse_transform(encoder.transform(new[:, None]))
    expected = ["Other" if name in (None, "infrequent_sklearn") else name for name in decoded[:, 0]]
    assert list(reference.pool_rare(new, train, min_count)) == expected


@given(generators)
def test_the_scope_and_the_features_match_a_formulas_design(rng):
    houses, max_area = AMES.sample(30, random_state=rng), rng.integers(1500, 3000)
    terms = (
        "0 + np.log(gr_liv_area) + np.log(lot_area) + I(year_sold - year_built)"
        " + I(full_bath + half_bath / 2)"
    )
    in_scope = houses.query(f"sale_condition == 'Normal' and gr_liv_area <= {max_area}")
    features = reference.house_features(reference.market_sales(houses, max_area))
    columns = features[["log_area", "log_lot", "age", "baths"]].to_numpy()
    assert columns == pytest.approx(smf.ols(f"sale_price ~ {terms}", in_scope).exog)


@given(generators)
def test_the_ratio_study_matches_scipys_binned_statistics(rng):
    sold_for, price = rng.uniform(100, 200, (2, 15))
    place, low, high = rng.permutation(15) % 4, 0.8 * price, 1.2 * price
    table = {"neighborhood": place, "sale_price": sold_for, "price": price}
    study = reference.ratio_study(pd.DataFrame(table).assign(low=low, high=high))
    for column, values, statistic in [
        ("sales", price, "count"),
        ("median_ratio", price / sold_for, "median"),
        ("coverage", np.clip(sold_for, low, high) == sold_for, "mean"),
    ]:
        expected = stats.binned_statistic(place, values, statistic, bins=range(5)).statistic
        assert list(study[column]) == pytest.approx(expected)


def test_one_house_a_fold_agrees_with_the_leverage_shortcut():
    X, y = SALES[["gr_liv_area", "age"]], np.log(SALES["sale_price"])
    e = y - reference.design_matrix(X) @ reference.fit_ols(X, y)
    prices = reference.out_of_fold_prices(FORMULA, SALES, range(len(SALES)))
    pd.testing.assert_series_equal(prices, np.exp(y - e / (1 - reference.leverage(X))))


def test_the_worked_examples():
    houses = pd.DataFrame({"sale_price": [100, 200, 400, 800]})
    prices = reference.out_of_fold_prices("np.log(sale_price) ~ 1", houses, [0, 1, 0, 1])
    assert list(prices) == pytest.approx([400, 200, 400, 200])
    assert list(reference.pool_rare(list("ABCD"), list("AAABBC"), 2)) == ["A", "B", *["Other"] * 2]


def test_a_market_sale_is_normal_and_may_be_exactly_the_largest_area():
    houses = pd.DataFrame(
        {"sale_condition": ["Normal", "Normal", "Family"], "gr_liv_area": [4000, 4001, 900]}
    )
    assert list(reference.market_sales(houses, 4000).index) == [0]


def test_an_interval_includes_its_ends():
    table = {
        "neighborhood": "A",
        "sale_price": [80, 125, 200],
        "price": 100,
        "low": 80,
        "high": 125,
    }
    study = reference.ratio_study(pd.DataFrame(table))
    assert list(study.loc["A"]) == pytest.approx([3, 0.8, 2 / 3])


def test_an_unseen_category_is_appraised_even_if_no_training_category_is_rare():
    sales = reference.market_sales(AMES, 4000)
    train = sales[sales["neighborhood"].isin(["North_Ames", "Old_Town", "Edwards"])]
    new = sales[sales["neighborhood"] == "Veenker"].assign(overall_cond="Haunted")
    appraisals = reference.appraise(train, new)
    assert appraisals.index.equals(new.index)
    assert np.isfinite(appraisals).all(axis=None)


@pytest.mark.parametrize(
    ("terms", "train", "new", "message"),
    [
        ("place", SALES, SALES.assign(place="C"), "no training house has the place 'C'"),
        ("place", SALES, SALES.assign(place=None), "missing"),
        ("age", SALES, SALES.assign(age=np.nan), "missing"),
        ("age", SALES.assign(sale_price=0), SALES, "must be positive"),
        ("age + I(2 * age)", SALES, SALES, "rank deficient"),
        ("age", SALES.head(2), SALES, "degrees of freedom"),
        ("np.log(age)", SALES, SALES.assign(age=0), "log of zero"),
        ("np.log(age)", SALES.assign(age=range(12)), SALES, "log of zero"),
        ("np.log(age)", SALES, SALES.assign(age=range(-1, 11)), "log of zero"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_model_that_cannot_be_trusted_is_refused(terms, train, new, message):
    with pytest.raises(ValueError, match=message):
        reference.price_intervals(f"np.log(sale_price) ~ {terms}", train, new, 0.9)


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.price_intervals, (FORMULA, SALES, SALES, 90), "between 0 and 1"),
        (reference.price_intervals, ("sale_price ~ age", SALES, SALES, 0.9), "response"),
        (reference.out_of_fold_prices, (FORMULA, SALES, [0, 1]), "lengths differ"),
        (reference.out_of_fold_prices, (FORMULA, SALES, [0] * 12), "two folds"),
        (reference.house_features, (SALES.assign(lot_area=0),), "lot_area must be positive"),
        (reference.market_sales, (SALES.assign(sale_condition=None), 4000), "missing"),
        (reference.pool_rare, (["A", None], ["A"], 1), "missing"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
