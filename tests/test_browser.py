"""A learner in JupyterLab and a marker in the formgrader, in Chromium."""

import contextlib
import csv
import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time

import pytest

from tests.browsing import chromium, window
from tests.edits import add
from tests.support import (
    LAB,
    RIGHT_BIAS,
    ROOT,
    WRONG_BIAS,
    command,
    grade,
    make_course,
    mark_by_hand,
    results,
    solved,
    submit,
)

pytestmark = pytest.mark.browser

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
# The tiny lab has no slider.
SHIPPED = "06-bias-variance"


@contextlib.contextmanager
def browsing(course, action):
    """The page that `course <action> -- <JupyterLab's options>` opens."""
    home = course.root.parent / "jupyter"
    for name, values in SETTINGS.items():
        path = home / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = ["--no-browser", f"--port={port}", "--IdentityProvider.token=test"]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(home), "PATH": os.defpath}
    del environment["MPLBACKEND"]
    server = subprocess.Popen(
        [sys.executable, "-m", "course_utils", action, "--", *options],
        cwd=course.root,
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        with chromium() as browser, window(browser) as tabs:
            # The address that it prints is the one that it would open.
            address = next(line for line in server.stderr if "//127.0.0.1" in line).split()[-1]
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            while server.poll() is None and not is_listening(port):
                time.sleep(0.05)
            page = tabs.new_page()
            page.goto(address.replace("token=...", "token=test"))
            yield page
    finally:
        server.terminate()
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def open_lab(page, title):
    """Follow the lab's link and wait for its kernel: until then JupyterLab drops Run in silence."""
    from playwright.sync_api import expect

    def starts_the_kernel(reply):
        sent = reply.request.post_data or ""
        return "/api/sessions" in reply.url and reply.request.method == "POST" and SHIPPED in sent

    # The indicator also reads "idle" before a kernel has been asked for, so it is not enough.
    with page.expect_response(starts_the_kernel):
        page.get_by_role("link", name=title).click()
    lab = page.locator(".jp-NotebookPanel", has_text="check_all()")
    expect(lab.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]')).to_be_visible()


def test_a_learner_is_told_their_mistake_and_moves_a_slider(tmp_path):
    from playwright.sync_api import expect

    course = make_course(tmp_path / "course", [SHIPPED])
    shutil.copytree(ROOT / "release" / SHIPPED, course.release / SHIPPED)
    with browsing(course, "study") as page:
        expect(page.get_by_text(f"Next: start {SHIPPED}.")).to_be_visible()
        open_lab(page, "Lab 6: Bias and variance")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        expect(page.get_by_text("0 of 7 core exercises are right")).to_have_count(2)

        cells = page.locator(".jp-CodeCell")
        answer = cells.filter(has_text="def bias(y, y_hat)").locator(".cm-content")
        card = cells.filter(has_text="check(bias)").locator(".course-card")
        for code, verdict in [(WRONG_BIAS, "The sign is reversed"), (RIGHT_BIAS, "is right")]:
            answer.click()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(code)
            page.keyboard.press("Shift+Enter")
            page.keyboard.press("Shift+Enter")
            expect(card).to_contain_text(verdict)

        picture = page.locator("img.widget-image")
        before = picture.get_attribute("src")
        page.locator(".noUi-handle").press("ArrowRight")
        expect(page.locator(".widget-readout")).to_have_text("2")
        expect(picture).not_to_have_attribute("src", before)
        expect(page.locator(".course-still")).to_be_hidden()
        # They need a teacher's exchange, and show tracebacks without one.
        expect(page.get_by_text("Validate", exact=True)).to_have_count(0)
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        reopen_with_a_new_kernel(page)
        expect(page.get_by_text("Run this cell again to get its slider back.")).to_be_visible()
        expect(page.get_by_text("Error displaying widget")).to_be_hidden()


def reopen_with_a_new_kernel(page):
    def saves(reply):
        return reply.request.method == "PUT" and f"/api/contents/{SHIPPED}" in reply.url

    with page.expect_response(saves):
        page.keyboard.press("ControlOrMeta+s")
    root, token = page.url.partition("/lab")[0], {"Authorization": "token test"}
    page.goto("about:blank")
    for session in page.request.get(f"{root}/api/sessions", headers=token).json():
        page.request.delete(f"{root}/api/sessions/{session['id']}", headers=token)
    page.goto(f"{root}/lab/tree/{SHIPPED}/bias-variance.ipynb")


def test_a_mark_given_in_the_formgrader_reaches_the_export(course):
    from playwright.sync_api import expect

    script = "<img src=x onerror='window.ran=1'><script>window.ran=1</script>"
    notebook = solved(course, **{"two-biases": f"About $\\sigma^2$.\n\n{script}"})
    add(add(notebook, script, kind="raw"), script, kind="markdown")
    add(
        notebook,
        (
            "from IPython.display import *\n"
            f"display(HTML({script!r}), Markdown({script!r}), Javascript('window.ran=1'))"
        ),
    )
    submit(course, "ada", notebook)
    grade(course)
    mark_by_hand(course, "ada", "what-changed", 0)

    with browsing(course, "mark") as page:
        open_submission(page, LAB, "tiny", "Submission #1")
        response = page.locator(".nbgrader_cell", has=page.locator("#two-biases"))
        expect(response.locator(".guide")).to_contain_text("Rubric")
        expect(response.locator("math").first).to_be_visible()
        expect(response).to_contain_text(script)
        try_the_shortcuts(page)
        save_over_a_dropped_connection(page, course)
        assert page.evaluate("window.ran") is None

        page.locator("#two-biases").focus()
        page.keyboard.press("Control+.")
        open_submission(page, "Submission #1")
        link = page.locator(".live-notebook a").first.get_attribute("href")
        root = page.url.partition("/formgrader")[0]
        assert "/login" not in page.request.get(root + link).url

        # What the Autograde button sends. The mark must survive it.
        url = f"{root}/formgrader/api/submission/{LAB}/ada/autograde"
        token = {"Authorization": "token test"}
        reply = page.request.post(url, headers=token, timeout=120_000).json()
        assert reply["success"]
        assert "1 run" in reply["log"]
        assert command(course.root, "export", "6", "--output", "grades.csv").returncode == 0
        with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
            [row] = csv.DictReader(file)
        assert float(row["score"]) == 10.5

        save_to_a_changed_answer(page, course)
        submit(course, "ada", "{damaged")
        grade(course)
        page.reload()
        expect(page.locator("body")).to_contain_text("cut short or damaged")
        assert page.request.get(page.url.partition("?")[0] + "next").ok


def open_submission(page, *links):
    for link in links:
        page.get_by_role("link", name=link, exact=True).click()
    wait_for_the_rows(page)


def wait_for_the_rows(page):
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")


def try_the_shortcuts(page):
    from playwright.sync_api import expect

    page.locator("#two-biases").focus()
    page.keyboard.press("Tab")
    expect(page.locator("#two-biases_extra_credit")).to_be_focused()
    page.keyboard.press("Control+Shift+F")
    expect(page.locator("#statusmessage")).to_have_text("Submission flagged")
    page.locator(".help").click()
    expect(page.locator("#help-dialog")).to_contain_text("Flag the submission")
    page.locator("#help-dialog .btn").click()
    expect(page.locator("#help-dialog")).to_have_count(0)


def fill(page, box, text):
    page.locator(box).fill(text)
    page.locator(box).blur()


def save_over_a_dropped_connection(page, course):
    from playwright.sync_api import expect

    page.context.set_offline(True)
    fill(page, "#two-biases", "2")
    fill(page, "#two-biases", "2.5")
    fill(page, "#two-biases-comment", "Nearly.")
    expect(page.locator("#unsaved")).to_contain_text("Not saved yet")
    with page.expect_response("**/api/comment/*"):
        page.context.set_offline(False)
    expect(page.locator("#unsaved")).to_be_hidden()
    saved = results(course)["ada"].scores[-1]
    assert (saved.points, saved.comment, saved.marker) == (2.5, "Nearly.", getpass.getuser())


def save_to_a_changed_answer(page, course):
    from playwright.sync_api import expect

    mark_by_hand(course, "ada", "what-changed", 1)
    submit(course, "ada", solved(course, **{"two-biases": "Yes.", "bias": WRONG_BIAS}))
    grade(course)
    fill(page, "#what-changed", "3")
    expect(page.locator("#unsaved")).to_contain_text("marked elsewhere")
    fill(page, "#two-biases", "3")
    expect(page.locator("#unsaved")).to_contain_text("The answer has changed")
    scores = {score.item.grade_id: score.points for score in results(course)["ada"].scores}
    assert (scores["what-changed"], scores["two-biases"]) == (1, None)

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    wait_for_the_rows(page)
    expect(page.locator("#bias-test")).to_have_attribute("placeholder", "0")
    expect(page.get_by_text("The marks above wait for you")).to_be_visible()
    with page.expect_response("**/api/grade/*"):
        page.get_by_role("button", name="Resolve").click()
    assert results(course)["ada"].scores[-1].points == 2.5
