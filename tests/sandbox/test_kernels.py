"""However kernels are started, the scores are the same and nothing passes between students."""

from course_utils.course.settings import Options
from tests.edits import add
from tests.sandbox.kernels import own_outputs
from tests.support import (
    WRONG_BIAS,
    grade,
    lost,
    solved,
    submit,
)

LEAVES_TRACES = """
import builtins, os
np.trace_of_me = builtins.trace_of_me = os.environ["TRACE"] = "here"
open("trace.txt", "w").close()
"""
LOOKS_FOR_TRACES = """
import builtins, os, random
assert not (hasattr(np, "trace_of_me") or hasattr(builtins, "trace_of_me"))
assert "TRACE" not in os.environ and not os.path.exists("trace.txt")
print(random.random(), np.random.rand(), hash("x"))
"""


def test_no_state_passes_on_and_chance_repeats(course):
    submit(course, "a", add(solved(course), LOOKS_FOR_TRACES))
    submit(course, "b", add(solved(course), LEAVES_TRACES))
    submit(course, "c", add(solved(course), LOOKS_FOR_TRACES))
    submit(course, "plots", add(solved(course), "plt.hist(films.gross);"))
    grade(course, jobs=1)
    assert [output["output_type"] for output in own_outputs(course, "c")] == ["stream"]
    assert own_outputs(course, "a") == own_outputs(course, "c")
    assert "image/png" in own_outputs(course, "plots")[0]["data"]


def test_cold_kernels_that_run_every_cell_give_the_same_marks(course, way):
    submit(course, "ada", solved(course, bias=WRONG_BIAS, variance="import os; os._exit(1)"))
    fast = grade(course)["ada"]
    course.options = Options(fork_kernels=False, skip_display_cells=False)
    cold = grade(course, force=True)["ada"]
    assert [score.mark for score in cold.scores] == [score.mark for score in fast.scores]
    assert lost(cold) == {"bias", "variance"}
