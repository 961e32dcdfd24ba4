"""Extensions and late penalties, kept where nbgrader keeps them."""

from datetime import timedelta

from course_utils.building.cache import load_lab
from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.gradebook.database import Gradebook, open_gradebook, stored_time
from course_utils.gradebook.records import Result
from course_utils.gradebook.results import EPOCH, read_results


def apply_late_policy(
    course: Course, gradebook: Gradebook, lab: Lab, results: list[Result]
) -> None:
    """Work penalties out afresh, since marks, due dates and extensions change after grading."""
    late = [result for result in results if result.scores and result.late_by]
    if late and (course.config.AssignLatePenalties or course.config.LateSubmissionPlugin):
        from nbgrader.preprocessors import AssignLatePenalties

        step = AssignLatePenalties(config=course.config)
        policy = step.plugin_class(parent=step)
        for result in late:
            seconds = result.late_by.total_seconds()
            penalty = policy.late_submission_penalty(result.student.id, result.earned, seconds)
            result.penalty = round(min(max(penalty or 0, 0), result.earned), 2)
    # nbgrader adds up a penalty for each notebook, so each carries an equal share.
    share = """
        UPDATE submitted_notebook SET late_submission_penalty = :share
        WHERE late_submission_penalty IS NOT :share AND assignment_id = :submission
    """
    with gradebook.db:
        gradebook.db.executemany(
            share,
            [
                {
                    "share": result.penalty / len(lab.notebooks) or None,
                    "submission": gradebook.submission(lab, result.student.id),
                }
                for result in results
                if result.scores
            ],
        )


def extend(course: Course, name: str, student: str, extension: timedelta) -> None:
    """Give a student this long past the due date, in place of any earlier extension."""
    with course.lock(), open_gradebook(course, [lab := load_lab(course, name)]) as gradebook:
        results = {result.student.id: result for result in read_results(course, gradebook, lab)}
        if student not in results:
            raise CourseError(f"There is no student {student!r}. `course export` lists their ids.")
        if results[student].due is None:
            raise CourseError(
                f"{name} has no due date. Set one: nbgrader db assignment add {name} --duedate=..."
            )
        stored = stored_time(EPOCH + extension) if extension else None
        with gradebook.db:
            update = "UPDATE submitted_assignment SET extension = ? WHERE id = ?"
            gradebook.db.execute(update, [stored, gradebook.submission(lab, student)])
