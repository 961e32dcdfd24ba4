"""Pages for assistants, and the files that they send back."""

import json
import re

import pytest

from course_utils.course.errors import CourseError
from course_utils.gradebook.records import Student
from course_utils.marking.censoring import Names
from course_utils.marking.shares import write_shares
from course_utils.marking.taking import take
from tests.marking.support import QUESTION, Tab, a_save, points, regrade, rewrite_rubric, score
from tests.support import LAB, command


@pytest.fixture(autouse=True)
def no_exhibits(monkeypatch):
    monkeypatch.setattr("course_utils.marking.exhibits.Exhibits.of", lambda *_: [])


def questions_in(share):
    setup = re.search(r'type="application/json">(.*?)</script>', share.path.read_text("utf-8"))
    return json.loads(setup[1])["share"]["questions"]


class Assistant:
    """Marks the first question of a share that holds everything."""

    def __init__(self, course, name):
        [share], _ = write_shares(course, LAB, 1)
        self.question, self.name, self.saves = questions_in(share)[0], name, []
        self.folder = course.root.parent

    def mark(self, words, ticks=None, **fields):
        [pile] = (pile for pile in self.question["piles"] if words in pile["html"])
        self.saves.append(a_save(self.question, pile, ticks, **fields))
        path = self.folder / f"{self.name}-{len(self.saves)}.json"
        sent = {"format": 1, "lab": LAB, "marker": self.name, "saves": self.saves}
        path.write_text(json.dumps(sent))
        return path


def test_shares_are_even_and_hold_each_unmarked_answer_once(course):
    Tab(course).save("dee", [0])
    write_shares(course, LAB, 4)
    shares, _ = write_shares(course, LAB, 3)
    assert sorted(path.name for path in course.exports.iterdir()) == [
        f"{LAB}-marking-{number}.html" for number in (1, 2, 3)
    ]
    sizes = [share.size for share in shares]
    assert max(sizes) - min(sizes) <= 1
    piles = [
        [answer.student for answer in pile]
        for share in shares
        for item, piles in share.piles.items()
        for pile in piles
        if item.key == QUESTION
    ]
    assert sorted(piles) == [["ada", "ben"], ["cyd"]]
    with pytest.raises(CourseError, match="too few for 99"):
        write_shares(course, LAB, 99)


def test_a_share_names_nobody(course):
    [share], _ = write_shares(course, LAB, 1)
    page = share.path.read_text("utf-8")
    assert "says [name] ([name]) to [name]." in page
    assert "[name] explored 42" in page
    assert not re.search(r"\b(ada|ben|cyd|charisse|dee|eve|example\.org)\b", page, re.IGNORECASE)
    assert str(course.root) not in page


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As Priya Nair, I asked Omar Haddad.", "As [name], I asked [name]."),
        ("By OmarHaddad or haddadomar.", "By [name] or [name]."),
        ("HADDAD, Omar told Priya", "[name] told [name]"),
        ("(omar.haddad@uni.example) or jo+x@a.ac.uk.", "([name]) or [name]."),
        ("Student's t, X.T@y.values, design@np.array(b), X@fit.params", None),
    ],
)
def test_names_that_only_ids_spell_are_hidden_with_any_address(text, expected):
    names = Names([Student("priya-nair"), Student("student7"), Student("omar-haddad")])
    assert names.censor(["priya-nair", "student7"])(text) == (expected or text)


def test_taking_is_safe_to_repeat_and_a_marker_can_correct_themselves(course):
    ana = Assistant(course, "Ana")
    first = ana.mark("training films", [0], comment="Variance?")
    second = ana.mark("training films", [0, 1])
    counts = [(t.recorded, t.known, t.listed) for t in take(course, [first, first])]
    assert counts == [(2, 0, []), (0, 2, [])]
    assert (score(course, "ben").points, score(course, "ben").marker) == (2, "Ana")
    assert [t.recorded for t in take(course, [second, first, second])] == [2, 0, 0]
    assert (score(course, "ben").points, score(course, "ben").comment) == (3, "")


