"""A student's own data: the sample of a lab's populations that their id picks."""

import random
from dataclasses import dataclass
from typing import Any

import pandas as pd

from course_utils.lab.values import Json, decode

ID_VARIABLE = "student_id"

# The seeds that this notebook has asked for, oldest first.
drawn: list[str] = []


@dataclass(frozen=True)
class Populations:
    """Encoded tables. A sample takes one of them, and a row from each of its `rows` equal runs."""

    tables: list[Json]
    rows: int

    def sample(self, seed: str) -> pd.DataFrame:
        # Python promises that `random()` gives the same stream in every version. The columns'
        # names are in the seed so that two students who share a table in one lab differ in others.
        chance = random.Random(f"{seed} {self.tables[0][1]}").random
        table = decode(self.tables[int(chance() * len(self.tables))])
        run = len(table) // self.rows
        chosen = [row * run + int(chance() * run) for row in range(self.rows)]
        return table.iloc[chosen].reset_index(drop=True)


def as_seed(student_id: object) -> str:
    """Spaces, capitals and quotes around a number make no difference."""
    return " ".join(str(student_id).casefold().split())[:100]


def seed_in(namespace: dict[str, Any]) -> str:
    """The notebook's id, unless its data were drawn only with another."""
    typed = as_seed(namespace.get(ID_VARIABLE, ""))
    was_drawn_with = typed != "" and typed in drawn
    return drawn[-1] if drawn and not was_drawn_with else typed
