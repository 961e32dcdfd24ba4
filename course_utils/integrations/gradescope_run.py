"""What `run_autograder` runs in Gradescope's /autograder: one submission to results.json."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from course_utils.building.cache import load_lab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment, Mark
from course_utils.course.submissions import read_upload
from course_utils.files import write_whole
from course_utils.grading.assessing import Assessor
from course_utils.grading.confining import open_sandbox
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.sandbox.interface import KernelFault


def run(root: Path, lab_name: str) -> None:
    course = Course(root / "source" / "course")
    lab = load_lab(course, lab_name)
    with tempfile.TemporaryDirectory() as submitted:
        course.submitted = Path(submitted)
        shutil.copytree(root / "submission", course.submitted / "student" / lab.name, symlinks=True)
        with open_sandbox(course) as sandbox:
            found = Assessor(course, lab, sandbox).assess(read_upload(course, lab.name, "student"))
    write_whole(root / "results" / "results.json", json.dumps(_results(lab, found), indent=1))


def _results(lab: Lab, found: Assessment) -> dict[str, Any]:
    if found.problem:
        # Results must have a score, and without results the student would not learn the cause.
        advice = "Gradescope needs a number, so it shows 0. That is not a mark: submit again."
        return {"score": 0, "output": f"Not graded. {found.problem}\n{advice}"}
    tests = [_test(item, found.marks[item.key]) for item in lab.items]
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 2),
        "output": "\n".join(found.notes),
        "tests": tests,
    }


def _test(item: Item, mark: Mark) -> dict[str, Any]:
    test = {"name": item.title, "output_format": "text"}
    if not item.points:
        # With neither a score nor a status, Gradescope shows it as neither passed nor failed.
        return test | {"output": _paragraphs("Not counted.", mark.message, mark.details)}
    if item.kind is Kind.MANUAL:
        waiting = f"To be marked by hand, out of {item.points:g}."
        return test | {"output": _paragraphs(waiting, mark.answer or mark.message)}
    if item.variable:
        # Students may submit again and again, which would find such an answer by trial.
        test["visibility"] = "after_published"
    lost_points = (mark.score or 0) < item.points
    reread = f"Reread this part of the lesson: {item.section}"
    return test | {
        "score": mark.score,
        "max_score": item.points,
        "status": "failed" if lost_points else "passed",
        "output": _paragraphs(
            f"A common mistake. {mark.message}" if mark.mistake else mark.message,
            mark.details,
            reread if lost_points and item.section else "",
        ),
    }


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


if __name__ == "__main__":
    try:
        run(Path.cwd(), sys.argv[1])
    except (CourseError, KernelFault) as error:
        # With no results, Gradescope reports that the autograder failed, and shows staff this.
        sys.exit(str(error))
