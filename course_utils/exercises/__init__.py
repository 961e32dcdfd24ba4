"""Declaring an exercise, and the hidden tests' `grade`."""

from course_utils.exercises.exercise import AXES, Exercise, Inputs, Target
from course_utils.exercises.hidden import grade

__all__ = ["AXES", "Exercise", "Inputs", "Target", "grade"]
