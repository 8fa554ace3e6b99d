"""The notes of a case as a failing program writes them, and the source that picks one out."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from agentic_tck._cases.workflows.form import FACADE
from agentic_tck._cases.workflows.trace import (
    CONSTRUCTED,
    FLOATING,
    Argument,
    Expectation,
    Lane,
    Noted,
    Observation,
    Record,
    Seen,
    Trace,
)
from agentic_tck._cases.workflows.wording import line, of_constant
from agentic_tck._cases.workflows.world import World

Key = tuple[str, str, str]
"""A lane, an agent and a name. The notes with one key come in one order on every right engine."""


@dataclass(frozen=True)
class Place:
    """Where a program meets an object."""

    key: Key
    turn: int
    slot: int | None
    """Among the note's values. None is the instance that makes the note."""
    path: tuple[int, ...] = ()
    """From there, through the arguments of constructors."""


def records_in(lane: Lane) -> Iterator[Record]:
    for entry in lane:
        if isinstance(entry, Record):
            yield entry
        else:
            yield from (it for branch in entry.branches for it in records_in(branch))


def key_of(noted: Noted) -> Key:
    return noted.lane, noted.by.types[0] if noted.by and noted.by.types else "", noted.name


class Notes:
    def __init__(self, world: World, expectation: Expectation, seen: Observation) -> None:
        self.world, self.expectation, self.seen = world, expectation, seen
        self.observed = [it for it in seen.records if it.name not in FLOATING]
        self.expected = [self._by_key(it) for it in expectation.traces]
        agents = defaultdict(set)
        keys = [key for it in self.expected for key in it]
        for _, agent, name in (*keys, *map(key_of, self.observed)):
            agents[name].add(agent)
        self.shared = {name for name, its in agents.items() if len(its - {""}) > 1}
        """The names that several agents note."""

    def _by_key(self, trace: Trace) -> dict[Key, list[Record]]:
        found = defaultdict(list)
        for label, lane in zip(self.expectation.labels, trace.lanes, strict=False):
            for record in records_in(lane):
                found[label, record.by.partition(".")[0], record.name].append(record)
        return found

    @cached_property
    def _arguments(self) -> list[Argument]:
        records = [it for trace in self.expected for its in trace.values() for it in its]
        found = [it for record in records for it in record.arguments]
        found += (held for it in records if it.instance for held in it.instance.holds)
        for argument in found:
            found += argument.holds
        return found

    @cached_property
    def kinds(self) -> list[str]:
        """The classes to tell apart, the narrowest first. None, if `__name__` tells them apart."""
        values = [it for noted in self.seen.records for it in noted.values]
        labelled = {it.type for it in self._arguments if it.type and it.label}
        labelled |= {it.types[0] for it in values if it.types and it.label}
        others = {it.type for it in self._arguments if it.type and not it.label}
        others |= {it.name for it in self.world.case.agents if self.shared}
        if not others and all(map(self._shows_its_name, labelled)):
            return []
        names = filter(self.world.knows, labelled | others)
        return sorted(names, key=lambda it: (-len(self.world.lineage(it)), it))

    def _shows_its_name(self, name: str) -> bool:
        if name in self.world.declared:
            return not (
                self.world.declared[name].shown_as or self.world.has_trait(name, "fleeting")
            )
        return name != FACADE and not name.endswith("Type")

    def of_argument(self, it: Argument) -> str:
        if it.type is None:
            return of_constant(it.literal)
        return f"{it.type}({it.label!r})" if it.label else f"<{it.type}>"

    def of_seen(self, it: Seen) -> str:
        if not it.types:
            return of_constant(it.literal)
        kind = next((name for name in self.kinds if name in it.types), it.types[0])
        return f"{kind}({it.label!r})" if it.label else f"<{kind}>"

    def of_record(self, it: Record) -> str:
        name = self._name(it.by.partition(".")[0], it.name)
        return line(name, map(self.of_argument, it.arguments))

    def of_noted(self, it: Noted) -> str:
        return line(self._name(*key_of(it)[1:]), map(self.of_seen, it.values))

    def _name(self, agent: str, name: str) -> str:
        return f"{agent}.{name}" if agent and self.shared else name

    @cached_property
    def places(self) -> list[dict[Place, tuple[Argument, Seen]]]:
        """For each trace, what is expected and what was seen at each place that both have."""
        notes = defaultdict(list)
        for noted in self.observed:
            notes[key_of(noted)].append(noted)
        given = {
            it.by.serial: it.values for it in self.seen.records if it.name == CONSTRUCTED and it.by
        }

        def pairs(at: Place, it: Argument, seen: Seen) -> Iterator[tuple[Place, Argument, Seen]]:
            yield at, it, seen
            for slot, pair in enumerate(zip(it.holds, given.get(seen.serial, ()), strict=False)):
                yield from pairs(Place(at.key, at.turn, at.slot, (*at.path, slot)), *pair)

        def of(trace: dict[Key, list[Record]]) -> Iterator[tuple[Place, Argument, Seen]]:
            for key, records in trace.items():
                for turn, (record, noted) in enumerate(zip(records, notes[key], strict=False)):
                    for slot, pair in enumerate(zip(record.arguments, noted.values, strict=False)):
                        yield from pairs(Place(key, turn, slot), *pair)
                    if record.instance and noted.by:
                        yield from pairs(Place(key, turn, None), record.instance, noted.by)

        return [{at: (it, seen) for at, it, seen in of(trace)} for trace in self.expected]

    def place_of(self, serial: int | None) -> Place | None:
        found = (at for it in self.places for at, (_, seen) in it.items() if seen.serial == serial)
        return next(found, None)

    def condition(self, keys: Collection[Key]) -> str:
        """Within `note`, true of the notes with these keys, which are of one lane."""
        lane = next(iter(keys))[0]
        names = [(agent, name) if self.shared else name for _, agent, name in keys]
        subject = "(by is not None and kind(by) or '', name)" if self.shared else "name"
        test = f"== {names[0]!r}" if len(names) == 1 else f"in {tuple(names)!r}"
        return f"lane == {lane!r} and " * self.world.case.overlap + f"{subject} {test}"

    def is_a(self, subject: str, name: str) -> str:
        """Of that class, and of none of the case's that derive from it."""
        world = self.world
        others = [it for it in world.declared if name in world.lineage(it)[1:]]
        narrower = f" and not isinstance({subject}, ({', '.join(others)}))" * bool(others)
        return f"isinstance({subject}, {name}){narrower}"
