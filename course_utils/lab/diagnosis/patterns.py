"""Matching an expression against a pattern such as `A / B - C`.

A to F stand for any expression, K for a number, N for a variable, and `.M` for any attribute.
"""

import ast
import re
from functools import cache
from typing import Any

from course_utils.lab.diagnosis.student import Code

WILDCARDS: dict[str, type] = dict.fromkeys("ABCDEF", ast.expr) | {"K": ast.Constant, "N": ast.Name}


@cache
def parsed(pattern: str) -> ast.expr:
    return ast.parse(pattern, mode="eval").body


def rewritten(code: Code, node: ast.expr, pattern: str, replacement: str) -> str | None:
    """`replacement` with its wildcards filled in, if the node fits the pattern."""
    parts: dict[str, Any] = {}
    if not _fits(parsed(pattern), node, parts):
        return None

    def fill(wildcard: re.Match[str]) -> str:
        part = parts[wildcard[0]]
        return part if isinstance(part, str) else f"({code.text(part)})"

    return re.sub(r"\b[A-FKMN]\b", fill, replacement)


def _fits(pattern: Any, node: Any, parts: dict[str, Any]) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id in WILDCARDS:
        parts[pattern.id] = node
        return isinstance(node, WILDCARDS[pattern.id])
    if isinstance(pattern, ast.AST):
        if type(pattern) is not type(node):
            return False
        fields = pattern._fields
        return all(_fits(getattr(pattern, name), getattr(node, name), parts) for name in fields)
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_fits(*pair, parts) for pair in pairs)
    if pattern == "M":
        parts["M"] = node
        return True
    return bool(pattern == node)
