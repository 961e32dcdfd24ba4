"""Giving a function that a student has begun the docstring of its corrected stub."""

import ast
import textwrap
from dataclasses import dataclass
from typing import Self

from course_utils.notebooks.cells import Cell


@dataclass(frozen=True)
class Function:
    """A cell's lines, cut at the start of one function and around its docstring."""

    name: str
    parameters: str
    above: list[str]
    signature: list[str]
    docstring: list[str]
    below: list[str]
    indent: str

    @classmethod
    def find(cls, source: str, name: str = "") -> Self | None:
        """The last that has this name, or with no name, the cell's last."""
        try:
            statements = ast.parse(source).body
        except (SyntaxError, ValueError):
            return None
        found = [s for s in statements if isinstance(s, ast.FunctionDef) and name in ("", s.name)]
        if not found:
            return None
        node, lines = found[-1], source.split("\n")
        first = node.body[0]
        start = first.lineno - 1
        indent = lines[start][: first.col_offset]
        has_docstring = ast.get_docstring(node) is not None
        end = first.end_lineno if has_docstring else start
        shares_a_line = has_docstring and any(other.lineno == end for other in node.body[1:])
        if indent.strip() or shares_a_line:
            return None
        above, signature = lines[: node.lineno - 1], lines[node.lineno - 1 : start]
        parameters = ast.unparse(node.args)
        return cls(node.name, parameters, above, signature, lines[start:end], lines[end:], indent)


def with_new_docstring(answer: Cell, stub: Cell) -> tuple[str, bool]:
    """The answer's new source, and whether that shows all that has changed in the stub."""
    new = Function.find(stub.source)
    mine = new and Function.find(answer.source, new.name)
    if not (new and mine):
        return answer.source, False
    # Of the old stub only a fingerprint is left, but that is enough to confirm a guess.
    guess = "\n".join([*new.above, *mine.signature, *mine.docstring, *new.below])
    is_as_released = Cell("", "code", guess).fingerprint == answer.released_as
    docstring = _indented(new.docstring, mine.indent)
    if not is_as_released and mine.docstring and mine.docstring != docstring:
        docstring.append(f"{mine.indent}# Your earlier docstring:")
        docstring += _indented(mine.docstring, f"{mine.indent}# ")
    source = "\n".join([*mine.above, *mine.signature, *docstring, *mine.below])
    return source, is_as_released and mine.parameters == new.parameters


def _indented(lines: list[str], indent: str) -> list[str]:
    return textwrap.indent(textwrap.dedent("\n".join(lines)), indent).splitlines()
