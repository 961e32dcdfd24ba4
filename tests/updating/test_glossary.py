from tests.updating.fakes import replace

GLOSSARY = "## bias\n\nThe mean error.\n\n## leverage\n\nHow unusual a row is.\n"


def test_the_glossary_arrives_and_is_corrected_around_the_instructor_s_edits(shipped, mine, run):
    (shipped / "glossary.md").write_bytes(GLOSSARY.encode())
    assert "Updated the glossary" in run("update")
    replace(mine / "glossary.md", "mean error", "average error")
    replace(shipped / "glossary.md", "a row is", "a row's predictors are")
    run("update")
    text = (mine / "glossary.md").read_text()
    assert "average error" in text
    assert "predictors are" in text
    assert "Nothing to update" in run("update")
