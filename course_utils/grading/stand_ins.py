"""Model answers that stand in for a student's wrong functions, from a kernel of their own."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from course_utils.files import digest
from course_utils.grading.running import Runner
from course_utils.notebooks.planning import Planner
from course_utils.notebooks.skeleton import Skeleton
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.kernel import Scratch, Step
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.watched import Stopped

# The grader passes on and remembers every call, which no limit on a kernel counts.
MAX_CALLS, MAX_BYTES = 10_000, 200 * MEGABYTE
MAX_KNOWN, MAX_KNOWN_BYTES = 2000, MEGABYTE // 20


class ModelAnswers:
    """The instructor's solved notebook, with none of the student's code or files.

    Most students' functions pass on the same inputs, so one class shares the answers to them.
    """

    def __init__(self, skeleton: Skeleton, sandbox: Sandbox, files: Mapping[str, bytes]) -> None:
        self._skeleton, self._sandbox, self._scratch = skeleton, sandbox, Scratch(files)
        self._known: dict[str, str] = {}

    def standing_in(self, parameters: dict[str, list[str]]) -> "Session":
        runner = Runner(self._sandbox, self._scratch, [])
        return Session(runner, self._skeleton, parameters, self._known)


class Session:
    """The stand-ins for one set of calls. `called` has the functions that they were asked for."""

    def __init__(
        self,
        runner: Runner,
        skeleton: Skeleton,
        parameters: dict[str, list[str]],
        known: dict[str, str],
    ) -> None:
        self._runner, self._skeleton, self._known = runner, skeleton, known
        self.parameters = parameters
        self.called: set[str] = set()
        # A formula is evaluated, so one could have made the kernel give away its model answers.
        self.was_sent_code = False
        self.close = runner.close
        self._calls = self._bytes = 0

    @property
    def seconds_used(self) -> float:
        return self._runner.seconds_used

    def answer(self, name: str, inputs: list[Any]) -> str:
        self.called.add(name)
        self.was_sent_code = self.was_sent_code or _may_be_code(inputs)
        question = json.dumps([name, inputs])
        pickled = self._known.get(asked := digest(question))
        if pickled is None:
            self._runner.go_to(self._steps)
            pickled = self._runner.answer(name, inputs)
            has_room = len(self._known) < MAX_KNOWN and len(pickled) < MAX_KNOWN_BYTES
            if has_room and not self.was_sent_code:
                self._known[asked] = pickled
        self._calls += 1
        self._bytes += len(pickled) + len(question)
        if self._calls > MAX_CALLS or self._bytes > MAX_BYTES:
            raise Stopped(f"asked more of `{name}` than the grader can answer in its place")
        return pickled

    @cached_property
    def _steps(self) -> list[Step]:
        """The notebook only as far as the last of these functions' tests."""
        tests = {item.grade_id for item in self._skeleton.items if item.function in self.parameters}
        cells = self._skeleton.solved()
        end = max(position for position, cell in enumerate(cells) if cell.grade_id in tests)
        code = [cell for cell in cells[:end] if not cell.is_test]
        needed = Planner(code, watched=self.parameters).code_for(self.parameters)
        return list(map(Step, needed.values()))


def _may_be_code(data: list[Any]) -> bool:
    """Whether any text in encoded values could call, index or look into something."""
    waiting = [data]
    while waiting:
        for item in waiting.pop():
            if isinstance(item, list):
                waiting.append(item)
            elif isinstance(item, str) and re.search(r"[(\[{]|\.\s*[^\d\s]", item):
                return True
    return False
