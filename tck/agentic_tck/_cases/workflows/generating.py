"""Builds a random case. Each is dense in corners, since a default run has few of them.

It has beans with callbacks, validation, observers and nested events. Inheritance, interceptors and
async phases come from the variations that every generated case goes through.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any, Literal, TypeVar

from agentic_tck._cases.family import Undecided
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    STEPS,
    Agent,
    Bean,
    Class,
    Constant,
    Constraint,
    Effect,
    Ending,
    Event,
    Field,
    Object,
    Parameter,
    Phase,
    Slot,
    WorkflowCase,
)
from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.parts import observer
from agentic_tck._cases.workflows.variations import editing, spelling
from agentic_tck._cases.workflows.world import ENGINE_ERRORS

T = TypeVar("T")
Emphasis = Literal["resolution", "decisions", "handlers", "scopes", "validation"]

_STEP_NAMES = ("weigh", "pack", "label_it", "quote", "book", "ship", "bill")
_LITERALS: tuple[Constant, ...] = (0, 0, 1, "", "text", (), False, True)
_VALUES = ("Note", "Memo", "Draft", "Tag", "Stamp")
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
_SCOPES: list[Any] = ["instance", "workflow", "application"]


def random_case(
    random: Random, emphasis: Emphasis, suites: Collection[str], is_async: bool = False
) -> WorkflowCase:
    """A case that the MUST rules of these suites decide."""
    # Chosen once, or the kinds of case that are more often undecided would be rare.
    overlap, nests = random.random() < 0.15, random.random() < 0.25 and "events" in suites
    spellings = [spelling.ordered, spelling.inherited, spelling.overriding] * (
        "lifecycle" in suites
    )
    chosen = [it for it in spellings if random.random() < 0.2]
    while True:
        with suppress(Undecided):
            case = replace(
                _Builder(random, emphasis, suites, overlap).case(nests), is_async=is_async
            )
            for change in chosen[:1]:
                case = change(case, random, 0)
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
        self._labels = [str(number + 1) for number in range(3 if overlap else 5)]
        self._has_model = self._chance(0.7)
        self._validates = "validation" in suites and self._chance(
            0.9 if emphasis == "validation" else 0.2
        )
        lives = 0.8 if emphasis == "scopes" else 0.2
        candidates = [*_VALUES, *_VALUES, "Signal", "Ping", FACADE]
        chosen = dict.fromkeys(random.sample(candidates, random.randint(0, 4)))
        self._beans = tuple(
            Bean(it, "instance" if it == FACADE else self._pick(_SCOPES)) for it in chosen
        )
        classes = (
            Class("Signal"),
            Class("Ping", ("Signal",)),
            Class("Loud", ("Ping",)),
            Class("Pong"),
            Class("Note"),
            Class("Memo", ("Note",), looks_failed=self._chance(0.4)),
            Class("Draft", (self._pick(["Note", "Memo"]),), falsy=self._chance(0.5)),
            Class("Tag", falsy=self._chance(0.3)),
            Class("Stamp", (self._pick(["Value", "Tag", "Signal", "Note", "Note"]),)),
        )
        alive = (
            self._with_a_life(it) if it.name in chosen and self._chance(lives) else it
            for it in classes
        )
        self._world = WorkflowCase((), (), (*alive, *_ERRORS, *self._records()))
        self._produced: list[str] = []

    def _with_a_life(self, cls: Class) -> Class:
        others = [it.type for it in self._beans if it.type != cls.name]
        needs = [Parameter(it, spelling="quoted") for it in (*others, EVENTS) if self._chance(0.2)]
        return replace(cls, has_callbacks=self._chance(0.8), needs=tuple(needs))

    def _records(self) -> list[Class]:
        kinds: list[Any] = ["dataclass", "dataclass", "model"]
        amount = Field(
            "amount", Parameter("int", constraints=(Constraint("gt", 0, self._chance(0.5)),))
        )
        holders: list[Any] = ["itself", "list", "map"]
        lines = Field("lines", Parameter("Line"), self._pick(holders))
        line = Class("Line", record=self._pick(kinds), fields=(amount,))
        return [
            line,
            Class("Order", record=self._pick(kinds), fields=(amount, lines)),
        ] * self._validates

    def _objects(self) -> tuple[Object, ...]:
        lines = [Object("Line", f"line {it}", (Slot("amount", it),)) for it in (1, 0)]
        orders = (
            Object(
                "Order",
                f"order {own} {at}",
                (Slot("amount", own), Slot("lines", objects=(f"line {at}",))),
            )
            for own, at in ((1, 1), (0, 1), (1, 0))
        )
        return (*lines, *orders) * self._validates

    def case(self, nests: bool) -> WorkflowCase:
        agents = [self._agent("Sample", "Ping", "", "Pong" if nests else None)]
        if nests:
            agents.append(self._agent("Inner", "Pong", "inner_", None))
        events = [Event(self._pick(["Ping", "Ping", "Loud"]), label) for label in self._labels]
        if "events" in self._suites and not self._overlap and self._chance(0.3):
            events.insert(self._pick([0, 2, 5]), Event(self._pick(["Signal", "Pong"]), "0"))
        return WorkflowCase(
            tuple(agents),
            tuple(events),
            self._world.classes,
            self._beans,
            self._has_model,
            self._overlap,
            self._objects(),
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
        errors = [*_HANDLED, *ENGINE_ERRORS[:2], *ENGINE_ERRORS[2:] * 3 * self._validates]
        for cls in dict.fromkeys(random.sample(errors, self._pick([0, 2, 3, 4, 5]))):
            phase = self._phase(f"{prefix}on_{cls}", "handler", event, fires)
            phases.insert(random.randint(0, len(phases)), replace(phase, handles=cls))
        is_shared, lives = self._chance(0.3), 0.7 if self._emphasis == "scopes" else 0.25
        if is_shared and "events" in self._suites and self._chance(0.5):
            phases.append(
                observer(self._pick(["Pong", "Pong", "Signal", "Loud"]), name=f"{prefix}notice")
            )
        beans = (it for it in self._beans if not is_shared or it.scope != "workflow")
        needs = tuple(Parameter(it.type) for it in beans if self._chance(lives / 2))
        scope: Any = "application" if is_shared else "workflow"
        return Agent(
            name, event, tuple(phases), scope, needs=needs, has_callbacks=self._chance(lives)
        )

    def _phase(self, name: str, kind: Any, event: str, fires: str | None) -> Phase:
        most = 4 if self._emphasis == "resolution" else 2
        count = self._random.randint(0, 1 if kind == "trigger" else most)
        parameters = [self._parameter(kind, event) for _ in range(count)]
        if parameters and self._chance(0.15):
            parameters.append(parameters[0])
        is_checked = (
            kind == "trigger" and self._validates and not self._overlap and self._chance(0.3)
        )
        return Phase(
            name,
            kind,
            parameters=tuple(parameters),
            effects=self._effects(fires),
            endings=self._endings(kind),
            records_self=self._chance(0.3),
            declares_return=self._chance(0.5),
            stays_plain=self._chance(0.3),
            first=Parameter(event, constraints=self._constraints(event, event))
            if is_checked
            else None,
        )

    def _parameter(self, kind: str, event: str) -> Parameter:
        beans = [bean.type for bean in self._beans] * (5 if self._emphasis == "scopes" else 2)
        sources = [*self._produced * 3, *self._produced[-2:] * 3, *beans, FACADE, EVENTS]
        sources += [event] * 3 if kind != "trigger" else []
        is_supplied = self._chance(0.85)
        source = self._pick(sources if is_supplied else _VALUES)
        lineage = [it for it in editing.lineage(self._world, source) if it != "Value"]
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
            "none-inside",
        ]
        constraints = (
            self._constraints(wanted, event) if self._validates and self._chance(0.6) else ()
        )
        return Parameter(
            wanted, optional, has_default, self._pick(spellings), constraints=constraints
        )

    def _constraints(self, wanted: str, event: str) -> tuple[Constraint, ...]:
        by_type = {
            "Order": Constraint("valid"),
            "int": Constraint("gt", 0, self._chance(0.5)),
            "str": Constraint("min_length", 1, self._chance(0.5)),
            event: Constraint("not_labelled", self._pick(self._labels)),
        }
        return (by_type[wanted],) if wanted in by_type else ()

    def _effects(self, fires: str | None) -> tuple[Effect, ...]:
        effects = []
        if self._has_model and "conversation" in self._suites and self._chance(0.25):
            effects.append(Effect("query"))
        elif self._chance(0.25 if self._emphasis == "handlers" else 0.05):
            failing: list[Any] = (
                ["miscounted-query", "failed-query"] if self._has_model else ["query"]
            )
            effects.append(Effect(self._pick(failing), when=self._pick(self._labels)))
        if fires and self._chance(0.35):
            when = self._pick([None, *self._labels[:2]])
            effects.append(Effect("fire", fires, when, catches=self._chance(0.2)))
        return tuple(effects)

    def _endings(self, kind: str) -> tuple[Ending, ...]:
        """Some events fail or stop here; the rest take the last ending, and go on."""
        is_emphasised = self._emphasis == "handlers" or self._emphasis == f"{kind}s"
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
        failing = {"decisions": 0.15, "handlers": 0.9}.get(self._emphasis, 0.6)
        if kind in ("outcome", "handler") or self._chance(failing):
            if self._chance(0.07):
                return Ending(raises="Halt")
            return Ending(raises=self._pick(_RAISED), cause=self._pick([None, None, None, "Other"]))
        stops = [Ending(), Ending(literal=False)]
        if only_bool:
            return self._pick(stops)
        stops += [Ending(success=False), Ending(success=False, new=self._pick(_VALUES))]
        return self._pick(stops) if self._chance(0.6) else self._value(kind)

    def _value(self, kind: str) -> Ending:
        """What a phase returns to go on."""
        roll, is_decision = self._random.random(), kind == "decision"
        if self._validates and self._chance(0.4):
            value = Ending(
                new="Order", label=self._pick(["order 1 1", "order 1 1", "order 0 1", "order 1 0"])
            )
        elif roll < 0.65:
            rare = ["Ping", "Signal", "Loud", FACADE, "Trouble"]
            value = Ending(new=self._pick(rare if self._chance(0.3) else _VALUES))
        elif roll < 0.87:
            value = Ending(literal=self._pick(_LITERALS))
        else:
            value = Ending(returns_event=roll < 0.9)
        is_object = value.new or value.returns_event
        stops = not is_object and (value.literal is None or value.literal is False)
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
