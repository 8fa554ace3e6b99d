"""What the reference engine does where the rules leave it free."""

import dataclasses
import functools
import inspect
import sys
import typing
from types import ModuleType, SimpleNamespace
from typing import Annotated, NewType, Protocol, TypedDict, runtime_checkable

import pytest
from annotated_types import Gt, MultipleOf
from pydantic import BaseModel, Field

from agentic_ref import (
    ConstraintViolationException,
    Events,
    LargeLanguageModel,
    ResolutionException,
    Valid,
    action,
    agent,
    application_scoped,
    deploy,
    on_exception,
    post_construct,
    pre_destroy,
    trigger,
)


class Ping: ...


def passed_along(value, wanted, returns=object):
    """What a parameter of type `wanted` gets after a trigger has returned `value`."""
    got = []

    @agent
    class Sample:
        @trigger
        def start(self, event: Ping) -> returns:
            return value

        @action
        def take(self, argument: wanted):
            got.append(argument)

    deploy(Sample).fire(Ping())
    return got[0]


@runtime_checkable
class Named(Protocol):
    name: str


class Row(TypedDict):
    count: int


class Label(TypedDict):
    text: str


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        ("A-17", NewType("OrderId", str)),
        (SimpleNamespace(name="n"), Named),
        ({"count": 1}, Row),
        ([1], typing.Sequence[int]),
        (0.3, Annotated[float, MultipleOf(0.1)]),
        ("text", Annotated[int, Gt(0)] | str),
    ],
)
def test_other_kinds_of_annotation_resolve(value, wanted):
    assert passed_along(value, wanted) is value


@pytest.mark.parametrize(
    ("value", "wanted", "returns"),
    [
        (SimpleNamespace(), Named, object),
        ({"text": ""}, Row, Label),
        ({"a": [""]}, dict[str, list[int]], dict[str, list[str]] | None),
    ],
)
def test_a_value_of_another_shape_is_not_passed(value, wanted, returns):
    with pytest.raises(ResolutionException):
        passed_along(value, wanted, returns)


@dataclasses.dataclass
class Node:
    weight: Annotated[int, Gt(0)]
    next: "Annotated[Node | None, Valid]" = None


def test_valid_follows_a_ring_of_objects_once():
    node = Node(1)
    node.next = Node(1, node)
    assert passed_along(node, Annotated[Node, Valid]) is node
    node.next.weight = 0
    with pytest.raises(ConstraintViolationException, match=r"argument\.next\.weight breaks Gt"):
        passed_along(node, Annotated[Node, Valid])


def test_firing_does_no_reflection(monkeypatch):
    got = []

    @agent
    @dataclasses.dataclass
    class Sample:
        events: Events

        @trigger
        def start(self, event: Annotated[Node, Valid], *, llm: LargeLanguageModel):
            got.append(event)

    runtime = deploy(Sample)
    with monkeypatch.context() as patch:
        for module, name in [(inspect, "signature"), (typing, "get_type_hints")]:
            patch.delattr(module, name)
        runtime.fire(Node(1))
    assert got == [Node(1)]
    with pytest.raises(dataclasses.FrozenInstanceError):
        runtime.agents[0].phases = ()


def test_none_is_written_null():
    echo = SimpleNamespace(complete=lambda messages, schema: messages[-1]["content"])
    assert LargeLanguageModel(echo).query("{} {}", None, float("nan")) == "null null"


def test_a_pydantic_bean_keeps_its_default_factory():
    class Settings(BaseModel):
        tags: list[str] = Field(default_factory=list)

    @agent
    class Sample:
        @trigger
        def start(self, event: list, settings: Settings):
            event.append(settings)

    deploy(Sample, Settings).fire(got := [])
    assert got == [Settings(tags=[])]


def test_an_interceptor_may_be_an_object():
    @agent
    class Sample:
        @trigger
        @functools.cache  # noqa: B019
        def start(self, event: Ping):
            event.seen = True

    deploy(Sample).fire(event := Ping())
    assert event.seen


def test_an_instance_that_its_own_creation_needs_is_an_error_not_a_deadlock():
    @agent
    @application_scoped
    @dataclasses.dataclass
    class Sample:
        events: Events

        @post_construct
        def ready(self):
            self.events.fire(Ping())

        @trigger
        def start(self, event: Ping): ...

    with pytest.raises(ResolutionException, match="its own creation"):
        deploy(Sample).fire(Ping())


def test_a_failed_pre_destroy_is_raised_unless_the_workflow_failed(caplog):
    @agent
    class Sample:
        @trigger
        def start(self, event: int):
            return 1 / event

        @pre_destroy
        def done(self):
            raise KeyError("teardown")

    with pytest.raises(KeyError):
        deploy(Sample).fire(1)
    with pytest.raises(ZeroDivisionError):
        deploy(Sample).fire(0)
    assert caplog.messages == ["destroying a Sample failed"]


def test_an_inherited_field_is_read_in_its_own_module(monkeypatch):
    library = ModuleType("library_with_a_memo")
    library.Memo = Ping
    monkeypatch.setitem(sys.modules, library.__name__, library)
    exec("from dataclasses import *\n@dataclass\nclass Base:\n    memo: 'Memo'", vars(library))
    bean, got = Ping(), []

    @agent
    @dataclasses.dataclass
    class Sample(library.Base):
        @trigger
        def start(self, event: int):
            got.append(self.memo)

    deploy(Sample, bean).fire(1)
    assert got == [bean]


def test_a_string_inside_an_init_var_is_read():
    seen = []

    @agent
    @dataclasses.dataclass
    class Sample:
        limit: dataclasses.InitVar["int"]

        def __post_init__(self, limit):
            seen.append(limit)

        @trigger
        def start(self, event: str): ...

    with deploy(Sample, 40) as runtime:
        runtime.fire("go")
    assert seen == [40]


def test_on_exception_is_the_later_name_of_the_handler_decorator():
    seen = []

    @agent
    class Sample:
        @trigger
        def start(self, event: Ping):
            raise KeyError("lost")

        @on_exception
        def recover(self, error: LookupError):
            seen.append(error.args)

    deploy(Sample).fire(Ping())
    assert seen == [("lost",)]
