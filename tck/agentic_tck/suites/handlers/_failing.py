"""A workflow with every kind of phase, any of which a case can make fail."""

from agentic_tck._cases.workflows.form import Phase
from agentic_tck._cases.workflows.parts import (
    Part,
    action,
    decision,
    having,
    outcome,
    raising,
    trigger,
)

_STEPS = decision(name="screen"), action(name="prepare"), decision(name="approve")
WHOLE = trigger(), *_STEPS, action(name="deliver"), outcome()

ONE_OF_EACH_KIND = {"trigger": 0, "decision": 1, "action": 2, "outcome": 5}
EVERY_PHASE = ONE_OF_EACH_KIND | {"later-decision": 3, "last-action": 4}
ACTION = ONE_OF_EACH_KIND["action"]

_BUILT_IN = ("TypeError", "KeyError", "AttributeError", "AssertionError", "TimeoutError")
AWKWARD_ERRORS = {it: it for it in (*_BUILT_IN, "StopIteration", "ExceptionGroup")} | {
    "falsy": "FalsyTrouble"
}
"""Those that an engine may catch for its own ends, or lose in a generator or a future."""


def failing_at(place: int, how: Part | None = None) -> list[Phase]:
    return [*up_to(place, how), *WHOLE[place + 1 :]]


def up_to(place: int, how: Part | None = None) -> list[Phase]:
    """With nothing after the failure, for a rule that does not say what follows."""
    return [*WHOLE[:place], having(WHOLE[place], how or raising())]
