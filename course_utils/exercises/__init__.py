"""Declaring a question of any kind, and the hidden tests' `grade`."""

from course_utils.exercises.exercise import AXES, Exercise, Inputs, Target, Then
from course_utils.exercises.hidden import grade
from course_utils.exercises.investigation import Investigation
from course_utils.exercises.variables import Between, Choice, Value
from course_utils.lab.rules import Standards

__all__ = [
    "AXES",
    "Between",
    "Choice",
    "Exercise",
    "Inputs",
    "Investigation",
    "Standards",
    "Target",
    "Then",
    "Value",
    "grade",
]
