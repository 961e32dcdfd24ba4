"""Declaring an exercise, and the hidden tests' `grade`."""

from course_utils.exercises.exercise import AXES, Exercise, Inputs, Target
from course_utils.exercises.hidden import grade
from course_utils.lab.rules import Standards

__all__ = ["AXES", "Exercise", "Inputs", "Standards", "Target", "grade"]
