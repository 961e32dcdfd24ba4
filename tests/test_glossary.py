"""One glossary, which reaches students with every lab that links to it."""

import json

from course_utils.building.cache import load_lab
from course_utils.building.release import release_files
from course_utils.notebooks.cells import parse
from course_utils.notebooks.repair import repair
from course_utils.study.standalone import standalone_notebooks
from tests.support import LAB, edit_source

GLOSSARY = "# Glossary\n\n## bias\n\nThe mean error.\n\n## Box–Cox family\n\nPowers of y.\n"


def link(notebook):
    notebook["cells"][0]["source"] += "\n\nSee [**Box–Cox**](glossary.md#box-cox-family)."


def test_a_lab_that_links_to_it_gets_it_and_no_grade_depends_on_it(course):
    (course.source / "glossary.md").write_text(GLOSSARY, "utf-8")
    assert "glossary.md" not in release_files(load_lab(course, LAB))
    edit_source(course, link)
    before = load_lab(course, LAB)
    (course.source / "glossary.md").write_text(GLOSSARY.replace("of y", "of the response"), "utf-8")
    after = load_lab(course, LAB)

    released = release_files(after)["glossary.md"].decode()
    assert '<a id="box-cox-family"></a>\n\n## Box–Cox family\n\nPowers of the response.' in released
    assert (after.basis, after.stamp) == (before.basis, before.stamp)


def test_a_standalone_notebook_ends_with_its_entries_which_are_not_the_student_s_work(course):
    (course.source / "glossary.md").write_text(GLOSSARY, "utf-8")
    edit_source(course, link)
    lab = load_lab(course, LAB)
    [notebook] = standalone_notebooks(lab).values()

    first, *_, last = ("".join(cell["source"]) for cell in json.loads(notebook)["cells"])
    assert "](#box-cox-family " in first
    assert '<a name="box-cox-family"></a>\n\n#### box-cox family\n\nPowers of y.' in last
    assert "The mean error" not in last
    assert repair(lab.notebooks[0], parse(notebook.encode())).own == set()
