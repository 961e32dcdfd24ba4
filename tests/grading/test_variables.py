"""Values, choices and findings, from the build to the mark."""

import json
import shutil

import pandas as pd
import pytest

from course_utils.building.build import build
from course_utils.building.cache import load_lab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.standings import shared_ids
from course_utils.integrations.gradescope_run import _test as gradescope_test
from course_utils.lab import check, folder, my_data, samples
from course_utils.lab.answers import AnswerKey
from course_utils.sandbox.kernel import Kernel
from course_utils.study.workspace import Workspace
from tests.edits import cell_of
from tests.grading.small_labs import cell, course_with
from tests.support import grade, make_course, mark_of, publish_unverified, released, solved, submit

LAB = "08-kinds"
pytestmark = pytest.mark.usefixtures("shared_sandbox")
OWN_ID = "student_id = {!r}\ndata = my_data(student_id)".format
GUESSES = "findings = {'cause': 'km', 'slope': 100, 'typical': 1}"


@pytest.fixture(scope="module")
def course(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("kinds"), [LAB])
    build(course, [LAB])
    return course


def with_cell_below(notebook, source):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return notebook | {"cells": [*notebook["cells"], code | {"source": source}]}


def with_cell_above(notebook, source):
    """Above the findings, and saved with the error that it stopped at."""
    error = {"output_type": "error", "ename": "NameError", "evalue": "", "traceback": []}
    added = with_cell_below(notebook, source)["cells"][-1] | {"outputs": [error]}
    notebook["cells"].insert(notebook["cells"].index(cell_of(notebook, "findings")), added)
    return notebook


@pytest.fixture(scope="module")
def marks(course):
    def work(student_id, **answers):
        return solved(course, LAB, **{"student-id": OWN_ID(student_id)}, **answers)

    analysis = load_lab(course, LAB).notebooks[0].model_answer("findings")
    students = {
        "right": with_cell_below(work("A 17"), "data['hours'] = data['minutes'] / 60"),
        "twin": work(" a  17"),
        "blank": released(course, LAB),
        "typed": work(
            4,
            spread="spread = 6.83",
            steadier="steadier = ' b. '",
            robust="robust = 'c and a'",
            findings=analysis + "\nfindings['slope'] = float(f'{slope:.2g}')",
        ),
        "mistaken": work(
            5,
            spread="spread = np.std(times['minutes'].to_numpy())",
            steadier="steadier = 'A'",
            robust="robust = 'A'",
            findings=analysis + "\nfindings['slope'] = np.polyfit(data.minutes, data[cause], 1)[0]",
        ),
        "hedging": work(6, steadier="steadier = ['A', 'B']", spread="spread = [6.83, 7]"),
        "reused": with_cell_below(work(7), "spread = 0\nmy_data('a friend')"),
        "below": with_cell_below(work(8, spread="spread = s"), "s = times['minutes'].std()"),
        "second-guess": with_cell_below(work(9, steadier="steadier = 'A'"), "steadier = 'B'"),
        "direct": solved(course, LAB, **{"student-id": "data = my_data(10)"}),
        "copied": work(11, findings=f"data = my_data('A 17')\n{analysis}"),
        "slipped": work(13, spread="spread = times['minutes'].var()"),
        "upstream": solved(course, LAB, spread="s = 1 / 0\nspread = 1", means="means = s"),
        "halted": with_cell_above(work(14), "plot(dat)\ndata.drop(range(20), inplace=True)"),
        "corrected": with_cell_below(work(15, findings=GUESSES), analysis),
        "failed-below": with_cell_below(work(16, findings="findings = ..."), "findings = 1 / 0"),
        "broken": work(12, spread="spread = times['time'].std()"),
    }
    for student, notebook in students.items():
        submit(course, student, notebook, "kinds.ipynb", LAB)
    return grade(course, LAB)


@pytest.mark.parametrize(
    "student", ["right", "typed", "reused", "below", "direct", "halted", "corrected"]
)
def test_right_work_earns_every_point(marks, student):
    assert {score.mark.status for score in marks[student].scores} == {"right"}
    assert marks[student].earned == 9


def test_a_blank_is_not_started_and_raises_nothing(course, marks):
    assert {score.mark.status for score in marks["blank"].scores} == {"not started"}
    assert cell_of(released(course, LAB), "spread")["source"] == "spread = ..."
    assert "raise" not in json.dumps(released(course, LAB))


def test_each_mistake_is_named_and_findings_earn_their_share(marks):
    told = {score.item.name: score.mark.message for score in marks["mistaken"].scores}
    assert told == {
        "spread": "You divided by n.",
        "means": "",
        "steadier": "Van A's times vary more.",
        "robust": "And C?",
        "findings": '`findings["slope"]` is not right. Minutes are the response.',
    }
    assert marks["mistaken"].earned == 4


