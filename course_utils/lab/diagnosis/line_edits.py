"""Edits that would undo a slip in a loop, or in the order or the indent of lines."""

import ast
from collections.abc import Iterator
from itertools import combinations, pairwise

from course_utils.lab.diagnosis.student import Change, Code, Edit, names


def loops(code: Code) -> Iterator[Edit]:
    for loop in code.every(ast.For, ast.While):
        for node in ast.walk(loop):
            match node:
                case ast.Assign([ast.Name(name)], value) if _is_the_same_each_turn(value, loop):
                    message = f"`{name}` starts afresh on every turn of the loop."
                    moved = [code.put_before(loop, code.text(node)), code.replace(node, "pass")]
                    yield Edit(message, node, moved, "reset")
                case ast.Return() if node.lineno == loop.end_lineno:
                    message = "This `return` is inside the loop, so it ends the function too early."
                    yield Edit(message, node, [code.indent(node, like=loop)])
                case ast.AugAssign(target, ast.Add(), ast.Tuple() as pair):
                    message = "`+=` adds the parts of a tuple to a list one by one, not the tuple."
                    whole = f"{code.text(target)}.append(({code.text(pair)}))"
                    yield Edit(message, node, [code.replace(node, whole)])
                case ast.Assign([ast.Name(name)], value) if _is_set_before(code, name, loop):
                    message = f"Each turn of the loop overwrites `{name}`, and loses what it held."
                    adding = f"{name} = {name} + ({code.text(value)})"
                    yield Edit(message, node, [code.replace(node, adding)], "add")
        for start in (line for line in code.every(ast.Assign) if line.lineno < loop.lineno):
            if isinstance(start.value, ast.Constant | ast.List):
                message = "This is set only once, so each turn of the loop inherits the last one's."
                yield Edit(message, start, [code.put_before(loop.body[0], code.text(start))])
        if len(loop.body) > 1:
            message = "This line is inside the loop, so it runs on every turn. Check its indent."
            yield Edit(message, loop.body[-1], [code.indent(loop.body[-1], like=loop)])


def not_repeated(code: Code) -> Iterator[Edit]:
    for block in (code.tree, *code.every(ast.For, ast.While)):
        for first, after in pairwise(block.body):
            if isinstance(first, ast.For | ast.While) and not isinstance(after, ast.Return):
                message = "This line is outside the loop, so it sees only the last turn."
                yield Edit(message, after, [code.indent(after, like=first.body[0])])
            if isinstance(first, ast.If) and not first.orelse:
                message = "This happens at most once, but may need repeating until it is done."
                at = code.start(first)
                yield Edit(message, first.test, [Change(at, at + len("if"), "while")])


def _is_the_same_each_turn(value: ast.expr, loop: ast.stmt) -> bool:
    return set(names(value, ast.Load)).isdisjoint(names(loop, ast.Store))


def _is_set_before(code: Code, name: str, loop: ast.stmt) -> bool:
    earlier = (node for node in code.every(ast.Assign) if node.lineno < loop.lineno)
    return any(name in names(node, ast.Store) for node in earlier)


def unpacking(code: Code) -> Iterator[Edit]:
    for line in code.every(ast.Assign):
        if isinstance(targets := line.targets[0], ast.Tuple):
            message = "These names take the values in the wrong order. Which comes first?"
            for first, second in combinations(targets.elts, 2):
                yield Edit(message, targets, code.swap(first, second))


def lost_originals(code: Code) -> Iterator[Edit]:
    for block in code.tree.body:
        for line in ast.walk(block):
            match line:
                case ast.Assign([ast.Name(name)], value) if name in names(value, ast.Load):
                    message = f"This overwrites `{name}`, whose old value is still needed later."
                    keep = code.put_before(block, f"_original = {name}")
                    since = line.lineno + 1 if block is line else block.lineno
                    for use in code.values:
                        if isinstance(use, ast.Name) and use.id == name and use.lineno >= since:
                            changes = [keep, code.replace(use, "_original")]
                            yield Edit(message, line, changes, use.lineno)


def typed_loops(code: Code) -> Iterator[Edit]:
    message = "This loop runs over values that are typed in, whatever the input."
    for loop in code.every(ast.For, ast.comprehension):
        match loop.iter:
            case ast.Call(ast.Name("range"), [*_, ast.Constant()]) | ast.List([ast.Constant(), *_]):
                for parameter in code.parameters:
                    yield from _looping_over(code, loop.iter, parameter, message)


def looped_over(code: Code) -> Iterator[Edit]:
    message = "This loop runs over the wrong things. Print what it takes on each turn."
    for loop in code.every(ast.For, ast.comprehension):
        yield from _looping_over(code, loop.iter, code.text(loop.iter), message)


def _looping_over(code: Code, over: ast.expr, subject: str, message: str) -> Iterator[Edit]:
    for way in ("_np.unique({})", "range(len({}))"):
        yield Edit(message, over, [code.replace(over, way.format(subject))])


def needless_conditions(code: Code) -> Iterator[Edit]:
    """Many other edits would repair these too, by making the condition always hold."""
    message = "This condition leaves out values that are needed."
    tests = [branch.test for branch in code.every(ast.If) if not branch.orelse]
    for test in tests + [test for loop in code.every(ast.comprehension) for test in loop.ifs]:
        yield Edit(message, test, [code.replace(test, "True")])


def needless_lines(code: Code) -> Iterator[Edit]:
    for block in (code.tree, *code.every(ast.For, ast.While)):
        for line in block.body:
            if isinstance(line, ast.Assign | ast.AugAssign | ast.If):
                message = "This step does not belong here: it changes a value that was right."
                yield Edit(message, line, [code.replace(line, "pass")])
