"""The investigation of 10-cause-and-effect: simulated wheat fields in fictional districts.

The numbers cannot tell a confounder from a mediator. The calendar does: a measurement made before
the district's fertiliser week guided the dose, and one made after it responded to the dose.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Investigation

ROWS = 60
WEEK_MEASURED = {"moisture": 2, "height": 6, "greenness": 10, "stems": 14}
MEAN_AND_SPREAD = {"moisture": (28, 4), "height": (22, 3), "greenness": (42, 4), "stems": (480, 40)}


def fields(rng: np.random.RandomState) -> pd.DataFrame:
    """One district. Its farmers give more either to strong fields or to weak ones."""
    week, policy = rng.choice([4, 8, 12]), rng.choice([-1, 1])
    *own_parts, whim, luck, prices = rng.normal(size=(7, 2 * ROWS))
    growth = dict(zip(WEEK_MEASURED, own_parts, strict=True))
    earlier = [name for name in growth if WEEK_MEASURED[name] < week]
    condition = sum(growth[name] for name in earlier) / np.sqrt(len(earlier))
    dose = 0.7 * (policy * condition + whim)
    for name in growth:
        if name not in earlier:
            growth[name] = 0.7 * (growth[name] + dose) + 0.2 * condition

    harvest = 6000 + rng.uniform(40, 300) * dose + 90 * luck
    for name in growth:
        slope = rng.uniform(250, 400) if name in earlier else rng.uniform(90, 150)
        harvest += slope * growth[name]
    fertiliser = 120 + 25 * dose
    measured = {name: mean + sd * growth[name] for name, (mean, sd) in MEAN_AND_SPREAD.items()}
    profit = 0.2 * harvest - 1.5 * fertiliser - 400 + 15 * prices
    columns = {"week": week, "fertiliser": fertiliser, **measured, "harvest": harvest}
    return pd.DataFrame(columns | {"profit": profit}).round().astype(int)


def measured_earlier(data: pd.DataFrame) -> list[str]:
    return [name for name, week in WEEK_MEASURED.items() if week < data["week"].iloc[0]]


def adjusting_for(data: pd.DataFrame, controls: list[str]) -> dict[str, Any]:
    effect, low, high = reference.adjusted_effect(data, "fertiliser", "harvest", controls)
    bias = reference.slope(data["fertiliser"], data["harvest"]) - effect
    return {"controls": set(controls), "effect": effect, "interval": (low, high), "bias": bias}


def analysis(data: pd.DataFrame) -> dict[str, Any]:
    return adjusting_for(data, measured_earlier(data))


findings = Investigation(
    fields,
    analysis,
    rows=ROWS,
    options={"controls": [*WEEK_MEASURED, "profit"]},
    hints=[
        "No fit can choose the controls for you. Start from the story, and from your `week`.",
        "Put the columns in the order in which they happened, and draw the arrows. Which could "
        "the farmer have seen before choosing the amount? Which could the fertiliser have changed?",
        "Adjust for each measurement that influenced the amount, and for nothing that came after "
        "it. Then fit again with no controls, and compare the two slopes.",
    ],
)


@findings.also_right
def by_the_omitted_variable_formula(data: pd.DataFrame) -> dict[str, Any]:
    controls = measured_earlier(data)
    b = reference.fit_ols(data[["fertiliser", *controls]], data["harvest"])
    bias = sum(b[name] * reference.slope(data["fertiliser"], data[name]) for name in controls)
    return analysis(data) | {"bias": float(bias)}


def within(data: pd.DataFrame, multiple: float) -> dict[str, Any]:
    """The analysis, with an interval of so many standard errors each way."""
    found = analysis(data)
    X = data[["fertiliser", *measured_earlier(data)]].to_numpy()
    margin = multiple * float(reference.standard_errors(X, data["harvest"])[1])
    return found | {"interval": (found["effect"] - margin, found["effect"] + margin)}


@findings.also_right
def with_a_normal_interval(data: pd.DataFrame) -> dict[str, Any]:
    return within(data, 1.96)


@findings.also_right
def with_two_standard_errors(data: pd.DataFrame) -> dict[str, Any]:
    return within(data, 2)


@findings.mistake(
    "You compared the fields as they are, but this was no experiment. What did the farmers look "
    "at when they chose the amount?"
)
def adjusts_for_nothing(data: pd.DataFrame) -> dict[str, Any]:
    return adjusting_for(data, [])


@findings.mistake(
    "You adjusted for every measurement of the field. Those made after the fertiliser was spread "
    "are mediators, and holding them fixed hides part of its effect. Look at your `week`."
)
def adjusts_for_the_mediators(data: pd.DataFrame) -> dict[str, Any]:
    return adjusting_for(data, list(WEEK_MEASURED))


def misjudging(name: str, is_earlier: bool) -> Callable[[pd.DataFrame], dict[str, Any]]:
    """The analysis of someone who puts one measurement on the wrong side of the fertiliser."""

    def mistake(data: pd.DataFrame) -> dict[str, Any]:
        controls = set(measured_earlier(data))
        if (name in controls) != is_earlier:
            raise ValueError(f"{name} is on the other side in this district")
        return adjusting_for(data, sorted(controls ^ {name}))

    mistake.__name__ = f"{'leaves_out' if is_earlier else 'adjusts_for'}_{name}"
    return mistake


for name in ("moisture", "height", "greenness"):
    findings.mistake(
        f"You left out `{name}`. It was measured before your district's `week`, so the farmers "
        "could choose the amount by it. It is a confounder, and its effect is mixed into yours."
    )(misjudging(name, is_earlier=True))

for name in ("height", "greenness", "stems"):
    findings.mistake(
        f"You adjusted for `{name}`, which was measured after your district's `week`. It is a "
        "mediator: the fertiliser changed it, so holding it fixed hides part of the effect."
    )(misjudging(name, is_earlier=False))


@findings.mistake(
    "You adjusted for every column. That gives the best fit, but not the effect. Which columns "
    "could the fertiliser itself have changed?"
)
def adjusts_for_everything(data: pd.DataFrame) -> dict[str, Any]:
    return adjusting_for(data, [*WEEK_MEASURED, "profit"])


@findings.mistake(
    "Profit depends on both the fertiliser and the harvest, so it is a collider. Among fields "
    "with the same profit, those that cost more must have grown more, whatever the fertiliser did."
)
def adjusts_for_the_collider(data: pd.DataFrame) -> dict[str, Any]:
    return adjusting_for(data, [*measured_earlier(data), "profit"])


@findings.mistake(
    "Your bias has the wrong sign. A positive bias means that the slope with no controls is too "
    "high, so subtract in the other order."
)
def reverses_the_bias(data: pd.DataFrame) -> dict[str, Any]:
    found = analysis(data)
    return found | {"bias": -found["bias"]}
