"""Which function each exercise's name stands for, however the notebook goes on to use the name."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from course_utils.sandbox.within.stand_ins import is_stand_in


class Definitions:
    """The last function that each name was given. A result, a stub or a namesake is not one."""

    def __init__(self, names: Collection[str], scratch: Path) -> None:
        self._names, self._scratch = names, scratch
        self._functions: dict[str, object] = {}
        self._stubs: dict[str, object] = {}
        self._results: dict[str, object] = {}
        self._before_cell: dict[str, object] = {}

    def lend_results(self, namespace: dict[str, Any], source: str) -> None:
        """After `slope = 2.5`, a student's cell that does not call `slope` means the number."""
        for name, result in self._results.items():
            if not re.search(rf"(?<![\w.]){name} *\(", source):
                namespace[name] = result

    def note(self, namespace: dict[str, Any], stubs: Collection[str]) -> None:
        """Call this after each statement."""
        for name in self._names:
            value, kept = namespace.get(name), self._functions.get(name)
            is_known = value is kept or value is self._stubs.get(name)
            if is_known or not callable(value) or is_stand_in(value):
                continue
            if name in stubs:
                self._stubs[name] = value
            elif kept is None or not self._is_namesake(value, name):
                self._functions[name] = value
                self._results.pop(name, None)

    def restore(self, namespace: dict[str, Any]) -> list[str]:
        """Undo the likes of `bias = bias(y, p)` after a cell, and say which names it defined."""
        reused = self._functions.keys() & namespace.keys()
        self._results |= {name: namespace[name] for name in reused if not callable(namespace[name])}
        namespace.update(self._functions)
        before, self._before_cell = self._before_cell, dict(self._functions)
        return [name for name, value in self._functions.items() if value is not before.get(name)]

    def _is_namesake(self, value: object, name: str) -> bool:
        """Whether a library just happens to use the name, as `statistics.variance` does."""
        module = sys.modules.get(getattr(value, "__module__", ""))
        file = getattr(module, "__file__", None)
        if not file or Path(file).is_relative_to(self._scratch):
            return False
        return getattr(module, name, None) is value and value.__module__ != "__main__"
