"""Taking names out of students' text, before an assistant reads it."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable

from course_utils.gradebook.records import Student

Censor = Callable[[str], str]

# A shorter name or id, standing alone, is more likely a word or a number.
SHORTEST_NAME = 3
BETWEEN_NAMES = r"[\s,._-]{0,3}"
# Matrix products such as X.T@y.values and design@np.array(b) are no addresses.
EMAIL = r"[\w.+'-]{2,64}(?<!\.T)@(?:[\w-]{1,63}\.){1,8}(?!values\b)[A-Za-z]{2,24}(?![(_]|\.\w)"
PICTURE = re.compile(r"data:image/\w+;base64,[\w+/=]+")
WORD = re.compile(r"[^\W_]+")
LONGEST_START = 20


class Names:
    """A class's names, by how they start, so that a text is searched only for the likely ones."""

    def __init__(self, students: list[Student]) -> None:
        self._students = {student.id: student for student in students}
        self._by_start: dict[str, set[Student]] = defaultdict(set)
        for student in students:
            for name in [*_whole_names(student), *_spelled_by(student.id)]:
                for word in WORD.findall(name.lower())[:1]:
                    self._by_start[word[:LONGEST_START]].add(student)

    def censor(self, authors: list[str]) -> Censor:
        """Hides each part of the authors' names, their ids, anyone's full name, and any address."""
        return functools.partial(self._without_names, [self._students[id] for id in authors])

    def _without_names(self, authors: list[Student], text: str) -> str:
        lowered, likely = text.lower(), self._maybe_named_in(text)
        whole = [name for student in likely for name in _whole_names(student)]
        whole += [name for s in authors for name in (s.id, s.lms_user_id) if name]
        parts = [part for s in authors for part in (*s.name.split(), *_spelled_by(s.id))]
        patterns = [EMAIL] if "@" in text else []
        patterns += [f"(?i:{re.escape(name)})" for name in _found(whole, lowered)]
        for words in sorted({_spelled_by(student.id) for student in likely}, reverse=True):
            if len(words) > 1 and all(word.lower() in lowered for word in words):
                patterns += [f"(?i:{BETWEEN_NAMES.join(each)})" for each in (words, words[::-1])]
        # A part must match in case too, so that Mark and Will keep their verbs.
        patterns += map(re.escape, _found(parts, lowered))
        if not patterns:
            return text
        names = re.compile(rf"({PICTURE.pattern})|(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])")
        return names.sub(lambda found: found[1] or "[name]", text)

    def _maybe_named_in(self, text: str) -> set[Student]:
        words = {word[:LONGEST_START] for word in WORD.findall(PICTURE.sub(" ", text).lower())}
        starts = {word[: end + 1] for word in words for end in range(len(word))}
        return {student for start in starts for student in self._by_start.get(start, ())}


def _whole_names(student: Student) -> list[str]:
    return [name for name in (student.email, student.first_name and student.name) if name]


@functools.cache
def _spelled_by(id: str) -> tuple[str, ...]:
    """Priya and Nair, for priya-nair, PriyaNair2 or priya.nair@uni.example."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", id.partition("@")[0])
    words = re.findall(r"[^\W\d_]{2,}", spaced.title())
    return tuple(word for word in words if word != "Student")


def _found(names: list[str], lowered: str) -> list[str]:
    found = {name for name in names if len(name) >= SHORTEST_NAME and name.lower() in lowered}
    return sorted(found, key=len, reverse=True)
