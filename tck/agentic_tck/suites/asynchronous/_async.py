"""Agents whose phases are made `async def`, and the asyncio twins of `fire` and `query`."""

import asyncio
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import (
    RecordingModel,
    current_scene,
    deployed,
    describe,
    shortened,
)
from agentic_tck.suites._sketches import Phase, Sketch

Style = tuple[bool, ...]
"""Which phases are `async def`: a pattern that repeats down the class."""

ASYNC: Style = (True,)
PLAIN: Style = (False,)
MIXED: Style = (True, False)
STYLES = {"async": ASYNC, "plain": PLAIN, "mixed": MIXED}

_PHASE_HEADING = re.compile(
    r"^( *)(@impl\.(?:trigger|decision|action|outcome|handle_exception)\b.*\n(?: *@.*\n)*)"
    r" *(def .*:)$",
    re.MULTILINE,
)


def styled(source: str, style: Style) -> str:
    """Make phases `async def`. Each really suspends, so starting one is not awaiting it."""
    pattern = itertools.cycle(style)

    def restyle(heading: re.Match[str]) -> str:
        awaiting = heading.expand(r"\1\2\1async \3\n\1    await asyncio.sleep(0)")
        return awaiting if next(pattern) else heading[0]

    return _PHASE_HEADING.sub(restyle, source)


def only_at(name: str, phases: Sequence[Phase]) -> Style:
    """The style in which the phase of this name is the one `async def`."""
    return tuple(phase.name == name for phase in phases)


class AsyncSketch(Sketch):
    def __init__(self, style: Style, *phases: Phase, heading: str = "", **names: object) -> None:
        super().__init__(*phases, heading=f"import asyncio\n{heading}".strip(), **names)
        self._agent = styled(self._agent, style)

    def intercepted(self, name: str, decorator: str, *, above: bool) -> Self:
        """Put `decorator` on one phase, above or below its phase decorator."""
        heading = rf"( *)(@impl\..*\n)( *(?:async )?def {name}\()"
        lines = rf"\1@{decorator}\n\1\2\3" if above else rf"\1\2\1@{decorator}\n\3"
        self._agent = re.sub(heading, lines, self._agent)
        return self

    async def afire(self, *beans: object, event: object = None, model: object = None) -> Self:
        with self._defined(beans) as agent:
            await afire(agent, *beans, event=event, model=model)
        return self


async def afire(*components: object, event: object = None, model: object = None) -> None:
    """Deploy, fire one event (a `Ping` unless given) and close."""
    fired = Ping() if event is None else event
    wording = shortened(describe(fired))
    current_scene().last_call = lambda: f"await runtime.afire({wording})"
    with deployed(*components, model=model) as runtime:
        await runtime.afire(fired)


async def aquery(model: object, prompt: object, *parameters: object, **options: object) -> Any:
    """Make one query outside any workflow."""

    def wording() -> str:
        arguments = [shortened(describe(value)) for value in (prompt, *parameters)] + [
            f"{key}={value.__name__ if isinstance(value, type) else describe(value)}"
            for key, value in options.items()
        ]
        return f"await llm.aquery({', '.join(arguments)})"

    current_scene().last_call = wording
    with deployed(model=model) as runtime:
        return await runtime.llm.aquery(prompt, *parameters, **options)


class SuspendingModel(RecordingModel):
    """Lets other tasks run before it reads a request, as a model behind a network does."""

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: object = None
    ) -> str:
        await asyncio.sleep(0)
        return self.answer(messages)
