"""From components to a plan, refusing what breaks a rule (DEP)."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from functools import partial
from types import MappingProxyType, NoneType
from typing import cast

from agentic_ref._api.decorators import is_provider, mark_named
from agentic_ref._api.errors import refusal
from agentic_ref._api.events import Events
from agentic_ref._api.result import Result
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.annotations import Declared, qualifier_in
from agentic_ref._planning.beans import BeanPlanner, async_beans_among
from agentic_ref._planning.candidates import Candidates
from agentic_ref._planning.components import components_among, doubts_about
from agentic_ref._planning.handlers import handler_table
from agentic_ref._planning.hints import NONE, Hint, Hints
from agentic_ref._planning.matching import ClassIndex, Wanted, by_class, wanted_by
from agentic_ref._planning.order import Members, Method, in_running_order
from agentic_ref._planning.plan import (
    Agent,
    Bean,
    Observer,
    Parameter,
    Phase,
    PhaseKind,
    Receiver,
    Unresolvable,
)
from agentic_ref._planning.validation import validator_for


def plan_receivers(
    given: Iterable[object], on_doubt: Callable[[str], object] | None = None
) -> tuple[Receiver, ...]:
    """The agents and observers, in the order they were deployed (EVT-07).

    `on_doubt` is told of each decorator in a bean that will have no effect.
    """
    components = components_among(given)
    beans = BeanPlanner(components)
    receivers: list[Receiver] = []
    for cls in components:
        is_agent = isinstance(cls, type) and mark_named("agent", cls)
        if is_provider(cls):
            beans.bean_for(cls)  # refused now, even if nothing asks for it
        elif isinstance(cls, type):
            bean, members = beans.bean_for(cls), Members(cls)
            if is_agent:
                receivers.append(_plan_agent(cls, bean, members, beans))
            elif phases := [method.name for method in members.methods if method.phase_marks]:
                problem = f"it has phases ({', '.join(phases)}) but is no agent"
                raise refusal(cls.__name__, problem, "DEP-15", "Put @agent on this class itself")
            receivers += [_plan_observer(bean, it) for it in members.methods if it.has("observes")]
        if on_doubt and not is_agent:
            for doubt in doubts_about(cls, components):
                on_doubt(doubt)
    return tuple(receivers)


def _plan_agent(cls: type, bean: Bean, members: Members, beans: BeanPlanner) -> Agent:
    for base in cls.__mro__[1:]:
        if mark_named("agent", base):
            in_running_order(base, Members(base).methods)  # FLOW-07
    sequence = in_running_order(cls, members.methods)
    handlers = [method for method in members.methods if method.has("handle_exception")]
    planner = _PhasePlanner([*sequence, *handlers], beans)
    phases = tuple(map(planner.plan, sequence))
    _check_trigger(sequence[0], phases[0], beans.candidates)
    handling = tuple(map(planner.plan, handlers))
    table = handler_table(list(zip(handlers, handling, strict=True)))
    mark = mark_named("agent", cls)
    assert mark is not None
    every_phase, event = (*phases, *handling), phases[0].parameters[0].wanted
    supplies = (it.supply for phase in every_phase for it in phase.parameters)
    return Agent(
        name=mark.name or cls.__name__[0].lower() + cls.__name__[1:],  # API-04
        description=mark.description,
        bean=bean,
        event=event,
        event_readers=by_class(planner.index, Wanted.may_match),
        phases=phases,
        has_conditions=any(it.when for it in phases),
        handlers=MappingProxyType(dict(it for tests in table.values() for it in tests)),
        handler_tests=MappingProxyType(table),
        async_phase=next((it.where for it in every_phase if it.is_async), None),
        async_beans=async_beans_among([bean, *supplies]),
        dropped_phases=members.dropped,
        event_may_match=lambda wanted: wanted.may_be_among(event.types),
    )


class _PhasePlanner:
    def __init__(self, methods: list[Method], beans: BeanPlanner) -> None:
        self._beans = beans
        # Parameters of one type share a `Wanted`, and with it a place in the state.
        wants = (wanted_by(it) for m in methods for it in (*m.parameters, *m.conditions))
        self.wanted = {wanted.types: wanted for wanted in wants}
        self.index = ClassIndex(self.wanted.values(), lambda wanted: wanted)

    def plan(self, method: Method) -> Phase:
        kind = cast(PhaseKind, method.phase_marks[0].decorator)
        returns = method.returns
        _check_return_annotation(method, kind, returns)
        parameters = tuple(map(self._parameter, method.parameters))

        def may_read(wanted: Wanted, cls: type) -> bool:
            is_of_use = wanted.may_match(cls) and not wanted.rules_out(returns or (), cls)
            return is_of_use and (kind == "decision" or not issubclass(cls, Result))  # RES-02

        return Phase(
            name=method.name,
            where=method.where,
            kind=kind,
            function=method.positional_function(),
            parameters=parameters,
            is_async=inspect.iscoroutinefunction(method.member),
            must_return_bool=_is_exactly(returns, bool),
            when=next((self.wanted[wanted_by(it).types] for it in method.conditions), None),
            readers=by_class(self.index, may_read),
            parameter_names=tuple(it.name for it in method.parameters),
            may_produce=partial(_may_produce, kind, returns),
        )

    def _parameter(self, declared: Declared) -> Parameter:
        wanted = self.wanted[wanted_by(declared).types]
        supply = self._beans.supply_for(declared, wanted)
        if qualifier_in(declared.hints):
            wanted = Wanted(wanted.types, classes=())  # neither the event nor the state has a name
        return Parameter(wanted, supply, validator_for(declared))


def _is_exactly(returns: Hints | None, cls: type) -> bool:
    return returns is not None and returns == (Hint(cls),) and not returns[0].metadata


def _may_produce(kind: PhaseKind, returns: Hints | None, wanted: Wanted) -> bool | None:
    if kind in ("outcome", "handle_exception") or not wanted.classes:
        return False
    if returns is None:
        return None
    # Only a decision's `Result` has details that count, and its `True` is no value (DEC-11).
    left_out = (NoneType, bool) if kind == "decision" else (NoneType, Result)
    members = [it for it in returns if it.cls not in left_out]
    known = tuple(it for it in members if it.cls not in (object, Result, Awaitable, Coroutine))
    if wanted.may_be_among(known):
        return True
    return None if len(known) < len(members) else False


def _check_return_annotation(method: Method, kind: PhaseKind, returns: Hints | None) -> None:
    if kind in ("outcome", "handle_exception"):
        if any(it not in NONE for it in returns or ()):
            problem = "nothing would use what it returns"
            raise refusal(method.where, problem, "DEP-06", "Annotate it `-> None`")
    elif kind == "decision" and _is_exactly(returns, NoneType):
        problem = "a decision that returns None always stops the workflow"
        raise refusal(method.where, problem, "DEP-14", "Return a bool, or make it an @action")


def _check_trigger(method: Method, phase: Phase, beans: Candidates) -> None:
    _event_wanted_by(method, "DEP-05")
    for declared, planned in zip(method.parameters[1:], phase.parameters[1:], strict=True):
        if isinstance(planned.supply, Unresolvable) and not beans.best_for(wanted_by(declared)):
            problem = f"a {planned.wanted} could only be a second event"
            remedy = "Deploy one as a bean, or make the parameter optional"
            raise refusal(declared.where, problem, "DEP-05", remedy)


def _event_wanted_by(method: Method, rule: str) -> Wanted:
    remedy = "Take the event, annotated with its class, as the first parameter"
    if not method.parameters:
        raise refusal(method.where, "it has no event parameter", rule, remedy)
    wanted = wanted_by(method.parameters[0])
    if not wanted.classes or {LargeLanguageModel, Events} & set(wanted.classes):
        raise refusal(method.parameters[0].where, "it can't be an event", rule, remedy)
    return wanted


def _plan_observer(bean: Bean, method: Method) -> Observer:
    if not bean.is_application_scoped:  # EVT-06
        problem = "outside a workflow there is no instance to observe with"
        raise refusal(method.where, problem, "DEP-12", "Make the class @application_scoped")
    if len(method.parameters) > 1:
        problem = "an observer takes only the event"
        raise refusal(method.parameters[1].where, problem, "EVT-05", "Ask in the constructor")
    event, function = _event_wanted_by(method, "EVT-05"), method.positional_function()
    async_phase = method.where if inspect.iscoroutinefunction(function) else None
    return Observer(method.where, bean, event, function, async_phase, async_beans_among([bean]))
