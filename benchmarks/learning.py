"""How long a learner waits: for a check, for a slider and for the whole notebook."""

import json
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from timing import Row, built, timed

# Runs as a lab's last cell, where the student's functions and the sliders exist.
TIME_INTERACTIONS = """
import gc, json, statistics, timeit, ipywidgets
from IPython.utils.capture import capture_output
from course_utils.lab.folder import keys

def median_time(action):
    return statistics.median(timeit.repeat(action, number=1, repeat=5))

def move(slider):
    slider.index = (slider.index + 1) % len(slider.options)

sliders = [o for o in gc.get_objects() if type(o) is ipywidgets.SelectionSlider]
with capture_output():
    checks = {name: median_time(lambda: check(name)) for name in keys()}
    redraw = max((median_time(lambda: move(slider)) for slider in sliders), default=0)
print(json.dumps([checks, redraw]))
"""


def learning(scratch: Path, sources: list[Path]) -> Iterator[Row]:
    yield ["Lab", "`nbgrader validate`", "Slowest `check`", "Ratio", "Run All", "Slider"]
    for source in sources:
        lab, original = source.name, built(scratch / source.name, source)
        folder = scratch / lab / "release" / lab
        [(stem, solved)] = original.solved.items()
        (folder / (name := f"{stem}.ipynb")).write_text(json.dumps(solved), "utf-8")
        validate = timed(folder, f"nbgrader validate {name}").clock
        run_all = timed(folder, f"jupyter execute {name}").clock

        notebook = nbformat.read(folder / name, 4)
        notebook.cells.append(last := nbformat.v4.new_code_cell(TIME_INTERACTIONS))
        NotebookClient(
            notebook,
            resources={"metadata": {"path": folder}},
            extra_arguments=["--log-level=ERROR"],
        ).execute()
        checks, redraw = json.loads("".join(output.get("text", "") for output in last.outputs))
        slowest = max(checks, key=checks.get)
        yield [
            lab,
            f"{validate:.1f} s",
            f"{checks[slowest] * 1000:.0f} ms (`{slowest}`)",
            f"{validate / checks[slowest]:.0f}×",
            f"{run_all:.1f} s",
            f"{redraw:.2f} s" if redraw else "none",
        ]
