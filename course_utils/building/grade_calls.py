"""What a test cell hands to `grade`, found without running it."""

import ast
from dataclasses import dataclass, field

from course_utils.notebooks.syntax import syntax


@dataclass
class GradeCalls:
    """`also_read` are the names that the cell uses outside its calls of `grade` and `check`."""

    functions: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    also_read: set[str] = field(default_factory=set)


def grade_calls(source: str) -> GradeCalls | None:
    """None for an ordinary test, whose `grade`, if it has one, is not ours."""
    if "course_utils.exercises" not in source:
        return None
    calls = GradeCalls()
    for statement in ast.parse(source).body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("grade"), [ast.Name(function), *_])):
                calls.functions.append(function)
            case ast.Expr(ast.Call(ast.Name("grade"), [ast.Constant(str(variable)), *_])):
                calls.variables.append(variable)
            case ast.Expr(ast.Call(ast.Name("check"))):
                pass
            case _:
                calls.also_read |= syntax(ast.unparse(statement)).reads
    return calls
