"""Reading code in the grader, which has several threads."""

import ast
import gc

from course_utils.notebooks.syntax import syntax


def test_a_finaliser_that_parses_cannot_break_into_a_parse():
    """Another thread could do the same, as soon as a finaliser let it run."""

    class Garbage:
        is_renewed = True

        def __init__(self):
            self.cycle = self

        def __del__(self):
            if Garbage.is_renewed:
                ast.parse("x")
                Garbage()

    Garbage()
    try:
        assert len(syntax("y = f(x)\n" * 400).statements) == 400
    finally:
        Garbage.is_renewed = False
    assert gc.isenabled()
