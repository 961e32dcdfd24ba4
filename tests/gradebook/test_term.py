"""A whole term in a random order, against a simple model of the right grades."""

import csv
import json
import math
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from course_utils.building.build import build, current_labs
from course_utils.course.errors import CourseError
from course_utils.course.folder import SECRET_FILE, Course
from course_utils.gradebook import lateness
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.standings import submitted_results
from course_utils.grading import batch
from course_utils.lms.export.table import write_grades
from course_utils.lms.intake.collect import collect
from tests.edits import delete
from tests.support import (
    LAB,
    LATE_POLICY,
    RIGHT_BIAS,
    WRONG_BIAS,
    edit_source,
    make_course,
    mark_by_hand,
    set_points,
    solved,
    submit,
)

DUE = datetime(2030, 3, 1, 12)
TEST, QUESTION = "bias-test", "what-changed"
STUDENTS = st.sampled_from(["ada", "bo"])
TEXTS = st.sampled_from(["Two.", "One."])
HOURS = st.sampled_from([1, 10, 25])
USUALLY = st.sampled_from([True, True, False])


@dataclass(frozen=True)
class Work:
    """`number` makes each submission a new one."""

    number: int
    is_right: bool
    text: str


@dataclass
class Student:
    """`marks` has, by item, what a marker saw and the points and extra credit that they gave."""

    handed_in: Work | None = None
    time: datetime = DUE - timedelta(hours=12)
    graded: tuple[Work, dict, datetime] | None = None
    marks: dict = field(default_factory=dict)
    extension: int = 0

    def sees(self, item):
        work, points, _ = self.graded
        return (work.is_right if item == TEST else work.text), points[item]

    def points(self, item):
        work, points, _ = self.graded
        automatic = points[item] * work.is_right if item == TEST else None
        saw, given, extra = self.marks.get(item, (None, None, 0))
        if saw and saw != self.sees(item):
            return 0 if saw[1] and not points[item] else None
        if given is None and automatic is None:
            return None if points[item] else 0
        return (automatic if given is None else given) + extra

    def total(self):
        points = [self.points(TEST), self.points(QUESTION)]
        if None in points:
            return None
        time = self.graded[2]
        days_late = max(math.ceil((time - DUE) / timedelta(days=1)) - self.extension, 0)
        return sum(points) * (1 - days_late / 10)


