"""Chromium, for the tests that are marked `browser`. Set CHROMIUM if it is not on PATH."""

import contextlib
import os
import shutil

PATIENCE_MS = 60_000
ONLY_THIS_COMPUTER = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
OURS = ("http://127.0.0.1:", "file:", "blob:", "data:")


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=[ONLY_THIS_COMPUTER])


@contextlib.contextmanager
def window(browser):
    """Tabs on a laptop's screen. A script error in any, or a request to elsewhere, is a failure."""
    faults = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as tabs:
        tabs.set_default_timeout(PATIENCE_MS)
        tabs.on("weberror", lambda event: faults.append(event.error.stack))
        tabs.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        tabs.on("request", lambda sent: sent.url.startswith(OURS) or faults.append(sent.url))
        yield tabs
    assert faults == []
