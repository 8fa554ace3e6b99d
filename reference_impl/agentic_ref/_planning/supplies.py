"""Where an argument comes from when neither the event nor the state has a match."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentic_ref._api.errors import refusal, worded
from agentic_ref._api.events import Events
from agentic_ref._api.markers import Named
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.annotations import EMPTY, Declared
from agentic_ref._planning.matching import Wanted
from agentic_ref._planning.plan import Builtin, Default, Supply, Unresolvable
from agentic_ref._planning.providers import qualifier_in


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
