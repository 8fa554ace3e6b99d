"""Builds a random case. Each is dense in corners, since a default run has few of them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any, Literal, TypeVar

from agentic_tck._workflows.cases import (
    EVENTS,
    FACADE,
    STEPS,
    Agent,
    Bean,
    Case,
    Class,
    Effect,
    Ending,
    Event,
    JsonLiteral,
    Parameter,
    Phase,
)
from agentic_tck._workflows.model import expectation_of
from agentic_tck._workflows.world import ENGINE_ERRORS, Undecided, World

T = TypeVar("T")
Emphasis = Literal["resolution", "decisions", "handlers"]

_STEP_NAMES = ("weigh", "pack", "label", "quote", "book", "ship", "bill")
_LITERALS: tuple[JsonLiteral, ...] = (0, 0, 1, "", "text", (), False, True)
_ERRORS = (
    Class("Trouble", ("Exception",)),
    Class("Deep", ("Trouble",)),
    Class("Deeper", ("Deep",)),
    Class("Other", ("Exception",)),
    Class("Mixed", ("Other", "Deep")),
    Class("Halt", ("BaseException",)),
)
_RAISED = ("Trouble", "Deep", "Deeper", "Other", "Mixed", "Mixed", "ValueError")
_HANDLED = ("Exception", "Exception", "Trouble", "Trouble", "Deep", "Other", "ValueError")


def build_case(seed: str | int, emphasis: Emphasis, suites: Collection[str]) -> Case:
    """A case that the MUST rules of these suites decide."""
    random = Random(seed)
    # Chosen once, or the kinds of case that are more often undecided would be rare.
    overlap, nests = random.random() < 0.15, random.random() < 0.25 and "events" in suites
    while True:
        with suppress(Undecided):
            case = _Builder(random, emphasis, suites, overlap).case(nests)
            expectation_of(case)
            return case


class _Builder:
    def __init__(
        self, random: Random, emphasis: Emphasis, suites: Collection[str], overlap: bool
    ) -> None:
        self._random, self._emphasis, self._suites, self._overlap = (
            random,
            emphasis,
            suites,
            overlap,
        )
        self._labels = [str(number + 1) for number in range(3 if overlap else 6)]
        self._has_model = self._chance(0.7)
        self._values = ["Note", "Memo", "Draft", "Tag", "Stamp"]
        self._classes = (
            Class("Signal"),
            Class("Ping", ("Signal",)),
            Class("Loud", ("Ping",)),
            Class("Pong"),
            Class("Note"),
            Class("Memo", ("Note",), looks_failed=self._chance(0.4)),
            Class("Draft", (self._pick(["Note", "Memo"]),), falsy=self._chance(0.5)),
            Class("Tag", falsy=self._chance(0.3)),
            Class("Stamp", (self._pick(["Value", "Tag", "Signal", "Note", "Note"]),)),
            *_ERRORS,
        )
        candidates = [*self._values, *self._values, "Signal", "Ping", FACADE]
        chosen = dict.fromkeys(random.sample(candidates, random.randint(0, 4)))
        scopes: list[Any] = ["instance", "workflow", "application"]
        self._beans = tuple(
            Bean(it, "instance" if it == FACADE else self._pick(scopes)) for it in chosen
        )
        self._world = World(self._classes, self._beans)
        self._produced: list[str] = []

    def case(self, nests: bool) -> Case:
        agents = [self._agent("Sample", "Ping", "", "Pong" if nests else None)]
        if nests:
            agents.append(self._agent("Inner", "Pong", "inner_", None))
        events = [Event(self._pick(["Ping", "Ping", "Loud"]), label) for label in self._labels]
        if "events" in self._suites and not self._overlap and self._chance(0.2):
            events.append(Event(self._pick(["Signal", "Pong"]), "0"))
        return Case(
            tuple(agents), tuple(events), self._classes, self._beans, self._has_model, self._overlap
        )

    def _agent(self, name: str, event: str, prefix: str, fires: str | None) -> Agent:
        random, self._produced = self._random, []
        names = random.sample(_STEP_NAMES, random.randint(0, 2) if prefix else random.randint(2, 6))
        decisions = 0.6 if self._emphasis == "decisions" else 0.3
        kinds = [("start", "trigger"), *((it, STEPS[not self._chance(decisions)]) for it in names)]
        kinds += [("finish", "outcome")] * self._chance(0.9)
        phases = [self._phase(prefix + it, kind, event, fires) for it, kind in kinds]
        if self._overlap and not prefix:
            place = self._pick([0, 0, 1])
            phases[place] = replace(phases[place], effects=(Effect("meet"), *phases[place].effects))
        handled = random.sample([*_HANDLED, *ENGINE_ERRORS], self._pick([0, 2, 3, 4, 5]))
        for cls in dict.fromkeys(handled):
            phase = self._phase(f"{prefix}on_{cls}", "handler", event, None)
            phases.append(replace(phase, handles=cls))
        if "lifecycle" in self._suites:
            phases = self._rearranged(phases)
        if self._chance(0.3):
            return Agent(name, event, tuple(phases), "application")
        if self._overlap:
            return Agent(name, event, tuple(phases))
        needs = [Parameter(it.type) for it in self._beans if self._chance(0.2)]
        return Agent(name, event, tuple(phases), "workflow", tuple(needs), self._chance(0.3))

    def _rearranged(self, phases: list[Phase]) -> list[Phase]:
        """The same workflow, declared in another order."""
        random = self._random
        steps = [phase for phase in phases if phase.kind in STEPS]
        others = [phase for phase in phases if phase.kind not in STEPS]
        if self._chance(0.35):
            ranks = sorted(random.sample(range(-3, 12), len(steps)))
            steps = [self._ranked(step, rank) for step, rank in zip(steps, ranks, strict=True)]
            random.shuffle(steps)
        for phase in others:
            steps.insert(random.randint(0, len(steps)), phase)
        return steps

    def _ranked(self, step: Phase, rank: int) -> Phase:
        if self._chance(0.7):
            return replace(step, order=rank)
        return replace(step, priority=rank, order=self._pick([None, 0, -rank]))

    def _phase(self, name: str, kind: Any, event: str, fires: str | None) -> Phase:
        most = 4 if self._emphasis == "resolution" else 2
        count = self._random.randint(0, 1 if kind == "trigger" else most)
        parameters = [self._parameter(kind, event) for _ in range(count)]
        if parameters and self._chance(0.15):
            parameters.append(parameters[0])
        return Phase(
            name,
            kind,
            parameters=tuple(parameters),
            effects=self._effects(fires),
            endings=self._endings(kind),
            records_self=self._chance(0.3),
            declares_return=self._chance(0.5),
            stays_plain=self._chance(0.3),
        )

    def _parameter(self, kind: str, event: str) -> Parameter:
        beans = [bean.type for bean in self._beans]
        sources = [*self._produced * 3, *self._produced[-2:] * 3, *beans * 2, FACADE, EVENTS]
        sources += [event] * 3 if kind != "trigger" else []
        is_supplied = self._chance(0.85)
        source = self._pick(sources if is_supplied else self._values)
        lineage = [it for it in self._world.lineage(source) if it not in ("Value", "BaseException")]
        wanted = self._pick(lineage) if kind != "handler" or "Exception" not in lineage else "Note"
        # An unresolved decision is undecided once it is handled, and such a trigger is refused.
        fallback = 0.3 if is_supplied else 0.9 if kind in ("decision", "trigger") else 0.6
        optional, has_default = False, False
        if self._chance(fallback):
            optional, has_default = self._pick(
                [(True, False), (True, False), (False, True), (True, True)]
            )
        spellings: list[Any] = [
            "plain",
            "plain",
            "plain",
            "quoted",
            "annotated",
            "typing",
            "typing",
        ]
        return Parameter(wanted, optional, has_default, self._pick(spellings))

    def _effects(self, fires: str | None) -> tuple[Effect, ...]:
        effects = []
        if self._has_model and "conversation" in self._suites and self._chance(0.25):
            effects.append(Effect("query"))
        elif self._chance(0.25 if self._emphasis == "handlers" else 0.05):
            when = self._pick(self._labels)
            effects.append(Effect("miscounted-query" if self._has_model else "query", when=when))
        if fires and self._chance(0.35):
            effects.append(Effect("fire", fires, self._pick([None, *self._labels[:2]])))
        return tuple(effects)

    def _endings(self, kind: str) -> tuple[Ending, ...]:
        """Some events fail or stop here; the rest take the last ending, and go on."""
        is_emphasised = (self._emphasis, kind) == ("decisions", "decision") or (
            self._emphasis == "handlers"
        )
        count = self._pick([1, 2, 3] if is_emphasised else [0, 0, 1])
        labels = self._random.sample(self._labels, min(count, len(self._labels) - 1))
        only_bool = kind == "decision" and self._chance(0.3)
        odd = [replace(self._odd_ending(kind, only_bool), when=label) for label in labels]
        if kind in ("outcome", "handler"):
            return tuple(odd[: self._pick([1, 2])])
        usual = Ending(literal=True) if only_bool else self._value(kind)
        if usual.success is None or kind == "decision":
            self._produced += _class_of(usual, kind)
        return (*odd, usual)

    def _odd_ending(self, kind: str, only_bool: bool) -> Ending:
        if kind == "handler" and self._chance(0.4):
            return Ending(reraises=True)
        failing = {"decisions": 0.15, "resolution": 0.6, "handlers": 0.9}[self._emphasis]
        if kind in ("outcome", "handler") or self._chance(failing):
            if self._chance(0.07):
                return Ending(raises="Halt")
            return Ending(raises=self._pick(_RAISED), cause=self._pick([None, None, None, "Other"]))
        stops = [Ending(), Ending(literal=False)]
        if only_bool:
            return self._pick(stops)
        stops += [Ending(success=False), Ending(success=False, new=self._pick(self._values))]
        return self._pick(stops) if self._chance(0.6) else self._value(kind)

    def _value(self, kind: str) -> Ending:
        """What a phase returns to go on."""
        roll, is_decision = self._random.random(), kind == "decision"
        if roll < 0.65:
            rare = ["Ping", "Signal", "Loud", FACADE, "Trouble"]
            value = Ending(new=self._pick(rare if self._chance(0.3) else self._values))
        elif roll < 0.9:
            value = Ending(literal=self._pick(_LITERALS))
        else:
            value = Ending()
        stops = not value.new and (value.literal is None or value.literal is False)
        return (
            replace(value, success=True) if is_decision and (stops or self._chance(0.3)) else value
        )

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _pick(self, options: Sequence[T]) -> T:
        return self._random.choice(options)


def _class_of(ending: Ending, kind: str) -> list[str]:
    """The class, if any, that an ending surely puts in the state."""
    if ending.new:
        return [ending.new]
    if ending.literal is None or (kind == "decision" and ending == Ending(literal=True)):
        return []
    return ["list" if ending.literal == () else type(ending.literal).__name__]
