"""The exercise declarations, one module a lab, and the hidden tests' `grade`."""

from course_utils.exercises.exercise import AXES, Exercise, Target
from course_utils.exercises.hidden import declared, grade

__all__ = ["AXES", "Exercise", "Target", "declared", "grade"]
