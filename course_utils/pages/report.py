"""One page that tells the instructor what to reteach."""

from collections import Counter
from pathlib import Path
from statistics import fmean

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import write_whole
from course_utils.gradebook.records import Result, State, Student
from course_utils.gradebook.standings import shared_ids
from course_utils.pages.analysis import Analysis, histogram, summary
from course_utils.pages.markers import leanings, shared_questions
from course_utils.pages.rendering import duration, environment, prose_answers
from course_utils.pages.similar.pairs import similar_work

# By reason: each student to whom it applies, with the particulars.
Concerns = dict[str, list[tuple[Student, str]]]
# The one reason that needs no following up.
NOTES = "Graded, with notes"


def write_report(course: Course, lab: Lab, results: list[Result]) -> Path:
    lab = _commonest_edition(results) or lab
    analysis = Analysis(lab, results)
    names = Counter(result.student.name for result in results)
    shared = shared_questions(analysis.answers)
    concerns = _concerns(results, analysis)
    pages = environment()
    pages.filters |= {
        "name": lambda s: s.name if names[s.name] == 1 else f"{s.name} ({s.id})",
        "mean": fmean,
        "percent": "{:.0%}".format,
        "signed": lambda number: f"{number:z.2f}".replace("-", "−"),
    }
    page = pages.get_template("report.html").render(
        course=course,
        lab=lab,
        results=results,
        analysis=analysis,
        summary=summary,
        histogram=histogram,
        prose=prose_answers(lab),
        flagged=[(r.student, score) for r in results for score in r.scores if score.is_flagged],
        shared_questions=shared,
        leanings=leanings(shared),
        similar=similar_work(lab, results),
        concerns=concerns,
        to_follow_up={who for reason in concerns.keys() - {NOTES} for who, _ in concerns[reason]},
    )
    write_whole(path := course.root / "reports" / f"{lab.name}.html", page)
    return path


def _commonest_edition(results: list[Result]) -> Lab | None:
    """Archived work keeps the edition that graded it, so a class can have several."""
    editions = [result.edition for result in results if result.scores]
    counts = Counter(map(id, editions))
    return max(editions, key=lambda edition: counts[id(edition)], default=None)


def _concerns(results: list[Result], analysis: Analysis) -> Concerns:
    """Who needs the instructor's attention, the most pressing reason first."""
    counted = {result.student for result in analysis.graded}
    concerns = {
        "Could not be graded": [(r.student, r.problem) for r in results if r.problem],
        "Waiting for `course grade`": [
            (r.student, "") for r in results if r.state is State.OUT_OF_DATE
        ],
        "To be marked again": [(r.student, item.title) for r in results for item in r.to_remark],
        "Lateness to decide": [(r.student, what) for r in results for what in r.to_decide],
        "Left out of the figures, as graded on another edition": [
            (r.student, f"{r.earned:g} of {r.out_of:g}")
            for r in results
            if r.scores and r.student not in counted
        ],
        "Drew their own data by the same id as another student": [
            (student, seed) for seed, users in shared_ids(results).items() for student in users
        ],
        "Not submitted": [(r.student, "") for r in results if r.state is State.MISSING],
        "Late": [(r.student, _lateness(r)) for r in results if r.is_late],
        "Under half marks": [
            (who, f"{total:g} of {analysis.out_of:g}") for who, total in analysis.under_half
        ],
        "Code that had to be stopped": [(r.student, why) for r in results for why in r.stoppages],
        NOTES: [(r.student, " ".join(r.notes)) for r in results if r.notes],
    }
    return {reason: students for reason, students in concerns.items() if students}


def _lateness(result: Result) -> str:
    late = f"By {duration(result.late_by)}" if result.late_by else "According to the LMS"
    return f"{late}, with a penalty of {result.penalty:g}" if result.penalty else late
