"""The classes of a case, agents too, as Python source."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Agent,
    Class,
    Effect,
    Ending,
    Kind,
    Parameter,
    Phase,
)
from agentic_tck._cases.workflows.running import declares_bool
from agentic_tck._cases.workflows.world import World
from agentic_tck._drivers.python.workflows.expressions import (
    annotation,
    constant,
    declaration,
    held,
    made,
    variable,
)

TRAITS = {
    "empty": "def __len__(self): return 0",
    "untestable": 'def __bool__(self): raise ValueError("its truth is ambiguous")',
    "equal": "__eq__, __hash__ = lambda self, other: True, lambda self: 0",
    "unhashable": "def __eq__(self, other): return True",
    "frozen": 'def __setattr__(self, name, value): raise AttributeError("it is frozen")',
    "callable": "def __call__(self): return False",
    "iterator": "__iter__, __next__ = lambda self: self, lambda self: next(iter(()))",
}
_DECORATORS = {"handler": "handle_exception", "observer": "observes"}
_FIELDS = {FACADE: "llm", EVENTS: "events"}


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _names(parameters: tuple[Parameter, ...]) -> list[str]:
    return [chr(ord("a") + at) if at < 26 else f"a{at}" for at in range(len(parameters))]


def _in_legal_order(parameters: tuple[Parameter, ...], form: str = "{}") -> list[str]:
    named = sorted(
        zip(_names(parameters), parameters, strict=True), key=lambda it: it[1].has_default
    )
    return [declaration(name, parameter, form) for name, parameter in named]


def error_variable(phase: Phase, error_class: str) -> str:
    return f"{phase.name}_{error_class}"


class ClassWriter:
    def __init__(self, world: World) -> None:
        self.world, self.case = world, world.case

    @cached_property
    def _keeps_tools(self) -> bool:
        effects = (effect for phase in self.case.phases for effect in phase.effects)
        return any(it.via in ("field", "bean") for it in effects)

    def of_class(self, cls: Class) -> list[str]:
        world, case = self.world, self.case
        scopes = [it.scope for it in case.beans if it.type == cls.name and it.scope != "instance"]
        decorators, bases = self._scopes(cls, scopes[0] if scopes else None), list(cls.bases)
        members = ["def __bool__(self): return False"] * cls.falsy
        members += ["success, details = False, None"] * cls.looks_failed
        kind = world.record_kind(cls.name)
        if kind == "model":
            bases += ["BaseModel"] * (not any(map(world.record_kind, cls.bases)))
        elif kind:
            decorators.append(
                f"dataclass(kw_only=True{', slots=True' * ('slotted' in cls.traits)})"
            )
        members += (
            f"{it.name}: {annotation(self._usable(it.of, cls), it.holder)}" for it in cls.fields
        )
        if any(cls.name in it.virtual_bases for it in case.classes):
            bases.append("metaclass=ABCMeta")
        lines = self._definition(cls, decorators, bases, members)
        return [*lines, *(f"{base}.register({cls.name})" for base in cls.virtual_bases)]

    def of_agent(self, agent: Agent) -> list[str]:
        scopes = self._scopes(agent, agent.scope if agent.scope == "application" else None)
        marks = ["agent"] * agent.is_agent
        decorators = [*scopes, *marks] if agent.scope_is_above else [*marks, *scopes]
        members = [line for phase in agent.phases for line in self._phase(phase, agent)]
        return self._definition(agent, decorators, list(agent.bases), members)

    def _scopes(self, cls: Class | Agent, scope: str | None) -> list[str]:
        is_needed = scope == "application" or (scope and self.case.given_as == "module")
        return [f"{it}_scoped" for it in cls.declares or [scope] * bool(is_needed)]

    def _usable(self, parameter: Parameter, cls: Class | Agent) -> Parameter:
        """A class that is not defined yet can only be named in quotes."""
        is_later = self.world.comes_after(cls.name, *parameter.types)
        return replace(parameter, spelling="quoted") if is_later else parameter

    def _definition(
        self, cls: Class | Agent, decorators: list[str], bases: list[str], members: list[str]
    ) -> list[str]:
        traits = [TRAITS[it] for it in cls.traits if it in TRAITS]
        if self.world.has_trait(cls.name, "slotted") and not self.world.record_kind(cls.name):
            traits.append("__slots__ = ()")
        if cls.injection != "constructor" and cls.needs:
            decorators.append("dataclass(eq=False)")
        decorators += [f"named({cls.shown_as!r})"] * bool(cls.shown_as)
        body = [*traits, *self._lifecycle(cls), *members]
        heading = f"class {cls.name}({', '.join(bases)}):" if bases else f"class {cls.name}:"
        lines = [heading, *_indented(body)] if body else [f"{heading} ..."]
        return [*(f"@{it}" for it in decorators), *lines]

    def _lifecycle(self, cls: Class | Agent) -> Iterator[str]:
        names, needs = _names(cls.needs), tuple(self._usable(it, cls) for it in cls.needs)
        values = [f"self.{it}" for it in names] if cls.injection == "field" else names
        body = [f"note({', '.join(['self', repr('constructed'), *values])})"]
        if self._keeps_tools and not self.world.has_trait(cls.name, "slotted", "frozen"):
            kept = zip(values, cls.needs, strict=True)
            body += (
                f"self.{_FIELDS[it.type]} = {value}" for value, it in kept if it.type in _FIELDS
            )
        if cls.needs and cls.injection != "constructor":
            is_passed = cls.injection == "init-var"
            fields = _in_legal_order(needs, "InitVar[{}]" if is_passed else "{}")
            passed = [it.partition(":")[0] for it in fields] * is_passed
            yield from fields
            yield f"def __post_init__({', '.join(['self', *passed])}): {'; '.join(body)}"
        elif cls.needs or self.world.constructor_of(cls.name) is cls:
            parameters = ", ".join(["self", *_in_legal_order(needs)])
            yield f"def __init__({parameters}): {'; '.join(body)}"
        for callback in ("post_construct", "pre_destroy") if cls.has_callbacks else ():
            yield f"@{callback}"
            yield f"def {callback}_of_{cls.name}(self): note(self, {callback!r}, {cls.name!r})"

    def _phase(self, phase: Phase, agent: Agent) -> list[str]:
        does = {effect.do for effect in phase.effects}
        suspends = not phase.stays_plain or bool(does & {"fire", "meet"})
        awaits = self.case.is_async and suspends and phase.kind not in ("observer", "plain")
        first = agent.first_of(phase)
        is_handler = phase.kind == "handler"
        given = [declaration("error" if is_handler else "event", first)] if first else []
        tools = [f"{name}: {cls}" for name, cls in self.case.tools_of(agent, phase).items()]
        if first and not is_handler:
            tools = [it for it in tools if not it.startswith("event:")]
        later = _in_legal_order(phase.parameters)
        if phase.kind == "observer":
            signature = [*["*"] * phase.takes_keywords, *given]
        else:
            star = ["*args"] if phase.takes_more else ["*"] * bool(later)
            signature = [*given, *tools, *star * phase.takes_keywords, *later]
            signature += ["*args"] * (phase.takes_more and not phase.takes_keywords)
            signature += ["**kwargs"] * phase.takes_more
        parameters = ", ".join(["self", *signature])
        heading = f"{'async ' * awaits}def {phase.method_name}({parameters}){_returns(phase)}:"
        noted = [it.partition(":")[0] for it in given] + _names(phase.parameters)
        body = [self._note(phase.name, *noted, *["self"] * phase.records_self)]
        body += ["await sleep(0)"] * awaits
        for effect in phase.effects:
            body += _only(effect.when, self._effect(effect, phase, awaits))
        for ending in phase.endings:
            body += _only(ending.when, [self._ending(ending, phase)])
        is_short = not any(it.startswith(("if ", "for ", "try:")) for it in body)
        lines = [f"{heading} {'; '.join(body)}"] if is_short else [heading, *_indented(body)]
        return [*(f"@{it}" for it in self._decorators(phase)), *lines]

    def _decorators(self, phase: Phase) -> list[str]:
        def named(kind: Kind | None) -> list[str]:
            return [_DECORATORS.get(kind, kind)] if kind and kind != "plain" else []

        own = [
            it + ("" if phase.order is None else f"(order={phase.order})")
            for it in named(phase.kind)
        ]
        ranks = [f"priority({phase.priority})"] * (phase.priority is not None)
        noted = "None" if self.case.overlap else repr(phase.name)
        above, below = (
            [
                f"{'awaiting' if it.is_async else 'intercepted'}({noted})"
                for it in phase.interceptors
                if it.is_above == is_above
            ]
            for is_above in (True, False)
        )
        marks = [*own, *ranks] if phase.priority_is_below else [*ranks, *own]
        return [*named(phase.also), *above, *marks, *below]

    def _effect(self, effect: Effect, phase: Phase, awaits: bool) -> list[str]:
        wait = "await " * awaits
        holder = {"field": "self.", "bean": f"the_{effect.bean}.", "runtime": "runtime."}
        if effect.do == "meet":
            return [f"{wait}meeting.wait()"] * self.case.overlap
        if effect.do == "change":
            return [self.change(effect)]
        if effect.do == "keep-context":
            return ["retained.append(copy_context())"]
        if effect.do in ("keep-facade", "keep-events"):
            tool = "llm" if effect.do == "keep-facade" else "events"
            return [f"retained.append({holder.get(effect.via, '')}{tool})"]
        if effect.do == "fire":
            own = "label(event)" if self.case.reads_event(phase) else repr(phase.name)
            event = self.one(effect.event or "", effect.label, own)
            line = f"{wait}{holder.get(effect.via, '')}events.{'a' * awaits}fire({event})"
            line += f"; {self._note('fired')}" * (phase.kind != "observer")
        else:
            prompt = self._tag(phase, " {number}." if effect.times > 1 else ".")
            arguments = {"miscounted-query": '"{} and {}", 1', "failed-query": '"Fail."'}
            query = f"{wait}{holder.get(effect.via, '')}llm.{'a' * awaits}query"
            asked = arguments.get(effect.do, prompt)
            reply = (
                f"on_a_thread({query}, {asked})" if effect.via == "thread" else f"{query}({asked})"
            )
            line = self._note("reply", reply)
            if effect.via == "parameter" and self.case.follows_with("kept-query"):
                line = f"kept[:] = [llm]; {line}"
        lines = [
            f"for number in range(1, {effect.times + 1}): {line}" if effect.times > 1 else line
        ]
        if effect.catches:
            caught = self._note("caught", "failure")
            cls = "BaseException" if effect.catches_interruptions else "Exception"
            return ["try:", *_indented(lines), f"except {cls} as failure: {caught}"]
        return lines

    def change(self, effect: Effect) -> str:
        assert effect.slot and effect.label
        fields = self.world.fields_of(self.case.objects[self.world.places[effect.label]].type)
        value = held(fields[effect.slot.field], effect.slot, self.world)
        return f"{variable(effect.label, self.world)}.{effect.slot.field} = {value}"

    def one(self, type: str, label: str | None, otherwise: str = "") -> str:
        """The case's one object of that label, or else a new one."""
        if label in self.world.places:
            return variable(label, self.world)
        return made(type, otherwise if label is None else repr(label), self.world)

    def _ending(self, ending: Ending, phase: Phase) -> str:
        if ending.raises:
            cause = f" from {made(ending.cause, repr('cause'), self.world)}" if ending.cause else ""
            if ending.label or ending.is_fresh:
                return f"raise {self.one(ending.raises, ending.label, repr(phase.name))}{cause}"
            return f"raise {error_variable(phase, ending.raises)}{cause}"
        if ending.reraises:
            return "raise error"
        value = "event" if ending.returns_event else constant(ending.literal)
        if ending.new or ending.label:
            value = self.one(ending.new or "", ending.label, self._tag(phase))
        if ending.success is not None:
            value = f"Result({ending.success}{'' if value == 'None' else ', ' + value})"
        return f"return {value}"

    def _note(self, name: str, *values: str) -> str:
        lane = ["lane=label(event)"] * self.case.overlap
        return f"note({', '.join(['self', repr(name), *values, *lane])})"

    def _tag(self, phase: Phase, end: str = "") -> str:
        text = f"{phase.name}{' {label(event)}' * self.case.reads_event(phase)}{end}"
        return f"{'f' * ('{' in text)}{text!r}"


def _only(when: str | None, lines: list[str]) -> list[str]:
    if when is None or not lines:
        return lines
    condition = f"if label(event) == {when!r}:"
    is_simple = len(lines) == 1 and not lines[0].startswith("for ")
    return [f"{condition} {lines[0]}"] if is_simple else [condition, *_indented(lines)]


def _returns(phase: Phase) -> str:
    if phase.returns:
        return f" -> {annotation(phase.returns)}"
    if not phase.declares_return:
        return ""
    if any(it.when is None for it in phase.endings) and all(
        it.raises or it.reraises for it in phase.endings
    ):
        return " -> NoReturn"
    if phase.kind in ("outcome", "handler") or not (phase.endings or phase.kind == "decision"):
        return " -> None"
    return " -> bool" if declares_bool(phase) else " -> object"
