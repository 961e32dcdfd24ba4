"""The marking page, live and as a share, worked by keyboard in Chromium."""

import base64
import io
from urllib.parse import urlsplit

import numpy as np
import pytest
from matplotlib.image import imsave

from course_utils.marking.shares import write_shares
from course_utils.marking.taking import take
from tests.browsing import chromium, window
from tests.marking.serving import serving
from tests.marking.support import ANSWERS, SCRIPT, Tab, points, regrade, rewrite_rubric, score
from tests.support import LAB, grade, submit

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tabs(browser):
    with window(browser) as tabs:
        yield tabs


@pytest.fixture
def address(course):
    with serving(course) as address:
        yield address


class Marker:
    def __init__(self, tabs, address):
        self.page = tabs.new_page()
        self.page.goto(address)
        self.sees("#who", "Answer")

    def sees(self, selector, text):
        from playwright.sync_api import expect

        expect(self.page.locator(selector)).to_contain_text(text)

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def comment(self, text):
        self.press("c")
        self.page.keyboard.type(text)

    def find(self, words):
        self.press("/")
        self.page.keyboard.type(words)
        self.press("Enter")

    def comes_back(self):
        """Playwright's tabs never lose the focus, so this does what regaining it would."""
        self.page.evaluate("window.onfocus()")

    def has_saved(self):
        self.sees("#status", "All saved")


def test_a_lab_is_marked_without_the_mouse(course, tabs, address):
    sam = Marker(tabs, address)
    sam.sees("#prompt", "What changes when the model grows?")
    sam.sees("#model-answer", "It overfits")
    sam.find("Nothing changes")
    sam.press("Enter")
    sam.sees("#toast", "press 0 for none")
    sam.press("0")
    sam.comment("Look at the test set.")
    sam.press("Enter")

    sam.find("rises")
    sam.sees("#answer", SCRIPT)
    assert sam.page.locator("#answer math").is_visible()
    sam.press("2 1 2 Enter b")
    sam.sees("#standing", "Marked 2 / 3")
    sam.press("2 Enter")

    sam.sees("#who", "the same from 2 students")
    assert "ada" not in sam.page.inner_text("body")
    sam.press("n")
    sam.sees("#who", "ada, ben")
    sam.press("1 q")
    sam.comment("And the variance?")
    sam.press("Enter")

    sam.sees("#title", "Question 2")
    sam.sees("#exhibit", "-2.66")
    sam.press("]")
    sam.sees("#answer", "42")
    sam.press("7 Enter")
    sam.sees("#toast", "from 0 to 2")
    sam.press("Backspace 1 . 5 f Enter")
    sam.sees("#title", "Question 2")
    sam.page.select_option("#questions", "tiny/explore")
    sam.sees("#title", "explore")
    sam.find("ben")
    sam.sees("#answer", "ben explored 42")
    sam.press("a x 1 Enter")
    sam.has_saved()

    assert points(course) == {"ada": 2, "ben": 2, "cyd": 0, "dee": 3, "eve": 0}
    assert score(course, "ben").comment == "Look at the test set.\n\nAnd the variance?"
    code = score(course, "cyd", "tiny/show")
    assert (code.points, code.is_flagged) == (1.5, True)
    assert score(course, "ben", "tiny/explore").points == 3
    assert sam.page.evaluate("window.ran") is None


def test_the_rubric_can_change_while_the_page_is_open(course, tabs, address):
    sam = Marker(tabs, address)
    sam.find("ben")
    sam.press("1 Enter")
    sam.find("ada")
    sam.sees("#total", "– / 3")
    sam.press("b p 5 Enter")
    assert sam.page.locator("#lines :invalid").is_visible()
    sam.press("Backspace 1 , 5 Enter")
    sam.sees("#total", "1.5 / 3")
    sam.sees("#sum", "add up to 2.5")
    assert (score(course, "ada").points, score(course, "ben").points) == (None, 1.5)

    rewrite_rubric(course, "1 point: names overfitting.", "2 points: asks for a test set.")
    sam.find("cyd")
    sam.press("1 Enter")
    sam.sees("#rubric", "asks for a test set")
    sam.find("cyd")
    sam.sees("#notices", "new line")
    sam.press("2 Enter")
    sam.has_saved()
    assert (score(course, "cyd").points, score(course, "ben").points) == (3, None)


def test_the_rarer_keys(course, tabs, address):
    Tab(course).save("cyd", [0], comment="Look at the test set.")
    regrade(course, "dee", ANSWERS["cyd"])
    sam = Marker(tabs, address)
    sam.find("dee")
    sam.sees("#notices", "An identical answer has this mark")
    sam.press("Enter")

    sam.sees("#who", "2 students")
    sam.press("u 2")
    sam.comment("test s")
    sam.press("Tab Enter")
    sam.sees("#standing", "Not marked")
    sam.press("v")
    sam.sees("#viewed", "ben explored")
    sam.press("v ?")
    sam.sees("#help", "Take the mark away")
    sam.press("Escape")
    sam.find("cyd")
    sam.press("Delete Enter")
    sam.has_saved()
    assert points(course) == {"ada": 1, "ben": None, "cyd": None, "dee": 2, "eve": 0}
    assert score(course, "ada").comment == "Look at the test set."

    submit(course, "ben", "{damaged")
    grade(course, student="ben")
    sam.find("ben")
    sam.press("1")
    sam.comment("Worth keeping.")
    sam.press("Enter")
    sam.sees("#trouble", "not graded as it was")
    sam.press("g")
    sam.sees("#viewed", "Worth keeping.")


