"""Printing. Names and messages may come from students, so they are never read as markup."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.table import Table
from rich.text import Text


def say(message: str) -> None:
    Console().print(_plain(message), soft_wrap=True)


def problem(message: str) -> None:
    Console(stderr=True).print(_plain(message), soft_wrap=True, style="red")


def finish(problems: list[str], failed: bool = False) -> None:
    """End with status 1 if there is anything that the user must see to."""
    for message in problems:
        problem(message)
    if problems or failed:
        raise typer.Exit(1)


def table(title: str, headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*(_plain(str(cell)) for cell in row))
    Console().print(Text("\n") + _plain(title), style="bold", soft_wrap=True)
    Console().print(grid)


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A function to call with a lab's name, how many are done, and how many there are."""
    console = Console(stderr=True)
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    is_hidden = not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=is_hidden) as bar:
        tasks: dict[str, TaskID] = {}

        def show(lab: str, done: int, total: int) -> None:
            if lab not in tasks:
                tasks[lab] = bar.add_task(lab, total=total)
            bar.update(tasks[lab], completed=done)
            if is_hidden and done and done % 25 == 0:
                console.print(f"{lab}: {done} of {total}", markup=False, highlight=False)

        yield show


def shown(path: Path) -> str:
    """A path as the user would type it from here."""
    with contextlib.suppress(ValueError):
        return min(os.path.relpath(path), str(path), key=len)
    return str(path)


def _plain(text: str) -> Text:
    """Control characters could rewrite the terminal."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text))
