"""Faults that can be read off the code of a function that is known to be wrong.

Each function here yields what to say and the node to point at.
"""

import ast
import re
from collections.abc import Iterator

from course_utils.lab.diagnosis.slips import BORROWED
from course_utils.lab.diagnosis.student import Code, called, names

Remarks = Iterator[tuple[str, ast.AST | None]]

# These leave their object as it is, and give a new one.
GIVE_A_COPY = {
    *("drop", "dropna", "fillna", "assign", "rename", "replace", "astype", "sort_values", "where"),
    *("reset_index", "set_index", "reshape", "add_constant", "concat", "concatenate", "sorted"),
    *("column_stack", "hstack", "vstack", "sqrt", "log", "exp", "abs", "mean", "sum"),
}
# These change a list and give None, though NumPy's functions of the same names give a copy.
GIVE_NONE = {"append", "extend", "insert", "remove", "sort", "reverse"}
MOST_CONSTANTS = 30
ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
# How the best value so far is usually started.
RECORD = r"0|-[\d.e]+|9{3,}|1e\d+|.*\binf\b.*|\w+\[0\]"
ROUNDED_CONSTANTS = (1.96, 1.645, 2.576, 0.69, 0.693, 2.718, 3.14)


def leftover_raise(code: Code) -> Remarks:
    """An untouched stub has its comment just above the `raise`, and no `return` before that."""
    for node in code.every(ast.Raise):
        above = code.source.splitlines()[node.lineno - 2]
        others = [other for other in code.every(ast.stmt) if other is not node]
        if "NotImplementedError" in code.text(node) and others:
            computes = any(isinstance(other, ast.Return) for other in others) and not code.unused
            if computes or b"YOUR CODE HERE" not in above:
                yield "This line is left over, and stops your function. Delete it.", node


def notebook_data(code: Code) -> Remarks:
    """A lesson may intend one of its variables to be used, but not in place of a parameter."""
    if code.ignored:
        for name in code.borrowed:
            yield BORROWED.format(name.id), name


def notebook_table(code: Code) -> Remarks:
    """A lesson's constants are few, but its data have many rows."""
    for name in code.borrowed:
        if getattr(code.outside(name), "size", 0) > MOST_CONSTANTS:
            yield BORROWED.format(name.id), name


def best_never_updated(code: Code) -> Remarks:
    """A record starts from an extreme or from the first value, and a fixed limit does not."""
    starts = {code.text(line.targets[0]): code.text(line.value) for line in code.every(ast.Assign)}
    for loop in code.every(ast.For, ast.While):
        for branch in ast.walk(loop):
            match branch:
                case ast.If(ast.Compare(left, [order], [right]) as test, [ast.Assign(), *_]):
                    for name in {code.text(left), code.text(right)} - {*names(loop, ast.Store)}:
                        if isinstance(order, ORDERS) and re.fullmatch(RECORD, starts.get(name, "")):
                            yield f"The loop compares with `{name}`, but never updates it.", test


def return_in_loop(code: Code) -> Remarks:
    for loop in code.every(ast.For, ast.While):
        skips = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
        if isinstance(loop.body[-1], ast.Return) and not skips:
            message = "This `return` is inside the loop, so the first turn ends the function."
            yield message, loop.body[-1]


def only_the_last_turn(code: Code) -> Remarks:
    for loop in code.every(ast.For):
        variable = code.text(loop.target)
        match loop.body:
            case [ast.Assign([to]) | ast.AugAssign(to) as only] if code.text(to) == variable:
                yield "Changing the loop's variable does not change what it came from.", only
            case [ast.Assign([ast.Name(name)]) as only] if name not in names(loop, ast.Load):
                yield f"Each turn of the loop overwrites `{name}`, so only the last is kept.", only


def discarded_result(code: Code) -> Remarks:
    for statement in code.every(ast.Expr):
        call = statement.value
        copying = GIVE_A_COPY | GIVE_NONE if _is_numpy(code, call) else GIVE_A_COPY
        if called(call) in copying and not _is_in_place(call):
            message = (
                f"`{called(call)}` gives a new result and changes nothing in place. "
                "This line throws that result away."
            )
            yield message, call


