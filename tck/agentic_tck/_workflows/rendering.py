"""A case as a Python program that prints its trace."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentic_tck._workflows.cases import (
    EVENTS,
    FACADE,
    Agent,
    Case,
    Class,
    Effect,
    Ending,
    Parameter,
    Phase,
)
from agentic_tck._workflows.validity import returns_only_bool

BINDING_NAMES: dict[str, str | None] = {
    EVENTS: "RES-07",
    FACADE: "RES-05",
    "LLMException": "EXC-10",
    "ResolutionException": "RES-10",
    "Result": "DEC-03",
    "action": None,
    "agent": None,
    "application_scoped": "SCO-02",
    "decision": "DEC-01",
    "deploy": None,
    "handle_exception": "EXC-01",
    "outcome": None,
    "post_construct": "SCO-07",
    "pre_destroy": "SCO-08",
    "priority": "FLOW-05",
    "trigger": None,
}
"""Each with the rule to charge when it is missing, unless every rule needs it."""

_ECHO_MODEL = """\
class Echo:
    def complete(self, messages, *, schema=None):
        return ", ".join(m["content"].split(".")[0] for m in messages if m["role"] == "user")"""
_ASYNC_ECHO = (
    "    async def acomplete(self, messages, *, schema=None): return self.complete(messages)"
)


@dataclass(frozen=True)
class Program:
    body: str
    """Runs with the imports, `Value` and `print` supplied."""
    is_async: bool

    def uses(self, *names: str) -> list[str]:
        words = set(re.findall(r"\w+", self.body))
        return [name for name in names if name in words]

    @property
    def binding_names(self) -> list[str]:
        return self.uses(*BINDING_NAMES)

    def standalone(self, target: str) -> str:
        """The whole program, to paste and run."""
        imports = {
            "asyncio": self.uses("Barrier", "gather", "run") if self.is_async else [],
            "concurrent.futures": self.uses("ThreadPoolExecutor"),
            "contextlib": ["closing"],
            "dataclasses": ["dataclass"],
            "threading": [] if self.is_async else self.uses("Barrier"),
            "typing": self.uses("Annotated", "Optional"),
        }
        module, _, attribute = target.partition(":")
        imports[module] = [attribute.partition(".")[0]] if attribute else self.binding_names
        lines = [f"from {it} import {', '.join(names)}" for it, names in imports.items() if names]
        if attribute:
            values = ", ".join(f"{attribute}.{name}" for name in self.binding_names)
            lines.append(f"{', '.join(self.binding_names)} = {values}")
        return "\n".join([*lines, "@dataclass", 'class Value: label: str = ""', self.body])


def render(case: Case, is_async: bool) -> Program:
    return Program("\n".join(_Writer(case, is_async).lines()), is_async)


def tools_of(phase: Phase, event: str, case: Case) -> dict[str, str]:
    """The names and classes of the parameters that a phase takes for its body, and not to print."""
    does = {effect.do for effect in phase.effects}
    needs = {
        ("event", event): case.reads_event(phase) and phase.kind != "trigger",
        ("llm", FACADE): bool(does & {"query", "miscounted-query"}),
        ("events", EVENTS): "fire" in does,
    }
    return dict(tool for tool, is_needed in needs.items() if is_needed)


def error_variable(phase_name: str, error_class: str) -> str:
    return f"{phase_name}_{error_class}"


@dataclass(frozen=True)
class _Writer:
    case: Case
    is_async: bool

    def lines(self) -> Iterator[str]:
        case = self.case
        phases = [phase for agent in case.agents for phase in agent.phases]
        for cls in case.classes:
            yield from self._class(cls)
        raised = ((phase.name, it.raises) for phase in phases for it in phase.endings if it.raises)
        for name, error in dict.fromkeys(raised):
            yield f'{error_variable(name, error)} = {error}("{name}")'
        returned = (ending.new for phase in phases for ending in phase.endings)
        if FACADE in (*returned, *(bean.type for bean in case.beans)):
            yield "foreign = deploy(model=None).llm"
        if case.has_model:
            yield _ECHO_MODEL
            yield from [_ASYNC_ECHO] * self.is_async
        if case.overlap:
            limit = "" if self.is_async else ", timeout=10"
            yield f"meeting = Barrier({len(case.events)}{limit})"
        for agent in case.agents:
            yield from self._agent(agent)
        yield from self._firing()

    def _class(self, cls: Class) -> Iterator[str]:
        if any(bean.type == cls.name and bean.scope == "application" for bean in self.case.beans):
            yield "@application_scoped"
        members = ["__bool__ = lambda self: False"] * cls.falsy + [
            "success = False"
        ] * cls.looks_failed
        yield f"class {cls.name}({', '.join(cls.bases)}): {'; '.join(members) or '...'}"

    def _agent(self, agent: Agent) -> Iterator[str]:
        yield "@agent"
        yield from ["@application_scoped"] * (agent.scope == "application")
        yield f"class {agent.name}:"
        if agent.needs:
            declared = _signature([], agent.needs, [])
            record = self._print(f"{agent.name}.__init__", *_names(agent.needs))
            yield f"    def __init__({declared}): {record}"
        for callback in ("post_construct", "pre_destroy") if agent.has_callbacks else ():
            yield f"    @{callback}"
            yield f"    def on_{callback}(self): {self._print(f'{agent.name}.{callback}', 'self')}"
        for phase in agent.phases:
            yield from (f"    {line}" for line in self._phase(phase, agent))

    def _phase(self, phase: Phase, agent: Agent) -> Iterator[str]:
        if phase.priority is not None:
            yield f"@priority({phase.priority})"
        decorator = "handle_exception" if phase.kind == "handler" else phase.kind
        yield f"@{decorator}" + ("" if phase.order is None else f"(order={phase.order})")

        does = {effect.do for effect in phase.effects}
        awaits = self.is_async and (not phase.stays_plain or bool(does & {"fire", "meet"}))
        event = f"event: {agent.event}"
        first = {"trigger": [event], "handler": [f"error: {phase.handles}"]}.get(phase.kind, [])
        tools = [f"{name}: {cls}" for name, cls in tools_of(phase, agent.event, self.case).items()]
        declared = _signature(first, phase.parameters, tools)
        heading = f"{'async ' * awaits}def {phase.name}({declared}){_returns(phase)}:"

        recorded = [*(it.partition(":")[0] for it in first), *_names(phase.parameters)]
        statements = [self._print(phase.name, *recorded, *["self"] * phase.records_self)]
        for effect in phase.effects:
            if effect.do != "meet" or self.case.overlap:
                statements.append(_only(effect.when, self._effect(effect, phase, awaits)))
        statements += (_only(it.when, self._ending(it, phase)) for it in phase.endings)
        if any(statement.startswith("if ") for statement in statements):
            yield heading
            yield from (f"    {statement}" for statement in statements)
        else:
            yield f"{heading} {'; '.join(statements)}"

    def _effect(self, effect: Effect, phase: Phase, awaits: bool) -> str:
        query = "await llm.aquery" if awaits else "llm.query"
        if effect.do == "meet":
            return f"{'await ' * awaits}meeting.wait()"
        if effect.do == "query":
            return self._print("reply", f"{query}({self._label(phase, '.')})")
        if effect.do == "miscounted-query":
            return f'{query}("{{}} and {{}}", 1)'
        label = "event.label" if self.case.reads_event(phase) else f'"{phase.name}"'
        fire = "await events.afire" if awaits else "events.fire"
        return f"{fire}({effect.event}({label})); {self._print('fired')}"

    def _ending(self, ending: Ending, phase: Phase) -> str:
        if ending.raises:
            cause = f' from {ending.cause}("cause")' if ending.cause else ""
            return f"raise {error_variable(phase.name, ending.raises)}{cause}"
        if ending.reraises:
            return "raise error"
        if ending.new:
            value = "foreign" if ending.new == FACADE else f"{ending.new}({self._label(phase)})"
        else:
            is_json = isinstance(ending.literal, str | tuple)
            value = json.dumps(ending.literal) if is_json else repr(ending.literal)
        if ending.success is not None:
            value = f"Result({ending.success}, {value})".replace(", None)", ")")
        return f"return {value}"

    def _firing(self) -> Iterator[str]:
        case = self.case
        components = [agent.name for agent in case.agents]
        for bean in case.beans:
            instance = "foreign" if bean.type == FACADE else f'{bean.type}("bean")'
            components.append(instance if bean.scope == "instance" else bean.type)
        # That a runtime is a context manager is SCO-09's to check.
        deployment = f"closing(deploy({', '.join(components + ['model=Echo()'] * case.has_model)}))"
        fired = (f"{event.type}({json.dumps(event.label)})" for event in case.events)
        events = f"[{', '.join(fired)}]"
        fire = "await runtime.afire(event)" if self.is_async else "runtime.fire(event)"
        attempt = [
            f"    try: {fire}; {self._print('returned')}",
            f"    except BaseException as error: {self._print('raised', 'error')}",
        ]
        if case.overlap:
            yield f"{'async ' * self.is_async}def fire(event):"
            yield from attempt
        if not case.overlap:
            main = [f"for event in {events}:", *attempt]
        elif self.is_async:
            main = [f"await gather(*map(fire, {events}))"]
        else:
            main = [
                f"with ThreadPoolExecutor({len(case.events)}) as pool: pool.map(fire, {events})"
            ]
        yield "async def main():" if self.is_async else f"with {deployment} as runtime:"
        yield from (f"    {line}" for line in main)
        if self.is_async:
            yield f"with {deployment} as runtime: run(main())"

    def _print(self, name: str, *values: str) -> str:
        lane = ["event.label"] * self.case.overlap
        return f"print({', '.join([*lane, json.dumps(name), *values])})"

    def _label(self, phase: Phase, end: str = "") -> str:
        if self.case.reads_event(phase):
            return f'f"{phase.name} {{event.label}}{end}"'
        return f'"{phase.name}{end}"'


def _only(when: str | None, statement: str) -> str:
    return statement if when is None else f"if event.label == {json.dumps(when)}: {statement}"


def _names(parameters: tuple[Parameter, ...]) -> list[str]:
    return [chr(ord("a") + place) for place in range(len(parameters))]


def _signature(first: list[str], parameters: tuple[Parameter, ...], tools: list[str]) -> str:
    required, defaulted = [], []
    for name, parameter in zip(_names(parameters), parameters, strict=True):
        if parameter.has_default:
            defaulted.append(f'{name}: {_annotation(parameter)} = "default"')
        else:
            required.append(f"{name}: {_annotation(parameter)}")
    return ", ".join(["self", *first, *required, *tools, *defaulted])


def _annotation(parameter: Parameter) -> str:
    text = parameter.type
    if parameter.optional:
        text = f"Optional[{text}]" if parameter.spelling == "typing" else f"{text} | None"
    spelt = {"quoted": f'"{text}"', "annotated": f'Annotated[{text}, "a note"]'}
    return spelt.get(parameter.spelling, text)


def _returns(phase: Phase) -> str:
    if not phase.declares_return:
        return ""
    if phase.kind in ("outcome", "handler"):
        return " -> None"
    return " -> bool" if returns_only_bool(phase) else " -> object"
