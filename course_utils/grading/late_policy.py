"""A late policy for nbgrader's `AssignLatePenalties.plugin_class`."""

import math
from datetime import timedelta

from nbgrader.plugins import BasePlugin
from traitlets import Float


class PercentPerDay(BasePlugin):
    """Take a share of the score for each day, or part of a day, past the due date."""

    percent = Float(10, min=0, max=100).tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, seconds_late: float) -> float:
        days = math.ceil(timedelta(seconds=seconds_late) / timedelta(days=1))
        return score * days * self.percent / 100
