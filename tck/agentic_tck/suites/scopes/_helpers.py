"""Axes and comparisons that several topics use."""

from collections.abc import Iterable
from typing import Any

from agentic_tck._cases.workflows.form import Scope
from agentic_tck._checking.toolkit import expect, fail, impl

SCOPES: tuple[Scope, ...] = ("workflow", "application")
ANY_SCOPE: dict[str, tuple[Scope, ...]] = {"no-scope": (), **{it: (it,) for it in SCOPES}}


def decorator(scope: Scope) -> Any:
    return getattr(impl, f"{scope}_scoped")


def expect_instances(instances: Iterable[object], expected: str, about: str) -> None:
    """Compare by identity. Instances are numbered as they first appear, as in `#1 #1 #2`."""
    held = list(instances)
    numbers: dict[int, int] = {}
    got = " ".join(f"#{numbers.setdefault(id(one), len(numbers) + 1)}" for one in held)
    if got != expected:
        fail(expected, got or "no instance", about)


def expect_in_any_order(got: Iterable[str], expected: Iterable[str], about: str) -> None:
    expect(sorted(got), sorted(expected), f"{about}, in any order")
