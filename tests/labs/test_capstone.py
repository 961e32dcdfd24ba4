"""The capstone's standards refuse weak models and say why, and its withheld houses stay withheld.

The sound models that must pass are among the right answers in labs/lab08.py.
"""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from course_utils.exercises.lab08_capstone import WITHHELD, appraise

from course_utils import reference
from course_utils.lab import load
from course_utils.lab.compare import Tolerance
from course_utils.lab.rules import missed_standards
from course_utils.lab.values import decode
from tests.labs.lab08 import FULL, log_model, prepared


def altered(change):
    return lambda train, new: change(reference.appraise(train, new))


def interval_for_the_mean(train, new):
    known, unknown = prepared(train, new)
    fit = smf.ols(f"np.log(sale_price) ~ {FULL}", known).fit()
    table = np.exp(fit.get_prediction(unknown).summary_frame(alpha=0.1))
    return table.rename(columns={"mean": "price", "mean_ci_lower": "low", "mean_ci_upper": "high"})


def drops_unseen(train, new):
    return reference.appraise(train, new[new.neighborhood.isin(train.neighborhood)])


def ignores_unseen(train, new):
    return smf.ols("np.log(sale_price) ~ neighborhood", train).fit().predict(new)


WEAK = {
    "a constant": (log_model("1"), "typical error"),
    "area alone": (log_model("log_area"), "typical error"),
    "area alone, narrowed": (log_model("log_area", level=0.6), "Coverage"),
    "place alone": (log_model("neighborhood"), "typical error"),
    "area and age": (log_model("log_area + age"), "average width"),
    "area and place": (log_model("log_area + neighborhood"), "average width"),
    "70% intervals": (log_model(FULL, level=0.7), "Coverage"),
    "the interval for the mean": (interval_for_the_mean, "Coverage"),
    "absurd intervals": (altered(lambda t: t.assign(low=1000, high=10**7)), "average width"),
    "all in logs": (altered(np.log), "log scale"),
    "limits in logs": (altered(lambda t: t.assign(low=np.log(t.low))), "log scale"),
    "in thousands": (altered(lambda t: t / 1000), "typical error"),
    "limits swapped": (altered(lambda t: t.assign(low=t.high, high=t.low)), "not between"),
    "rows reordered": (altered(lambda t: t.sort_index()), "typical error"),
    "rows misaligned": (altered(lambda t: t.reindex(range(len(t)))), "missing"),
    "prices only": (altered(lambda t: t.price), "columns price, low and high"),
    "no return": (lambda train, new: None, "`return`"),
    "drops unseen neighbourhoods": (drops_unseen, "rows for"),
    "ignores unseen neighbourhoods": (ignores_unseen, "Veenker"),
}


@pytest.mark.parametrize("name", WEAK)
def test_a_weak_appraisal_earns_nothing_and_is_told_why(name):
    function, reason = WEAK[name]
    for key in (appraise.practice, appraise.hidden):
        outcomes = key.run(function)
        assert key.credit(outcomes) == 0
        assert reason in key.verdict(outcomes).message


def test_each_missed_standard_is_named_with_its_gap():
    table = {"price": [880, 1120], "low": [400, 1010], "high": [1400, 1210]}
    assert missed_standards(np.array([1000, 1000]), table, Tolerance()) == (
        "The typical error is 12.00%, which is 2.00 points over the limit of 10%. "
        "Coverage is 50.00%, which is 35.00 points short of the 85% required. "
        "The average width is 60.00%, which is 5.00 points over the limit of 55%."
    )


def test_meeting_a_standard_exactly_is_enough():
    table = {"price": [1100], "low": [700], "high": [1250]}
    assert missed_standards(np.array([1000]), table, Tolerance()) is None


def test_looking_prices_up_passes_the_check_but_earns_nothing():
    def look_up(train, new):
        prices = load("ames").groupby(list(new.columns))["sale_price"].mean()
        price = new.join(prices, on=list(new.columns))["sale_price"].fillna(160_000)
        return pd.DataFrame({"price": price, "low": 0.9 * price, "high": 1.1 * price})

    credits = [key.credit(key.run(look_up)) for key in (appraise.practice, appraise.hidden)]
    assert credits == [1, 0]


def test_practice_houses_are_public_and_hidden_ones_withheld():
    public, withheld = load("ames"), pd.read_csv(WITHHELD)
    assert len(public) + len(withheld) == 2930
    for key, source in [(appraise.practice, public), (appraise.hidden, withheld)]:
        for case in key.cases:
            train, new = map(decode, case.inputs)
            assert "sale_price" not in new
            assert train.index.intersection(new.index).empty
            for houses in (train, new):
                assert (houses == source.loc[houses.index, houses.columns]).all(axis=None)
