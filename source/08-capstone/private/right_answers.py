"""Other right answers to 08-capstone."""

import math
import statistics
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor

from course_utils import reference


def market_sales__query(houses, max_area):
    return houses.query("sale_condition == 'Normal' and gr_liv_area <= @max_area")


def market_sales__fresh_index(houses, max_area):
    out = (houses.sale_condition != "Normal") | (houses.gr_liv_area > max_area)
    return houses.drop(houses.index[out]).reset_index(drop=True)


def house_features__row_by_row(houses):
    return pd.DataFrame(
        {
            "baths": row["full_bath"] + row["half_bath"] / 2,
            "age": row["year_sold"] - row["year_built"],
            "log_area": math.log(row["gr_liv_area"]),
            "log_lot": math.log(row["lot_area"]),
            **row,
        }
        for row in houses.to_dict("records")
    )


def house_features__eval(houses):
    added = houses.eval("age = year_sold - year_built\nbaths = full_bath + half_bath / 2")
    logs = np.log(houses[["gr_liv_area", "lot_area"]]).set_axis(["log_area", "log_lot"], axis=1)
    return added.join(logs)


def pool_rare__counter(labels, train_labels, min_count):
    counts = Counter(train_labels)
    return [label if counts[label] >= min_count else "Other" for label in labels]


def pool_rare__categorical(labels, train_labels, min_count):
    counts = labels.map(train_labels.value_counts()).fillna(0)
    return labels.mask(counts < min_count, "Other").astype("category")


def out_of_fold_prices__groupby(formula, houses, folds):
    parts = [
        smf.ols(formula, houses.drop(part.index)).fit().predict(part)
        for _, part in houses.groupby(folds)
    ]
    return np.exp(pd.concat(parts).reindex(houses.index))


def out_of_fold_prices__one_design_matrix(formula, houses, folds):
    model = smf.ols(formula, houses)
    X, y = model.exog, model.endog
    fits = {k: np.linalg.lstsq(X[folds != k], y[folds != k])[0] for k in set(folds)}
    return [math.exp(row @ fits[k]) for row, k in zip(X, folds, strict=True)]


def price_intervals__by_the_formula(formula, train, new, level):
    fit = smf.ols(formula, train).fit()
    prediction = fit.get_prediction(new)
    margin = stats.t.ppf((1 + level) / 2, fit.df_resid) * np.sqrt(fit.scale + prediction.se_mean**2)
    price = np.exp(fit.predict(new))
    return pd.DataFrame(
        {"low": price / np.exp(margin), "price": price, "high": price * np.exp(margin)}
    )


def price_intervals__conf_int(formula, train, new, level):
    prediction = smf.ols(formula, train).fit().get_prediction(new)
    logs = np.column_stack([prediction.predicted_mean, prediction.conf_int(True, 1 - level)])
    return pd.DataFrame(np.exp(logs), columns=["price", "low", "high"])


def prepared(train, new, min_count=10):
    return [
        reference.house_features(houses).assign(
            neighborhood=reference.pool_rare(houses.neighborhood, train.neighborhood, min_count)
        )
        for houses in (train, new)
    ]


def log_model(terms, level=0.9, min_count=10):
    """An `appraise` built from the lab's own steps."""
    formula = f"np.log(sale_price) ~ {terms}"
    return lambda train, new: price_intervals__conf_int(
        formula, *prepared(train, new, min_count), level
    )


def dummies(train, new):
    """Every column as numbers. An unseen category gets zeros."""
    known = pd.get_dummies(train.drop(columns="sale_price"), dtype=float)
    return known, pd.get_dummies(new, dtype=float).reindex(columns=known.columns, fill_value=0)


MODEST = "log_area + age + neighborhood + total_bsmt_sf + garage_cars"
FULL = f"{MODEST} + log_lot + overall_cond + bldg_type + fireplaces"

appraise__reference = reference.appraise
appraise__basement_and_garage = log_model(MODEST)
appraise__no_neighbourhood = log_model(
    "log_area + log_lot + age + total_bsmt_sf + garage_cars + overall_cond"
)
appraise__light_pooling = log_model(FULL, min_count=2)
appraise__heavy_pooling = log_model(FULL, min_count=40)
appraise__cautious_intervals = log_model(FULL, level=0.95)
appraise__counts_as_categories = log_model(
    "log_area + np.log(age) + np.log1p(total_bsmt_sf) + neighborhood + overall_cond"
    " + C(garage_cars) + C(fireplaces) + C(full_bath) + C(bedroom_abvgr) + C(year_sold)"
)
appraise__curves_and_interactions = log_model(f"{FULL} + I(age**2) + log_area:neighborhood")


