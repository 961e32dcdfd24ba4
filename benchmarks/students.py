"""Made-up students, who treat any lab as real ones do. The same number gives the same work."""

import ast
import copy
import json
import random
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from course_utils.building.cache import load_lab
from course_utils.course.folder import Course
from course_utils.demo.fictional_class import read_script, with_own_id, wrong_findings
from course_utils.notebooks.cells import serialise
from course_utils.notebooks.skeleton import Item, Skeleton
from course_utils.notebooks.syntax import syntax

# The chance of each, for one exercise.
DECLARED, UNDECLARED, BLANK, BUILT_ON_EARLIER, WRONG_FINDINGS = 0.14, 0.06, 0.03, 0.5, 0.35
SLIPS = [("return ", "result = "), ("np.", "numpy."), ("mean(", "sum("), ("** 2", "* 2")]
LOOKS = {
    "table": [
        "{name}.describe()",
        "{name}.sort_values({x!r}).tail()",
        "import matplotlib.pyplot as plt\nplt.scatter({name}[{x!r}], {name}[{y!r}])\nplt.show()",
        "import seaborn as sns\nsns.histplot({name}[{x!r}]);",
        "import seaborn as sns\nsns.regplot({name}, x={x!r}, y={y!r}, ci=None);",
        "mine = {name}.copy()\nmine['ratio'] = mine[{x!r}] / mine[{y!r}]\nmine.head()",
    ],
    "array": [
        "print({name}.shape, {name}.mean())",
        "import matplotlib.pyplot as plt\nplt.hist({name}.ravel(), bins=20)\nplt.show()",
    ],
    "fit": ["print({name}.summary())", "{name}.params"],
    "other": ["print({name})"],
}
# Runs last, and prints the kind of each variable, with a table's numeric columns.
SURVEY = """
def _kind(value):
    if type(value).__name__ == "DataFrame":
        columns = [name for name in value.select_dtypes("number") if isinstance(name, str)]
        return ["table", columns] if len(columns) > 1 else None
    if type(value).__name__ == "ndarray":
        return ["array", []] if value.dtype.kind == "f" else None
    if hasattr(value, "rsquared"):
        return ["fit", []]
    return ["other", []] if type(value) in (list, dict) else None
print(__import__("json").dumps({n: _kind(v) for n, v in list(vars().items()) if n[0] != "_"}))
"""


class Original:
    """A lab in a built course, solved and run once, so that students have its saved outputs."""

    def __init__(self, course: Path, name: str) -> None:
        self.source, self.lab = course / "source" / name, load_lab(Course(course), name)
        self.solved: dict[str, Any] = {}
        self.variables: dict[str, dict[str, tuple[str, list[str]]]] = {}
        with tempfile.TemporaryDirectory() as folder:
            for file, content in self.lab.files.items():
                Path(folder, file).write_bytes(content)
            for skeleton in self.lab.notebooks:
                self._run(skeleton, folder)
        self.script = read_script(self.source, self.lab)
        path = self.source / "private" / "chained_answers.py"
        chained = ast.parse(path.read_text("utf-8")).body if path.exists() else []
        self.chained = {f.name: ast.unparse(f) for f in chained if isinstance(f, ast.FunctionDef)}

    def submission(self, number: int) -> dict[str, bytes]:
        return {
            f"{skeleton.name}.ipynb": Student(self, skeleton, number).notebook()
            for skeleton in self.lab.notebooks
        }

    def _run(self, skeleton: Skeleton, folder: str) -> None:
        notebook = nbformat.reads(serialise(skeleton.solved(), skeleton.metadata), 4)
        notebook.cells.append(new_code_cell(SURVEY))
        NotebookClient(
            notebook,
            resources={"metadata": {"path": folder}},
            extra_arguments=["--log-level=ERROR"],
            store_widget_state=False,
        ).execute()
        kinds = json.loads("".join(output.text for output in notebook.cells.pop().outputs))
        self.solved[skeleton.name] = json.loads(json.dumps(notebook))
        self.variables[skeleton.name] = {name: kind for name, kind in kinds.items() if kind}


