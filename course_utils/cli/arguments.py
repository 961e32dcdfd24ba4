"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

LabName = Annotated[str, typer.Argument(metavar="LAB", help="A lab's name or number.")]
AnyLab = Annotated[
    str | None, typer.Argument(metavar="[LAB]", help="A lab's name or number. Default: all.")
]
OneStudent = Annotated[str, typer.Option(help="Only this student's id.", show_default=False)]
RosterFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A gradebook export, or Moodle's grading worksheet."),
]
