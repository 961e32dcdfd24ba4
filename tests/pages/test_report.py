import html
import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from course_utils.course.labs import Lab
from course_utils.course.marks import Mark, Status
from course_utils.course.rubrics import RubricLine
from course_utils.gradebook.records import Result, Score, State, Student
from course_utils.gradebook.ticks import Tick
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
from course_utils.pages.analysis import Analysis, Answers, Undefined, histogram, summary
from course_utils.pages.markers import leanings, shared_questions
from course_utils.pages.report import write_report

ITEMS = [
    Item("lab", "mean-test", Kind.FUNCTION, 2, "The mean", "Centre", "mean", "mean"),
    Item(
        "lab", "variance-test", Kind.FUNCTION, 4, "The variance", "Spread", "variance", "variance"
    ),
    Item("lab", "why", Kind.MANUAL, 3, "Explain", "Reasons", "why"),
]
LAB = Lab("lab", [Skeleton("lab", {}, [], {}, ITEMS)], {}, {})
RUBRIC = [RubricLine(word, 1, f"names the *{word}*.") for word in ("sign", "units", "cause")]

BLANK = Mark(0, Status.NOT_STARTED)
UNMARKED = Mark(None, Status.UNMARKED, "Because.")
DDOF = Mark(0, Status.MISTAKE, message="You divided by n − 1.", mistake="ddof", signature="a")
ROOT = Mark(0, Status.MISTAKE, message="That is the root.", mistake="root", signature="b")


def wrong(signature, answer="return 0"):
    return Mark(0, Status.WRONG, answer, "Not the expected value.", signature=signature)


def graded(name, *marks, **more):
    """A result from a mark, or just the points, for each item."""
    marks = [m if isinstance(m, Mark) else Mark(m, Status.RIGHT) for m in marks]
    scores = [Score(item, mark, mark.score) for item, mark in zip(ITEMS, marks, strict=True)]
    state = State.AWAITING_MARKS if UNMARKED in marks else State.GRADED
    return Result(Student(name), state, scores=scores, **more)


def written(item, met, answer="Because.", **more):
    ticks = tuple(Tick(line, bool(is_met)) for line, is_met in zip(RUBRIC, met, strict=True))
    return Score(item, Mark(None, Status.UNMARKED, answer), sum(met), ticks=ticks, **more)


def ticked(name, variance, met, **more):
    result = graded(name, 2, variance, 0)
    result.scores[2] = written(ITEMS[2], met, **more)
    return result


def text_of(page):
    body = page.read_text("utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())


CLASS = [
    graded("ann", 2, 4, UNMARKED),
    graded("bo", 2, DDOF, UNMARKED),
    graded("cy", 1, DDOF, UNMARKED),
    graded("di", wrong("x", "return  median(x)  # longer"), ROOT, UNMARKED),
    graded("ed", wrong("x", "return median(x)"), wrong("x"), BLANK),
    graded("flo", 2, BLANK, UNMARKED, submitted=datetime(2025, 1, 3), due=datetime(2025, 1, 1)),
    Result(Student("gus"), State.MISSING),
    Result(Student("hal"), State.NOT_GRADABLE, problem="lab.ipynb is empty."),
    Result(Student("ivy"), State.OUT_OF_DATE),
]


def test_ungraded_work_and_partly_marked_items_count_towards_nothing():
    analysis = Analysis(LAB, CLASS)
    assert (analysis.totals, analysis.out_of) == ([6, 2, 1, 0, 0, 2], 6)
    assert [a.difficulty for a in analysis.answers] == pytest.approx([7 / 12, 1 / 6, None])
    assert [(a.item.title, a.lost) for a in analysis.hardest] == [
        ("The variance", 5),
        ("The mean", 3),
    ]


def test_discrimination_is_the_correlation_with_the_other_items():
    points = np.random.default_rng(0).integers(0, [3, 5, 4], (30, 3))
    analysis = Analysis(LAB, [graded(str(i), *row) for i, row in enumerate(points.tolist())])
    for answers, own in zip(analysis.answers, points.T, strict=True):
        expected = stats.pearsonr(own, points.sum(axis=1) - own)
        assert analysis.discrimination(answers) == pytest.approx(
            (expected.statistic, *expected.confidence_interval())
        )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0, 0, 0), (1, 1, 1), (2, 4, 0)], Undefined("fewer than 4 students")),
        ([(2, n, 0) for n in range(4)], Undefined("all scored the same")),
        ([(n / 10, 0.1, 0.2) for n in range(4)], Undefined("other scores do not vary")),
        ([(UNMARKED, n, 0) for n in range(4)], Undefined("not all marked")),
        ([(n % 2, n % 2, 0) for n in range(4)], (1, 1, 1)),
    ],
)
def test_discrimination_at_its_edges(rows, expected):
    analysis = Analysis(LAB, [graded(str(i), *row) for i, row in enumerate(rows)])
    assert analysis.discrimination(analysis.answers[0]) == expected


