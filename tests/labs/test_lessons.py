"""Each lesson runs cleanly in a real kernel, and its prose agrees with its outputs."""

import importlib
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support import ROOT

LESSONS = sorted(ROOT.glob("source/*/*.ipynb"))
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?")


def run(path, folder, solved):
    notebook = nbformat.read(path, 4)
    shutil.copy(ROOT / "release" / path.parent.name / "checks.json", folder)
    for cell in notebook.cells:
        if not solved:
            cell.source = re.sub(r"### BEGIN HIDDEN.*", "", cell.source, flags=re.S)
            cell.source = re.sub(
                r"### BEGIN SOLUTION.*", "raise NotImplementedError()", cell.source, flags=re.S
            )
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return notebook, "\n".join(
        output.get("text") or output.data.get("text/plain", "") for output in outputs
    )


def is_rounded_from(quoted, values):
    """Whether `quoted` is one of `values`, or that as a percentage or in thousands, rounded."""
    digits = quoted.replace(",", "")
    whole, _, decimals = digits.partition(".")
    zeros = min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 2, 0))
    step = 10.0 ** -len(decimals) if decimals else 10.0**zeros
    return any(
        abs(value * scale - float(digits)) <= step * 0.5001
        for value in values
        for scale in (1, 100, 0.001)
    )


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.parent.name)
def test_a_solved_lesson_computes_the_numbers_that_it_quotes(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook, printed = run(path, tmp_path, solved=True)
    assert re.search(r"(\d+) of \1 exercises are right", printed)

    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    values = {float(number.replace(",", "")) for number in NUMBER.findall(printed)}
    lab = importlib.import_module(f"tests.labs.lab{path.parent.name[:2]}")
    given = {*NUMBER.findall(code), *" ".join(lab.NOT_COMPUTED.values()).split()}
    unsupported = [
        (cell.id, quoted)
        for cell in notebook.cells
        if cell.cell_type == "markdown"
        for quoted in NUMBER.findall(cell.source)
        if len(quoted) > 1
        and not {quoted, quoted.replace(",", "")} & given
        and not is_rounded_from(quoted, values)
    ]
    assert unsupported == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.parent.name)
def test_an_unsolved_lesson_runs_without_a_traceback(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    _, printed = run(path, tmp_path, solved=False)
    assert re.search(r"\b0 of \d+ exercises are right", printed)
