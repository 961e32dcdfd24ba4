"""Following values down a notebook, to find the earlier statements that each one needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from course_utils.notebooks.effects import Effects
from course_utils.notebooks.libraries import ANYTHING, SETTINGS

# A cell's id, and a statement's position in it.
Place = tuple[str, int]


class Value(NamedTuple):
    """What a name may stand for. An object is known by the place where it was made."""

    binders: frozenset[Place] = frozenset()
    objects: frozenset[Place] = frozenset()
    functions: frozenset[Effects] = frozenset()

    def __or__(self, other: "Value") -> "Value":
        return Value(
            self.binders | other.binders,
            self.objects | other.objects,
            self.functions | other.functions,
        )


NOTHING = Value()


class Flow:
    """Give it each statement in turn. No statement replaces the value of a `lasting` name."""

    def __init__(self, lasting: Collection[str]) -> None:
        self.needs: dict[Place, set[Place]] = defaultdict(set)
        self._lasting = lasting
        self._values: dict[str, Value] = {}
        self._changers: dict[Place, set[Place]] = defaultdict(set)
        self._stateful: set[Place] = set()

    def sources(self, names: Iterable[str]) -> set[Place]:
        """The statements that have made these names what they are now."""
        return self._sources(self._reached(names))

    def with_needs(self, places: set[Place]) -> set[Place]:
        found, waiting = set(places), list(places)
        while waiting:
            more = self.needs[waiting.pop()] - found
            found |= more
            waiting += more
        return found

    def take(self, place: Place, own: Effects, is_trusted: bool = False) -> None:
        """To name a function is taken to call it. What `is_trusted` changes no settings."""
        read = self._reached([*own.reads, SETTINGS])
        self.needs[place] |= self._sources(read)
        called = {function for value in read for function in value.functions}
        running = [own, *called]
        changed = {name for effects in running for name in effects.changes}
        if any(function.changes_arguments for function in called):
            changed.update(*(each.reads for each in running if self._calls_a_function(each)))
        altered = _objects(self._reached(changed))
        for made in altered | _objects(read) & self._stateful:
            self._changers[made].add(place)

        binds = {name for effects in running for name in effects.binds}
        if is_trusted:
            binds -= {SETTINGS, ANYTHING}
        if not (binds or altered):
            return
        if any(effects.is_stateful for effects in running):
            self._stateful.add(place)
        held = self._held(place, own, called)
        if altered:
            for name, value in self._values.items():
                if not altered.isdisjoint(value.objects):
                    self._values[name] = value | held
        for name in binds:
            new = (held if name.isidentifier() else NOTHING)._replace(binders=frozenset([place]))
            is_replaced = name in own.replaces and name not in self._lasting
            self._values[name] = new if is_replaced else new | self._value(name)

    def _held(self, place: Place, own: Effects, called: set[Effects]) -> Value:
        """What anything that this statement binds or changes may hold afterwards."""
        kept = own.keeps.union(*(function.keeps for function in called))
        objects = _objects(self._reached(kept)) | (set() if own.is_immutable else {place})
        functions = frozenset(own.later).union(*(self._value(name).functions for name in kept))
        return Value(objects=frozenset(objects), functions=functions)

    def _sources(self, values: list[Value]) -> set[Place]:
        changers = (self._changers[made] for made in _objects(values) & self._changers.keys())
        return set[Place]().union(*(value.binders for value in values), *changers)

    def _value(self, name: str) -> Value:
        return self._values.get(name, NOTHING)

    def _calls_a_function(self, effects: Effects) -> bool:
        return any(self._value(name).functions for name in effects.reads)

    def _reached(self, names: Iterable[str]) -> list[Value]:
        """The values of the names, and of all that their functions read."""
        found, followed = self._values.keys() & names, set[Effects]()
        waiting = list(found)
        while waiting:
            for function in self._values[waiting.pop()].functions - followed:
                followed.add(function)
                more = (self._values.keys() & function.reads) - found
                found |= more
                waiting += more
        return [self._values[name] for name in found]


def _objects(values: Iterable[Value]) -> set[Place]:
    return set[Place]().union(*(value.objects for value in values))
