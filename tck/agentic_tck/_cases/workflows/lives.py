"""Judges the records that have no one place: construction, the callbacks and collection."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agentic_tck._cases.family import Difference
from agentic_tck._cases.workflows.trace import (
    CALLBACKS,
    CONSTRUCTED,
    FLOATING,
    Expectation,
    Life,
    Observation,
    Record,
    Seen,
)
from agentic_tck._cases.workflows.wording import of_seen

Owners = Mapping[int | None, int]


@dataclass(frozen=True)
class LifeDemand:
    """Which of the demands on an instance, or on those of its class, is not met."""

    kind: Literal[
        "collected", "made once", "untouched", "few", "callbacks", "made before closing",
        "prepared", "destroyed in time", "destroyed in order",
    ]  # fmt: skip
    instance: Seen
    count: int = 0
    """Of instances, of callbacks, or of the closings before the last that counts."""
    callback: str = ""
    window: tuple[int, int] | None = None
    """The places of the two records between which it is destroyed."""
    other: Seen | None = None


def difference_in_lives(
    expectation: Expectation,
    seen: Observation,
    owners: Owners,
    agreed: Sequence[tuple[int, Record]],
) -> Difference | None:
    """For an observation whose other records, `agreed` with their places, are right."""
    for noted in seen.records:
        alive = [
            it for it in noted.values if noted.name == "alive" and owners.get(it.serial, 0) > 0
        ]
        if alive:
            names = ", ".join(of_seen(replace(it, text="")) for it in alive)
            held = max(alive, key=lambda it: bool(it.text))  # its text says what holds it
            got = f"still alive: {names}\n{held.text}".strip()
            wanted = "all of an ended workflow can be collected"
            return Difference("SCO-10", wanted, got, demand=LifeDemand("collected", held))
    return next(_Lives(expectation, seen, owners, agreed).differences(), None)


class _Lives:
    def __init__(
        self,
        expectation: Expectation,
        seen: Observation,
        owners: Owners,
        agreed: Sequence[tuple[int, Record]],
    ) -> None:
        self._expectation, self._owners, self._records = expectation, owners, seen.records
        self._instances: dict[int | None, Seen] = {}
        self._calls: dict[tuple[int | None, str], list[int]] = defaultdict(list)
        self._first_use: dict[int | None, int] = {}
        self._closings: list[tuple[int, range]] = []
        self._was_refused = bool(seen.error)
        self._last_phase = {
            record.workflow: place for place, record in sorted(agreed, key=lambda it: it[0])
        }
        self._end = {workflow: place for place, record in agreed for workflow in record.ends}
        self._start = min((place for place, _ in agreed), default=len(seen.records))
        # An engine may also open a scope for an event that then starts no workflow.
        self._scopes = sum(len(it.ends) or it.name in ("returned", "fired") for _, it in agreed)
        opened = 0
        for place, noted in enumerate(seen.records):
            if noted.name in FLOATING and noted.by:
                self._instances.setdefault(noted.by.serial, noted.by)
                self._calls[noted.by.serial, noted.name].append(place)
            elif noted.name == "closing":
                opened = place
            elif noted.name == "closed":
                number = noted.values[0].literal if noted.values else None
                if isinstance(number, int) and number not in dict(self._closings):
                    self._closings.append((number, range(opened, place)))
            for used in (*noted.values, *[noted.by] * (noted.name not in FLOATING)):
                if used and noted.name != "alive":
                    self._first_use.setdefault(used.serial, place)
                    life = expectation.lives.get((used.types or ("",))[0])
                    if life and life.callbacks and not used.label:  # even if it noted none of them
                        self._instances.setdefault(used.serial, used)

    def differences(self) -> Iterator[Difference]:
        for serial, instance in self._instances.items():
            life = self._expectation.lives.get((instance.types or ("",))[0])
            constructions = len(self._calls[serial, CONSTRUCTED])
            if life and constructions == 1 and not instance.label:
                yield from self._of_instance(instance, life)
            else:
                wanted = "callbacks only on an instance that the runtime has made, and made once"
                got = f"{of_seen(instance)}, whose constructor ran {constructions} times"
                is_managed = life and not instance.label
                demand = LifeDemand("made once" if is_managed else "untouched", instance)
                yield Difference("SCO-07", wanted, got, demand=demand)
        yield from self._of_numbers()
        if "SCO-12" in self._expectation.rules:
            yield from self._of_order()

    def _of_numbers(self) -> Iterator[Difference]:
        """An instance that is dropped and made again may have been seen by constructors alone."""
        given = Counter(
            (instance.types or ("",))[0]
            for serial, instance in self._instances.items()
            if serial in self._first_use and self._calls[serial, CONSTRUCTED][0] > self._start
        )
        for name, count in given.items():
            is_shared = self._expectation.lives[name].scope == "application"
            rule, each = ("SCO-02", "runtime") if is_shared else ("SCO-03", "workflow")
            most = len(self._closings) if is_shared else self._scopes
            if count > most and not self._was_refused:
                wanted, got = f"one {name} for each {each}", f"{count} are injected"
                demand = LifeDemand("few", Seen(types=(name,)), most)
                yield Difference(rule, wanted, got, demand=demand)

    def _of_instance(self, instance: Seen, life: Life) -> Iterator[Difference]:
        serial, about = instance.serial, f"the life of {of_seen(instance)}"
        ending_rule = "SCO-08" if life.scope == "workflow" else "SCO-09"
        for callback, rule in zip(CALLBACKS, ("SCO-07", ending_rule), strict=True):
            ran = [str(self._records[it].values[0].literal) for it in self._calls[serial, callback]]
            is_left_open = rule == "SCO-09" and self._was_refused and not ran
            if sorted(ran) != sorted(life.callbacks) and not is_left_open:
                wanted = f"one {callback} of {' and of '.join(life.callbacks) or 'no class'}"
                got, counts = f"that of {', '.join(ran) or 'no class'}", Counter(life.callbacks)
                cls = next(it for it in (*counts, *ran) if ran.count(it) != counts[it])
                demand = LifeDemand("callbacks", instance, counts[cls], f"{callback} of {cls}")
                yield Difference(rule, wanted, got, about, demand=demand)
        made = self._calls[serial, CONSTRUCTED][0]
        if self._closings and not self._was_refused and made > self._closings[-1][1].start:
            rule = "SCO-09" if made in self._closings[-1][1] else "SCO-14"
            before = [it.name for it in self._records[: self._closings[-1][1].start]]
            demand = LifeDemand("made before closing", instance, before.count("closing"))
            wanted = "nothing is made once close() is called"
            yield Difference(rule, wanted, "it is made", about, demand=demand)
        first_use = self._first_use.get(serial, len(self._records))
        if not all(made < it < first_use for it in self._calls[serial, "post_construct"]):
            wanted = "post_construct after the constructor, and before any other use"
            got = "post_construct at another time"
            demand = LifeDemand("prepared", instance, len(life.callbacks))
            yield Difference("SCO-07", wanted, got, about, demand=demand)
        wanted, windows = self._time_to_destroy(serial, life, made)
        for place in self._calls[serial, "pre_destroy"]:
            if not any(place in window for window in windows):
                earlier = [it.name for it in self._records[:place] if it.name not in CALLBACKS]
                got = f"pre_destroy after {earlier[-1] if earlier else 'nothing'}"
                is_known = serial in self._owners and len(windows) == 1
                ends = (windows[0].start, windows[0].stop) if is_known else None
                demand = LifeDemand("destroyed in time", instance, window=ends)
                yield Difference(ending_rule, wanted, got, about, demand=demand)

    def _time_to_destroy(
        self, serial: int | None, life: Life, made: int
    ) -> tuple[str, list[range]]:
        owner = self._owners.get(serial)
        if life.scope == "application":
            windows = [it for number, it in self._closings if owner in (None, -number)]
            return "pre_destroy in the first close() of its runtime", windows
        wanted = "pre_destroy after the last phase, and before fire ends"
        if owner is not None and owner in self._end:
            return wanted, [range(self._last_phase.get(owner, made), self._end[owner])]
        # No phase has shown whose it is: that of some `fire` which had not ended when it was made.
        ends = [
            at
            for at, it in enumerate(self._records)
            if at > made and it.name in ("returned", "raised")
        ]
        overlap = len(self._expectation.labels) > 1
        return wanted, [range(made, ends[-1 if overlap else 0] if ends else len(self._records))]

    def _of_order(self) -> Iterator[Difference]:
        groups: dict[int, list[int | None]] = defaultdict(list)
        for serial in self._instances:
            if serial in self._owners and self._calls[serial, "pre_destroy"]:
                groups[self._owners[serial]].append(serial)
        for made in groups.values():
            destroyed = sorted(made, key=lambda serial: self._calls[serial, "pre_destroy"])
            if destroyed != made[::-1]:
                wanted, got = (
                    ", ".join(of_seen(self._instances[serial]) for serial in order)
                    for order in (made[::-1], destroyed)
                )
                pair = next(it for it in zip(made[::-1], destroyed, strict=True) if it[0] != it[1])
                newer, older = (self._instances[it] for it in pair)
                demand = LifeDemand("destroyed in order", newer, other=older)
                yield Difference("SCO-12", wanted, got, "the order of destruction", demand=demand)
