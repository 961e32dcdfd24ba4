"""Keeping nbgrader's scores equal to what their ticks are worth."""

import dataclasses

from course_utils.course.labs import Lab
from course_utils.course.rubrics import RubricLine
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.entries import read_stored
from course_utils.gradebook.markings import save_marking
from course_utils.gradebook.ticks import unjudged, worth


def rescore(
    gradebook: Gradebook,
    edition: int,
    lab: Lab,
    rubrics: dict[str, list[RubricLine]],
    only: str | None = None,
) -> int:
    """Rescore the work that an edition graded, or `only` one student's. Count the changes."""
    changed = 0
    for student, stored in read_stored(gradebook, lab.name, only).items():
        if stored.entry is None or stored.entry.edition != edition:
            continue
        for item in lab.items:
            marking, rubric = stored.marking_of(item), rubrics.get(item.key)
            if not (marking.judged and rubric):
                continue
            place = (lab.name, student, item.key)
            score = worth(marking.judged, rubric, item.points)
            if score != marking.score:
                changed += 1
                gradebook.update_cell("grade", *place, manual_score=score)
                marking = dataclasses.replace(marking, score=score)
                save_marking(gradebook, *place, marking)
            waits = bool(unjudged(marking.judged, rubric))
            if item.key not in stored.entry.seen and waits != stored.grades[item.key].needs_marker:
                gradebook.update_cell("grade", *place, needs_manual_grade=waits)
    return changed
