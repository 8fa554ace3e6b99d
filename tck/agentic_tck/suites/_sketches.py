"""Agents put together from single phases, for checks that move one phase through a workflow."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Optional, Union

from agentic_tck._checking.toolkit import (
    Call,
    Trace,
    describe,
    expect_same,
    fire,
    program,
    show,
)

KINDS = ("trigger", "decision", "action", "outcome", "handler")
LATER_KINDS = KINDS[1:]
"""The kinds of phase that can find something in the state."""
PRODUCERS = ("trigger", "action", "decision", "details")
"""The ways into the state; the last is a decision's `Result`."""

_TYPING = {"Annotated": Annotated, "Optional": Optional, "Union": Union}


@dataclass(frozen=True)
class Phase:
    """One method, as source. An empty `returns` leaves the annotation out."""

    kind: str
    name: str
    parameters: str = ""
    body: str = ""
    returns: str = "None"

    def taking(self, parameters: str) -> "Phase":
        return replace(self, parameters=_listed(self.parameters, parameters))

    def doing(self, statements: str) -> "Phase":
        return replace(self, body=f"{statements}\n{self.body}")

    def returning(self, expression: str, declared: str) -> "Phase":
        return replace(self, body=f"return {expression}", returns=declared)

    def raising(self, expression: str = "error") -> "Phase":
        return replace(self, body=f"raise {expression}")

    def __str__(self) -> str:
        decorator = "handle_exception" if self.kind == "handler" else self.kind
        arrow = f" -> {self.returns}" if self.returns else ""
        heading = f"def {self.name}({_listed('self', self.parameters)}){arrow}:"
        return f"@impl.{decorator}\n{heading}\n" + _indented(f"trace()\n{self.body}".strip())


def trigger(event: str = "Ping") -> Phase:
    return Phase("trigger", "start", f"event: {event}")


def decision(name: str = "decide") -> Phase:
    return Phase("decision", name).returning("True", "bool")


def action(name: str = "act") -> Phase:
    return Phase("action", name)


def outcome() -> Phase:
    return Phase("outcome", "finish")


def handler(handled: str = "Trouble", name: str = "recover") -> Phase:
    # Not `error`, which is how the sketches name the exception that a phase raises.
    return Phase("handler", name, f"caught: {handled}")


def producing(producer: str, expression: str, declared: str = "Note", name: str = "") -> Phase:
    """A phase that puts a value in the state, in one of the ways in `PRODUCERS`."""
    if producer == "trigger":
        return trigger().returning(expression, declared)
    name = name or f"make_{expression}"
    if producer == "details":
        return decision(name).returning(f"impl.Result(True, {expression})", "impl.Result")
    return Phase(producer, name).returning(expression, declared)


def asking(
    kind: str, parameters: str, *earlier: Phase, event: str = "Ping", does: str = ""
) -> list[Phase]:
    """A workflow that runs `earlier` and then reaches `ask`, a phase of this kind."""
    plain = {
        "trigger": trigger(event),
        "decision": decision(),
        "action": action(),
        "outcome": outcome(),
        "handler": handler(),
    }
    phases = list(earlier)
    if kind == "handler":
        phases.append(action("stumble").raising("Trouble()"))
    phases.append(replace(plain[kind], name="ask").taking(parameters).doing(does))
    return phases if phases[0].kind == "trigger" else [trigger(event), *phases]


class Sketch:
    """An agent with these phases, which see `names`, and the record of its workflow."""

    def __init__(self, *phases: Phase, heading: str = "", **names: object) -> None:
        self.trace = Trace()
        self._heading, self._names = heading, names
        methods = "\n\n".join(map(str, phases))
        self._agent = f"@impl.agent\nclass Sample:\n{_indented(methods)}"

    def fire(self, *beans: object, event: object = None, model: object = None) -> "Sketch":
        with self._defined(beans) as agent:
            fire(agent, *beans, event=event, model=model)
        return self

    @contextmanager
    def _defined(self, beans: tuple[object, ...]) -> Iterator[type]:
        worded = {name: _worded(value) for name, value in self._names.items()}
        legend = [f"{name} = {text}" for name, text in worded.items() if text != name]
        if beans:
            legend.append(f"# deployed with {', '.join(map(_worded, beans))}")
        source = f"{self._heading}\n\n{self._agent}"
        with program(source, trace=self.trace, **_TYPING, **self._names) as module:
            show("\n".join([self._heading, *legend, "", self._agent]))
            yield module.Sample

    def expect(self, *calls: Call | str) -> None:
        self.trace.expect(*calls)

    def expect_given(self, method: str = "ask", /, **arguments: object) -> None:
        """The method ran once, and got these very objects."""
        for parameter, expected in arguments.items():
            got = self.trace.only(method, parameter)
            expect_same(got, expected, about=f"what {method}() gets for `{parameter}`")


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def _worded(value: object) -> str:
    return value.__name__ if isinstance(value, type) else describe(value)
