"""The standards refuse weak models and lookups, and say why. Sound models are right answers."""

import importlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from course_utils import reference
from course_utils.exercises.private import declared, inside
from course_utils.lab import load
from course_utils.lab.values import decode

with inside(Path(__file__).parents[1]):
    EXERCISES = declared()
    sound = importlib.import_module("private.right_answers")

APPRAISE = EXERCISES["appraise"]
WITHHELD = pd.read_csv(Path(__file__).with_name("ames_withheld.csv"))
WHOLE_TABLE = pd.concat([load("ames"), WITHHELD]).query("sale_condition == 'Normal'")


@pytest.fixture(scope="module")
def hidden_keys():
    return [APPRAISE.hidden(secret) for secret in ("one", "two", "three")]


def altered(change):
    return lambda train, new: change(reference.appraise(train, new))


def interval_for_the_mean(train, new):
    known, unknown = sound.prepared(train, new)
    fit = smf.ols(f"np.log(sale_price) ~ {sound.FULL}", known).fit()
    table = np.exp(fit.get_prediction(unknown).summary_frame(alpha=0.1))
    return table.rename(columns={"mean": "price", "mean_ci_lower": "low", "mean_ci_upper": "high"})


def drops_unseen(train, new):
    return reference.appraise(train, new[new.neighborhood.isin(train.neighborhood)])


def ignores_unseen(train, new):
    return smf.ols("np.log(sale_price) ~ neighborhood", train).fit().predict(new)


WEAK = {
    "a constant": (sound.log_model("1"), "typical error"),
    "area alone": (sound.log_model("log_area"), "typical error"),
    "area alone, narrowed": (sound.log_model("log_area", level=0.6), "Coverage"),
    "place alone": (sound.log_model("neighborhood"), "typical error"),
    "area and age": (sound.log_model("log_area + age"), "average width"),
    "area and place": (sound.log_model("log_area + neighborhood"), "average width"),
    "70% intervals": (sound.log_model(sound.FULL, level=0.7), "Coverage"),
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
def test_a_weak_appraisal_earns_nothing_and_is_told_why(name, hidden_keys):
    function, reason = WEAK[name]
    for key in (APPRAISE.practice, hidden_keys[0]):
        outcomes = key.run(function)
        assert key.credit(outcomes) == 0
        assert reason in key.verdict(outcomes).message


def looked_up(houses):
    facts = list(houses.columns.drop("sale_price", errors="ignore"))
    prices = WHOLE_TABLE.groupby(facts)["sale_price"].mean().rename("listed")
    return houses.join(prices, on=facts)


def with_margin(price):
    """The widest intervals that the standards allow."""
    return pd.DataFrame({"price": price, "low": 0.77 * price, "high": 1.3 * price})


def plain_lookup(train, new):
    return with_margin(looked_up(new).listed)


def rescaled_lookup(train, new):
    factor = np.median(train.sale_price / looked_up(train).listed)
    return with_margin(factor * looked_up(new).listed)


def refitted_lookup(train, new):
    fit = smf.ols("np.log(sale_price) ~ np.log(listed)", looked_up(train)).fit()
    return with_margin(np.exp(fit.predict(looked_up(new))))


@pytest.mark.parametrize("lookup", [plain_lookup, rescaled_lookup, refitted_lookup])
def test_looking_prices_up_passes_the_check_but_earns_nothing(lookup, hidden_keys):
    assert APPRAISE.practice.credit(APPRAISE.practice.run(lookup)) == 1
    for key in hidden_keys:
        outcomes = key.run(lookup)
        assert key.credit(outcomes) == 0
        assert "typical error" in key.verdict(outcomes).message


def test_prices_differ_between_courses_and_a_models_errors_do_not(hidden_keys):
    cases = [key.cases[0] for key in hidden_keys]
    assert len({case.answer.sum() for case in cases}) == len(cases)
    first, *others = (
        np.sort(reference.appraise(*map(decode, case.inputs)).price / case.answer) for case in cases
    )
    for ratios in others:
        np.testing.assert_allclose(ratios, first, rtol=1e-4)


def test_practice_houses_are_public_and_hidden_ones_withheld(hidden_keys):
    public = load("ames")
    assert len(public) + len(WITHHELD) == 2930
    for key, source in [(APPRAISE.practice, public), (hidden_keys[0], WITHHELD)]:
        train, new = map(decode, key.cases[0].inputs)
        assert "sale_price" not in new
        assert train.index.intersection(new.index).empty
        for houses in (train[new.columns], new):
            assert (houses == source.loc[houses.index, houses.columns]).all(axis=None)


@pytest.mark.parametrize(
    ("name", "unlabel", "reason"),
    [
        ("pool_rare", lambda labels: labels.reset_index(drop=True), "index is not the input's"),
        ("ratio_study", lambda table: table.reset_index(drop=True), "need their names"),
    ],
)
def test_right_values_need_the_labels_that_the_docstring_promises(name, unlabel, reason):
    exercise = EXERCISES[name]
    key = exercise.hidden("one")
    outcomes = key.run(lambda *inputs: unlabel(exercise.reference(*inputs)))
    assert key.credit(outcomes) == 0
    assert reason in key.verdict(outcomes).message