def test_mistakes_are_ranked_and_only_shared_wrong_answers_are_listed():
    analysis = Analysis(LAB, CLASS[::-1])
    assert [(e.example.mistake, len(e.students)) for e in analysis.mistakes] == [
        ("ddof", 2),
        ("root", 1),
    ]
    [shared] = analysis.unexplained
    assert {student.id for student in shared.students} == {"di", "ed"}
    assert (shared.item.title, shared.example.answer) == ("The mean", "return median(x)")


def test_a_mistake_that_a_marker_accepted_is_not_counted():
    result = graded("ann", 2, DDOF, 3)
    result.scores[1] = Score(ITEMS[1], DDOF, 4)
    assert Analysis(LAB, [result]).mistakes == []


def test_the_summary_agrees_with_numpy():
    totals = [3, 4.5, 9, 9, 12, 18]
    expected = [*np.percentile(totals, [0, 25, 50, 75, 100]), 9.25, np.std(totals, ddof=1)]
    assert list(summary(totals).values()) == pytest.approx(expected)


def test_every_score_has_a_bin_even_with_extra_credit():
    assert histogram([0, 0.99, 1, 3, 4.5], out_of=3) == {0: 2, 1: 1, 2: 0, 3: 1, 4: 1}
    assert histogram(list(range(30)), out_of=29) == dict.fromkeys(range(0, 30, 2), 2)


def test_the_page_starts_with_what_to_reteach_and_names_who_needs_attention(course):
    page = write_report(course, LAB, CLASS)
    assert page == course.root / "reports" / "lab.html"
    text = text_of(page)
    for expected in [
        "1 of 9 students fully graded, and 5 in part 1.5 / 6 median score so far 5 answers await",
        "What to reteach The variance Lesson section: Spread 5 of 6 lost points. The mean score "
        "was 17%. 2 × “You divided by n − 1.” 1 × “That is the root.” "
        "1 × Wrong in some other way. 1 × Left blank.",
        "2 of 6 The mean in Centre Not the expected value. return median(x) Whodi, ed",
        "Explain 5 to mark undefined: not all marked",
        "Could not be graded (1) hallab.ipynb is empty.",
        "Waiting for course grade (1) ivy",
        "Not submitted (1) gus",
        "Late (1) floBy 2 days",
    ]:
        assert expected in text
    source = page.read_text("utf-8")
    assert {link[1:] for link in re.findall(r'(?:href|src)="(.*?)"', source)} <= set(
        re.findall(r'id="(.*?)"', source)
    )


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([graded("ann", 2, DDOF, 3)], "ann scored 5 of 9."),
        ([graded("ann", 2, 4, 3)], "Nothing: no points were lost"),
        ([graded("ann", UNMARKED, UNMARKED, UNMARKED)], "Nothing has been marked yet."),
        ([Result(Student("ann"), State.OUT_OF_DATE)], "0 of 1 students graded"),
    ],
)
def test_a_class_of_one(course, results, expected):
    assert expected in text_of(write_report(course, LAB, results))


def test_what_students_wrote_stays_text_and_namesakes_stay_apart(course):
    tag = "<script>alert(1)</script>"
    mark = Mark(0, Status.ERROR, tag, tag, tag, signature="x")
    results = [graded(name, mark, 0, 0, notes=[tag]) for name in "ab"]
    for result in results:
        marker = tag + result.student.id
        result.scores[2] = written(
            ITEMS[2], (1, 0, 0), tag, comment=tag, marker=marker, is_flagged=True
        )
        result.student = Student(result.student.id, tag)
    page = write_report(course, LAB, results)
    assert "<script" not in page.read_text("utf-8")
    assert f"{tag} (a), {tag} (b)" in text_of(page)


