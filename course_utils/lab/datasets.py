"""The course's datasets. Credits and licences are in data/README.md."""

from pathlib import Path

import pandas as pd

DATA = Path(__file__).parent / "data"


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a dataset, such as `load("penguins")`."""
    names = sorted(path.stem for path in DATA.glob("*.csv"))
    if name not in names:
        raise ValueError(f"There is no dataset {name!r}. Choose from: {', '.join(names)}.")
    return pd.read_csv(DATA / f"{name}.csv")
