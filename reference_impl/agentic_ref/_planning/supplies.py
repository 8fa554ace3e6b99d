"""Where an argument comes from when neither the event nor the state has a match."""

from agentic_ref._api.errors import refusal, worded
from agentic_ref._api.events import Events
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.annotations import EMPTY, Declared, qualifier_in
from agentic_ref._planning.candidates import Candidate, Candidates
from agentic_ref._planning.matching import Wanted
from agentic_ref._planning.plan import Builtin, Default, Unresolvable

Choice = Builtin | Candidate | Default | Unresolvable


def choose_supply(parameter: Declared, wanted: Wanted, beans: Candidates) -> Choice:
    """The source for when neither the event nor the state has a match."""
    qualifier = qualifier_in(parameter.hints)
    if LargeLanguageModel in wanted.classes and not qualifier:
        return Builtin.FACADE  # RES-05
    if Events in wanted.classes and not qualifier:
        return Builtin.EVENTS  # RES-07
    alike = beans.best_for(wanted)  # RES-07
    best = alike.get(qualifier, [])
    if len(best) == 1:
        return best[0]
    if best:
        problem = f"several beans match {wanted}: {', '.join(str(bean.hint) for bean in best)}"
        remedy = "Deploy one of them, or annotate the exact class"
        return Unresolvable(worded(parameter.where, problem, "RES-11", remedy))
    if parameter.is_optional:
        return Default(None if parameter.default is EMPTY else parameter.default)  # RES-09
    if qualifier:  # nothing but a bean could ever supply it
        problem = f"no {wanted} is named {qualifier.name!r}"
        remedy = f"Deploy a provider of Annotated[{wanted}, {qualifier}]"
        raise refusal(parameter.where, problem, "DEP-09", remedy)
    if alike:
        names = " or ".join(map(str, alike))
        problem, remedy = f"each {wanted} has a name", f"Add {names} to its annotation"
        return Unresolvable(worded(parameter.where, problem, "RES-10", remedy))
    remedy = "Return one from an earlier phase, deploy one as a bean, or make it optional"
    return Unresolvable(worded(parameter.where, f"nothing supplies a {wanted}", "RES-10", remedy))
