"""Edits that would undo a slip within one line."""

import ast
from collections.abc import Iterator
from itertools import combinations
from numbers import Number
from typing import Any

import pandas as pd

from course_utils.lab.diagnosis import slips
from course_utils.lab.diagnosis.patterns import parsed, rewritten
from course_utils.lab.diagnosis.student import Code, Edit, called, names

SUMMARIES = {"sum", "mean", "median", "min", "max", "std", "var", "ptp"}
RESHAPERS = {"concatenate", "concat", "stack", "insert", "drop"}
# The calls whose option is often wrong or left out, with the values to try.
OPTIONS = [
    ({"std", "var", "cov", "sem"}, "ddof", (0, 1), slips.DDOF),
    (SUMMARIES | RESHAPERS, "axis", (0, 1, None), slips.AXIS),
    ({"corrcoef", "cov"}, "rowvar", (False,), "NumPy takes each row for a variable here."),
    ({"add_constant"}, "has_constant", ("add",), "This adds no ones if a column is constant."),
]


def rewrites(code: Code, table: slips.Slips) -> Iterator[Edit]:
    for message, rules in table.items():
        for rule in rules:
            pattern, replacement = rule.split(" -> ")
            kind = type(parsed(pattern))
            for node in (node for node in code.values if type(node) is kind):
                if text := rewritten(code, node, pattern, replacement):
                    change = code.replace(node, f"({text})")
                    yield Edit(message.format(called(node)), node, [change], rule)


def rounding(code: Code) -> Iterator[Edit]:
    message = "This rounds, and the lost digits reach the result. Round only when you print."
    for call in code.every(ast.Call):
        if called(call) in ("round", "around", "int"):
            owner: Any = getattr(call.func, "value", None)
            is_method = owner and code.text(owner) not in ("np", "numpy")
            for value in [owner] if is_method else call.args[:1]:
                yield Edit(message, call, [code.replace(call, f"({code.text(value)})")], "round")


def texts(code: Code) -> Iterator[Edit]:
    for node in code.every(ast.Constant):
        if not isinstance(text := node.value, str):
            continue
        if "{" in text:
            message = "Braces are filled in only in an f-string, so this is taken as written."
            yield Edit(message, node, [code.replace(node, f"f{text!r}")], "f")
        if text in code.variables:
            message = "In quotes, this is just text, and not the variable of that name."
            yield Edit(message, node, [code.replace(node, text)], "unquote")
        for case in (str.lower, str.capitalize) if text.isalpha() else ():
            message = "This text has to match exactly. Check its capital letters."
            yield Edit(message, node, [code.replace(node, repr(case(text)))], case)
        for said, meant in slips.WORDS:
            message = f"{text!r} is not what is needed here. Look up exactly what it stands for."
            yield Edit(message, node, [code.replace(node, repr(text.replace(said, meant)))], meant)


def _sizes(code: Code) -> list[str]:
    return [f"{name}.shape[{axis}]" for name in code.parameters for axis in (0, 1)]


def borrowed_data(code: Code) -> Iterator[Edit]:
    for node in code.borrowed:
        for own in [*code.variables, *_sizes(code)]:
            yield Edit(slips.BORROWED.format(node.id), node, [code.replace(node, own)], own)


def dotted_variables(code: Code) -> Iterator[Edit]:
    for node in (n for n in code.every(ast.Attribute) if not hasattr(pd.DataFrame, n.attr)):
        table = code.text(node.value)
        if node.attr in code.unused:
            message = "After a dot, a name is taken as written, and not as your variable."
            yield Edit(message, node, [code.replace(node, f"{table}[{node.attr}]")], "variable")
        elif isinstance(node.ctx, ast.Store):
            message = "Assigning after a dot cannot make a new column. That takes square brackets."
            yield Edit(message, node, [code.replace(node, f"{table}[{node.attr!r}]")], "column")


def overlooked_results(code: Code) -> Iterator[Edit]:
    assigned = {code.text(line.targets[0]) for line in code.every(ast.Assign)}
    return _overlooked(code, [name for name in code.unused if name in assigned])


def overlooked_parameters(code: Code) -> Iterator[Edit]:
    return _overlooked(code, code.unused)


def _overlooked(code: Code, unused: list[str]) -> Iterator[Edit]:
    """A variable that is never read was probably meant to be."""
    for name in unused:
        for node in code.values:
            if isinstance(node, ast.Name | ast.Constant):
                text = code.text(node)
                message = f"`{name}` is never used, and `{text}` is not what is needed here."
                yield Edit(message, node, [code.replace(node, name)], name)


def left_out_variables(code: Code) -> Iterator[Edit]:
    for name in code.unused:
        message = f"`{name}` is never used, and this step needs it."
        for node in code.values:
            for sign in "*/-+":
                change = code.replace(node, f"(({code.text(node)}) {sign} {name})")
                yield Edit(message, node, [change], (sign, code.text(node)))


def _is_put_into(code: Code, node: ast.expr, name: str) -> bool:
    """A list that held itself could keep NumPy busy for ever."""
    return any(
        line.lineno <= node.lineno <= line.end_lineno
        and code.text(line).startswith((f"{name}.", f"{name}[", f"{name} +="))
        for line in code.every(ast.Expr, ast.Assign, ast.AugAssign)
    )


