"""Plain `nbgrader export`, with the scores that `course export` gives."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from course_utils.building.corrections import waiting_corrections
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result
from course_utils.gradebook.standings import exportable_standings
from course_utils.lms.export.groups import by_member
from course_utils.lms.export.notices import Notices
from course_utils.lms.spreadsheets import cell, write_csv

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class GradesCsv(ExportPlugin):
    """nbgrader's columns. Work without a final score is blank, where nbgrader writes 0."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            self._export()
        except CourseError as error:
            self.parent.fail("%s", error)

    def _export(self) -> None:
        course = Course(Path(self.parent.coursedir.root))
        labs, students = set(map(str, self.assignment)), set(map(str, self.student))
        standings = exportable_standings(course, labs)
        notices, rows = Notices(problems=waiting_corrections(course, standings)), [COLUMNS]
        for lab, results in standings:
            people = [result for result, _ in by_member(course, lab, results)]
            results = [r for r in people if r.student.id in students or not students]
            notices.list_blanks(lab, results)
            rows += [_row(lab, result) for result in results]
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        write_csv(path, rows)
        for message in notices.notes + notices.problems:
            self.log.warning("%s", message)


def _row(lab: Lab, result: Result) -> list[str]:
    student = result.student
    who = [student.id, student.last_name, student.first_name, student.email]
    scores = [None] * 3 if result.total is None else [result.earned, result.penalty, result.total]
    out_of = result.out_of if result.scores else lab.points
    points = ["" if number is None else str(float(number)) for number in [*scores, out_of]]
    return [*map(cell, [lab.name, result.due, result.submitted, *who]), *points]
