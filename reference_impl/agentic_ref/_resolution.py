"""Where each argument comes from (RES): the event, the state, then what `deploy` chose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentic_ref._annotations import EMPTY, Declared
from agentic_ref._calling import Caller
from agentic_ref._errors import refusal, worded
from agentic_ref._events import Events
from agentic_ref._extras.providers import Named, qualifier_in
from agentic_ref._facade import LargeLanguageModel
from agentic_ref._matching import Wanted
from agentic_ref._plan import Builtin, Default, Parameter, Phase, Supply, Unresolvable
from agentic_ref._scopes import Scope

State = dict[Wanted, object]
"""For each type that the agent asks for, the latest value that matches it (RES-03)."""


def remember(state: State, phase: Phase, value: object) -> None:
    for wanted in phase.readers(value.__class__):
        if isinstance(value, wanted.classes):
            state[wanted] = value


def holds(wanted: Wanted, event: object, state: State) -> bool:
    return wanted in state or isinstance(event, wanted.classes)


async def resolve(
    parameters: Sequence[Parameter], event: object, state: State, scope: Scope, caller: Caller
) -> list[object]:
    arguments = []
    for parameter in parameters:  # each alone (RES-08)
        wanted = parameter.wanted
        if isinstance(event, wanted.classes):
            argument = event  # RES-01, RES-04
        elif wanted in state:
            argument = state[wanted]  # RES-02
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