def wrong_variables(code: Code) -> Iterator[Edit]:
    variables = [node for node in code.values if isinstance(node, ast.Name)]
    for node in variables:
        message = f"`{node.id}` is the wrong variable here. Which values does this step need?"
        made = [line for line in code.every(ast.Assign) if node.id in names(line, ast.Store)]
        is_only_use = [other.id for other in variables].count(node.id) == 1
        place = node
        if made and is_only_use:
            # To pass over a variable altogether shows only that it was made wrongly.
            message = f"`{node.id}` does not hold what is needed where it is used."
            place = made[-1]
        for other in code.variables:
            if not _is_put_into(code, node, other):
                yield Edit(message, place, [code.replace(node, other)], other)
    for first, second in combinations(code.variables, 2):
        partner = {first: second, second: first}
        if found := [node for node in variables if node.id in partner]:
            changes = [code.replace(node, partner[node.id]) for node in found]
            yield Edit(f"`{first}` and `{second}` have changed places.", found[0], changes)


def lookalikes(code: Code) -> Iterator[Edit]:
    for node in code.every(ast.Attribute, ast.Name):
        name = node.attr if isinstance(node, ast.Attribute) else node.id
        if isinstance(node, ast.Name) and name in code.variables:
            continue
        owner = code.text(node).removesuffix(name) or "_np."
        for message, groups in slips.LOOKALIKES.items():
            others = [other for group in map(str.split, groups) if name in group for other in group]
            for other in others:
                yield Edit(message.format(name), node, [code.replace(node, owner + other)], other)


def _without_option(call: ast.Call, option: str | None) -> ast.Call:
    return ast.Call(call.func, call.args, [each for each in call.keywords if each.arg != option])


def options(code: Code) -> Iterator[Edit]:
    for functions, option, values, message in OPTIONS:
        for call in (call for call in code.every(ast.Call) if called(call) in functions):
            for value in values:
                other = _without_option(call, option)
                other.keywords.append(ast.keyword(option, ast.Constant(value)))
                yield Edit(message, call, [code.replace(call, ast.unparse(other))], repr(value))


def ranges(code: Code) -> Iterator[Edit]:
    message = "This range starts or stops one off. It includes its start, but not its end."
    for call in code.every(ast.Call):
        if called(call) in ("range", "arange") and len(call.args) in (1, 2):
            start, stop = ["0", *map(code.text, call.args)][-2:]
            for early, late in ((0, 1), (-1, 0), (1, 0), (1, 1), (0, -1), (-1, -1)):
                moved = f"{code.text(call.func)}({start} + {early}, {stop} + {late})"
                yield Edit(message, call, [code.replace(call, moved)])


def no_intercept(code: Code) -> Iterator[Edit]:
    for call in code.every(ast.Call):
        position = {"OLS": 1, "WLS": 1, "predict": 0, "lstsq": 0}.get(called(call))
        if position is not None and position < len(call.args):
            X = call.args[position]
            yield Edit(slips.NO_ONES, X, [code.replace(X, f"_with_ones({code.text(X)})")], "ones")


def fixed_sizes(code: Code) -> Iterator[Edit]:
    """A 2 is mostly a power, or one for each tail, so it counts only inside a call."""
    sized = ("range", "arange", "ones", "zeros", "empty", "eye", "reshape")
    inside = {n for call in code.every(ast.Call) if called(call) in sized for n in ast.walk(call)}
    for node in code.every(ast.Constant):
        if isinstance(node.value, int) and node.value > (1 if node in inside else 2):
            for size in _sizes(code):
                yield Edit(slips.TYPED_SIZE, node, [code.replace(node, size)], size)


def needless_options(code: Code) -> Iterator[Edit]:
    for call in code.every(ast.Call):
        for keyword in call.keywords:
            other = _without_option(call, keyword.arg)
            message = f"This setting of `{keyword.arg}` is not the one that is needed."
            yield Edit(message, keyword, [code.replace(call, ast.unparse(other))], keyword.arg)


def needless_calls(code: Code) -> Iterator[Edit]:
    for call in code.every(ast.Call):
        message = f"`{called(call)}` does not belong here: it changes a value that was right."
        if called(call) == "Series":
            message = "A new Series is labelled 0, 1, 2 and so on, and not as the input is."
        owners = [call.func.value] if getattr(call.func, "value", None) in code.values else []
        for inner in owners or call.args[:1]:
            yield Edit(message, call, [code.replace(call, f"({code.text(inner)})")], called(call))


def swapped_summaries(code: Code) -> Iterator[Edit]:
    summaries = [node for node in code.every(ast.Attribute) if node.attr in SUMMARIES]
    for a, b in combinations(summaries, 2):
        message = f"`{a.attr}` and `{b.attr}` have changed places. Which belongs where?"
        yield Edit(message, a, [code.rename(a, b.attr), code.rename(b, a.attr)])


def swapped_arguments(code: Code) -> Iterator[Edit]:
    for call in code.every(ast.Call):
        message = f"The arguments of `{called(call)}` are in the wrong order."
        for a, b in combinations(call.args, 2):
            yield Edit(message, call, code.swap(a, b), "swap")


def missing_steps(code: Code) -> Iterator[Edit]:
    kinds = (ast.Name, ast.Call, ast.BinOp, ast.Subscript, ast.Attribute)
    nodes = [node for node in code.values if isinstance(node, kinds)]
    for message, steps in slips.MISSING.items():
        for step in steps:
            for node in nodes:
                text = step.replace("A", f"({code.text(node)})")
                yield Edit(message, node, [code.replace(node, f"({text})")], text)


def numbers(code: Code) -> Iterator[Edit]:
    for node in code.every(ast.Constant):
        if isinstance(node.value, bool):
            message = "This option is set the wrong way."
            yield Edit(message, node, [code.replace(node, str(not node.value))])
        elif isinstance(node.value, Number):
            message = f"The number {node.value} is not the right one here."
            for way in ("({} + 1)", "({} - 1)", "(1 - {})", "100"):
                other = way.format(node.value)
                yield Edit(message, node, [code.replace(node, other)], other)