class Term(RuleBasedStateMachine):
    def __init__(self, template, patch):
        super().__init__()
        self.folder, self.patch = Path(tempfile.mkdtemp()), patch
        self.root = shutil.copytree(template.root, self.folder / "course")
        self.students = {"ada": Student(), "bo": Student()}
        self.source = self.built = {TEST: 2, QUESTION: 3}
        self.steps = 0

    def teardown(self):
        shutil.rmtree(self.folder)

    @property
    def course(self):
        return Course(self.root)

    def notebook(self, name, is_right, text):
        self.steps += 1
        self.students[name].handed_in = Work(self.steps, is_right, text)
        code = RIGHT_BIAS if is_right else WRONG_BIAS
        notebook = solved(self.course, bias=code, **{QUESTION: text})
        notebook["metadata"]["saved"] = self.steps
        return notebook

    @initialize(is_right=st.booleans(), hours=HOURS)
    def begin(self, is_right, hours):
        for name in self.students:
            self.resubmit(name, is_right, "One.", hours, then_grade=True)
            self.mark(name, QUESTION, 2, 0)

    @rule(name=STUDENTS, is_right=st.booleans(), text=TEXTS, hours=HOURS, then_grade=USUALLY)
    def resubmit(self, name, is_right, text, hours, then_grade):
        shutil.rmtree(self.course.submitted / name, ignore_errors=True)
        submit(self.course, name, self.notebook(name, is_right, text))
        self.students[name].time += timedelta(hours=hours)
        submit(self.course, name, f"{self.students[name].time} UTC", "timestamp.txt")
        if then_grade:
            self.grade(force=False)

    @rule(name=STUDENTS, is_right=st.booleans(), text=TEXTS)
    def collect_with_no_time(self, name, is_right, text):
        notebook = self.notebook(name, is_right, text)
        (download := self.folder / f"download-{self.steps}").mkdir()
        (download / f"{name}.ipynb").write_text(json.dumps(notebook))
        collect(self.course, LAB, download)

    @rule(force=st.booleans())
    def grade(self, force):
        course = self.course
        [graded] = batch.grade(course, current_labs(course, [LAB]), force=force, trusted=True)
        self.built = self.source
        stale = []
        for name, student in self.students.items():
            if student.handed_in:
                now = student.handed_in, self.built, student.time
                if force or student.graded != now:
                    stale.append(name)
                student.graded = now
        assert graded.fresh == stale

    @rule(
        name=STUDENTS,
        item=st.sampled_from([QUESTION, TEST]),
        given=st.sampled_from([1, 0, None]),
        extra=st.sampled_from([0, 0.5]),
    )
    def mark(self, name, item, given, extra):
        student = self.students[name]
        if given is None and item == QUESTION:
            return
        mark_by_hand(self.course, name, item, given, extra=extra or None)
        student.marks[item] = (student.sees(item), given, extra)
        if given is None and not extra:
            del student.marks[item]

    @rule(item=st.sampled_from([TEST, QUESTION]), points=st.sampled_from([0, 2, 3]), now=USUALLY)
    def correct(self, item, points, now):
        set_points(self.course, item, points)
        self.source = self.source | {item: points}
        if now:
            build(self.course, [LAB])
            self.built = self.source

    @rule()
    def reword(self):
        self.steps += 1
        edit_source(self.course, lambda lab: lab["cells"][0].update(source=f"# Take {self.steps}"))

    @rule(name=STUDENTS)
    def archive(self, name):
        student = self.students[name]
        if student.handed_in == student.graded[0]:
            shutil.rmtree(self.course.submitted / name)
            student.handed_in = None

    @rule(name=STUDENTS, days=st.sampled_from([0, 1, 2]))
    def extend(self, name, days):
        with open_gradebook(self.course) as gradebook:
            lateness.extend(self.course, gradebook, LAB, name, timedelta(days=days))
        self.students[name].extension = days

    @rule()
    def upgrade(self):
        """The package's code changes, and so do the hidden inputs that it draws."""
        self.steps += 1
        release = str(self.steps)
        for module in ("building.cache", "grading.grader"):
            self.patch.setattr(f"course_utils.{module}.digest_package", lambda name: release)
        (self.root / SECRET_FILE).write_text(release)
        self.grade(force=False)

    @invariant()
    def the_export_is_right_and_changes_nothing(self):
        course, path = self.course, self.folder / "grades.csv"
        current = {
            name: student
            for name, student in self.students.items()
            if student.handed_in in (None, student.graded[0])
        }
        if any(
            student.handed_in and student.graded[1] != self.built for student in current.values()
        ):
            with pytest.raises(CourseError, match="has been corrected"):
                submitted_results(course, LAB)
            return
        path.unlink(missing_ok=True)
        before = course.gradebook.read_bytes()
        write_grades(course, submitted_results(course, LAB), path)
        assert course.gradebook.read_bytes() == before
        with path.open(encoding="utf-8-sig") as file:
            rows = [row for row in csv.DictReader(file) if row["score"]]
        exported = {row["student_id"]: float(row["score"]) for row in rows}
        right = {name: student.total() for name, student in current.items()}
        assert exported == pytest.approx(
            {n: total for n, total in right.items() if total is not None}
        )
        for row in rows:
            assert float(row["max_score"]) == sum(current[row["student_id"]].graded[1].values())


def test_a_term(tmp_path, shared_sandbox, monkeypatch):
    def keep_two_items(notebook):
        for name in ("variance", "mse", "plot_predictions"):
            delete(delete(notebook, name), f"{name}-test")
        delete(notebook, "two-biases")

    course = make_course(tmp_path, settings=LATE_POLICY)
    edit_source(course, keep_two_items)
    build(course, [LAB])
    with open_gradebook(course) as gradebook:
        lateness.set_due_date(gradebook, LAB, DUE)
    run_state_machine_as_test(
        lambda: Term(course, monkeypatch),
        settings=settings(max_examples=12, stateful_step_count=25, phases=["generate"]),
    )
