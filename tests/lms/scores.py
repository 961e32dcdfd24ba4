"""A lab and results in it, made up without grading anything."""

from dataclasses import replace

from course_utils.course.labs import Lab
from course_utils.course.marks import Mark, Status
from course_utils.gradebook.records import Result, Score, State
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
from tests.support import LAB

ITEM = Item("tiny", "bias", Kind.MANUAL, 27, "", "", "bias")
HEADING = Cell(id="title", kind="markdown", source="# Lab 6: Bias and variance")
TINY = Lab(LAB, [Skeleton("tiny", {}, [HEADING], {}, [ITEM])])


def scored(student, points, out_of=27):
    """None for `points` means that a marker has yet to give them."""
    score = Score(replace(ITEM, points=out_of), Mark(points, Status.RIGHT), points)
    return Result(student, State.AWAITING_MARKS if points is None else State.GRADED, scores=[score])
