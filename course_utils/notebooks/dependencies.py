"""The code and files on which an answer depends, found without running anything.

Its digests are stored with marks, so it is kept simple and apart from `planning`, which changes.
"""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from course_utils.files import digest
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.repair import Repaired
from course_utils.notebooks.syntax import Statement, syntax

# Lines that can bind any name at all.
WILDCARD = re.compile(r"^[ \t]*(?:%run .*|from +[\w.]+ +import +\*)", re.MULTILINE)
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Needs:
    """The `names` that some code may use, and a `digest` of the student's work behind them.

    Those that are `settled` are only ever bound by one import, however often it is repeated.
    """

    names: frozenset[str]
    settled: frozenset[str]
    digest: str

    def may_be_upset_by(self, sources: Iterable[str]) -> bool:
        """Whether running any of these could change what the code does."""
        for source in sources:
            code = syntax(source)
            only_defines = code.statements and len(code.definitions) == len(code.statements)
            rebinds = code.binds & (self.names - self.settled)
            if not only_defines or rebinds or WILDCARD.search(source):
                return True
        return False


class Dependencies:
    """`files` are those that the student handed in besides the notebook."""

    def __init__(
        self, repaired: Repaired, released: list[Cell], files: Mapping[str, bytes]
    ) -> None:
        self._files = files
        self._own = [cell for cell in repaired.cells if cell.id in repaired.own]
        self._given = {line for cell in released for line in _statements(cell)}
        self._wildcards = [
            line
            for cell in self._own
            if cell.kind == "code"
            for line in WILDCARD.findall(cell.source)
        ]
        self._binders: dict[str, list[tuple[Cell, Statement]]] = defaultdict(list)
        for cell in repaired.cells:
            for statement in _statements(cell):
                for name in statement.binds:
                    self._binders[name].append((cell, statement))

    def of(self, source: str, besides: Cell | None = None) -> Needs:
        """What the code `source` needs. The digest leaves out one cell, which is the answer."""
        names = set(syntax(source).reads)
        waiting, texts = list(names), [source, *self._wildcards]
        files: dict[str, bytes] = {}
        while waiting or texts:
            if waiting:
                statements = [statement for _, statement in self._binders.get(waiting.pop(), ())]
                texts += [statement.source for statement in statements]
                found = {name for statement in statements for name in statement.reads}
            else:
                named = self._files_named_in("\n".join(texts), files)
                files |= named
                texts = [_text(data) for name, data in named.items() if _is_code(name)]
                found = set(WORD.findall("\n".join(texts))) & self._binders.keys()
            waiting += found - names
            names |= found

        parts: list[str | bytes] = [
            statement.source
            for name in sorted(names)
            for cell, statement in self._binders.get(name, ())
            if not (besides and cell.id == besides.id) and statement not in self._given
        ]
        parts += [files[name] for name in sorted(files)]
        settled = frozenset(filter(self._is_settled, names))
        return Needs(frozenset(names), settled, digest(*parts) if parts else "")

    def loose_work(self, with_code: bool) -> str:
        """A digest of the student's text outside the answers, and perhaps their code and files."""
        cells = [cell for cell in self._own if not cell.is_answer]
        parts: list[str | bytes] = [
            cell.fingerprint + str(cell.attachments)
            for cell in cells
            if with_code or cell.kind != "code"
        ]
        parts += self._files.values() if with_code else ()
        return digest(*parts) if parts else ""

    def _is_settled(self, name: str) -> bool:
        binders = {statement for _, statement in self._binders.get(name, ())}
        is_one_import = len(binders) == 1 and all(statement.imports for statement in binders)
        return is_one_import and not (self._wildcards or hasattr(builtins, name))

    def _files_named_in(self, text: str, known: Mapping[str, bytes]) -> dict[str, bytes]:
        """A file goes by its name, a module by its stem, and `__init__.py` by its folder."""
        words = set(WORD.findall(text))
        named = {}
        for name in self._files.keys() - known.keys():
            path = PurePosixPath(name)
            module = path.parent.name if path.stem == "__init__" else path.stem
            if path.name in text or (path.suffix == ".py" and module in words):
                named[name] = self._files[name]
        return named


def _statements(cell: Cell) -> tuple[Statement, ...]:
    return syntax(cell.source).statements if cell.kind == "code" else ()


def _is_code(name: str) -> bool:
    return name.endswith((".py", ".ipynb"))


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
