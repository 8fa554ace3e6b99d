"""Where each argument comes from (RES): the event, the state, then what `deploy` chose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from agentic_ref._api.errors import refusal, worded
from agentic_ref._api.events import Events
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.annotations import EMPTY, Declared
from agentic_ref._planning.matching import Wanted
from agentic_ref._planning.plan import (
    Agent,
    Builtin,
    Default,
    Parameter,
    Phase,
    State,
    Supply,
    Unresolvable,
)
from agentic_ref._planning.providers import Named, qualifier_in
from agentic_ref._running.calling import Caller
from agentic_ref._running.scopes import Scope

SELF = Wanted((), ())
"""The place of the agent's instance, which is every phase's first argument."""


def state_with(event: object, agent: Agent) -> State:
    """A workflow's first state, in which the event fills every place that it matches (RES-01)."""
    state: State = {}
    for wanted in agent.event_readers(event.__class__):
        if isinstance(event, wanted.classes):
            state[wanted] = event
    return state


def remember(state: State, phase: Phase, value: object, event: object) -> None:
    """The latest value wins (RES-02, RES-03), but never over the event (RES-04)."""
    for wanted in phase.readers(value.__class__):
        if isinstance(value, wanted.classes) and not isinstance(event, wanted.classes):
            state[wanted] = value


def shortcut_for(parameters: Sequence[Parameter]) -> Callable[[State], Sequence[object]] | None:
    """Does as `resolve` while the state has every argument, and raises `KeyError` otherwise."""
    if not parameters or any(parameter.validate for parameter in parameters):
        return None
    return itemgetter(SELF, *(parameter.wanted for parameter in parameters))


async def resolve(
    parameters: Sequence[Parameter], state: State, scope: Scope, caller: Caller
) -> list[object]:
    arguments = [state[SELF]]
    for parameter in parameters:  # each alone (RES-08)
        if parameter.wanted in state:
            argument = state[parameter.wanted]
        else:
            argument = await scope.supply(parameter.supply, caller)
            if type(parameter.supply) is Default:  # not validated
                arguments.append(argument)
                continue
        if parameter.validate is not None:
            parameter.validate(argument)
        arguments.append(argument)
    return arguments


@dataclass(frozen=True)
class Candidate:
    """A deployed bean."""

    cls: type
    matches: Callable[[Wanted], bool]
    supply: Callable[[], Supply]
    qualifier: Named | None = None


def choose_supply(parameter: Declared, wanted: Wanted, beans: Sequence[Candidate]) -> Supply:
    """The source for when neither the event nor the state has a match."""
    qualifier = qualifier_in(parameter.annotation)
    if LargeLanguageModel in wanted.classes and not qualifier:
        return Builtin.FACADE  # RES-05
    if Events in wanted.classes and not qualifier:
        return Builtin.EVENTS  # RES-07
    alike = [bean for bean in beans if bean.matches(wanted)]  # RES-07
    matching = [bean for bean in alike if bean.qualifier == qualifier]
    best = [bean for bean in matching if bean.cls in wanted.classes] or matching  # RES-11
    if len(best) == 1:
        return best[0].supply()
    if best:
        problem = f"several beans match {wanted}: {', '.join(bean.cls.__name__ for bean in best)}"
        remedy = "Deploy one of them, or annotate the exact class"
        return Unresolvable(worded(parameter.where, problem, "RES-11", remedy))
    if parameter.is_optional:
        return Default(None if parameter.default is EMPTY else parameter.default)  # RES-09
    if qualifier:  # nothing but a bean could ever supply it
        problem = f"no {wanted} is named {qualifier.name!r}"
        remedy = f"Deploy a provider of Annotated[{wanted}, {qualifier}]"
        raise refusal(parameter.where, problem, "DEP-09", remedy)
    if alike:
        names = " or ".join(str(bean.qualifier) for bean in alike)
        problem, remedy = f"each {wanted} has a name", f"Add {names} to its annotation"
        return Unresolvable(worded(parameter.where, problem, "RES-10", remedy))
    remedy = "Return one from an earlier phase, deploy one as a bean, or make it optional"
    return Unresolvable(worded(parameter.where, f"nothing supplies a {wanted}", "RES-10", remedy))
