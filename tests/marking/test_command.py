"""`course mark`, and who its server answers."""

import http.client
import json
import socket
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from tests.marking.serving import serving
from tests.marking.support import Tab, a_save, score
from tests.support import LAB, make_course, submit


def test_the_server_needs_its_token_and_its_name_but_not_the_course_lock(course):
    tab = Tab(course)
    save = json.dumps({"lab": LAB, "save": a_save(tab.question, tab.pile("cyd"), [0])})
    with course.lock(), serving(course, "6") as address:
        parts = urlsplit(address)
        token = {"X-Token": parts.query.removeprefix("token=")}

        def status(path, body=None, **headers):
            connection = http.client.HTTPConnection(parts.netloc)
            connection.request("POST" if body else "GET", path, body, headers)
            with connection.getresponse() as reply:
                return reply.status

        assert parts.hostname == "127.0.0.1"
        assert status(f"/?{parts.query}") == 200
        assert status("/") == status("/?token=%C3%A9") == status("/api/save", save) == 403
        assert status("/api/save", save, Host="rebound.invalid", **token) == 404
        assert status("/api/save", '{"lab": 6}', **token) == 400
        assert status("/api/questions", '{"lab": "gone"}', **token) == 404
        assert score(course, "cyd").points is None
        assert status("/api/save", save, **token) == 200
    assert score(course, "cyd").points == 2


@pytest.fixture
def mark(course, monkeypatch):
    monkeypatch.chdir(course.root)
    return lambda *arguments: CliRunner().invoke(app, ["mark", *arguments])


@pytest.mark.parametrize(
    ("arguments", "page", "options"),
    [
        ("--formgrader", "", []),
        ("-- --no-browser --port 9", "", ["--no-browser", "--port", "9"]),
        ("6 --formgrader --port 9 -- --debug", f"/{LAB}", ["--port=9", "--debug"]),
    ],
)
def test_jupyterlab_options_still_open_the_formgrader(mark, monkeypatch, arguments, page, options):
    opened = []
    monkeypatch.setattr("course_utils.cli.marking.open_jupyterlab", lambda *a: opened.extend(a))
    mark(*arguments.split())
    assert (opened[1], opened[2][1:]) == (f"/formgrader/gradebook{page}", options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("9", "There is no lab '9'"),
        ("6 7", "Name one lab"),
        ("6 --share 2 --formgrader", "Choose one"),
        ("6 --take gone.json", "No such file"),
    ],
)
def test_a_slip_is_named(mark, arguments, cause):
    assert cause in str(mark(*arguments.split()).exception)


def test_a_port_that_is_in_use_is_named(mark):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in str(mark(f"--port={port}").exception)


def test_work_must_be_graded_first(mark, tmp_path, monkeypatch):
    fresh = make_course(tmp_path / "fresh")
    submit(fresh, "ada", "{}")
    monkeypatch.chdir(fresh.root)
    assert "Run `course grade` first" in str(mark().exception)
    assert not fresh.gradebook.exists()
