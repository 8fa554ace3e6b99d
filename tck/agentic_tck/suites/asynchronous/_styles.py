"""Which phases of a case are `async def`, and what wraps them."""

from dataclasses import replace
from itertools import cycle, product
from typing import Any

from agentic_tck._cases.workflows.form import Interceptor, WorkflowCase
from agentic_tck._cases.workflows.parts import workflow

Style = tuple[bool, ...]
"""Which phases are `async def`: a pattern that repeats down the class."""
Stack = tuple[Interceptor, ...]

ASYNC: Style = (True,)
PLAIN: Style = (False,)
MIXED: Style = (True, False)
UNMIXED = {"async": ASYNC, "plain": PLAIN}
STYLES = UNMIXED | {"mixed": MIXED}


def awaited(*parts: Any, style: Style = ASYNC, **more: Any) -> WorkflowCase:
    """As `workflow`, under `afire`."""
    case, pattern = workflow(*parts, is_async=True, **more), cycle(style)
    agents = []
    for agent in case.agents:
        phases = (it if next(pattern) else replace(it, stays_plain=True) for it in agent.phases)
        agents.append(replace(agent, phases=tuple(phases)))
    return replace(case, agents=tuple(agents))


def stacks(deepest: int) -> list[Stack]:
    """Each of plain and async wrappers, above and below the phase decorator, outermost first."""
    return [
        tuple(Interceptor(place < above, is_async) for place, is_async in enumerate(styles))
        for depth in range(deepest + 1)
        for above in range(depth + 1)
        for styles in product((False, True), repeat=depth)
    ]


PLAIN_STACKS = [stack for stack in stacks(2) if not any(it.is_async for it in stack)]
