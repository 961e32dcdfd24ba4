"""Choosing the code that the marks depend on, so that the rest of a notebook need not run."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.effects import Effects, Imports, effects_of, imports_in
from course_utils.notebooks.flow import Flow, Place
from course_utils.notebooks.libraries import ANYTHING, FILES, SETTINGS
from course_utils.notebooks.syntax import FOREIGN_CELL, NOT_PYTHON, Role, syntax

END: Place = ("", 0)
WORD = re.compile(r"[^\W\d]\w*")
FORMULA = re.compile(r"""['"][^'"\n]*~[^'"\n]*""")
# IPython's lines that run no Python among the notebook's names.
SIMPLE_MAGIC = re.compile(r"\s*(!|%(matplotlib|pip|conda|config|cd|ls|pwd|%time)\b|[\w.]+\?)")


class Planner:
    """Reads a notebook once, in running order. Cells are given by id.

    Each name in `judged` is read at that cell, which does not run, and again at the end. The
    `watched` names are also read wherever they are bound. A cell that would end at an error is
    `indivisible`: it runs whole, or not at all.
    """

    def __init__(
        self,
        cells: list[Cell],
        own: Collection[str] = (),
        judged: Mapping[str, str] | None = None,
        watched: Collection[str] = (),
        indivisible: Collection[str] = (),
    ) -> None:
        self._cells = [cell for cell in cells if cell.kind == "code"]
        self._own, self._judged = own, judged or {}
        self._watched, self._indivisible = watched, indivisible
        self._flow = Flow(lasting=watched)
        # By name, the statements that make it what it is whenever it is read.
        self._sources: dict[str, set[Place]] = defaultdict(set)
        try:
            self._follow_the_cells()
            self._follow_the_end()
            self._is_understood = not self._flow.sources([ANYTHING])
        except (RecursionError, SyntaxError):
            self._is_understood = False

    def code_for(self, names: Iterable[str] = (), whole: Collection[str] = ()) -> dict[str, str]:
        """By id, as much of each cell as these names and `whole` cells need. FILES is a name."""
        if not self._is_understood:
            return {cell.id: cell.source for cell in self._cells}
        wanted = {place for name in [*names, SETTINGS] for place in self._sources[name]}
        wanted |= {place for place in self._flow.needs if place[0] in whole}
        needed = self._flow.with_needs(wanted)
        ids = {cell_id for cell_id, _ in needed}
        return {cell.id: _only(cell, needed) for cell in self._cells if cell.id in ids}

    def _follow_the_cells(self) -> None:
        codes = {cell.id: syntax(cell.source) for cell in self._cells}
        lines = (line for code in codes.values() for line in code.statements)
        imports = frozenset(pair for line in lines for pair in imports_in(line))
        variables = {name for id, code in codes.items() if id in self._own for name in code.binds}
        for cell in self._cells:
            if cell.id in self._judged:
                self._read([self._judged[cell.id]])
            else:
                self._follow(cell, _effects(cell, imports, variables))

    def _follow(self, cell: Cell, statements: Iterable[Effects]) -> None:
        is_trusted = cell.is_display_only and cell.id not in self._own
        places = []
        for position, effects in enumerate(statements):
            places.append((cell.id, position))
            self._flow.take(places[-1], effects, is_trusted)
            self._read(effects.binds.intersection(self._watched))
        if cell.id in self._indivisible or not _is_divisible(cell):
            for place in places:
                self._flow.needs[place].update(places)

    def _follow_the_end(self) -> None:
        """Then the watched functions are called. Only the student can have changed an answer."""
        for name in self._judged.values():
            self._sources[name] |= {p for p in self._flow.sources([name]) if p[0] in self._own}
        self._read([*self._watched, SETTINGS, FILES])
        self._flow.take(END, Effects(reads=set(self._watched)))

    def _read(self, names: Iterable[str]) -> None:
        for name in names:
            self._sources[name] |= self._flow.sources([name])


def _effects(cell: Cell, imports: Imports, variables: set[str]) -> Iterator[Effects]:
    """Those of each statement. A formula may use any of the student's own `variables`."""
    code = syntax(cell.source)
    if not code.is_plain_python:
        yield _magic(cell.source)
    for line in code.statements:
        effects = effects_of(line, frozenset(pair for pair in imports if pair[0] in line.source))
        if "~" in line.source and line.role is Role.OTHER:
            formulas = re.sub(r"{.*?}", "", " ".join(FORMULA.findall(line.source)))
            used = variables.intersection(WORD.findall(formulas))
            effects = replace(effects, reads=effects.reads | used)
        yield effects


def _magic(source: str) -> Effects:
    """A cell with IPython's own syntax, or with a syntax error, is always run."""
    magics = [match[0] for match in NOT_PYTHON.finditer(source) if match["all"]]
    is_simple = all(map(SIMPLE_MAGIC.match, magics)) and not FOREIGN_CELL.match(source)
    reads = {FILES, *WORD.findall(" ".join(line for line in magics if {*"{$"} & {*line}))}
    return Effects(reads, binds={SETTINGS if is_simple else ANYTHING})


def _is_divisible(cell: Cell) -> bool:
    """Whether each statement has its lines to itself."""
    code = syntax(cell.source)
    pairs = itertools.pairwise(line.node for line in code.statements)
    return code.is_plain_python and all(one.end_lineno != other.lineno for one, other in pairs)


def _only(cell: Cell, needed: set[Place]) -> str:
    """The cell's source, with the statements that are not needed made blank."""
    if not _is_divisible(cell):
        return cell.source
    lines = re.split(r"\r\n?|\n", cell.source)
    for position, line in enumerate(syntax(cell.source).statements):
        if (cell.id, position) not in needed:
            decorators = getattr(line.node, "decorator_list", ())
            first = min(node.lineno for node in [line.node, *decorators])
            for number in range(first - 1, line.node.end_lineno or first):
                lines[number] = ""
    return "\n".join(lines)
