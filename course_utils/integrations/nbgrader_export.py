"""Plain `nbgrader export`, with the scores that `course export` gives."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result
from course_utils.gradebook.standings import final_results
from course_utils.lms.export import Findings
from course_utils.lms.spreadsheets import cell, write_table

COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class GradesCsv(ExportPlugin):
    """nbgrader's columns. Work without a final score is blank, where nbgrader writes 0."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            self._export({assignment.name for assignment in gradebook.assignments})
        except CourseError as error:
            self.parent.fail("%s", error)

    def _export(self, recorded: set[str]) -> None:
        course = Course(Path(self.parent.coursedir.root))
        labs, students = set(map(str, self.assignment)), set(map(str, self.student))
        names = course.lab_names()
        findings, rows = Findings(), [COLUMNS]
        for name in names:
            if name in labs or (not labs and (name in recorded or course.submitters(name))):
                lab, results = final_results(course, name)
                results = [r for r in results if r.student.id in students or not students]
                findings.list_blanks(lab, results)
                rows += [_row(lab, result) for result in results]
        findings.problems += [
            f"{name} is left out, as it is not in {course.source.name}/."
            for name in sorted((labs or recorded).difference(names))
        ]
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        write_table(path, rows)
        for message in findings.notes + findings.problems:
            self.log.warning("%s", message)


def _row(lab: Lab, result: Result) -> list[str]:
    student = result.student
    who = [student.id, student.last_name, student.first_name, student.email]
    scores = [None] * 3 if result.total is None else [result.earned, result.penalty, result.total]
    points = ["" if number is None else str(float(number)) for number in [*scores, lab.points]]
    return [*map(cell, [lab.name, result.due, result.submitted, *who]), *points]
