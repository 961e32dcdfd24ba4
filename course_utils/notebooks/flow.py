"""Following values down a notebook, to find the earlier statements that each one needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from course_utils.notebooks.effects import Effects
from course_utils.notebooks.libraries import ANYTHING, SETTINGS

# A cell's id, and a statement's position in it.
Place = tuple[str, int]


@dataclass(frozen=True)
class Value:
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
        places: set[Place] = set()
        for value in self._reached(names):
            places.update(value.binders, *(self._changers[made] for made in value.objects))
        return places

    def with_needs(self, places: set[Place]) -> set[Place]:
        found, waiting = set(places), list(places)
        while waiting:
            more = self.needs[waiting.pop()] - found
            found |= more
            waiting += more
        return found

    def take(self, place: Place, own: Effects, is_trusted: bool = False) -> None:
        """To name a function is taken to call it. What `is_trusted` changes no settings."""
        self.needs[place] |= self.sources([*own.reads, SETTINGS])
        called = {function for value in self._reached(own.reads) for function in value.functions}
        running = [own, *called]
        changed = {name for effects in running for name in effects.changes}
        if any(function.changes_arguments for function in called):
            changed.update(*(each.reads for each in running if self._calls_a_function(each)))
        altered = self._objects(changed)
        for made in altered | self._objects(own.reads) & self._stateful:
            self._changers[made].add(place)

        binds = {name for effects in running for name in effects.binds}
        kept = own.keeps | {name for function in called for name in function.keeps}
        functions = {f for name in kept for f in self._value(name).functions} | {*own.later}
        held = Value(objects=frozenset(self._objects(kept)), functions=frozenset(functions))
        if any(effects.is_stateful for effects in running):
            self._stateful.add(place)
        made_here = Value(objects=frozenset(() if own.is_immutable else [place]))
        if altered:
            for name, value in self._values.items():
                if value.objects & altered:
                    self._values[name] = value | held | made_here
        for name in binds:
            new = Value(frozenset([place]))
            if name.isidentifier():
                new |= held | made_here
            elif is_trusted and name in (SETTINGS, ANYTHING):
                continue
            is_replaced = name in own.replaces and name not in self._lasting
            self._values[name] = new if is_replaced else new | self._value(name)

    def _value(self, name: str) -> Value:
        return self._values.get(name, Value())

    def _calls_a_function(self, effects: Effects) -> bool:
        return any(self._value(name).functions for name in effects.reads)

    def _objects(self, names: Iterable[str]) -> set[Place]:
        return {made for value in self._reached(names) for made in value.objects}

    def _reached(self, names: Iterable[str]) -> list[Value]:
        """The values of the names, and of all that their functions read."""
        reached: dict[str, Value] = {}
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name in self._values and name not in reached:
                reached[name] = value = self._values[name]
                waiting += [read for function in value.functions for read in function.reads]
        return list(reached.values())
