"""Ways to look into a kernel, and to imitate other machines."""

import contextlib
import json

from course_utils.sandbox.kernel import Kernel, Scratch, Step
from tests.support import LAB, NOTEBOOK

OLDEST_LANDLOCK = """
import py_landlock.landlock
py_landlock.get_abi_version = py_landlock.landlock.get_abi_version = lambda: 1
"""
# Each of its calls fails, though the grader's own process still finds it.
NO_LANDLOCK = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in (444, 445, 446):
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
rules.load()
"""


def fresh_kernel(sandbox):
    return contextlib.closing(Kernel(sandbox, Scratch({}), functions=[]))


def error_of(kernel, code, seconds=60):
    """The name of the exception that a cell raises, or None."""
    failure = kernel.run(Step(code), seconds).failure
    return failure and failure.kind


def bias_that(code):
    """A right answer that first runs `code`."""
    body = "".join(f"    {line}\n" for line in code.strip().splitlines())
    return f"def bias(y, y_hat):\n{body}    return np.mean(y_hat - y)"


def own_outputs(course, student):
    """The outputs of the cells that a student added."""
    notebook = json.loads((course.autograded / student / LAB / NOTEBOOK).read_bytes())
    own = (cell for cell in notebook["cells"] if cell["id"].startswith("own-"))
    return [output for cell in own for output in cell["outputs"]]
