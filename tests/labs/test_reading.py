"""What a learner and a teacher are promised of each lab: its times, its glossary and its guide."""

import re

import nbformat
import pytest

from course_utils.notebooks.glossary import anchor, entries, linked_anchors
from tests.support import ROOT

# docs/schedules.md gives this estimate.
WORDS_A_MINUTE = 130
MINUTES = {"function": 5, "written": 6, "short": 1, "cell": 0.5, "findings": 20, "appraise": 45}


@pytest.fixture
def cells(lab):
    [path] = (ROOT / "release" / lab.name).glob("*.ipynb")
    return nbformat.read(path, 4).cells


def minutes_for(cell, is_warm_up):
    grading = cell.metadata.get("nbgrader", {})
    if cell.cell_type == "markdown":
        if grading.get("solution"):
            return MINUTES["written"]
        unopened = re.sub(r"</summary>.*?</details>", "", cell.source, flags=re.DOTALL)
        checks = cell.source.count("**Concept check")
        return len(unopened.split()) / WORDS_A_MINUTE + checks * MINUTES["short"]
    if grading.get("grade_id") in MINUTES:
        return MINUTES[grading["grade_id"]]
    if not grading.get("solution") or grading["grade_id"] == "student-id":
        return 0 if grading.get("grade") else MINUTES["cell"]
    if "NotImplementedError" in cell.source:
        return 2 if is_warm_up else MINUTES["function"]
    return MINUTES["short"]


def test_the_stated_times_follow_from_the_lesson(lab, cells):
    core = further = 0
    is_further = False
    for cell in cells:
        is_further = is_further or "## Going further" in cell.source
        minutes = minutes_for(cell, lab.name.startswith("00"))
        core, further = core + minutes * (not is_further), further + minutes * is_further
    sentence = re.search(r"\*\*Time:\*\*(.*?)\.\s", cells[0].source + "\n", re.DOTALL)[1]
    stated = [int(number) for number in re.findall(r"\d+", sentence)]
    assert stated[0] == pytest.approx(core, abs=5)
    assert not further or stated[-1] == pytest.approx(further, abs=5)


def test_every_link_to_the_glossary_has_an_entry(cells):
    terms = entries((ROOT / "source" / "glossary.md").read_text("utf-8"))
    linked = linked_anchors(cell.source for cell in cells)
    assert linked
    assert linked - set(map(anchor, terms)) == set()


def test_one_notation_and_plain_instructions(cells):
    # dummy_code's parameter `baseline` is part of the reference library's public signature.
    text = "\n".join(cell.source for cell in cells if cell.id != "dummy_code")
    assert re.findall(r"(?i)\\hat\W*\\beta|β̂|baseline|double-click", text) == []


def test_the_teaching_guide_fits_a_page(lab):
    assert 200 < len((lab / "private" / "teaching-guide.md").read_text("utf-8").split()) < 800
