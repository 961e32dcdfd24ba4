"""Where each student stands in a lab: the one reading of the gradebook that all pages share."""

from collections.abc import Iterator

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Mark
from course_utils.course.rubrics import RubricLine
from course_utils.course.submissions import Upload, read_upload
from course_utils.files import valid_text
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.editions import Edition, read_editions
from course_utils.gradebook.entries import Entry, Grade, Stored, read_stored
from course_utils.gradebook.lateness import add_policy_penalties, due_date
from course_utils.gradebook.records import Result, Score, Standing, State, Student
from course_utils.gradebook.ticks import carry_over, unjudged
from course_utils.notebooks.skeleton import Item


def read_standing(
    course: Course, gradebook: Gradebook, name: str, only: str | None = None
) -> Standing:
    """A result for every student in the gradebook or in submitted/, or for `only` one of them."""
    editions, stored = read_editions(gradebook, name), read_stored(gradebook, name, only)
    due = due_date(gradebook, name)
    submitters = set(course.submitters(name))
    students = {student: Student(student) for student in submitters}
    students |= {student.id: student for student in gradebook.students()}
    can_regrade = course.has_source(name)
    chosen = students.keys() & {only} if only else students.keys()

    results = []
    for student in sorted(chosen - course.excluded):
        if student == valid_text(student):
            upload = read_upload(course, name, student) if student in submitters else None
            result = _result(students[student], stored[student], upload, editions, can_regrade)
        else:
            problem = "The name of this student's folder is not valid text. Rename it."
            result = Result(Student(valid_text(student)), State.NOT_GRADABLE, problem=problem)
        result.due = due
        results.append(result)
    add_policy_penalties(course, results, stored)
    current = (edition.lab for edition in editions.values() if edition.is_current)
    return Standing(next(current, Lab(name, [])), results)


def _result(
    student: Student,
    stored: Stored,
    upload: Upload | None,
    editions: dict[int, Edition],
    can_regrade: bool,
) -> Result:
    """Without an `upload`, the work has been archived, and what was recorded stands."""
    entry = stored.entry
    result = Result(student, State.OUT_OF_DATE if upload else State.MISSING)
    result.submitted, result.extension = stored.submitted, stored.extension
    lms_word = upload.marked_late if upload else None
    result.marked_late = bool(entry and entry.marked_late) if lms_word is None else lms_word
    if entry is None or entry.edition not in editions:
        return result
    edition = editions[entry.edition]
    if upload and upload.fingerprint != entry.fingerprint:
        return result
    if upload and can_regrade and not edition.is_current:
        result.is_superseded = True
        return result

    result.edition = edition.lab
    if entry.problem:
        result.state, result.problem = State.NOT_GRADABLE, entry.problem
        return result
    result.notes, result.rescored = entry.notes, entry.rescored
    result.scores = list(_scores(edition, entry, stored))
    if (by_hand := stored.penalty_by_hand) is not None:
        result.penalty, result.penalty_is_by_hand = by_hand, True
        result.penalty_waits = bool(entry.held_penalty and entry.held_penalty.points == by_hand)
    waits = result.penalty_waits or any(score.points is None for score in result.scores)
    result.state = State.AWAITING_MARKS if waits else State.GRADED
    return result


def _scores(edition: Edition, entry: Entry, stored: Stored) -> Iterator[Score]:
    for item in edition.lab.items:
        mark = entry.marks.get(item.key)
        if mark is None or (mark.score is None and item.key not in stored.grades):
            continue  # Archived work is not marked on a question that was added or removed later.
        yield _score(item, mark, stored, edition.rubrics.get(item.key, []))


def _score(item: Item, mark: Mark, stored: Stored, rubric: list[RubricLine]) -> Score:
    grade, outlived = stored.grades.get(item.key, Grade()), stored.outlived(item)
    comment = "" if outlived else stored.comment_on(item)
    if outlived and outlived.points and not item.points:
        return Score(item, mark, 0, comment)  # Taking a question's points away drops it.
    entry = stored.entry
    if entry and item.key in entry.dropped.keys() & entry.seen.keys() and not grade.is_by_hand:
        return Score(item, mark, 0)
    points = mark.score if grade.manual_score is None else grade.manual_score
    if points is None and not item.points:
        points = 0
    marking = stored.marking_of(item)
    has_new_lines = bool(item.points and marking.judged and unjudged(marking.judged, rubric))
    if points is None or (outlived and grade.is_by_hand) or has_new_lines:
        return Score(
            item,
            mark,
            None,
            comment,
            outlived,
            is_flagged=marking.is_flagged,
            has_new_lines=has_new_lines,
        )
    extra_credit = grade.extra_credit or 0
    return Score(
        item,
        mark,
        points + extra_credit,
        comment,
        outlived,
        ticks=tuple(carry_over(marking.judged, rubric)),
        marker=marking.marker if grade.is_by_hand else "",
        is_flagged=marking.is_flagged,
        extra_credit=extra_credit,
        is_overridden=mark.score is not None and points != mark.score,
    )
