"""A build releases only what it has verified."""

import json
import re
import shutil

import pytest
from nbgrader.converters import GenerateAssignment

from course_utils.building.build import build, current_labs
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from tests.edits import add, cell_of, change, new_cell
from tests.grading.small_labs import cell, notebook
from tests.support import (
    LAB,
    NOTEBOOK,
    OTHER_LAB,
    WRONG_BIAS,
    configure,
    contents,
    edit_source,
    make_course,
)

pytestmark = pytest.mark.usefixtures("shared_sandbox")


@pytest.fixture(scope="module")
def built_once(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("course"), [LAB, OTHER_LAB])
    build(course, course.lab_names())
    return course


@pytest.fixture
def course(built_once, tmp_path):
    return Course(shutil.copytree(built_once.root, tmp_path / "course"))


def release_text(course, lab=LAB):
    return "".join(data.decode() for data in contents(course.release / lab).values())


def replace(grade_id, old, new):
    def edit(notebook):
        cell = cell_of(notebook, grade_id)
        assert re.search(old, cell["source"])
        cell["source"] = re.sub(old, new, cell["source"])

    return edit


def declare(extra):
    """Judge `bias` by an exercise of the instructor's own, made from `extra`."""
    code = f"from course_utils.exercises import Exercise\n{extra}\ngrade(bias, against=mine)"
    return replace("bias-test", r"grade\(bias.*", code)


def show_the_solution(notebook):
    add(notebook, re.sub(".*###.*", "", cell_of(notebook, "mse")["source"]))
    notebook["cells"][2]["id"] = "example"