def test_a_general_slip_is_named_beside_the_students_own_value(marks):
    mark = mark_of(marks["slipped"], "spread")
    assert "the square of the right value" in mark.message
    assert mark.details == "your spread: 46.7"


def test_a_kernel_that_may_have_seen_a_hidden_test_is_not_quoted(course):
    key = AnswerKey.from_json(load_lab(course, LAB).hidden["means"])
    reading = key.read(pd.Series({"a secret": 1.0}))
    assert "a secret" in repr(key.verdict(reading, key.solution))
    assert "a secret" not in repr(key.verdict(reading, key.solution, quote=False))


def test_two_guesses_earn_nothing(marks):
    assert marks["hedging"].earned == 6
    assert marks["second-guess"].earned == 8


def test_a_failing_cell_is_quoted(marks):
    assert "KeyError: 'time'" in mark_of(marks["broken"], "spread").message
    assert "ZeroDivisionError" in mark_of(marks["failed-below"], "findings").message
    assert "needs failed. ZeroDivisionError" in mark_of(marks["upstream"], "means").message


def test_anothers_findings_do_not_fit_and_a_shared_id_is_reported(marks):
    assert mark_of(marks["copied"], "findings").score <= 2
    [(seed, students)] = shared_ids(list(marks.values())).items()
    assert (seed, [student.id for student in students]) == ("a 17", ["right", "twin"])


def test_checks_hold_no_answer_that_carries_points(course):
    text = (course.release / LAB / "checks.json").read_text("utf-8")
    keys = {key["name"]: key for key in json.loads(text)["exercises"]}
    assert [name for name, key in keys.items() if key["solution"]] == ["means", "robust"]
    assert not any(word in text for word in ("vary more", "divided", "response", "private"))


@pytest.fixture
def said(monkeypatch, capsys):
    """What `check` says in a lab's folder, with these variables."""
    monkeypatch.setattr(samples, "drawn", [])

    def say(place, name, **variables):
        monkeypatch.setattr(folder, "START", place)
        capsys.readouterr()
        exec(f"check({name!r})", {"check": check, **variables})
        return capsys.readouterr().out

    return say


def test_check_confirms_only_the_form_where_points_are_at_stake(course, said):
    place = course.release / LAB
    assert said(place, "steadier", steadier="A") == said(place, "steadier", steadier="B")
    assert "has the right form" in said(place, "steadier", steadier="A")
    assert said(place, "steadier", steadier="D") == said(place, "steadier", steadier="B")
    assert "should be a letter" in said(place, "steadier", steadier="the first")
    assert "is not started" in said(place, "spread", spread=...)
    assert "moves the mean" in said(place, "robust", robust="ABC")
    typo = {"cause": "kms", "slope": 1}
    assert 'Set `findings["typical"]`' in said(place, "findings", findings=typo, student_id=1)
    assert "Type your id" in said(place, "findings", findings=typo, student_id="")


def test_self_study_gives_the_verdict(course, said, tmp_path):
    Workspace(course, tmp_path).copy_labs()
    assert "vary more" in said(tmp_path / LAB, "steadier", steadier="A")
    data = my_data("me")
    cause = data.corr()["minutes"][:3].idxmax()
    slope = data[cause].cov(data["minutes"]) / data[cause].var()
    found = {"cause": cause, "slope": slope, "typical": data["minutes"].median()}
    assert "is right" in said(tmp_path / LAB, "findings", findings=found)
    assert "is not right" in said(tmp_path / LAB, "findings", findings=found | {"slope": 99})


def test_a_sample_is_the_same_everywhere_and_for_ever(course, said):
    said(course.release / LAB, "findings")
    assert my_data(" Ana ").equals(my_data("ana"))
    assert my_data("ana")["minutes"].head(3).tolist() == [11.2, 1.6, 25.2]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('np.polyfit(data["minutes"], x, 1)[0]', "analysis(data)['slope']", "passes as a right"),
        ('["km", "stops", "load"]})', '["km", "stops"]})', "cannot be judged"),
        (
            "rng.uniform(2, 9) * table[cause] + rng.normal(0, 3, 60)",
            "5 * table.km",
            "findings earn",
        ),
        ("rows=30", "rows=40", "at least 80 rows"),
        ('TIMES["minutes"].std())', "object())", "cannot be compared"),
        ('TIMES["minutes"].std())', "np.random.rand())", "different each time"),
        ('TIMES["minutes"].std())', "3e-14)", "rounding error"),
        ("rng.choice(", "rng.integers(", r"exercises.py, line \d+"),
    ],
)
def test_an_unsound_declaration_is_refused_with_its_reason(tmp_path, old, new, reason):
    course = make_course(tmp_path, [LAB])
    path = course.source / LAB / "private" / "exercises.py"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(CourseError, match=reason):
        build(course, [LAB])