def appraise__in_dollars(train, new):
    known, unknown = prepared(train, new)
    fit = smf.wls(
        f"sale_price ~ gr_liv_area + {FULL}", known, weights=known.gr_liv_area**-2.0
    ).fit()
    low, high = np.quantile(known.sale_price / fit.fittedvalues, [0.05, 0.95])
    price = fit.predict(unknown)
    return pd.DataFrame({"price": price, "low": low * price, "high": high * price})


def appraise__every_column_with_smearing(train, new):
    X, X_new = dummies(train, new)
    fit = sm.OLS(np.log(train.sale_price), X).fit()
    table = np.exp(fit.get_prediction(X_new).summary_frame(alpha=0.1))
    price = table["mean"] * np.exp(fit.resid).mean()
    return table.assign(price=price, low=table.obs_ci_lower, high=table.obs_ci_upper)


def appraise__ridge_with_held_out_residuals(train, new):
    X, X_new = dummies(train, new)
    Z, Z_new = (((table - X.mean()) / X.std()).to_numpy() for table in (X, X_new))
    y = np.log(train.sale_price.to_numpy())
    slopes = np.linalg.solve(
        Z[:500].T @ Z[:500] + 20 * np.eye(Z.shape[1]), Z[:500].T @ (y[:500] - y.mean())
    )
    margin = np.quantile(abs(y[500:] - y.mean() - Z[500:] @ slopes), 0.9)
    logs = y.mean() + Z_new @ slopes
    return {"price": np.exp(logs), "low": np.exp(logs - margin), "high": np.exp(logs + margin)}


def appraise__neighbourhood_averages(train, new):
    per_foot = np.log(train.sale_price / train.gr_liv_area)
    means = per_foot.groupby(train.neighborhood).mean()
    known, unknown = (
        houses.assign(place=houses.neighborhood.map(means).fillna(per_foot.mean()))
        for houses in (train, new)
    )
    terms = "np.log(gr_liv_area) + place + year_built + total_bsmt_sf + garage_area + overall_cond"
    return price_intervals__conf_int(f"np.log(sale_price) ~ {terms}", known, unknown, 0.9).round()


def appraise__forest(train, new):
    X, X_new = dummies(train, new)
    y = np.log(train.sale_price)
    forest = ExtraTreesRegressor(30, bootstrap=True, oob_score=True, random_state=0).fit(X, y)
    low, high = np.quantile(y - forest.oob_prediction_, [0.05, 0.95])
    logs = forest.predict(X_new)
    return np.exp(pd.DataFrame({"price": logs, "low": logs + low, "high": logs + high}))


def ratio_study__loop(results):
    rows = {}
    for place in results["neighborhood"].unique():
        houses = list(results[results["neighborhood"] == place].itertuples())
        rows[place] = {
            "coverage": sum(h.low <= h.sale_price <= h.high for h in houses) / len(houses),
            "median_ratio": statistics.median(h.price / h.sale_price for h in houses),
            "sales": len(houses),
        }
    return pd.DataFrame(rows).T


def ratio_study__agg(results):
    table = results.eval("ratio = price / sale_price\ncovered = low <= sale_price <= high")
    return table.groupby("neighborhood").agg(
        sales=("price", "count"), median_ratio=("ratio", "median"), coverage=("covered", "mean")
    )


def plot_ratios__seaborn(y, y_hat, ax):
    table = pd.DataFrame({"appraisal": y_hat, "ratio": y_hat / y})
    sns.scatterplot(table, x="appraisal", y="ratio", ax=ax)
    ax.hlines(1, y_hat.min(), y_hat.max())


def plot_ratios__pyplot(y, y_hat, ax):
    plt.plot(y_hat, y_hat / y, ".")
    plt.plot([0, max(y_hat)], [1, 1])
    plt.xlabel("Appraisal")
    plt.ylabel("Ratio")
    plt.show()
