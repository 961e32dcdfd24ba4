"""All that a student gets: checks, hints, data and sliders."""

from course_utils.lab.checks import check, check_all, failing_input, ready
from course_utils.lab.datasets import load
from course_utils.lab.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, slider, use_course_style
from course_utils.lab.hints import hint, model_answer, solution
from course_utils.lab.variables import my_data

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "check",
    "check_all",
    "failing_input",
    "hint",
    "load",
    "model_answer",
    "my_data",
    "ready",
    "slider",
    "solution",
    "use_course_style",
]