def test_a_class_of_500_loses_no_one(course):
    results = [graded(f"s{n:03}", wrong(str(n % 50)), DDOF, n % 4) for n in range(500)]
    page = write_report(course, LAB, results)
    text = text_of(page)
    assert "500 × “You divided by n − 1.”" in text
    assert "45 more" in text and "490 more" in text
    assert text.count("s499") == 3


def test_a_bonus_raises_the_total_but_does_not_make_an_answer_right():
    result = graded("ann", 2, DDOF, 3)
    result.scores[1] = Score(ITEMS[1], DDOF, 4, extra_credit=4)
    analysis = Analysis(LAB, [result])
    assert analysis.totals == [9]
    assert (analysis.answers[1].difficulty, analysis.answers[1].credits) == (0, {"none": 1})
    assert [error.example.mistake for error in analysis.mistakes] == ["ddof"]


def test_missed_rubric_lines_are_ranked_with_the_other_mistakes(course):
    results = [
        ticked("ann", DDOF, (0, 1, 0)),
        ticked("bo", DDOF, (1, 1, 0)),
        ticked("cy", 4, (1, 1, 0)),
        graded("di", 2, 4, 1),
    ]
    text = text_of(write_report(course, LAB, results))
    assert "3 × Missed: names the cause. 1 × Missed: names the sign. 1 × Wrong in some" in text
    assert re.search("3 of 4 Explain.*cause.*2 of 4 The variance.*1 of 4 Explain.*sign", text)

    results.append(graded("ed", 2, 4, UNMARKED))
    assert "3 of 4 marked Explain" in text_of(write_report(course, LAB, results))


def test_flagged_answers_are_listed(course):
    flagged = ticked("ann", 4, (1, 0, 0), marker="Ana", is_flagged=True, comment="Unsure.")
    text = text_of(write_report(course, LAB, [flagged, ticked("bo", 4, (1, 1, 1))]))
    assert "Flagged answers (1) ann, Explain 1 / 3, marked by Ana Because. Unsure." in text
    assert "Markers" not in text


def marked_by(rows):
    """Questions' answers, from rows of a question, a marker and the points that they gave."""
    questions = {}
    for number, (question, marker, points) in enumerate(rows):
        item = replace(ITEMS[2], grade_id=question)
        score = written(item, [n < points for n in range(3)], str(number), marker=marker)
        questions.setdefault(question, Answers(item, {})).scores[Student(str(number))] = score
    return shared_questions(list(questions.values()))


def test_a_marker_who_drew_the_hard_questions_does_not_look_harsh():
    hard = [("hard", "Ana", 1)] * 20 + [("hard", "Ben", 1)] * 2 + [("alone", "Ana", 0)] * 9
    easy = [("easy", "Ana", 3)] * 2 + [("easy", "Ben", 3)] * 20
    found = leanings(marked_by(hard + easy))
    assert [(x.answers, x.difference, x.is_clear) for x in found] == [(22, 0, False)] * 2


def test_a_marker_s_gap_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    rows = rng.choice(["a", "b"], 60), rng.choice(["Ana", "Ben", "Cy"], 60), rng.integers(0, 4, 60)
    rows = list(zip(*(column.tolist() for column in rows), strict=True))
    table = pd.DataFrame(rows, columns=["question", "marker", "points"])
    for leaning in leanings(marked_by(rows)):
        table["theirs"] = (table.marker == leaning.marker).astype(int)
        low, high = smf.ols("points ~ question + theirs", table).fit().conf_int().loc["theirs"]
        expected = ((low + high) / 2, (high - low) / 2)
        assert (leaning.difference, leaning.margin) == pytest.approx(expected)


def test_the_page_compares_markers_and_counts_identical_answers_once(course):
    results = [ticked(f"a{n}", 4, (1, 1, n % 2), answer=f"a{n}", marker="Ana") for n in range(6)]
    results += [ticked(f"b{n}", 4, (0, 0, n % 2), answer=f"b{n}", marker="Ben") for n in range(6)]
    results += [ticked(f"c{n}", 4, (1, 0, 0), marker="Cy") for n in range(6)]
    text = text_of(write_report(course, LAB, results))
    assert re.search(
        r"Ana 6 \+1.93 .* gives more Ben 6 −1.79 .* gives less Cy 1 −0.50 too few", text
    )
    assert "names the sign.100%0%100%" in text
