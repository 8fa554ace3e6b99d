"""Handlers of one exception class that differ in its type arguments."""

from typing import Generic, TypeVar

import pytest

from agentic_ref import DeploymentException, agent, deploy, handle_exception, trigger

T = TypeVar("T")


class Failure(Exception, Generic[T]): ...


def handled_by(*hints):
    seen = []

    def start(self, event: Exception):
        raise event

    def handler(hint):
        def handle(self, error: hint):
            seen.append(hint)

        return handle_exception(handle)

    members = {f"handle{number}": handler(it) for number, it in enumerate(hints)}
    runtime = deploy(agent(type("Sample", (), {"start": trigger(start), **members})))
    return lambda error: runtime.fire(error) and seen.pop()


def test_the_narrowest_handler_runs():
    handle = handled_by(Exception, Failure, Failure[int], Failure[bool])
    errors = [Failure[bool](), Failure[int](), Failure[str]()]
    assert list(map(handle, errors)) == [Failure[bool], Failure[int], Failure]
    assert handled_by(Exception, Failure[int])(Failure[str]()) is Exception


def test_two_handlers_of_one_type_are_refused():
    with pytest.raises(DeploymentException, match=r"handles Failure\[int\] already"):
        handled_by(Failure[int], Failure["int"])
