"""However a picture is linked, it is found among the files that were handed in."""

from pathlib import PurePosixPath

import pytest

from course_utils.notebooks import pictures
from course_utils.notebooks.cells import Cell, with_pictures

FILES = {
    "lab/my sketch (1).png": b"\x89PNG",
    "figures/a.jpg": b"\xff\xd8\xff",
    "lab/b.png": b"text",
}
PNG, JPEG = "data:image/png;base64,iVBORw==", "data:image/jpeg;base64,/9j/"


def shown(source):
    [cell] = pictures.attach_pictures([Cell("", "markdown", source)], FILES, PurePosixPath("lab"))
    return with_pictures(cell.source, cell.attachments)


@pytest.mark.parametrize(
    ("link", "address"),
    [
        ("![](my%20sketch%20(1).png)", PNG),
        ('![](<./my sketch (1).png> "A title")', PNG),
        ('![](../figures/a.jpg "A title")', JPEG),
        (r"![](C:\Users\me\A.JPG)", JPEG),
        ('<img width="300" src="../figures/a.jpg" alt="A" />', JPEG),
        ("<IMG SRC=../figures/a.jpg>", JPEG),
        ("<img src='my sketch (1).png'>", PNG),
        ("![][one]\n\n[one]: ../figures/a.jpg", JPEG),
    ],
)
def test_a_link_becomes_the_picture(link, address):
    assert shown(link).partition("\n")[0] == f"![]({address})"


@pytest.mark.parametrize("link", ["![](b.png)", "![](gone.png)", "![](https://example.org/a.jpg)"])
def test_any_other_link_is_left_alone(link):
    assert shown(link) == link


def test_one_file_cannot_be_copied_in_without_limit(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_BYTES", 7)
    assert shown("![](a.jpg)" * 5).count(JPEG) == 2
