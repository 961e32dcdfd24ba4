"""A learner and a marker, in Chromium. Set CHROMIUM if it is not on PATH."""

import contextlib
import csv
import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

from tests.edits import add
from tests.support import LAB, RIGHT_BIAS, WRONG_BIAS, command, grade, mark_by_hand, solved, submit

pytestmark = pytest.mark.browser

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextlib.contextmanager
def browsing(course, action):
    """The page that `course <action>` opens. Asking for anything from elsewhere fails the test."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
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
    )
    try:
        while server.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        with sync_playwright() as playwright:
            chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.set_default_timeout(60_000)
            address, outside = f"http://127.0.0.1:{port}", []
            page.route(
                lambda url: not url.startswith(address),
                lambda route: outside.append(route.request.url) or route.abort(),
            )
            page.goto(f"{address}/?token=test")
            yield page
            assert outside == []
    finally:
        server.terminate()
        server.wait()


def open_lab(page, title):
    """Follow the lab's link and wait for its kernel: until then JupyterLab drops Run in silence."""
    from playwright.sync_api import expect

    def starts_the_kernel(reply):
        sent = reply.request.post_data or ""
        return "/api/sessions" in reply.url and reply.request.method == "POST" and LAB in sent

    # The indicator also reads "idle" before a kernel has been asked for, so it is not enough.
    with page.expect_response(starts_the_kernel):
        page.get_by_role("link", name=title).click()
    lab = page.locator(".jp-NotebookPanel", has_text="check_all()")
    expect(lab.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]')).to_be_visible()


def test_a_learner_is_told_their_mistake_and_moves_a_slider(course):
    from playwright.sync_api import expect

    with browsing(course, "study") as page:
        expect(page.get_by_text(f"Next: start {LAB}.")).to_be_visible()
        open_lab(page, "Lab 6: Bias and variance")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        expect(page.get_by_text("0 of 8 exercises are right")).to_be_attached()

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
    for grade_id in ("read-the-table", "what-changed"):
        mark_by_hand(course, "ada", grade_id, 0)

    with browsing(course, "mark") as page:
        for link in (LAB, "bias-variance", "Submission #1"):
            page.get_by_role("link", name=link, exact=True).click()
        response = page.locator(".nbgrader_cell", has=page.locator("#two-biases"))
        expect(response.locator(".guide")).to_contain_text("Rubric")
        expect(response.locator("math").first).to_be_visible()
        expect(response).to_contain_text(script)
        page.wait_for_load_state("networkidle")
        page.locator("#two-biases").fill("2.5")
        with page.expect_response(lambda reply: reply.request.method == "PUT"):
            page.locator("#two-biases").blur()
        assert page.evaluate("window.ran") is None

        # What the Autograde button sends. The mark must survive it.
        token = {"Authorization": "token test"}
        url = (
            page.url.partition("/formgrader")[0] + f"/formgrader/api/submission/{LAB}/ada/autograde"
        )
        reply = page.request.post(url, headers=token, timeout=120_000).json()
        assert reply["success"]
        assert "1 run" in reply["log"]

    assert command(course.root, "export", "6", "--output", "grades.csv").returncode == 0
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert float(row["score"]) == 20.5