def kept_none(code: Code) -> Remarks:
    for statement in code.every(ast.Assign, ast.Return):
        call = statement.value
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
            changes_a_list = called(call) in GIVE_NONE and not _is_numpy(code, call)
            if changes_a_list or _is_in_place(call):
                message = (
                    f"This `{called(call)}` changes its object in place and gives None, "
                    "so None is what you keep."
                )
                yield message, call


def no_return(code: Code) -> Remarks:
    if not any(node.value for node in code.every(ast.Return, ast.Yield)):
        prints = any(called(node) == "print" for node in code.nodes)
        advice = " Printing shows a value, but does not give it back." if prints else ""
        yield f"The function has no `return`, so it gives None.{advice}", None


def overwritten_method(code: Code) -> Remarks:
    for node in code.every(ast.Attribute):
        if isinstance(node.ctx, ast.Store) and node.attr.startswith(("set_", "xlabel", "ylabel")):
            yield f"This assigns to `{node.attr}` with `=`. A method has to be called.", node


def stale_condition(code: Code) -> Remarks:
    """Such a loop ends only by an error, which would be blamed on whatever line raised it."""
    for loop in code.every(ast.While):
        tested = set(names(loop.test, ast.Load)) & set(code.variables)
        inside = [node for line in loop.body for node in ast.walk(line)]
        changed = {
            name
            for node in inside
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
            for name in re.findall(r"^\w+", code.text(node))
        }
        changed |= {code.text(node).partition(".")[0] for node in inside if _may_change(node)}
        may_leave = any(isinstance(node, ast.Break | ast.Return) for node in inside)
        if tested and not may_leave and not tested & changed:
            yield "This loop cannot end: nothing in it changes what its condition tests.", loop.test


def stuck_loop(code: Code) -> Remarks:
    for loop in code.every(ast.While):
        message = "This loop never ends. On some turn nothing changes, and nothing leaves it."
        yield message, loop.test


def quoted_parameter(code: Code) -> Remarks:
    for node in code.every(ast.Constant):
        words = re.findall(r"{?\w+", node.value) if isinstance(node.value, str) else []
        for name in (name for name in code.ignored if name in words):
            yield f"Inside quotes, `{name}` is just text, and not the parameter of that name.", node


def never_fitted(code: Code) -> Remarks:
    calls = {called(call): call for call in code.every(ast.Call)}
    if "predict" in calls and "fit" not in calls and calls.keys() & {"OLS", "WLS", "ols", "wls"}:
        yield "The model has been set up, but is not fitted before it predicts.", calls["predict"]


def own_randomness(code: Code) -> Remarks:
    for call in code.every(ast.Call):
        is_random = "random." in code.text(call.func) or called(call) == "sample"
        if is_random and not re.search("seed|rng|state", " ".join(code.parameters)):
            yield "This draws its own random numbers. The inputs alone decide the result.", call


def typed_constant(code: Code) -> Remarks:
    for node in code.every(ast.Constant):
        if node.value in ROUNDED_CONSTANTS:
            yield f"{node.value} is a rule of thumb. Have Python work out the exact value.", node


def ignored_parameter(code: Code) -> Remarks:
    ignored = [f"`{name}`" for name in code.ignored]
    if len(ignored) == len(code.parameters) > 0:
        yield "It uses none of its parameters, so it cannot work for other inputs.", None
    elif ignored:
        yield f"It never uses {' or '.join(ignored)}, which the result should depend on.", None


def _is_numpy(code: Code, call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and code.text(call.func).startswith(("np.", "numpy."))


def _may_change(call: ast.AST) -> bool:
    return called(call) in {*GIVE_NONE, "pop", "add", "discard", "update"} or _is_in_place(call)


def _is_in_place(call: ast.AST) -> bool:
    keywords = call.keywords if isinstance(call, ast.Call) else []
    return any(ast.unparse(keyword).startswith(("inplace=True", "out=")) for keyword in keywords)