def test_nothing_is_lost_with_the_server_or_the_tab(course, tabs):
    with serving(course) as address:
        sam = Marker(tabs, address)
    sam.find("cyd")
    sam.press("1 Enter b 2 Enter")
    sam.sees("#trouble", "2 marks not saved yet")
    sam.find("dee")
    sam.comment("Half a thou")
    sam.page.close()
    assert score(course, "cyd").points is None

    with serving(course, port=urlsplit(address).port) as address:
        sam = Marker(tabs, address)
        sam.has_saved()
        assert score(course, "cyd").points == 3
        sam.find("dee")
        assert sam.page.input_value("#comment") == "Half a thou"

        # The mark is saved, but the reply never comes.
        sam.page.route("**/api/save", lambda route: route.fetch() and route.abort(), times=1)
        sam.press("1 Enter")
        sam.sees("#trouble", "Trying again")
        sam.has_saved()
        assert sam.page.locator("#trouble").is_hidden()
    assert (score(course, "dee").points, score(course, "dee").comment) == (2, "Half a thou")


def test_a_tab_that_outlives_the_server_has_no_conflict_with_the_next(course, tabs):
    with serving(course) as address:
        old = Marker(tabs, address)
    old.find("cyd")
    old.press("2 Enter b 1 Enter")
    old.sees("#trouble", "2 marks not saved yet")
    with serving(course, port=urlsplit(address).port) as address:
        for marker in (Marker(tabs, address), old):
            marker.has_saved()
            assert marker.page.locator("#trouble").is_hidden()
    assert score(course, "cyd").points == 3


def test_a_second_tab_and_a_resubmission_are_never_overwritten(course, tabs, address):
    first, second = Marker(tabs, address), Marker(tabs, address)
    second.find("cyd")
    second.press("2")
    first.find("cyd")
    first.press("1 Enter")
    first.has_saved()
    second.comes_back()
    second.press("Enter")
    second.sees("#status", "Not all saved")
    second.sees("#trouble", "marked elsewhere")
    assert score(course, "cyd").points == 2
    second.press("g")
    second.sees("#standing", "Marked 2 / 3 by Sam")
    second.press("Enter")
    second.has_saved()
    assert score(course, "cyd").points == 1

    regrade(course, "cyd", "Nothing changes much.")
    second.find("cyd")
    second.press("1 Enter")
    second.sees("#trouble", "the answer has changed")
    assert score(course, "cyd").points is None
    second.press("g")
    second.sees("#earlier", "Nothing changes at all")
    second.sees("#answer", "Nothing changes much")
    second.press("Escape Enter")
    second.has_saved()
    assert score(course, "cyd").points == 1


def test_an_open_page_catches_up_and_says_what_was_stored(course, tabs, address):
    sam = Marker(tabs, address)
    sam.find("cyd")
    sam.comment("Half a")
    Tab(course).save("ada", [0])
    sam.comes_back()
    sam.sees("#count", "3 of 5")
    sam.page.keyboard.type(" thought")
    Tab(course).repoint(0, 0.5)
    sam.press("Escape 1 Enter")
    sam.sees("#toast", "Saved as 0.5 / 3")
    assert (score(course, "cyd").points, score(course, "cyd").comment) == (0.5, "Half a thought")


def test_a_comment_keeps_its_key_and_a_picture_leaves_room_for_words(course, tabs, address):
    picture = io.BytesIO()
    imsave(picture, np.zeros((600, 900)), format="png")
    sketch = f"![](data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()})"
    regrade(course, "dee", f"My sketch:\n\n{sketch}\n\nSo it overfits.")
    Tab(course).save("cyd", [0], comment="First.")
    sam = Marker(tabs, address)
    Tab(course).save("ada", [0], comment="Second.")
    Tab(course).save("eve", [], comment="Second.")
    sam.page.reload()
    sam.sees("#reusable", "QFirst.WSecond.")

    sam.find("sketch")
    sam.page.locator("#answer img").evaluate("picture => picture.decode()")
    assert sam.page.locator("#now").evaluate("now => now.scrollHeight <= now.clientHeight")
    sam.press("z")
    sam.page.locator("#viewed img").first.evaluate("picture => picture.decode()")
    assert sam.page.locator("#viewed img").first.bounding_box()["height"] == 600


def test_a_share_works_offline_and_keeps_its_marks(course, tabs, tmp_path):
    for question in ("tiny/two-biases", "tiny/show"):
        tab = Tab(course, question)
        for student in ("ada", "ben", "cyd", "dee"):
            tab.save(student, score=1)
    [share], _ = write_shares(course, LAB, 1)
    tabs.set_offline(True)
    ana = Marker(tabs, share.path.as_uri())
    ana.find("rises")
    ana.sees("#answer", SCRIPT)
    ana.press("a Enter")
    ana.page.close()

    ana = Marker(tabs, share.path.as_uri())
    ana.sees("#count", "1 of 4")
    ana.press("1 Enter 1 Enter")
    ana.sees("#title", "explore")
    ana.sees("#answer", "The question is here")
    ana.press("2 Enter d")
    ana.page.get_by_label("Your name").fill("Ana")
    with ana.page.expect_download() as download:
        ana.press("Enter")
    [taken] = take(course, [download.value.path()])
    assert (taken.recorded, taken.listed) == (5, [])
    assert points(course) == {"ada": 2, "ben": 2, "cyd": 2, "dee": 3, "eve": 0}
    assert score(course, "dee").marker == "Ana"
    assert ana.page.evaluate("window.ran") is None
