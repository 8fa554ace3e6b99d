"""For checks in which events race for an application-scoped instance that is slow to make."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.scene import current_scene
from agentic_tck._checking.threads import wait_for
from agentic_tck._checking.toolkit import Meeting, deployed, expect, program

_SOURCE = """
    @impl.agent
    @impl.application_scoped
    class Shared:
        def __init__(self): at("constructor", self)
        @impl.post_construct
        def prepare(self): at("post_construct", self)
        @impl.trigger
        {define} start(self, event: Ping): at("use", self)
        {observes}
        def notice(self, event: Note): at("use", self)

    @impl.application_scoped
    class Vault:
        def __init__(self): at("constructor", self)
        @impl.post_construct
        def prepare(self): at("post_construct", self)

    @impl.agent
    class Asking:
        @impl.trigger
        {define} start(self, event: Ping, vault: Vault): at("use", vault)

    @impl.agent
    class Holding:
        def __init__(self, vault: Vault): self.vault = vault
        @impl.trigger
        {define} start(self, event: Pong): at("use", self.vault)

    @impl.application_scoped
    class Clerk:
        def __init__(self, vault: Vault): self.vault = vault

    @impl.agent
    class Recovering:
        @impl.trigger
        {define} start(self, event: Note): raise Trouble()
        @impl.handle_exception
        {define} recover(self, error: Trouble, clerk: Clerk): at("use", clerk.vault)
"""
AGENT, BEAN = ("Shared",), ("Vault", "Asking", "Holding", "Clerk", "Recovering")


class Race:
    runtime: Any

    def __init__(self, slow_in: str) -> None:
        self._slow_in, self._begun, self._intruder = slow_in, threading.Event(), Meeting(2)
        self._passed: list[tuple[str, object]] = []

    def at(self, place: str, instance: object) -> None:
        if place == self._slow_in:
            self._begun.set()
            self._intruder.linger()
        self._passed.append((place, instance))
        if place == "use":
            self._begun.set()
            self._intruder.linger()

    def fire_meanwhile(self, cls: type = Ping) -> None:
        wait_for(self._begun, "the first event reaches the agent")
        self.runtime.fire(cls())

    def expect_one_instance(self, uses: int) -> None:
        places = [place for place, _ in self._passed]
        instances = {id(instance) for _, instance in self._passed}
        got = places.count("constructor"), len(instances), places.count("use")
        expect(got, (1, 1, uses), "how many constructor calls, instances and uses")

    def expect_prepared_uses(self, uses: int) -> None:
        passed = [(place, id(instance)) for place, instance in self._passed]
        prepared = [
            ("post_construct", instance) in passed[:at]
            for at, (place, instance) in enumerate(passed)
            if place == "use"
        ]
        expect(prepared, [True] * uses, "for each use, whether post_construct had ended")


@contextmanager
def racing(
    names: tuple[str, ...], slow_in: str = "constructor", define: str = "def"
) -> Iterator[Race]:
    race = Race(slow_in)
    observes = "@impl.observes" * ("events" in current_scene().settings.suites)
    source = (
        f"{_SOURCE.format(define=define, observes=observes)}\n    # Deployed: {', '.join(names)}"
    )
    with (
        program(source, at=race.at) as module,
        deployed(*(getattr(module, it) for it in names)) as race.runtime,
    ):
        yield race


_SHARING = """
    result, error = Note(), Trouble()

    @impl.application_scoped
    class Vault: ...
    class Drawer: ...

    @impl.agent
    @impl.{scope}_scoped
    class Sample:
        @impl.trigger
        {define} start(self, event: {event}, vault: Vault, ready: Receipt): {meet}; return result
        @impl.decision
        {define} decide(self, note: Note, vault: Vault): {meet}; return True
        @impl.action
        {define} act(self, ready: Receipt): {meet}; raise error
        @impl.handle_exception
        {define} recover(self, error: Trouble): {meet}
        @impl.outcome
        {define} finish(self, drawer: Drawer): {meet}; drawers.append(drawer)

    inner = Pong()

    @impl.agent
    class Outer:
        @impl.trigger
        {define} start(self, event: object, events: impl.Events):
            if event is not inner: {fire}(inner)
"""


def twin_events() -> list[tuple[object, object]]:
    """The very same object, equal ones, and a constant."""
    return [(same := Ping(), same), (Ping(), Ping()), (0, 0)]


@contextmanager
def sharing(
    scope: str, meet: Callable[[], object], *, nested: bool, is_async: bool = False
) -> Iterator[Any]:
    """A runtime for two workflows that have the same beans, result and exception, and `meet`."""
    source = _SHARING.format(
        scope=scope,
        event="Pong" if nested else "object",
        define="async def" if is_async else "def",
        meet="await meet()" if is_async else "meet()",
        fire="await events.afire" if is_async else "events.fire",
    )
    with program(source, meet=meet, drawers=[]) as it:
        with deployed(
            it.Sample, it.Vault, it.Drawer, it.Receipt(), *[it.Outer] * nested
        ) as runtime:
            yield runtime
        expect(len(set(it.drawers)), 2, "how many instances of Drawer two workflows end with")
