"""A small fictional class, in which most answers agree as honest ones do."""

import pytest

from course_utils.course.items import find_items
from course_utils.course.labs import Lab
from course_utils.course.marks import Mark, Status
from course_utils.gradebook.records import Result, Score, State, Student
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Skeleton
from course_utils.pages.report import write_report
from course_utils.pages.similar.pairs import similar_work
from tests.pages.reading import SCRIPTS, is_inert, parsed, words

LESSON = """A forecast can miss in a direction and by an amount. The bias keeps the direction, so
a few large misses on the low side may exactly balance many small ones on the high side, whereas
the root mean squared error keeps only the amount, and is therefore never negative."""
MODEL = """On films that it has not seen, the model predicts about 4 million dollars too low. That
does not make single forecasts accurate, because highs and lows cancel. The RMSE of 106 million is
the better guide, and it is nearly twice the forecast for the studio's film."""
HONEST = [
    "The bias is -4 million, so the predictions are too low on average. Errors cancel out.",
    "The bias is -4 million, so predictions are a bit too low on average. The errors can cancel.",
    "We underestimate by 4 million dollars on average, but any one forecast can be far off.",
    "A small bias does not mean that single forecasts are accurate, as the RMSE is 106 million.",
    "Small bias doesn't mean single forecasts are accurate, since positive and negative cancel.",
    "The bias is small, so the model is accurate.",
    "I do not know.",
    "",
]
USUAL_CODE = [
    "return np.hstack([X**p for p in range(1, degree + 1)])",
    "out = []\nfor p in range(1, degree + 1):\n    out.append(X**p)\nreturn np.hstack(out)",
    "return np.concatenate([np.power(X, d + 1) for d in range(degree)], axis=1)",
]
PROSE = """Taken over the whole slate we undershoot by 4 million dollars a picture, roughly one
star's salary. The variance only reports how far apart our own guesses sit, and would be the same
if the true grosses were shuffled. A producer with a single picture should brace for a huge miss."""
REWORDED = """A producer who has one picture should brace for a huge miss. Over the entire slate we
undershoot by $4 million per picture, about the salary of one star. Variance just reports how far
apart our guesses are, and it would stay the same if the real grosses got shuffled."""
CODE = """{0} = np.repeat(X[None, :, :], degree, axis=0)
{0} = np.cumprod({0}.astype("float"), axis=0)
assert {0}.shape[1:] == X.shape and not np.isnan({0}).any()
{1} = {0}.transpose(1, 0, 2)
return {1}.reshape(len(X), -1)"""


def cell(grade_id, kind):
    nbgrader = {"grade_id": grade_id, "solution": True, "grade": True, "points": 1}
    return Cell(grade_id, kind, "", {"nbgrader": nbgrader})


def make_lab(cells, **model_answers):
    cells = [Cell("lesson", "markdown", LESSON), *cells]
    items = find_items("lab", cells, lambda _: "")
    return Lab("lab", [Skeleton("lab", {}, cells, model_answers, items)])


LAB = make_lab([cell("why", "markdown"), cell("powers", "code")], why=MODEL, powers=USUAL_CODE[1])


def result(name, *answers, lab=LAB):
    marks = [Mark(1, Status.RIGHT, answer) for answer in answers]
    scores = [Score(item, mark, 1) for item, mark in zip(lab.items, marks, strict=True)]
    return Result(Student(name), State.GRADED, scores=scores)


CLASS = [result(f"s{n}", HONEST[n % 8], USUAL_CODE[n % 3]) for n in range(60)]


def listed(*results, lab=LAB):
    pairs = similar_work(lab, list(results))
    return [(pair.student.id, pair.other and pair.other.id) for pair in pairs]


@pytest.mark.parametrize("size", [0, 1, 2, 5, 60])
def test_honest_agreement_is_not_listed(size):
    assert listed(*CLASS[:size], Result(Student("absent"), State.MISSING)) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((PROSE, ""), (PROSE.upper(), "")),
        ((PROSE, ""), (REWORDED, "")),
        (("", CODE.format("stack", "wide")), ("", "# Mine\n" + CODE.format("a", "b") + " (")),
    ],
    ids=["copied", "reworded", "renamed"],
)
def test_what_only_two_share_is_listed(first, second):
    assert listed(*CLASS, result("ann", *first), result("bo", *second)) == [("ann", "bo")]


def test_code_is_not_unusual_if_many_have_it():
    assert listed(*CLASS, *(result(f"t{n}", "", CODE.format("a", "b")) for n in range(8))) == []


def test_quoting_the_lesson_is_not_listed():
    assert listed(*CLASS, result("ann", LESSON, ""), result("bo", LESSON, "")) == []


def test_a_group_is_listed_in_as_few_pairs_as_name_everyone():
    varied = [result(f"s{n}", f"{HONEST[n % 8]} I make it {n}.", "") for n in range(60)]
    pairs = listed(*varied, *(result(name, PROSE, "") for name in "abcdefgh"))
    assert len(pairs) == 7
    assert {name for pair in pairs for name in pair} == set("abcdefgh")


@pytest.mark.parametrize("count", [1, 2, 70])
def test_a_pasted_model_answer_is_listed_however_many_have_it(count):
    pasted = [result(f"t{n}", f"I make it {n}. {MODEL}", "") for n in range(count)]
    assert set(listed(*CLASS, *pasted)) == {(f"t{n}", None) for n in range(count)}


def test_ordinary_answers_are_listed_if_every_one_is_the_same():
    lab = make_lab([cell(f"f{n}", "code") for n in range(11)])
    # Any two of these students make the same choice in at most one function.
    ways = [[f"return {(n // 11 * k + n) % 11}" for k in range(11)] for n in range(66)]
    students = [result(f"s{n}", *own, lab=lab) for n, own in enumerate(ways)]
    assert listed(*students, result("twin", *ways[5], lab=lab), lab=lab) == [("s5", "twin")]


def test_the_report_shows_the_evidence_side_by_side_as_text(course):
    ann, bo = result("ann", PROSE + SCRIPTS[0], ""), result("bo", REWORDED, "")
    page = parsed(write_report(course, LAB, [*CLASS, ann, bo]).read_text("utf-8"))
    [pair] = page.select("#similar .pair")
    assert words(pair.summary) == "ann and bo in why"
    assert [side.text for side in pair("pre")] == [PROSE + SCRIPTS[0], REWORDED]
    for side in pair("pre"):
        assert any("should brace for a huge miss" in mark.text for mark in side("mark"))
    assert is_inert(pair)
