"""Each lesson runs cleanly in a real kernel, and its prose agrees with its outputs."""

import re
import shutil
import tomllib

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from tests.labs.prose import Prose, printed
from tests.support import ROOT, warm_python

# Each figure is laid out and drawn, which is when it would warn, but small and only once.
SMALL_FIGURES = """
import io, matplotlib.pyplot as plt

plt.close(plt.figure())  # The first figure sets up the hooks that these lines replace.
plt.uninstall_repl_displayhook()

def small_png(figure):
    figure.dpi = 30
    figure.canvas.print_png(picture := io.BytesIO())
    return picture.getvalue()

get_ipython().display_formatter.formatters["image/png"].for_type(plt.Figure, small_png)
"""
# Each `grade` would run its exercise's mistakes, only to prove again what the build proves.
NO_MISTAKES = """
from course_utils.exercises import Exercise
Exercise.mistake = lambda exercise, hint: lambda function: function
"""
# An unsolved lesson shows only figures that the solved one does too.
NO_FIGURES = """
get_ipython().display_formatter.formatters["image/png"].enabled = False
"""


@pytest.fixture
def folder(lab, tmp_path, monkeypatch):
    """A copy of what students get."""
    monkeypatch.delenv("MPLBACKEND")
    return shutil.copytree(ROOT / "release" / lab.name, tmp_path / lab.name)


def run(folder, economy):
    """The cells of the folder's notebooks, with their outputs."""
    cells = []
    for path in sorted(folder.glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        notebook.cells.insert(0, new_code_cell(SMALL_FIGURES + economy))
        manager = AsyncKernelManager()
        launcher = ["-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager.kernel_spec.argv = [*warm_python(), *launcher]
        client = NotebookClient(notebook, manager, shutdown_kernel="immediate")
        client.execute(cwd=str(folder), cleanup_kc=True)
        cells += notebook.cells[1:]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return cells


def tallies(cells):
    """How many exercises each `check_all()` found right, and of how many."""
    summaries = (
        cell for cell in cells if cell.cell_type == "code" and "check_all()" in cell.source
    )
    return [
        re.search(r"(\d+) of (\d+) (?:core )?exercises", printed(cell)).groups()
        for cell in summaries
    ]


def test_a_solved_lesson_computes_the_numbers_that_it_quotes(lab, folder):
    cells = run(shutil.copytree(lab, folder, dirs_exist_ok=True), NO_MISTAKES)
    assert all(right == total for right, total in tallies(cells))
    assert any("image/png" in o.get("data", {}) for c in cells for o in c.get("outputs", []))

    listed = lab / "private" / "numbers.toml"
    prose = Prose(cells, tomllib.loads(listed.read_text("utf-8")) if listed.exists() else {})
    assert prose.unsupported() == []
    assert prose.listed_but_not_quoted() == []
    assert prose.false_accept_rate() < 0.1


def test_an_unsolved_lesson_runs_without_a_traceback(folder):
    assert all(right == "0" for right, _ in tallies(run(folder, NO_FIGURES)))


@pytest.mark.parametrize(
    ("text", "listed", "is_accepted"),
    [
        ("an R² of 0.71, or 71%", {}, True),
        ("about 23,000 dollars, or 23 thousand", {}, True),
        ("the 392 cars", {}, True),
        ("71 cars", {}, False),
        ("an R² of 0.72", {}, False),
        ("an error of 45", {}, False),
        ("an error of 45", {"elsewhere": {"text": "45"}}, True),
        ("an error of 46", {"elsewhere": {"text": "46"}}, False),
        ("80 minutes", {"stated": {"text": "80"}}, True),
        ("80 minutes", {"stated": {"title": "80"}}, False),
    ],
)
def test_a_quoted_number_needs_evidence(text, listed, is_accepted):
    cells = [
        new_code_cell(outputs=[new_output("stream", text="392 cars, error 45.2")]),
        new_markdown_cell("Now a better model."),
        new_code_cell(outputs=[new_output("stream", text="R² 0.707, price 23140")]),
        new_markdown_cell(text, id="text"),
    ]
    assert (Prose(cells, listed).unsupported() == []) == is_accepted
