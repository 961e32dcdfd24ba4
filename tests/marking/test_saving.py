"""What the page shows, and what becomes of a save."""

from course_utils.gradebook.records import State
from course_utils.marking.desk import Desk
from course_utils.marking.piles import chain
from course_utils.marking.saving import Refusal
from tests.marking.support import QUESTION, Tab, a_save, points, regrade, rewrite_rubric, score
from tests.support import LAB, mark_by_hand, nbgrader_records, results


def test_identical_answers_are_marked_once_and_blank_ones_come_last(course):
    tab = Tab(course)
    assert len(tab.question["piles"]) == 4
    assert tab.question["piles"][-1] == tab.pile("eve")
    assert tab.save("ada", [0], comment="And the variance?") == []
    assert points(course) == {"ada": 2, "ben": 2, "cyd": None, "dee": None, "eve": 0}
    ben = score(course, "ben")
    assert [tick.is_met for tick in ben.ticks] == [True, False]
    assert (ben.marker, ben.comment) == ("Sam", "And the variance?")
    with nbgrader_records(course) as records:
        grade = records.find_grade("what-changed", "tiny", LAB, "ben")
        comment = records.find_comment("what-changed", "tiny", LAB, "ben")
        assert (grade.score, grade.needs_manual_grade, comment.comment) == (2, False, ben.comment)


def test_each_of_two_identical_answers_keeps_its_own_record(course):
    Tab(course).save("ada", [0])
    regrade(course, "ben", "Something else.")
    assert (score(course, "ada").points, score(course, "ben").points) == (2, None)


def test_similar_answers_come_together():
    texts = ["the bias is low", "it overfits badly", "errors cancel", "the bias is high"]
    texts += ["errors cancel out", "it overfits"]
    order = chain(texts)
    assert sorted(order) == list(range(6))
    assert {frozenset(order[at : at + 2]) for at in (0, 2, 4)} == {
        frozenset(pair) for pair in [(0, 3), (1, 5), (2, 4)]
    }
    assert (chain([]), chain(["", ""])) == ([], [0, 1])


def test_an_answer_that_changed_under_the_page_gets_no_mark(course):
    tab = Tab(course)
    regrade(course, "ben", "It underfits.")
    assert tab.save("ada", [0, 1]) == [Refusal.CHANGED]
    assert (score(course, "ada").points, score(course, "ben").points) == (3, None)


def test_a_regrade_of_the_same_answer_does_not_stand_in_the_way(course):
    tab = Tab(course)
    regrade(course, "cyd")
    assert tab.save("cyd", []) == []
    assert score(course, "cyd").points == 0


def test_a_second_tab_never_overwrites_but_a_retry_succeeds(course):
    first, second = Tab(course), Tab(course, marker="Kim")
    assert first.save("cyd", [0], comment="Mine.") == []
    assert first.save("cyd", [0], comment="Mine.") == []
    assert second.save("cyd", [1]) == [Refusal.MARKED_MEANWHILE]
    assert second.save("cyd", [0]) == [Refusal.MARKED_MEANWHILE]
    assert (score(course, "cyd").points, score(course, "cyd").comment) == (2, "Mine.")


def test_a_score_from_the_formgrader_wins_over_ticks(course):
    Tab(course).save("cyd", [0])
    stale = Tab(course)
    mark_by_hand(course, "cyd", "what-changed", 0.5)
    assert stale.save("cyd", [0, 1]) == [Refusal.MARKED_MEANWHILE]
    assert stale.repoint(0, 1) == 0
    cyd = score(course, "cyd")
    assert (cyd.points, cyd.ticks, cyd.marker) == (0.5, (), "")


def test_a_mark_waits_beside_the_old_answer_until_it_is_confirmed(course):
    Tab(course).save("cyd", [0], comment="Why?")
    regrade(course, "cyd", "It overfits after all.")
    tab = Tab(course, marker="Kim")
    pile = tab.pile("cyd")
    assert "Nothing changes" in pile["earlier"]["html"]
    assert "after all" in pile["html"]
    assert (pile["waits"], pile["mark"]["comment"]) == (True, "Why?")
    assert tab.save("cyd", [0], comment="Why?") == []
    regrade(course, "cyd")
    cyd = score(course, "cyd")
    assert (cyd.points, cyd.comment, cyd.marker, len(cyd.ticks)) == (2, "Why?", "Kim", 2)