CASES = "mine = Exercise(reference.bias, cases={'a': lambda rng: tuple(rng.normal(size=(2, 5)))})\n"
FAULTS = {
    "lower-case-tests": (
        replace("bias-test", "### (.*) HIDDEN TESTS", lambda m: m[0].lower()),
        "mistyped marker",
    ),
    "no-markers": (replace("bias-test", "###.*", ""), "course_utils import reference"),
    "unclosed-solution": (replace("bias", "### END SOLUTION", ""), "no end solution"),
    "solution-in-the-lesson": (show_the_solution, "holds the solution of mse"),
    "unmarked-model-answer": (lambda n: change(n, "what-changed", metadata={}), "Rubric"),
    "wrong-solution": (
        lambda n: change(n, "bias", source=WRONG_BIAS),
        "your own solution fails bias-test",
    ),
    "assert-beside-grade": (
        replace("bias-test", "### END", "assert bias(1, 1) == 0\n### END"),
        "cell of their own",
    ),
    "harmless-mistake": (
        declare(CASES + "mine.mistake('!')(lambda y, p: (p - y).mean())"),
        "passes as a right bias",
    ),
    "twin-mistakes": (
        declare(
            CASES
            + (
                "def a(y, p): return 1\ndef b(y, p): return 1\n"
                "mine.mistake('a')(a)\nmine.mistake('b')(b)"
            )
        ),
        "tells the mistakes b and a",
    ),
    "constant-answer": (
        declare("mine = Exercise(reference.bias, cases={'a': lambda rng: ([1], [2])})"),
        "a constant earns",
    ),
    "broken-inputs": (
        declare("mine = Exercise(reference.bias, cases={'a': lambda rng: ([1], [])})"),
        "y_hat is empty",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_lab_is_refused_and_the_release_is_left_alone(course, fault):
    before = contents(course.release)
    edit, message = FAULTS[fault]
    edit_source(course, edit)
    with pytest.raises(CourseError, match=message) as refusal:
        build(course, [LAB], unverified=True)
    assert "\n" not in str(refusal.value)
    assert contents(course.release) == before


def test_a_spare_copy_of_the_notebook_is_suspected(course):
    shutil.copy(course.source / LAB / NOTEBOOK, course.source / LAB / "tiny-Copy1.ipynb")
    with pytest.raises(CourseError, match="any spare copy of this notebook"):
        build(course, [LAB])


def test_a_paired_script_is_refused(course):
    (course.source / LAB / "tiny.py").write_text("    ### BEGIN SOLUTION\n    return 1\n")
    with pytest.raises(CourseError, match=r"tiny\.py would show"):
        build(course, [LAB])


def test_another_right_answer_must_pass(course):
    path = course.source / LAB / "private" / "right_answers.py"
    path.write_text("def bias__means(y, y_hat):\n    return y_hat.mean() - y.mean()\n")
    build(course, [LAB])
    path.write_text("def bias__means(y, y_hat):\n    return y_hat.mean()\n")
    with pytest.raises(CourseError, match=r"bias__means in private/right_answers\.py does not"):
        build(course, [LAB])


def test_withheld_rows_do_not_become_practice_inputs(course):
    private = course.source / LAB / "private"
    (private / "films.csv").write_text("gross\n" + "\n".join(map(str, range(0, 900, 7))))
    declaration = """
import pandas as pd
films = pd.read_csv(__file__.replace("exercises.py", "films.csv"))
variance.cases = {"real": lambda rng: (films["gross"].sample(6, random_state=rng).to_numpy(),)}
"""
    with (private / "exercises.py").open("a") as file:
        file.write(declaration)
    with pytest.raises(CourseError, match="inputs for variance that come from a table in private/"):
        build(course, [LAB])
    with (private / "exercises.py").open("a") as file:
        file.write("variance.practice_cases = {'real': lambda rng: predictions(rng)[1:]}")
    build(course, [LAB])


def test_a_notebook_reads_what_the_one_before_it_wrote_and_nothing_hidden(course):
    hidden = "### BEGIN HIDDEN TESTS\nopen('key.txt', 'w').write('8')\n### END HIDDEN TESTS"
    first = notebook(
        cell("save", "import os; os.mkdir('out'); open('out/cube.txt', 'w').write('8')"),
        cell("saved", hidden, points=1),
    )
    (course.source / OTHER_LAB / "first.ipynb").write_text(json.dumps(first))
    test = "== int(open('out/cube.txt').read()) and not __import__('os').path.exists('key.txt')"
    edit = replace("cube-test", "== 8", test)
    path = course.source / OTHER_LAB / "other.ipynb"
    second = json.loads(path.read_bytes())
    cell_of(second, "cube-test")["source"] = "".join(cell_of(second, "cube-test")["source"])
    edit(second)
    path.write_text(json.dumps(second))
    assert build(course, [OTHER_LAB])[0].failures == {}


def test_a_syntax_error_in_the_solution_is_named_with_its_cell(course):
    edit_source(course, replace("cube", r"x\*\*3", "x ** * 3"), OTHER_LAB)
    with pytest.raises(CourseError, match=r"fails cube-test: .*cube.*SyntaxError"):
        build(course, [OTHER_LAB])


def test_unverified_releases_a_failing_test_and_is_remembered_for_that_test_alone(course):
    edit_source(course, replace("cube-test", "== 8", "== 9"), OTHER_LAB)
    with pytest.raises(CourseError, match="--unverified"):
        build(course, [OTHER_LAB])
    [built] = build(course, [OTHER_LAB], unverified=True)
    assert list(built.failures) == ["other/cube-test"]
    assert "== 9" in release_text(course, OTHER_LAB)

    edit_source(course, lambda notebook: add(notebook, "Reworded.", "cube", "markdown"), OTHER_LAB)
    current_labs(course, [OTHER_LAB])
    assert "Reworded." in release_text(course, OTHER_LAB)

    def rename(notebook):
        cell_of(notebook, "cube-test")["metadata"]["nbgrader"]["grade_id"] = "new-test"

    edit_source(course, rename, OTHER_LAB)
    with pytest.raises(CourseError, match="fails new-test"):
        current_labs(course, [OTHER_LAB])


def test_a_test_that_a_blank_passes_is_pointed_out(course):
    edit_source(course, replace("cube-test", "assert .*", "assert cube"), OTHER_LAB)
    assert build(course, [OTHER_LAB])[0].free_points == ["cube-test"]


@pytest.mark.parametrize("rebuild", [build, current_labs])
def test_an_edit_to_a_module_that_a_hidden_test_imports_is_released(course, monkeypatch, rebuild):
    monkeypatch.syspath_prepend(course.root)
    edit_source(course, declare(f"import advice\n{CASES}mine.hints = [advice.HINT]"))
    for hint in ("Think first.", "Think again."):
        (course.root / "advice.py").write_text(f"HINT = {hint!r}")
        rebuild(course, [LAB])
        assert hint in release_text(course)


def test_an_edit_to_autotests_is_released(course):
    template = """
python3:
    setup: ""
    hash: ""
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    success: ""
    templates:
        default:
            - test: "{{snippet}}"
              fail: "%s"
"""
    edit_source(course, replace("cube-test", "assert .*", "### AUTOTEST cube(2)"), OTHER_LAB)
    for message in ("Not so.", "Try again."):
        (course.root / "autotests.yml").write_text(template % message)
        current_labs(course, [OTHER_LAB])
        assert message in release_text(course, OTHER_LAB)


TAG_SETTINGS = 'c.TagRemovePreprocessor.remove_cell_tags = ["staff"]\n'
TAG_STEP = "nbconvert.preprocessors.TagRemovePreprocessor"


@pytest.mark.parametrize(
    "settings",
    [
        "",
        f"c.Exporter.preprocessors = [{TAG_STEP!r}]",
        f"c.GenerateAssignment.preprocessors.append({TAG_STEP!r})",
    ],
)
def test_cells_tagged_for_removal_are_not_released(course, settings):
    note = new_cell("For staff only.", "markdown") | {"id": "x", "metadata": {"tags": ["staff"]}}
    edit_source(course, lambda notebook: notebook["cells"].append(note), OTHER_LAB)
    build(configure(course, TAG_SETTINGS + settings), [OTHER_LAB])
    assert "staff" not in release_text(course, OTHER_LAB)


def test_a_course_s_own_release_steps_and_markers_are_used(course):
    steps = [f"nbgrader.preprocessors.{s.__name__}" for s in GenerateAssignment().preprocessors]
    settings = f"""
from nbconvert.preprocessors import Preprocessor

class Shout(Preprocessor):
    enabled = True

    def preprocess_cell(self, cell, resources, index):
        cell.source = cell.source.replace("Another lab", "ANOTHER LAB")
        return cell, resources

c.GenerateAssignment.preprocessors = [Shout, *{steps}]
c.ClearSolutions.code_stub = {{"python": "raise NotImplementedError('Yours')"}}
"""
    build(configure(course, settings), [OTHER_LAB])
    assert "ANOTHER LAB" in release_text(course, OTHER_LAB)
    assert "Yours" in release_text(course, OTHER_LAB)


@pytest.mark.parametrize(
    "setting",
    [
        "GenerateAssignment.post_convert_hook = print",
        "Autograde.autograde_preprocessors = []",
        "GenerateFeedback.preprocessors = []",
        "Execute.extra_arguments = ['--pylab']",
        "SaveAutoGrades.enabled = False",
    ],
)
def test_a_setting_that_would_be_ignored_stops_the_build(course, setting):
    with pytest.raises(CourseError, match=f"c.{setting.split()[0]} would have no effect"):
        current_labs(configure(course, f"c.{setting}"), [OTHER_LAB])


def test_linked_and_ignored_files(course, tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    for name in ("cars.csv", "cars.bak"):
        (shelf / name).write_text("1")
    (course.source / OTHER_LAB / "data").symlink_to(shelf)
    edit_source(
        course, replace("cube-test", "== 8", "== 8 * int(open('data/cars.csv').read())"), OTHER_LAB
    )
    build(configure(course, "c.CourseDirectory.ignore.append('*.bak')"), [OTHER_LAB])
    assert list(contents(course.release / OTHER_LAB)) == ["data/cars.csv", "other.ipynb"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (f"../{LAB}/private/exercises.py", "to private/"),
        (f"../{LAB}", "to private/"),
        ("..", "a folder that it is in"),
        ("gone", "to nothing"),
    ],
)
def test_a_link_that_would_leak_or_never_end_is_refused(course, target, message):
    (course.source / OTHER_LAB / "data").symlink_to(target)
    with pytest.raises(CourseError, match=message):
        build(course, [OTHER_LAB])


def test_private_is_never_left_to_stock_nbgrader(course):
    (course.root / "nbgrader_config.py").write_text("")
    with pytest.raises(CourseError, match="would release private/; run `course update`"):
        build(Course(course.root), [LAB])


def test_a_removed_lab_s_release_goes_and_other_folders_stay(course):
    (slides := course.release / "slides").mkdir()
    (slides / NOTEBOOK).write_text("{}")
    shutil.rmtree(course.source / LAB)
    build(course, course.lab_names())
    assert sorted(path.name for path in course.release.glob("[!.]*")) == [OTHER_LAB, "slides"]
