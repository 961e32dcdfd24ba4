"""Time the marking page in Chromium, and print its table of docs/performance.md.

python benchmarks/marking.py

Needs the `dev` extra. Set CHROMIUM if it is not on PATH. The classes are fictional.
"""

import compileall
import contextlib
import dataclasses
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

from course_utils.building.build import build
from course_utils.course.folder import Course, template
from course_utils.course.marks import Assessment
from course_utils.course.settings import CONFIG_FILE
from course_utils.course.submissions import Upload
from course_utils.files import PACKAGE
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.editions import read_editions
from course_utils.gradebook.recording import Recorder
from course_utils.grading.assessing import Assessor
from course_utils.grading.confining import open_sandbox
from course_utils.notebooks.cells import serialise
from course_utils.notebooks.skeleton import Kind

LAB = "06-bias-variance"
CLASS, LARGE_CLASS = 180, 1000
SCREEN = {"width": 1366, "height": 768}
# From the key's own time until the frame after it has been drawn.
WATCH = """
window.delays = [];
addEventListener("keydown", (event) => event.key === "Enter" && requestAnimationFrame(
  () => setTimeout(() => delays.push(performance.now() - event.timeStamp))
));
"""
NEEDS_SCROLLING = """
[document.documentElement, ...document.querySelectorAll("aside, main section, #rubric")]
  .some((pane) => pane.scrollHeight > pane.clientHeight + 1)
"""


def graded_class(folder: Path, size: int) -> Course:
    """One notebook is graded, and recorded for each student with written answers of their own."""
    shutil.copytree(template() / "source" / LAB, folder / "source" / LAB)
    shutil.copy(template() / CONFIG_FILE, folder)
    course = Course(folder)
    [lab] = (built.lab for built in build(course, [LAB]))
    [notebook] = lab.notebooks
    upload = Upload({f"{notebook.name}.ipynb": serialise(notebook.solved(), {}).encode()})
    with open_sandbox(course, trusted=True) as sandbox:
        solved = Assessor(course, lab, sandbox).assess(upload).marks
    written = [item.key for item in lab.items if item.kind is Kind.MANUAL]
    prose = " ".join(solved[key].answer.partition("**Rubric")[0] for key in written)
    sentences = re.split(r"(?<=\.) +", " ".join(prose.split()))
    rng = random.Random(0)
    with open_gradebook(course) as gradebook, gradebook.transaction():
        recorder = Recorder(gradebook, read_editions(gradebook, LAB), grader="")
        for number in range(size):
            marks = dict(solved)
            for key in written:
                answer = " ".join(rng.sample(sentences, 4)) + f" So $\\hat y = {number}$."
                marks[key] = dataclasses.replace(marks[key], answer=answer)
            recorder.record(f"s{number}", upload, Assessment(marks))
    return course


@contextlib.contextmanager
def opened(browser: Browser, course: Course) -> Iterator[tuple[Page, float, float]]:
    """The page, with the seconds to its first answer from the command, and from its address."""
    page = browser.new_page(viewport=SCREEN)
    page.add_init_script(WATCH)
    command = [sys.executable, "-m", "course_utils", "mark", "--no-browser", "--port=0"]
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            asked = time.perf_counter()
            page.goto(address)
            page.wait_for_selector("#answer p")
            shown = time.perf_counter()
            yield page, shown - began, shown - asked
        finally:
            page.close()
            server.terminate()


def mark_a_question(page: Page) -> list[list[str]]:
    """Every choice of the three rubric lines comes up."""
    expect(page.locator("#exhibit .output").first).to_be_visible(timeout=120_000)
    rng, presses, scrolls = random.Random(0), [], 0
    for done in range(CLASS):
        expect(page.locator("#count")).to_have_text(f"{done} of {CLASS} marked")
        scrolls += page.evaluate(NEEDS_SCROLLING)
        keys = [key for key in "123" if rng.random() < 0.7] or ["0"]
        keys = ["a"] if len(keys) == 3 else keys
        for key in [*keys, "Enter"]:
            page.keyboard.press(key)
        presses.append(len(keys) + 1)
    expect(page.locator("#status")).to_have_text("All saved", timeout=60_000)
    delays = page.evaluate("delays")  # A page load would have emptied it.
    assert len(delays) == CLASS
    return [
        ["Keys for an answer: mean, most", f"{statistics.mean(presses):.1f}, {max(presses)}"],
        ["Answers that need a scroll at 1366×768", f"{scrolls} of {CLASS}"],
        [
            "Enter to the next answer: median, slowest",
            f"{statistics.median(delays):.0f} ms, {max(delays):.0f} ms",
        ],
    ]


def main() -> None:
    compileall.compile_dir(PACKAGE, quiet=1)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        with opened(browser, graded_class(Path(folder, "class"), CLASS)) as (page, _, _):
            rows = mark_a_question(page)
        with opened(browser, graded_class(Path(folder, "large"), LARGE_CLASS)) as (_, whole, load):
            rows.append([f"Opening the page for {LARGE_CLASS:,} students", f"{load:.1f} s"])
            rows.append(["The same, from typing `course mark`", f"{whole:.1f} s"])
    print("| Marking | |\n|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
