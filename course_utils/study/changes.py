"""What a student is told that a correction changed."""

import re
from dataclasses import dataclass, field

from course_utils.notebooks.cells import Cell


@dataclass
class Changes:
    """Tasks by their grade_id, and the `sections` of the lesson by their headings.

    `set_aside` counts the lesson's cells whose edits were kept as text.
    """

    changed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    set_aside: int = 0
    has_new_data: bool = False

    def lines(self) -> list[str]:
        tasks = {"Changed": self.changed, "New": self.added, "Removed": self.removed}
        lines = [f"{label}: {', '.join(names)}" for label, names in tasks.items() if names]
        if self.sections:
            lines.append(f"The lesson changed in: {'; '.join(self.sections)}")
        if self.has_new_data:
            lines.append("The investigation's data have changed, so your findings may have too.")
        if self.set_aside:
            lines.append(f"Lesson cells that you had edited, now kept as text: {self.set_aside}")
        return lines


def section_headings(cells: list[Cell]) -> list[str]:
    """For each cell, the heading of its section."""
    headings = ["the opening"]
    for cell in cells:
        own = re.findall(r"(?m)^## +(.+)", cell.source) if cell.kind == "markdown" else []
        headings.append(own[-1] if own else headings[-1])
    return headings[1:]