def test_where_markers_disagree_the_first_stands_and_the_answer_is_flagged(course):
    ana, bo = Assistant(course, "Ana"), Assistant(course, "Bo")
    ana.mark("training films", [0])
    bo.mark("training films", [0])
    files = [ana.mark("Nothing", [0]), bo.mark("Nothing", [1], comment="Half.")]
    _, taken = take(course, files)
    assert taken.listed == ["cyd, what-changed: Bo gave 1 and Ana gave 2. Ana's stands."]
    assert (score(course, "cyd").points, score(course, "cyd").is_flagged) == (2, True)
    assert not score(course, "ada").is_flagged

    tab = Tab(course)
    [opinion] = tab.pile("cyd")["opinions"]
    assert (opinion["marker"], opinion["mark"]["comment"]) == ("Bo", "Half.")
    assert take(course, files)[1].listed == taken.listed
    tab.save("cyd", [])
    assert not any(each.listed for each in take(course, [*files, ana.mark("rises", [0])]))
    assert (score(course, "cyd").points, score(course, "cyd").is_flagged) == (0, False)


def test_an_assistant_never_undoes_the_instructor(course):
    ana = Assistant(course, "Ana")
    Tab(course).save("dee", comment="See me.")
    ana.mark("rises", [0], comment="Good.")
    take(course, [ana.mark("Nothing", [0])])
    assert score(course, "dee").comment == "See me.\n\nGood."
    Tab(course).save("cyd", [0], comment="I agree.", extra_credit=1)
    Tab(course).save("dee", [1])
    ana.mark("Nothing", [0, 1])
    [taken] = take(course, [ana.mark("rises", [0, 1])])
    assert len(taken.listed) == 2
    assert (score(course, "cyd").points, score(course, "cyd").comment) == (3, "I agree.")
    assert score(course, "dee").points == 1


def test_a_mark_whose_answer_has_changed_is_listed_and_not_recorded(course):
    path = Assistant(course, "Ana").mark("training films", [0])
    regrade(course, "ben", "Something else.")
    done = command(course.root, "mark", "6", "--take", path, path)
    assert done.returncode == 1
    assert "ben, what-changed: not recorded, as the answer has changed" in done.stderr
    assert "from Ana: 1 recorded" in done.stdout
    assert (score(course, "ada").points, score(course, "ben").points) == (2, None)


def test_ticks_from_a_share_are_scored_by_the_rubric_as_it_is_now(course):
    path = Assistant(course, "Ana").mark("Nothing", [0])
    rewrite_rubric(course, "1 point: names overfitting clearly.", "2 points: the variance rises.")
    take(course, [path])
    assert score(course, "cyd").points == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"score": 1', '"score": NaN', "NaN is not a number"),
        ('"score": 1', '"score": -1', r"saves\[0\].mark.score"),
        ('"score": 1', '"score": "1"', r"saves\[0\].mark.score"),
        ('"score": 1', '"score": 1e999', r"saves\[0\].mark.score"),
        ('"Ana"', '" "', "marker"),
        (LAB, "07-other", "for 07-other"),
        ("}]}", "", "cut short"),
        ('{"format"', '<html>{"format"', "it is a page"),
        ('{"format"', "[" * 100_000, "not JSON"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_is_recorded(course, old, new, cause):
    good = Assistant(course, "Ana").mark("Nothing", score=1)
    bad = good.with_name("bad.json")
    bad.write_text(good.read_text().replace(old, new))
    with pytest.raises(CourseError, match=f"bad.json cannot be taken: .*{cause}"):
        take(course, [good, bad], LAB)
    assert score(course, "cyd").points is None


def test_marks_that_fit_no_answer_are_listed(course):
    ana = Assistant(course, "Ana")
    ana.mark("Nothing", score=30)
    ana.mark("rises", [0])
    ana.saves[-1]["members"] = [{"id": "' OR 1 --", "basis": "", "revision": ""}]
    ana.mark("training films", [0])
    ana.saves[-1]["item"] = "tiny/gone"
    [taken] = take(course, [ana.mark("rises", is_flagged=True, comment="Copied? \ud800")])
    assert len(taken.listed) == 4
    assert list(points(course).values()) == [None] * 4 + [0]
    assert score(course, "dee").is_flagged