def test_a_corrected_analysis_makes_a_new_edition(course, tmp_path):
    copy = make_course(tmp_path, [LAB])
    before = load_lab(copy, LAB).basis
    path = copy.source / LAB / "private" / "exercises.py"
    path.write_text(path.read_text("utf-8").replace("(x @ x)", "(x @ x + 1)"), "utf-8")
    after = load_lab(copy, LAB).basis
    assert before.keys != after.keys and before.declarations != after.declarations


def with_helper(folder, size, imports=""):
    """A course whose analysis uses `size`, with the private/ folder to write that in."""
    course = make_course(folder, [LAB])
    private = course.source / LAB / "private"
    declarations = (private / "exercises.py").read_text("utf-8").replace("(x @ x)", size)
    (private / "exercises.py").write_text(f"{imports}\n{declarations}", "utf-8")
    return course, private


@pytest.mark.parametrize("corrected", ["helpers/shift.py", "scale.txt"])
def test_so_does_a_corrected_file_that_the_analysis_uses(tmp_path, corrected):
    course, private = with_helper(tmp_path, "size(x)", imports="from .sizes import size")
    (private / "helpers").mkdir()
    (private / "__init__.py").touch()
    files = {
        "sizes.py": "from private.helpers import shift\n"
        "with open('private/scale.txt') as file: SCALE = int(file.read())\n"
        "size = lambda x: SCALE * x @ x + shift.BY",
        "helpers/shift.py": "BY = 1",
        "scale.txt": "1",
    }
    for name, text in files.items():
        (private / name).write_text(text)
    before = load_lab(course, LAB).basis
    (private / "teaching-guide.md").write_text("Lecture first.")
    assert load_lab(course, LAB).basis.keys == before.keys
    (private / corrected).write_text(files[corrected] + "0")
    assert load_lab(course, LAB).basis.keys != before.keys


def test_an_analysis_that_imports_as_it_runs_is_refused_with_the_remedy(tmp_path):
    course, private = with_helper(
        tmp_path, "import_module('private.sizes').size(x)", "from importlib import import_module"
    )
    (private / "sizes.py").write_text("size = lambda x: x @ x")
    with pytest.raises(CourseError, match="at the top of its own file"):
        build(course, [LAB])


def test_a_regrade_runs_no_analysis_that_it_need_not_and_finds_the_same(
    course, marks, tmp_path, monkeypatch
):
    def found(results):
        return {name: ([s.mark for s in r.scores], r.notes) for name, r in results.items()}

    copy = Course(shutil.copytree(course.root, tmp_path / "copy"))
    path = copy.source / LAB / "kinds.ipynb"
    notebook = json.loads(path.read_text("utf-8"))
    cell_of(notebook, "spread-test")["metadata"]["nbgrader"]["points"] += 1
    path.write_text(json.dumps(notebook), "utf-8")
    publish_unverified(copy, LAB)
    ran, run = [], Kernel.run

    def noting(kernel, step, *arguments):
        ran.append(step.source)
        return run(kernel, step, *arguments)

    monkeypatch.setattr(Kernel, "run", noting)
    assert grade(copy, LAB, student="right")["right"].earned == 10
    assert [word for word in (".std(", "findings =", "hours") if word in "".join(ran)] == [".std("]
    assert found(grade(copy, LAB)) == found(grade(copy, LAB, force=True))


def test_gradescope_withholds_the_verdicts_that_trial_and_error_would_find(marks):
    tests = {s.item.name: gradescope_test(s.item, s.mark) for s in marks["mistaken"].scores}
    withheld = [name for name, test in tests.items() if "visibility" in test]
    assert withheld == ["spread", "steadier", "findings"]


def test_a_result_may_borrow_the_name_of_an_exercises_function(tmp_path):
    def question(name, solution, graded):
        hidden = (
            f"from course_utils.exercises import grade\nfrom private import exercises\n{graded}"
        )
        test = f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        return cell(name, solution, solution=True), cell(
            f"{name}-test", test, points=1, locked=True
        )

    exercises = (
        "from course_utils.exercises import Exercise, Value\n"
        "slope = Exercise(lambda x: 2 * x, {'any': lambda rng: (rng.normal(),)})\n"
        "steepness = Value(lambda: 7.0)"
    )
    cells = [
        *question("slope", "def slope(x):\n    return 2 * x", "grade(slope, exercises.slope)"),
        *question("steepness", "steepness = 7", "grade('steepness', exercises.steepness)"),
    ]
    course = course_with(tmp_path, "names", cells, exercises)
    work = solved(course, "names", steepness="steepness = slope + 1")
    work["cells"].insert(2, with_cell_below(work, "slope = slope(3)")["cells"][-1])
    submit(course, "ada", work, "names.ipynb", "names")
    assert grade(course, "names")["ada"].earned == 2
