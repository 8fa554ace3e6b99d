"""Axes and comparisons for checks on what workflows share and keep apart."""

import re
from collections.abc import Iterable
from typing import Any

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    expect,
    expect_that,
    fail,
    fire,
    impl,
)

WORKFLOW, APPLICATION = "workflow_scoped", "application_scoped"
SCOPES = {"workflow": WORKFLOW, "application": APPLICATION}

# Class bodies that trip an engine which keeps its instances by truth, equality or hash.
QUIRKS = {
    "falsy": "def __len__(self) -> int: return 0",
    "always-equal": "def __eq__(self, other: object) -> bool: return True",
    "slots": "__slots__ = ()",
}

CLOSING_DRAWER = """
    @impl.{scope}
    class Drawer:
        @impl.pre_destroy
        def close(self) -> None:
            trace(drawer=self)
"""
RETIRE_METHOD = """
    @impl.pre_destroy
    def retire(self) -> None:
        trace(agent=self)
"""


def decorator(scope: str) -> Any:
    return getattr(impl, scope)


def expect_instances(instances: Iterable[object], expected: str, about: str) -> None:
    """Compare by identity. Instances are numbered as they first appear, as in `#1 #1 #2`."""
    held = list(instances)
    numbers: dict[int, int] = {}
    got = " ".join(f"#{numbers.setdefault(id(one), len(numbers) + 1)}" for one in held)
    if got != expected:
        fail(expected, got or "no instance", about)


def expect_in_any_order(got: Iterable[str], expected: Iterable[str], about: str) -> None:
    expect(sorted(got), sorted(expected), f"{about}, in any order")


def prompts_sent(model: RecordingModel) -> list[list[str]]:
    """The markers, such as `otter-1`, in each request, whatever message holds them."""
    texts = (" ".join(message.content for message in request) for request in model.requests)
    return [list(dict.fromkeys(re.findall(r"(?:otter|heron)-\d", text))) for text in texts]


def expect_exact_bean_to_win(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @scoped
    class Drawer: ...

    @scoped
    class DeepDrawer(Drawer): ...

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, instance: Drawer) -> None:
            trace()

    fire(Sample, DeepDrawer, Drawer)
    got = trace.only("start", "instance")
    is_exact = isinstance(got, Drawer) and not isinstance(got, DeepDrawer)
    expect_that(is_exact, "a Drawer that is no DeepDrawer", got)
