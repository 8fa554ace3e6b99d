"""A workflow with every kind of phase, any of which a check can make fail."""

from collections.abc import Callable

from agentic_tck._checking.samples import Trouble
from agentic_tck.suites._sketches import Phase, action, decision, outcome, trigger

_WORKFLOW = (
    trigger(),
    decision("screen"),
    action("prepare"),
    decision("approve"),
    action("deliver"),
    outcome(),
)
NAMES = [phase.name for phase in _WORKFLOW]

ONE_OF_EACH_KIND = {
    "trigger": "start",
    "decision": "screen",
    "action": "prepare",
    "outcome": "finish",
}
EVERY_PHASE = ONE_OF_EACH_KIND | {"later-decision": "approve", "last-action": "deliver"}


class FalsyTrouble(Exception):
    """Like an exception that holds a list of faults, and has none."""

    def __len__(self) -> int:
        return 0


AWKWARD_ERRORS: dict[str, Callable[[], Exception]] = {
    "TypeError": TypeError,
    "KeyError": KeyError,
    "AttributeError": AttributeError,
    "AssertionError": AssertionError,
    "TimeoutError": TimeoutError,
    "StopIteration": StopIteration,
    "ExceptionGroup": lambda: ExceptionGroup("several", [Trouble()]),
    "falsy": FalsyTrouble,
}
"""Those that an engine may catch for its own ends, or lose in a generator or a future."""


def altered(name: str, change: Callable[[Phase], Phase]) -> list[Phase]:
    return [change(phase) if phase.name == name else phase for phase in _WORKFLOW]


def failing_at(name: str) -> list[Phase]:
    """The workflow, with `raise error` in the phase of this name."""
    return altered(name, Phase.raising)


def up_to(name: str) -> list[str]:
    """The phases from the trigger to this one."""
    return NAMES[: NAMES.index(name) + 1]


def after(name: str) -> list[str]:
    return NAMES[NAMES.index(name) + 1 :]
