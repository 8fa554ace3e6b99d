"""The ways in which a workflow can end, and the source of an agent that ends in each."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agentic_tck._checking.registry import Body
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import Call, Trace, check, current_scene, fail

PHASES = ("start", "decide", "act", "finish", "recover")


@dataclass(frozen=True)
class Ending:
    """What one method of the agent does, or asks for, to bring the ending about."""

    method: str = ""
    does: str = ""
    asks: str = ""
    handler_does: str = ""
    handler_asks: str = ""
    has_outcome: bool = True
    fire_raises: bool = False
    needs: str | None = None


_RAISE, _INTERRUPT = "raise Trouble()", "raise Interruption()"
_MISSING = "missing: Receipt"
_REFUSED = "event: Annotated[Ping, Predicate(lambda event: False)]"
_REFUSED_IMPORTS = "from typing import Annotated\nfrom annotated_types import Predicate"

# One ending for each path that an engine is likely to have.
MAIN_ENDINGS = {
    "completed": Ending(),
    "stopped": Ending("decide", "return False"),
    "trigger-fails": Ending("start", _RAISE, fire_raises=True),
    "action-fails": Ending("act", _RAISE, fire_raises=True),
    "outcome-fails": Ending("finish", _RAISE, fire_raises=True),
    "action-handled": Ending("act", _RAISE, handler_does="return"),
    "outcome-handled": Ending("finish", _RAISE, handler_does="return"),
    "handler-raises": Ending("act", _RAISE, handler_does="raise OtherTrouble()", fire_raises=True),
    "action-unresolved": Ending("act", asks=_MISSING, fire_raises=True),
    "action-interrupted": Ending("act", _INTERRUPT, fire_raises=True),
    "decision-violation-handled": Ending(
        "decide", asks=_REFUSED, handler_does="return", needs="validation"
    ),
}
ALL_ENDINGS = MAIN_ENDINGS | {
    "no-outcome": Ending(has_outcome=False),
    "stopped-by-none": Ending("decide", "return None"),
    "stopped-by-result": Ending("decide", "return impl.Result(False)"),
    "decision-fails": Ending("decide", _RAISE, fire_raises=True),
    "query-fails": Ending(
        "act", 'llm.query("Anyone there?")', asks="llm: impl.LargeLanguageModel", fire_raises=True
    ),
    "stop-iteration": Ending("act", "raise StopIteration()", fire_raises=True),
    "trigger-handled": Ending("start", _RAISE, handler_does="return"),
    "handler-reraises": Ending("act", _RAISE, handler_does="raise error", fire_raises=True),
    "handler-unresolved": Ending(
        "act", _RAISE, handler_does="return", handler_asks=_MISSING, fire_raises=True
    ),
    "trigger-interrupted": Ending("start", _INTERRUPT, fire_raises=True),
    "outcome-interrupted": Ending("finish", _INTERRUPT, fire_raises=True),
    "handler-interrupted": Ending("act", _RAISE, handler_does=_INTERRUPT, fire_raises=True),
    "keyboard-interrupt": Ending("act", "raise KeyboardInterrupt()", fire_raises=True),
    "action-violation": Ending("act", asks=_REFUSED, fire_raises=True, needs="validation"),
    "trigger-violation-handled": Ending(
        "start", asks=_REFUSED, handler_does="return", needs="validation"
    ),
}


def check_endings(rule: str, endings: Mapping[str, Ending], **axes: Any) -> Callable[[Body], Body]:
    """`check` with the axis `ending`, where each ending brings its own `needs`."""

    def register(body: Body) -> Body:
        for label, ending in endings.items():
            check(rule, needs=ending.needs, ending={label: ending}, **axes)(body)
        return body

    return register


def agent_that_ends(
    ending: Ending,
    scope: str,
    *,
    beans: str = "",
    members: str = "",
    asks: str = "",
    records: str = "trace()",
    produces: str = "Note()",
) -> str:
    """The source of `beans` and the agent `Sample`, whose every phase `asks` and `records`."""

    def method(decorator: str, name: str, first: str = "", last: str = "", more: str = "") -> str:
        if name == ending.method:
            first, last = ending.asks or first, ending.does or last
        parameters = ", ".join(filter(None, ["self", first, asks, more]))
        body = "".join(f"\n    {line}" for line in (records, last) if line)
        return f"@impl.{decorator}\ndef {name}({parameters}):{body}"

    methods = [
        textwrap.dedent(members).strip(),
        method("trigger", "start", "event: Ping", f"return {produces}"),
        method("decision", "decide", last="return True"),
        method("action", "act"),
    ]
    if ending.has_outcome:
        methods.append(method("outcome", "finish"))
    if ending.handler_does:
        does, more = ending.handler_does, ending.handler_asks
        methods.append(method("handle_exception", "recover", "error: Exception", does, more))
    body = textwrap.indent("\n".join(filter(None, methods)), "    ")
    parts = [
        _REFUSED_IMPORTS if ending.asks == _REFUSED else "",
        textwrap.dedent(beans).strip(),
        f"@impl.agent\n@impl.{scope}\nclass Sample:\n{body}",
    ]
    return "\n\n".join(filter(None, parts))


def fire_to_the_end(runtime: Any, event: object, ending: Ending) -> None:
    """Which exception comes out of `fire` is for the rules on handlers to judge."""
    try:
        runtime.fire(event)
    except BaseException as error:
        if isinstance(error, CheckFailed) or not ending.fire_raises:
            raise


def two_workflows(runtime: Any, ending: Ending, trace: Trace) -> list[list[Call]]:
    """Fire twice, and return the calls that were made during each `fire`."""
    current_scene().last_call = lambda: 'runtime.fire(Ping("first")); runtime.fire(Ping("second"))'
    workflows = []
    for label in ("first", "second"):
        before = len(trace.calls)
        fire_to_the_end(runtime, Ping(label), ending)
        workflows.append(trace.calls[before:])
        if not any(made.name in PHASES for made in workflows[-1]):
            fail(f"a workflow for the {label} event", "no phase ran")
    return workflows
