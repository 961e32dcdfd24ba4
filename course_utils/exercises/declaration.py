"""What a declaration of any kind has, and what it must give."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key

Function = TypeVar("Function", bound=Callable[..., Any])


class Mistake(NamedTuple):
    hint: str
    function: Callable[..., Any]


@dataclass(frozen=True)
class HiddenTest:
    """The cell that hands a declaration to `grade`, with the answer called `name`."""

    name: str
    source: str
    points: float


@dataclass
class Declaration(ABC):
    """One question, from which come the check, the hidden test, the feedback and the report."""

    mistakes: dict[str, Mistake] = field(default_factory=dict, init=False)

    def mistake(self, hint: str) -> Callable[[Function], Function]:
        """Declare a wrong answer, written as a student would, and what to say to its author."""

        def declare(function: Function) -> Function:
            self.mistakes[function.__name__] = Mistake(hint, function)
            return function

        return declare

    @property
    def advice(self) -> dict[str, str]:
        return {name: mistake.hint for name, mistake in self.mistakes.items()}

    @abstractmethod
    def keys(self, test: HiddenTest, secret: str) -> tuple[Key, Key] | tuple[AnswerKey, AnswerKey]:
        """The key that students get, and the one that earns points. May raise Unsound."""
