"""Choosing the code that the marks depend on, so that the rest of a notebook need not run."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class Demand:
    """What the marks rest on. Cells are given by id.

    Each name in `judged` is read at that cell, which does not run, and again at the end. The
    `watched` names are also read wherever they are bound. The `whole` cells are needed for all that
    they do. A cell that would end at an error is `indivisible`: it runs whole, or not at all.
    """

    judged: Mapping[str, str]
    watched: Collection[str]
    whole: Collection[str] = ()
    indivisible: Collection[str] = ()
    needs_files: bool = False


def needed_code(cells: list[Cell], own: Collection[str], demand: Demand) -> dict[str, str]:
    """By id, the source to run of each code cell that is needed. `cells` are in running order."""
    cells = [cell for cell in cells if cell.kind == "code"]
    try:
        needed = _needed(cells, own, demand)
    except (RecursionError, SyntaxError):
        needed = None
    if needed is None:
        return {cell.id: cell.source for cell in cells}
    ids = {cell_id for cell_id, _ in needed}
    return {cell.id: _only(cell, needed) for cell in cells if cell.id in ids}


def _needed(cells: list[Cell], own: Collection[str], demand: Demand) -> set[Place] | None:
    """None if there is code whose effects cannot be told."""
    lines = [line for cell in cells for line in syntax(cell.source).statements]
    imports = frozenset(pair for line in lines for pair in imports_in(line))
    variables = {name for cell in cells if cell.id in own for name in syntax(cell.source).binds}
    flow, wanted = Flow(lasting=demand.watched), set[Place]()
    for cell in cells:
        if cell.id in demand.judged:
            wanted |= flow.sources([demand.judged[cell.id]])
            continue
        is_trusted = cell.is_display_only and cell.id not in own
        places = []
        for position, effects in enumerate(_effects(cell, imports, variables)):
            places.append((cell.id, position))
            flow.take(places[-1], effects, is_trusted)
            wanted |= flow.sources(effects.binds.intersection(demand.watched))
        if cell.id in demand.indivisible or not _is_divisible(cell):
            for place in places:
                flow.needs[place].update(places)
        if cell.id in demand.whole:
            wanted.update(places)

    wanted |= {place for place in flow.sources(demand.judged.values()) if place[0] in own}
    flow.take(END, Effects(reads={*demand.watched, *([FILES] if demand.needs_files else [])}))
    return None if flow.sources([ANYTHING]) else flow.with_needs({END, *wanted})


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
