"""The files that an LMS takes grades from."""

from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.database import peek_gradebook
from course_utils.gradebook.records import Standing
from course_utils.lms.export.columns import grade_column
from course_utils.lms.export.matching import Matches
from course_utils.lms.export.notices import Notices
from course_utils.lms.export.scores import scores_for
from course_utils.lms.origins import Origins
from course_utils.lms.receipts import all_receipts
from course_utils.lms.rosters.roster import Person, Roster
from course_utils.lms.senders import Lms
from course_utils.lms.spreadsheets import CSV_SUFFIXES, write_csv


def write_upload(
    course: Course, standings: list[Standing], roster: Roster, path: Path, column: str | None = None
) -> Notices:
    """With no final score to upload, nothing is written and an earlier file stands."""
    if path.suffix.lower() not in CSV_SUFFIXES:
        raise CourseError(f"{roster.lms} takes only CSV, not {path.suffix}. End --output in .csv.")
    if path.exists() and path.samefile(roster.table.path):
        raise CourseError(f"That would overwrite {roster.name}. Choose another --output.")
    if len(standings) > 1 and (column or roster.lms is Lms.MOODLE):
        subject = "--column" if column else "A Moodle worksheet"
        raise CourseError(f"{subject} is for one lab. Name it: course export LAB ...")
    by_column = {grade_column(roster, standing.lab, column): standing for standing in standings}
    if len(by_column) < len(standings):
        raise CourseError("Two labs fit one column. Export one lab at a time, with --column.")

    with peek_gradebook(course) as gradebook:
        origins = Origins(gradebook, all_receipts(course))
    notices, scores = Notices(), {}
    for index, standing in by_column.items():
        matches = Matches(course, standing, roster, origins)
        if found := scores_for(standing, matches, index, notices):
            scores[index] = found
    if not scores:
        notices.problems.append("There is no score to upload, so no file was written.")
    else:
        labs = {index: standing.lab.name for index, standing in by_column.items()}
        notices.written = _write_without_blanks(roster, scores, labs, path)
    if len(notices.written) > 1:
        notices.notes.append(
            "A blank could erase a grade, so students who lack a score in some lab are in a "
            "file for each of their other labs. Upload every file."
        )
    return notices


def _write_without_blanks(
    roster: Roster, scores: dict[int, dict[Person, float]], labs: dict[int, str], path: Path
) -> list[Path]:
    """`path` has those with a score in every column. The rest go in a file for each lab."""
    complete = {
        person: [found[person] for found in scores.values()]
        for person in roster.people
        if all(person in found for found in scores.values())
    }
    write_csv(path, roster.upload(list(scores), complete))
    written = [path]
    for index, lab in labs.items():
        rest = {p: [score] for p, score in scores.get(index, {}).items() if p not in complete}
        beside = path.with_stem(f"{path.stem}-rest-of-{lab}")
        if rest:
            write_csv(beside, roster.upload([index], rest))
            written.append(beside)
        else:
            beside.unlink(missing_ok=True)  # An earlier export's, whose scores may be old.
    return written