def test_ticks_for_an_old_answer_do_not_describe_a_new_one(course):
    Tab(course).save("cyd", [0])
    regrade(course, "cyd", "The variance rises.")
    mark_by_hand(course, "cyd", "what-changed", 2)
    assert (score(course, "cyd").points, score(course, "cyd").ticks) == (2, ())


def test_a_typed_score_must_fit_the_question_as_it_now_is(course):
    tab = Tab(course)
    assert tab.save("cyd", score=3.5) == [Refusal.OVER_THE_TOP]
    rewrite_rubric(course, "6 points: names overfitting.", points=6)
    assert tab.save("cyd", score=3) == [Refusal.GONE]
    regrade(course, "cyd")
    assert tab.save("cyd", score=3) == [Refusal.REPOINTED]


def test_an_automatic_score_can_be_overridden_and_restored(course):
    key = "tiny/bias-test"
    tab = Tab(course, key)
    assert tab.question["piles"][0] == tab.pile("eve")
    assert "sign" in tab.pile("eve")["html"]
    tab.save("eve", score=1, extra_credit=0.5, comment="Only the sign.")
    eve = score(course, "eve", key)
    assert (eve.points, eve.extra_credit, eve.is_overridden) == (1.5, 0.5, True)
    assert eve.comment == "Only the sign."
    Tab(course, key).save("eve")
    eve = score(course, "eve", key)
    assert (eve.points, eve.is_overridden, eve.comment) == (0, False, "")


def test_a_flag_sets_an_answer_aside_and_leaves_its_marker(course):
    Tab(course).save("cyd", [0])
    Tab(course, marker="Kim").save("cyd", [0], is_flagged=True)
    Tab(course).save("dee", is_flagged=True)
    assert (score(course, "cyd").marker, score(course, "cyd").is_flagged) == ("Sam", True)
    assert score(course, "dee").points is None
    first = Desk(course, "Sam").questions({"lab": LAB})["questions"][0]
    assert (first["key"], first["left"], first["flagged"]) == (QUESTION, 2, 2)


def test_code_is_shown_with_its_output_and_a_task_with_the_notebook(course):
    code, task = Tab(course, "tiny/show"), Tab(course, "tiny/explore")
    assert '<pre class="output">42' in code.pile("ada")["html"]
    assert [len(pile["members"]) for pile in task.question["piles"]] == [1] * 5
    work = task.desk.notebook(task.place | {"id": task.pile("ada")["members"][0]["id"]})["html"]
    assert "ada explored 42" in work
    assert "HIDDEN" not in work
    assert "A prediction can miss" not in work

    code.save("ada", score=2)
    task.save("ada", score=1.5, comment="Good.")
    Tab(course).save("ada", [1])
    Tab(course, "tiny/two-biases").save("ada", [0])
    ada = results(course)["ada"]
    assert (ada.state, ada.total) == (State.GRADED, 8 + 2 + 1.5 + 1 + 3)
    assert score(course, "ada", "tiny/explore").comment == "Good."


def test_the_table_before_a_question_comes_from_one_run_of_the_solution(course, monkeypatch):
    place = {"lab": LAB, "item": "tiny/two-biases"}
    [table] = Desk(course, "Sam").exhibit(place)["html"]
    assert "-2.66" in table
    monkeypatch.delattr("course_utils.marking.exhibits.open_sandbox")
    assert Desk(course, "Sam").exhibit(place)["html"] == [table]
    assert Desk(course, "Sam").exhibit(place | {"item": QUESTION})["html"] == []


def test_a_mark_and_its_correction_that_two_tabs_both_send_are_no_conflict(course):
    tab = Tab(course)
    mark = {"lab": LAB, "save": a_save(tab.question, tab.pile("cyd"), [1])}
    saved = tab.desk.save(mark)["saved"]
    correction = {"lab": LAB, "save": a_save(tab.question, {"members": saved}, [0, 1])}
    for request in (correction, mark, correction):
        assert tab.desk.save(request)["refused"] == {}
    assert tab.desk.save(mark)["saved"] == saved
    assert score(course, "cyd").points == 3
