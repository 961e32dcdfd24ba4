"""Where a lab begins, and what its opening says about its place in the course."""

import re

from course_utils.course.labs import Lab

AFTER = re.compile(r"\*\*Order:\*\*.*?\bafter\s+lab\s+(\d+)", re.IGNORECASE)


def first_notebook(lab: Lab) -> str:
    return f"{lab.name}/{lab.notebooks[0].name}.ipynb"


def opening(lab: Lab) -> str:
    return next((cell.source for cell in lab.notebooks[0].cells if cell.kind == "markdown"), "")


def in_order_of_study(labs: list[Lab]) -> list[Lab]:
    """By name, except where an opening says "**Order:** take this lab after lab 3."."""

    def place(lab: Lab) -> tuple[str, str]:
        after = AFTER.search(opening(lab))
        # A tilde sorts after the hyphen in the earlier lab's own name.
        return f"{after[1]:0>2}~" if after else lab.name, lab.name

    return sorted(labs, key=place)
