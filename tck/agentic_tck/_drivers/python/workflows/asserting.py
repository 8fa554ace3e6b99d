"""The smallest demand of the rules that an observation breaks, as source that asserts it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from agentic_tck._cases.workflows.lives import LifeDemand
from agentic_tck._cases.workflows.recording import makers_in
from agentic_tck._cases.workflows.trace import CALLBACKS, CONSTRUCTED, Fork, Lane, Noted
from agentic_tck._drivers.python.pasting import indented, listed
from agentic_tck._drivers.python.workflows.notes import Key, Notes, Place, key_of, records_in

_MOST_NOTES = 24
"""To write out. Of more, only the first wrong one is asserted."""


@dataclass
class Assertion:
    noting: list[str] = field(default_factory=list)
    """The body of `note`."""
    lines: list[str] = field(default_factory=list)
    stores: dict[str, str] = field(default_factory=dict)
    """The globals that `note` fills, each with its first value."""


def of_trace(notes: Notes) -> Assertion:
    found = (it for make in (_of_sequences, _of_holds, _of_identities) for it in make(notes))
    return next(found, Assertion())


def _of_sequences(notes: Notes) -> Iterator[Assertion]:
    expectation = notes.expectation
    for label in dict.fromkeys([*expectation.labels, *(it.lane for it in notes.observed)]):
        lanes = [
            dict(zip(expectation.labels, it.lanes, strict=False)).get(label, ())
            for it in expectation.traces
        ]
        lanes += [()] * bool(expectation.refusal)  # it may come before any event
        known = dict.fromkeys(by for lane in lanes for by in makers_in(lane))
        seen = [(_maker(it, known), it) for it in notes.observed if it.lane == label]
        makers = list(known | dict.fromkeys(by for by, _ in seen))
        for chosen in (makers, *combinations(makers, 1), *combinations(makers, 2)):
            if not all(_is_fixed(lane, set(chosen)) for lane in lanes):
                continue
            records = [[it for it in records_in(lane) if it.by in chosen] for lane in lanes]
            wanted = list(dict.fromkeys(tuple(map(notes.of_record, it)) for it in records))
            noted = [it for by, it in seen if by in chosen]
            if (got := tuple(map(notes.of_noted, noted))) not in wanted:
                keys = [(label, it.by.partition(".")[0], it.name) for its in records for it in its]
                condition = notes.condition(dict.fromkeys([*keys, *map(key_of, noted)]))
                if chosen is makers:
                    condition = f"lane == {label!r}" if notes.world.case.overlap else ""
                yield _of_sequence(notes, condition, wanted, got)


def _maker(noted: Noted, known: dict[str, None]) -> str:
    _, agent, name = key_of(noted)
    return f"{agent}.{name}" if f"{agent}.{name}" in known else agent


def _is_fixed(lane: Lane, makers: set[str]) -> bool:
    """Their notes have one order, unless two of them are in different branches of a fork."""
    return all(
        sum(not makers.isdisjoint(makers_in(it)) for it in fork.branches) < 2
        and all(_is_fixed(it, makers) for it in fork.branches)
        for fork in lane
        if isinstance(fork, Fork)
    )


def _of_sequence(
    notes: Notes, condition: str, wanted: list[tuple[str, ...]], got: tuple[str, ...]
) -> Assertion:
    floating = dict.fromkeys(
        it for it in (CONSTRUCTED, *CALLBACKS) if _can_note(notes, it) and "name" not in condition
    )
    conditions = [condition, f"name not in {[*floating]}" * bool(floating)]
    condition = " and ".join(filter(None, conditions))
    text = """f"{name}({', '.join(map(shown, values))})" if values else name"""
    noting = ['if by is not None: name = f"{kind(by)}.{name}"'] * bool(notes.shared)
    noting.append(f"notes.append({text})")
    if condition:
        noting = [f"if {condition}:", *indented(noting)]
    first, *others = wanted
    if others:
        line = listed("assert notes in ", [repr(list(it)) for it in wanted], ", notes")
    elif len(first) <= _MOST_NOTES:
        line = listed("assert notes == ", list(map(repr, first)), ", notes")
    else:
        at = next(at for at in range(len(first) + 1) if first[at : at + 1] != got[at : at + 1])
        part = f"notes[{at}:{at + 1}]"
        line = f"assert {part} == {list(first[at : at + 1])}, {part}"
    return Assertion(noting, [line], {"notes": "[]"})


def _can_note(notes: Notes, name: str) -> bool:
    classes = notes.world.declared.values()
    return any(it.has_callbacks or (it.needs and name == CONSTRUCTED) for it in classes)


def _of_holds(notes: Notes) -> Iterator[Assertion]:
    for place, (_, seen) in notes.places[0].items():
        wanted = {notes.of_argument(it[place][0]) for it in notes.places if place in it}
        if place.path and len(wanted) == 1 and notes.of_seen(seen) not in wanted:
            found = Assertion()
            got = f"shown({_fetched(notes, place, found)})"
            found.lines.append(f"assert {got} == {wanted.pop()!r}, {got}")
            yield found


def _of_identities(notes: Notes) -> Iterator[Assertion]:
    first, *others = notes.places
    earliest: dict[tuple[str, int | None], Place] = {}
    for place, (expected, seen) in first.items():
        for side in (("rules", expected.object), ("seen", seen.serial)):
            other = earliest.setdefault(side, place) if expected.object else place
            is_same = first[other][0].object == expected.object
            if is_same != (first[other][1].serial == seen.serial) and all(
                {place, other} <= it.keys()
                and is_same == (it[place][0].object == it[other][0].object)
                for it in others
            ):
                found = Assertion()
                one, two = (_fetched(notes, it, found) for it in (other, place))
                wording = f"{'the same' if is_same else 'another'} {expected.type}"
                found.lines.append(f"assert {two} is {'not ' * (not is_same)}{one}, {wording!r}")
                yield found


def _fetched(notes: Notes, place: Place, into: Assertion) -> str:
    """An expression for the object at that place."""
    stem, value = ("self_in", "by") if place.slot is None else ("given_to", f"values[{place.slot}]")
    source = f"{_collected(notes, place.key, stem, value, into)}[{place.turn}]"
    if place.path and "constructed_with" not in into.stores:
        into.stores["constructed_with"] = "{}"
        into.noting.append("if name == 'constructed': constructed_with[id(by)] = values")
    for slot in place.path:
        source = f"constructed_with[id({source})][{slot}]"
    return source


def _collected(notes: Notes, key: Key, stem: str, value: str, into: Assertion) -> str:
    """The name of a list that gets this value at each note with that key."""
    name = f"{stem}_{key[2]}"
    condition = notes.condition([key]) if key[2] not in ("closing", "closed") else ""
    while True:
        line = f"if {condition or f'name == {key[2]!r}'}: {name}.append({value})"
        if name not in into.stores:
            into.stores[name] = "[]"
            into.noting.append(line)
        if line in into.noting:
            return name
        name = f"{stem}_{key[2]}_{len(into.stores)}"


def of_life(notes: Notes, demand: LifeDemand) -> Assertion:
    instance, cls = demand.instance, (demand.instance.types or ("",))[0]
    is_it = notes.is_a("it", cls)
    if instance.label or demand.kind == "collected":
        is_it += f" and label(it) == {instance.label!r}"
    elif any(it.scope == "instance" for it in notes.world.case.beans) or notes.world.case.objects:
        is_it += " and not label(it)"

    def of_each(entry: str, test: str, subjects: str = "(by, *values)") -> Assertion:
        noting = [f"for it in {subjects}:", f"    if {is_it}: life_of(it).append({entry})"]
        return Assertion(noting, [f"for life in lives: assert {test}, life"], {"lives": "[]"})

    match demand.kind:
        case "collected":
            noting = f"watched.extend(ref(it) for it in (by, *values) if {is_it})"
            return Assertion([noting], [], {"watched": "[]"})
        case "made once":
            return of_each("name", "life.count('constructed') == 1", "[by]")
        case "untouched":
            return of_each("name", f"not {{*life}} & {{{CONSTRUCTED!r}, *{CALLBACKS}}}", "[by]")
        case "callbacks":
            entry = f"f'{{name}} of {{values[0]}}' if name in {CALLBACKS} else name"
            found = of_each(entry, f"life.count({demand.callback!r}) == {demand.count}")
            if notes.expectation.refusal and demand.callback.startswith("pre_destroy"):
                found.lines = [it.replace("==", "<=") for it in found.lines]
            return found
        case "prepared":
            start = [CONSTRUCTED, *["post_construct"] * demand.count]
            return of_each("name if it is by else 'injected'", f"life[:{len(start)}] == {start}")
        case "few":
            found = of_each("name if it is by else 'injected'", "")
            floating = f"{{{CONSTRUCTED!r}, *{CALLBACKS}}}"
            found.stores["early"] = "[]"
            found.noting.insert(0, f"if name not in {floating}: early.append(len(lives))")
            used = f"sum(bool({{*life}} - {floating}) for life in lives[early[0]:])"
            found.lines = [f"assert {used} <= {demand.count}, lives"]
            return found
        case "made before closing":
            after = (
                f"notes[[at for at, it in enumerate(notes) if it == 'closing'][{demand.count}]:]"
            )
            lines = [f"after_closing = {after}", "assert 'constructed' not in after_closing, notes"]
            return Assertion(["notes.append(name)"], lines, {"notes": "[]"})
    if found_in_time := _of_times(notes, demand):
        return found_in_time
    # No phase was given it, so all that is known of it is its class.
    is_shared = notes.expectation.lives[cls].scope == "application"
    ends = (
        ("closing", "closed") if is_shared or notes.world.case.overlap else ("returned", "raised")
    )
    before = "closing" if is_shared else CONSTRUCTED
    found = of_each(
        "name",
        f"life[life.index('pre_destroy') - 1] == {before!r}",
        "[by] * (name in ('constructed', 'pre_destroy'))",
    )
    found.noting += [f"for life in lives * (name in {ends}): life.append(name)"]
    return found


def _of_times(notes: Notes, demand: LifeDemand) -> Assertion | None:
    found = Assertion(["now = when[name, id(by)] = next(clock)"], [], {"when": "{}"})
    found.stores["clock"] = "count()"
    places = [notes.place_of(it.serial) for it in (demand.instance, demand.other) if it]
    if not all(places) or not (demand.other or demand.window):
        return None
    objects = [_fetched(notes, it, found) for it in places if it]
    if demand.window is None:
        found.lines = [
            f"both = [{', '.join(objects)}]",
            "older, newer = sorted(both, key=lambda it: when['constructed', id(it)])",
            "assert when['pre_destroy', id(newer)] < when['pre_destroy', id(older)]",
        ]
        return found
    turns: dict[Key, int] = defaultdict(int)
    times = {}
    for at, noted in enumerate(notes.seen.records):
        if at in demand.window:
            times[at] = (
                f"{_collected(notes, key_of(noted), 'at', 'now', found)}[{turns[key_of(noted)]}]"
            )
        turns[key_of(noted)] += 1
    start, end = (times[at] for at in demand.window)
    found.lines = [f"assert {start} < when['pre_destroy', id({objects[0]})] < {end}"]
    return found
