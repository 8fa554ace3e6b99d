"""From components to a plan, refusing what breaks a rule (DEP)."""

import inspect
from collections.abc import Iterable, Iterator
from types import MappingProxyType, ModuleType, NoneType
from typing import Any, Never, NoReturn, cast

from agentic_ref._api.decorators import is_provider, mark_named, marks_of
from agentic_ref._api.errors import refusal
from agentic_ref._api.events import Events
from agentic_ref._api.result import Result
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.annotations import EMPTY, Declared, alternatives, return_annotation
from agentic_ref._planning.beans import BeanPlanner, async_beans_among
from agentic_ref._planning.handlers import handler_table
from agentic_ref._planning.matching import Wanted, by_class, wanted_by
from agentic_ref._planning.order import Method, decorated_methods, in_running_order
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
from agentic_ref._planning.providers import qualifier_in
from agentic_ref._planning.supplies import Candidate, choose_supply
from agentic_ref._planning.validation import validator_for


def plan_receivers(given: Iterable[object]) -> tuple[Receiver, ...]:
    """The agents and observers, in the order they were deployed (EVT-07)."""
    components = list({id(it): it for it in _with_modules_opened(given)}.values())  # DEP-10
    beans = BeanPlanner(components)
    receivers: list[Receiver] = []
    for cls in components:
        if is_provider(cls):
            beans.bean_for(cls)  # refused now, even if nothing asks for it
        elif inspect.isfunction(cls) and marks_of(cls):
            raise refusal(cls.__name__, "it is no provider", "DEP-09", "Put @provides on it")
        elif isinstance(cls, type):
            bean, methods = beans.bean_for(cls), decorated_methods(cls)
            if mark_named("agent", cls):
                receivers.append(_plan_agent(cls, bean, methods, beans.candidates))
            elif phases := [method.name for method in methods if method.phase_marks]:
                problem = f"it has phases ({', '.join(phases)}) but is no agent"
                raise refusal(cls.__name__, problem, "DEP-15", "Put @agent on this class itself")
            receivers += [_plan_observer(bean, it) for it in methods if it.has("observes")]
    return tuple(receivers)


def _with_modules_opened(components: Iterable[object]) -> Iterator[object]:
    for component in components:
        if isinstance(component, ModuleType):
            makers = (m for m in vars(component).values() if isinstance(m, type) or is_provider(m))
            yield from (m for m in makers if m.__module__ == component.__name__ and marks_of(m))
        else:
            yield component


def _plan_agent(cls: type, bean: Bean, methods: list[Method], beans: list[Candidate]) -> Agent:
    for base in cls.__mro__[1:]:
        if mark_named("agent", base):
            in_running_order(base, decorated_methods(base))  # FLOW-07
    sequence = in_running_order(cls, methods)
    handlers = [method for method in methods if method.has("handle_exception")]
    planner = _PhasePlanner([*sequence, *handlers], beans)
    phases = tuple(map(planner.plan, sequence))
    _check_trigger(sequence[0], phases[0], beans)
    table = handler_table([(it, planner.plan(it)) for it in handlers])
    mark = mark_named("agent", cls)
    assert mark is not None
    every_phase = (*phases, *table.values())
    supplies = (it.supply for phase in every_phase for it in phase.parameters)
    return Agent(
        name=mark.name or cls.__name__[0].lower() + cls.__name__[1:],  # API-04
        description=mark.description,
        bean=bean,
        event=phases[0].parameters[0].wanted,
        event_readers=by_class(planner.wanted.values(), Wanted.may_match),
        phases=phases,
        has_conditions=any(it.when for it in phases),
        handlers=MappingProxyType(table),
        async_phase=next((it.where for it in every_phase if it.is_async), None),
        async_beans=async_beans_among([bean, *supplies]),
    )


class _PhasePlanner:
    def __init__(self, methods: list[Method], beans: list[Candidate]) -> None:
        self._beans = beans
        # Parameters of one type share a `Wanted`, and with it a place in the state.
        wants = (wanted_by(it) for m in methods for it in (*m.parameters, *m.conditions))
        self.wanted = {wanted.types: wanted for wanted in wants}

    def plan(self, method: Method) -> Phase:
        kind = cast(PhaseKind, method.phase_marks[0].decorator)
        returns = return_annotation(method.member)
        _check_return_annotation(method, kind, returns)
        parameters = tuple(map(self._parameter, method.parameters))

        def may_read(wanted: Wanted, cls: type) -> bool:
            is_of_use = wanted.may_match(cls) and not wanted.rules_out(returns, cls)
            return is_of_use and (kind == "decision" or not issubclass(cls, Result))  # RES-02

        return Phase(
            name=method.name,
            where=method.where,
            kind=kind,
            function=method.positional_function(),
            parameters=parameters,
            is_async=inspect.iscoroutinefunction(method.member),
            must_return_bool=returns is bool,
            when=next((self.wanted[wanted_by(it).types] for it in method.conditions), None),
            readers=by_class(self.wanted.values(), may_read),
        )

    def _parameter(self, declared: Declared) -> Parameter:
        wanted = self.wanted[wanted_by(declared).types]
        supply = choose_supply(declared, wanted, self._beans)
        if qualifier_in(declared.annotation):
            wanted = Wanted(wanted.types, classes=())  # neither the event nor the state has a name
        return Parameter(wanted, supply, validator_for(declared))


def _check_return_annotation(method: Method, kind: PhaseKind, returns: Any) -> None:
    if kind in ("outcome", "handle_exception"):
        if not all(it in (EMPTY, NoneType, NoReturn, Never) for it in alternatives(returns)):
            problem = "nothing would use what it returns"
            raise refusal(method.where, problem, "DEP-06", "Annotate it `-> None`")
    elif kind == "decision" and returns is NoneType:
        problem = "a decision that returns None always stops the workflow"
        raise refusal(method.where, problem, "DEP-14", "Return a bool, or make it an @action")


def _check_trigger(method: Method, phase: Phase, beans: list[Candidate]) -> None:
    _event_wanted_by(method, "DEP-05")
    for declared, planned in zip(method.parameters[1:], phase.parameters[1:], strict=True):
        is_bean = any(bean.matches(planned.wanted) for bean in beans)
        if isinstance(planned.supply, Unresolvable) and not is_bean:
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
