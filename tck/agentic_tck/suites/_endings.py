"""The scopes of instances, and the ways in which a workflow can end, each as an agent's phases."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from agentic_tck._cases.workflows.form import Constraint, Effect, Ending, Parameter, Phase, Scope
from agentic_tck._cases.workflows.parts import (
    Part,
    action,
    decision,
    handler,
    having,
    making,
    outcome,
    raising,
    returning,
    trigger,
)
from agentic_tck._checking.cases import Maker, case

Phases = tuple[Phase, ...]
TWICE = ("first", "second")
SCOPES: tuple[Scope, ...] = ("workflow", "application")
ANY_SCOPE: dict[str, tuple[Scope, ...]] = {"no-scope": (), **{it: (it,) for it in SCOPES}}

_FAILS, _INTERRUPTED = raising(is_fresh=True), raising("Interruption", is_fresh=True)
_REFUSED = Parameter("Ping", constraints=tuple(Constraint("not_labelled", it) for it in TWICE))
_RECOVERS = handler("Exception")


def _with(*own: Phase) -> Phases:
    """An agent with each kind of phase, these in the places of their namesakes."""
    return tuple(
        {it.name: it for it in (trigger(), decision(), action(), outcome(), *own)}.values()
    )


# One ending for each path that an engine is likely to have.
MAIN_ENDINGS = {
    "completed": _with(),
    "stopped": _with(decision(returning(False))),
    "trigger-fails": _with(trigger(_FAILS)),
    "action-fails": _with(action(_FAILS)),
    "outcome-fails": _with(outcome(_FAILS)),
    "action-handled": _with(action(_FAILS), _RECOVERS),
    "outcome-handled": _with(outcome(_FAILS), _RECOVERS),
    "handler-raises": _with(
        action(_FAILS), having(_RECOVERS, raising("OtherTrouble", is_fresh=True))
    ),
    "action-unresolved": _with(action("Receipt")),
    "action-interrupted": _with(action(_INTERRUPTED)),
    "decision-violation-handled": _with(decision(_REFUSED), _RECOVERS),
}
ALL_ENDINGS = MAIN_ENDINGS | {
    "no-outcome": (trigger(), decision(), action()),
    "stopped-by-none": _with(decision(returning(None))),
    "stopped-by-result": _with(decision(Ending(success=False))),
    "stopped-with-details": _with(decision(making("Receipt", success=False))),
    "stopped-with-the-event": _with(decision(Ending(success=False, returns_event=True))),
    "results-that-are-ignored": _with(
        action(making("Receipt", success=False)), outcome(making("Receipt"))
    ),
    "decision-handled": _with(decision(_FAILS), _RECOVERS),
    "unresolved-handled": _with(action("Receipt"), _RECOVERS),
    "decision-fails": _with(decision(_FAILS)),
    "query-fails": _with(action(Effect("failed-query"))),
    "stop-iteration": _with(action(raising("StopIteration", is_fresh=True))),
    "trigger-handled": (trigger(_FAILS), outcome(), _RECOVERS),
    "handler-reraises": _with(action(_FAILS), having(_RECOVERS, Ending(reraises=True))),
    "handler-unresolved": _with(action(_FAILS), having(_RECOVERS, "Receipt")),
    "trigger-interrupted": _with(trigger(_INTERRUPTED)),
    "outcome-interrupted": _with(outcome(_INTERRUPTED)),
    "handler-interrupted": _with(action(_FAILS), having(_RECOVERS, _INTERRUPTED)),
    "keyboard-interrupt": _with(action(raising("KeyboardInterrupt", is_fresh=True))),
    "action-violation": _with(action(_REFUSED)),
    "trigger-violation-handled": _with(trigger(first=_REFUSED), _RECOVERS),
}
QUIET_ENDINGS = {
    label: it
    for label, it in ALL_ENDINGS.items()
    if label.startswith("stopped") or label.endswith("handled")
}
"""Those that cut something short, and after which `fire` returns all the same."""


def case_by_ending(
    rule: str, endings: Mapping[str, Phases], **axes: Any
) -> Callable[[Maker], Maker]:
    """`case` with the axis `ending`, where each ending brings its own `needs`."""

    def register(make: Maker) -> Maker:
        for label, ending in endings.items():
            needs = "validation" if "violation" in label else None
            case(rule, needs=needs, ending={label: ending}, **axes)(make)
        return make

    return register


def each(phases: Phases, *parts: Part, **more: Any) -> Phases:
    return tuple(replace(having(it, *parts), **more) for it in phases)
