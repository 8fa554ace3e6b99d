"""What `deploy` warns about. The analysis is in `_agentic_flow`; this describes a plan to it."""

import dis
import inspect
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import pairwise

from _agentic_flow import DROPPED_PHASE, Mistake, Need, Step, mistakes_in
from agentic_ref._api.errors import worded
from agentic_ref._planning.matching import Wanted
from agentic_ref._planning.plan import Agent, Default, Function, Phase, Receiver, Unresolvable


def likely_mistakes(receivers: Iterable[Receiver]) -> Iterator[str]:
    for agent in (it for it in receivers if isinstance(it, Agent)):
        yield from (_worded(where, DROPPED_PHASE) for where in agent.dropped_phases)
        handlers = {it.where: it for it in agent.handlers.values()}.values()
        steps = ([_step(agent, it) for it in phases] for phases in (agent.phases, handlers))
        for step, need, mistake in mistakes_in(*steps):
            if mistake.code != "never-produced":  # which fails its phase, and so is not silent
                place = "when=" if need.parameter is None else f"parameter {need.parameter!r}"
                yield _worded(f"{step.name}, {place}", mistake)


def _worded(where: str, mistake: Mistake) -> str:
    return worded(where, mistake.problem, mistake.rule, mistake.remedy)


def _step(agent: Agent, phase: Phase) -> Step:
    given = phase.kind in ("trigger", "handle_exception")  # the event, or the exception
    needs = [
        Need(name, parameter.wanted, isinstance(parameter.supply, Default))
        for name, parameter in [*zip(phase.parameter_names, phase.parameters, strict=True)][given:]
        if isinstance(parameter.supply, Default | Unresolvable) and parameter.wanted.classes
    ]
    needs += [Need(None, phase.when)] if phase.when else []
    needs = [it for it in needs if not agent.event_may_match(it.wanted)]  # type: ignore[arg-type]
    returns_nothing = cache(partial(_returns_only_none, phase.function))

    def produces(wanted: Wanted) -> bool | None:
        answer = phase.kind != "outcome" and phase.may_produce(wanted)
        return False if answer is None and returns_nothing() else answer

    return Step(phase.where, needs, produces)


def _returns_only_none(function: Function) -> bool:
    """Such a phase often has no return annotation, which would silence every warning after it."""
    if hasattr(function, "__wrapped__") or not inspect.isfunction(function):
        return False
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        return False
    for before, it in pairwise(dis.get_instructions(function)):
        is_none = before.opname == "LOAD_CONST" and before.argval is None and not it.is_jump_target
        if it.opname == "RETURN_CONST":
            is_none = it.argval is None
        if it.opname in ("RETURN_VALUE", "RETURN_CONST") and not is_none:
            return False
    return True
