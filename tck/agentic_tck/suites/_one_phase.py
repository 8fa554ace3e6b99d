"""Source for the smallest agent that reaches one phase of a given kind."""

import textwrap

DECORATOR_OF = {
    "trigger": "@impl.trigger",
    "decision": "@impl.decision",
    "action": "@impl.action",
    "outcome": "@impl.outcome",
    "handler": "@impl.handle_exception",
}
PHASES = tuple(DECORATOR_OF)
POSTPONED = "from __future__ import annotations\n"


def joined(*sources: str) -> str:
    """Pieces of a module, each at its own indentation."""
    return "\n\n".join(textwrap.dedent(source).strip("\n") for source in sources if source) + "\n"


def agent_with(
    phase: str, parameters: str, *, event: str = "Ping", returns: str = "", body: str = ""
) -> str:
    """An agent `Sample`, whose one traced method `subject` is a phase of this kind."""
    opening = "raise Trouble()" if phase == "handler" else "..."
    trigger = ["@impl.trigger", f"def start(self, event: {event}) -> None: {opening}"]
    arrow = f" -> {returns}" if returns else ""
    lines = [
        *([] if phase == "trigger" else trigger),
        DECORATOR_OF[phase],
        f"def subject(self, {parameters}){arrow}:",
        f"    {body or 'trace()'}",
        *(["    return True"] if phase == "decision" else []),
    ]
    return "@impl.agent\nclass Sample:\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


def first_parameter(phase: str) -> str:
    """A first parameter that is right for this kind of phase."""
    return "error: Trouble" if phase == "handler" else "event: Ping"
