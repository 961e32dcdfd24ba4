"""Feedback pages as the zip from which Canvas or Moodle returns each one to its student."""

import re
from pathlib import Path

from course_utils.course.folder import Course
from course_utils.files import write_zip, zipped
from course_utils.lms.names import slug
from course_utils.lms.receipts import Receipt, receipts_by_student
from course_utils.lms.senders import Lms
from course_utils.notebooks.cells import Cell, serialise
from course_utils.sandbox.outputs import display_output


def zip_feedback(
    course: Course, lab: str, pages: dict[str, Path], lms: Lms
) -> tuple[Path | None, list[str]]:
    """The zip, if any page goes in it, and the students whose work did not come from `lms`."""
    receipts = receipts_by_student(course, lab, lms)
    files: dict[str, str | bytes] = {}
    for student in sorted(pages.keys() & receipts.keys()):
        receipt, page = receipts[student], pages[student].read_text("utf-8")
        if lms is Lms.MOODLE:
            # Moodle reads only the number, which it expects after the first underscore.
            name = slug(student).replace("_", "-")
            files[f"{name}_{receipt.sender.key}_assignsubmission_file_/{lab}-feedback.html"] = page
        else:
            files |= _for_canvas(receipt, page)
    path = course.exports / f"{lab}-{lms.lower()}-feedback.zip"
    if files:
        write_zip(path, files)
    return path if files else None, sorted(pages.keys() - receipts.keys())


def _for_canvas(receipt: Receipt, page: str) -> dict[str, str | bytes]:
    """Canvas gives a returned file the name of the student's own, so it must be of that kind."""
    attachment = receipt.attachment.partition("_")[0] or receipt.stamp.lstrip("0")
    stem = f"{receipt.sender.key}_{attachment}_feedback"
    if receipt.attachment.lower().endswith(".zip"):
        return {f"{stem}.zip": zipped({"feedback.html": page})}
    return {f"{stem}.ipynb": _as_notebook(page)}


def _as_notebook(page: str) -> str:
    head, _, body = page.partition("<body>")
    # The page's styles must reach no further than this output.
    styles = re.sub(r":root|\bbody\b", ":scope", re.split("</?style>", head)[1])
    html = f"<div><style>@scope {{{styles}}}</style>{body.rpartition('</body>')[0]}</div>"
    output = display_output({"text/html": html, "text/plain": "Open this in Jupyter or Colab."})
    note = "# Your feedback is below. Running this cell would clear it."
    kernel = {"name": "python3", "display_name": "Python 3"}  # Or Jupyter asks for one.
    return serialise([Cell("feedback", "code", note, outputs=[output])], {"kernelspec": kernel})
