"""`agentic-tck draw`: an application as a Mermaid flowchart."""

import re
from collections.abc import Hashable
from itertools import pairwise

from agentic_tck._lint.agents import STEPS, Component, Method, Parameter
from agentic_tck._lint.application import Application, fired_by
from agentic_tck._lint.classes import BOOL, EVENTS, FACADE, NONE, RESULT
from agentic_tck._lint.control import may_return
from agentic_tck._lint.failures import handler_for, handler_table
from agentic_tck._lint.flow import produces, resolved_parameters
from agentic_tck._lint.raising import Raising
from agentic_tck._lint.typing_of import Member, Type, annotated

_WIDE_BOXES = '    %%{init: {"flowchart": {"wrappingWidth": 400}}}%%'
_SHAPES = {"decision": "{{%s}}", "handle_exception": "[/%s/]", "outcome": "[[%s]]"}


class Diagram:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._ids: dict[Hashable, str] = {}
        self._lines, self._links = ["flowchart TB", _WIDE_BOXES], list[str]()
        self._events: dict[object, str] = {}
        self._received: list[Member] = []
        receivers = [it for it in application.components if it.is_agent or it.having("observes")]
        if not receivers:
            raise ValueError("there is no agent in the given files")
        for component in receivers:
            self._add(component)
        for component in receivers:
            self._add_firing(component)

    def __str__(self) -> str:
        return "\n".join([*self._lines, *dict.fromkeys(self._links)]) + "\n"

    def _id(self, *thing: Hashable) -> str:
        return self._ids.setdefault(thing, f"n{len(self._ids)}")

    def _event(self, key: object) -> str:
        if key not in self._events:
            self._events[key] = self._id(key)
            self._links.append(f"    {self._events[key]}([{_label(str(key))}])")
        return self._events[key]

    def _add(self, agent: Component) -> None:
        steps = agent.having(*STEPS) if agent.steps is None else agent.steps
        phases = [*agent.having("trigger"), *steps, *agent.having("outcome")]
        remark = "" if agent.phases or not agent.is_agent else " (not all of it is known)"
        self._lines.append(f"    subgraph {self._id(agent)} [{_label(f'{agent.cls}{remark}')}]")
        for place, method in enumerate(phases):
            self._add_method(agent, method, phases[:place])
        for before, after in pairwise(phases):
            arrow = "-->|proceeds|" if before.kind == "decision" else "-->"
            self._lines.append(
                f"        {self._id(agent, before)} {arrow} {self._id(agent, after)}"
            )
        for decision in filter(_may_stop, agent.having("decision")):
            stop = f"{self._id(agent, decision, 'stop')}((stop))"
            self._lines.append(f"        {self._id(agent, decision)} -->|stops| {stop}")
        for method in agent.having("handle_exception", "observes"):
            self._add_method(agent, method, phases)
        self._add_failures(agent, phases)
        self._lines.append("    end")
        for method in agent.having("trigger", "observes"):
            for first in method.parameters[:1]:
                self._received += first.wanted or ()
                for event in first.wanted or [_spelt(first)]:
                    self._links.append(f"    {self._event(event)} ==> {self._id(agent, method)}")

    def _add_method(self, agent: Component, method: Method, earlier: list[Method]) -> None:
        lines = [f"{method.kind or 'observes'} {method.name}"]
        if when := method.option("when"):
            lines.append(f"only when {method.when or when.as_string()}")
        if method.kind == "handle_exception":
            taken = " ".join(map(_spelt, method.parameters[:1]))
            ending = "may go on" if may_return(method.node) else "raises"
            lines = [f"handler {method.name}", f"on {taken}, {ending}"]
        parameters = resolved_parameters(method) if method.kind else []
        lines += (f"{it.node.name} ← {self._source(it, agent, earlier)}" for it in parameters)
        shape = _SHAPES.get(method.kind or "", "[%s]") % _label(*lines)
        self._lines.append(f"        {self._id(agent, method)}{shape}")

    def _add_failures(self, agent: Component, phases: list[Method]) -> None:
        """Those that the source shows."""
        table, raising = handler_table(agent), Raising(self._application)
        for method in phases:
            takers = {handler_for(it, table) for it in raising.escaping(method.node)}
            for handler in (it for it in agent.methods if it in takers):
                ends = self._id(agent, method), self._id(agent, handler)
                self._lines.append(f"        {ends[0]} -.->|fails| {ends[1]}")

    def _source(self, parameter: Parameter, agent: Component, earlier: list[Method]) -> str:
        """By the order of RES-01 to RES-09."""
        wanted = parameter.wanted
        if not wanted:
            return "a named bean" if parameter.type else "not known"
        if agent.event and agent.event.may_be(wanted):
            return "the event"
        if wanted.has(FACADE) or wanted.has(EVENTS):
            return "the facade" if wanted.has(FACADE) else "the runtime"
        sources = [it.name for it in reversed(earlier) if produces(it, wanted)]
        is_bean = self._application.is_bean(wanted, agent)
        if not (sources or is_bean):
            sources = [f"{it.name}?" for it in earlier if produces(it, wanted) is None]
        if is_bean or (is_bean is None and not sources):
            sources.append("a bean" if is_bean else "a bean?")
        return " or ".join(sources) or ("its default" if parameter.is_optional else "nothing!")

    def _add_firing(self, agent: Component) -> None:
        for method in (it for it in agent.methods if (agent, it) in self._ids):
            for _, fired in fired_by(method):
                for member in fired:
                    taken = [it for it in self._received if Type([member]).may_be(Type([it]))]
                    for event in map(self._event, taken or [member]):
                        self._links.append(f"    {self._id(agent, method)} -.->|fires| {event}")


def _may_stop(decision: Method) -> bool:
    declared = annotated(decision.node.returns)
    return not declared or any(map(declared.has, (BOOL, NONE, RESULT)))


def _spelt(parameter: Parameter) -> str:
    return str(
        parameter.type or (parameter.annotation.as_string() if parameter.annotation else "?")
    )


def _label(*lines: str) -> str:
    """Anything that Mermaid, Markdown or HTML could read as markup becomes a character's number."""
    escaped = (re.sub(r"[^\w ,.?!←]|\b_|_\b", lambda it: f"#{ord(it[0])};", line) for line in lines)
    return f'"{"<br>".join(escaped)}"'
