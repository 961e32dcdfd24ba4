"""Time the course beside stock nbgrader, and print the tables of docs/performance.md."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import commands
import grading
import learning
import ways
from timing import compile_bytecode

from course_utils.course.folder import Course, template
from course_utils.sandbox.settings import Way
from course_utils.sandbox.ways.choosing import local_problem

TYPICAL = "06-bias-variance"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", help="grading, ordinary, ways, single, commands, learning"
    )
    parser.add_argument("--lab")
    parser.add_argument("--size", type=int, help="students in the class")
    parser.add_argument("--sample", type=int, help="students that stock nbgrader grades")
    arguments = parser.parse_args()
    if problem := local_problem(Way.LANDLOCK):
        sys.exit(f"The comparison is made under Landlock, and {problem}.")
    compile_bytecode()

    course = Course(template())
    every, one = (
        [course.source / name for name in course.lab_names(wanted)]
        for wanted in (arguments.lab, arguments.lab or TYPICAL)
    )
    sizes = {name: value for name in ("size", "sample") if (value := getattr(arguments, name))}
    tables = {
        "grading": partial(grading.labs, sources=every, **sizes),
        "ordinary": partial(grading.ordinary, **sizes),
        "ways": partial(ways.ways, sources=one, **sizes),
        "single": partial(commands.single, sources=one),
        "commands": partial(commands.commands, sources=one, large=arguments.size or 1000),
        "learning": partial(learning.learning, sources=every),
    }
    if unknown := set(arguments.tables) - tables.keys():
        parser.error(f"there is no table {min(unknown)}")
    for name in arguments.tables or tables:
        with tempfile.TemporaryDirectory() as scratch:
            rows = tables[name](Path(scratch))
            headings = next(rows)
            print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