class Student:
    """One student's copy of one notebook."""

    def __init__(self, original: Original, skeleton: Skeleton, number: int) -> None:
        self.original, self.skeleton, self.number = original, skeleton, number
        self.rng = random.Random(f"{skeleton.name} {number}")
        self.stored = copy.deepcopy(original.solved[skeleton.name])
        self.cells = self.stored["cells"]
        self.by_id = {cell["id"]: cell for cell in self.cells}
        self.variables = original.variables[skeleton.name]
        self.lesson = [
            self.by_id[cell.id]
            for cell in skeleton.cells
            if cell.kind == "code" and not (cell.is_answer or cell.is_locked)
        ]
        self.figures = [cell for cell in self.lesson if "image/png" in str(cell["outputs"])[:999]]

    def notebook(self) -> bytes:
        self._explore()
        self._edit_the_lesson()
        items = {item.answer_id: item for item in self.skeleton.items}
        for released in (cell for cell in self.skeleton.cells if cell.is_answer):
            cell, item = self.by_id[released.id], items.get(released.grade_id)
            if released.kind != "code":
                words = cell["source"].partition("**Rubric")[0].split()
                cell["source"] = " ".join(word for word in words if self.rng.random() < 0.8)
            elif item is None:
                cell["source"] = with_own_id(cell["source"], f"s{self.number}")
            elif self.rng.random() < BLANK:
                cell["source"] = released.source
            elif item.variable in self.original.script.investigations:
                self._investigate(cell, item)
            else:
                cell["source"] = f"{self._answer(cell['source'], item)}\n# By s{self.number}."
        return json.dumps(self.stored, indent=1).encode()

    def _edit_the_lesson(self) -> None:
        """A comment in two figures, a changed number in another cell, and a copy of a fourth."""
        for cell in self._some(self.figures or self.lesson, 2):
            cell["source"] += f"\n# Ask about this in class ({self.number})."
        for cell in self._some([c for c in self.lesson if re.search(r"alpha=0\.", c["source"])], 1):
            cell["source"] = re.sub(r"alpha=0\.\d+", "alpha=0.15", cell["source"])
        for cell in self._some(self.lesson, 1):
            cell["source"] += f"\nprint('Done', {self.number})"
        for cell in self._some(self.figures, self.rng.randint(0, 1)):
            self._add(cell["source"], self.cells.index(cell) + 1)

    def _explore(self) -> None:
        """Each look at a variable comes after the last cell that binds it."""
        binders = {
            name: self.by_id[cell.id]
            for cell in self.skeleton.solved()
            if cell.kind == "code"
            for name in sorted(syntax(cell.source).binds & self.variables.keys())
        }
        for name in self._some(list(binders), self.rng.randint(3, 6)):
            self._add(self._look_at(name), self.cells.index(binders[name]) + 1)

    def _answer(self, model: str, item: Item) -> str:
        mistakes, luck = self.original.script.wrong.get(item.name), self.rng.random()
        if luck < DECLARED and mistakes:
            return self.rng.choice(mistakes)
        if luck < DECLARED + UNDECLARED:
            slips = [model.replace(*slip) for slip in SLIPS if slip[0] in model]
            return self.rng.choice(slips or [f"{item.variable or 'answer'} = 0.5"])
        if self.rng.random() < BUILT_ON_EARLIER:
            return self.original.chained.get(item.name, model)
        return model

    def _investigate(self, cell: Any, item: Item) -> None:
        """The analysis goes in cells of the student's own, between looks at their data."""
        [table] = re.findall(r"(\w+) = my_data\(", "\n".join(c["source"] for c in self.cells))[:1]
        *lines, last = syntax(cell["source"]).statements
        steps = [line.source for line in lines if item.variable not in line.binds]
        cell["source"] = last.source
        cells = ["\n".join(steps[start : start + 3]) for start in range(0, len(steps), 3)]
        if self.rng.random() < WRONG_FINDINGS:
            script, student = self.original.script, f"s{self.number}"
            cell["source"] += f"\n{wrong_findings(script, item.variable, student, self.rng)}"
        for source in cells:
            self._add(self._look_at(table), self.cells.index(cell))
            self._add(f"{source}\n# Step by s{self.number}.", self.cells.index(cell))

    def _look_at(self, name: str) -> str:
        kind, columns = self.variables[name]
        x, y = self._some(columns, 2) or ("", "")
        return self.rng.choice(LOOKS[kind]).format(name=name, x=x, y=y)

    def _add(self, source: str, position: int) -> None:
        cell = dict(new_code_cell(source), id=f"mine-{len(self.cells)}")
        if self.figures and re.search(r"plt\.|sns\.", source):
            cell["outputs"] = self.rng.choice(self.figures)["outputs"]
        self.cells.insert(position, cell)

    def _some(self, choices: list[Any], count: int) -> list[Any]:
        return self.rng.sample(choices, min(count, len(choices)))
