"""Type arguments in beans, results and constraints, and classes that an ABC adopts later."""

import abc
import dataclasses
import gc
import sys
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, Self, TypeVar, Union

import attrs
import pytest
from annotated_types import Gt
from typing_extensions import TypeAliasType, TypedDict

import agentic_ref
from agentic_ref import (
    ConstraintViolationException,
    DeploymentException,
    ResolutionException,
    Result,
    Valid,
    action,
    agent,
    decision,
    deploy,
    provides,
    trigger,
)

T = TypeVar("T")
NOTHING = object()


class Order: ...


class Rush(Order): ...


class User: ...


class Repo(Generic[T]): ...


def taking(hint, *beans, returns=object):
    """Gives what a parameter gets after the trigger has returned some value."""
    seen = []

    @agent
    class Sample:
        @trigger
        def start(self, event: slice) -> returns:
            return event.stop

        @action
        def take(self, it: hint = NOTHING):
            seen.append(it)

    runtime = deploy(Sample, *beans)
    return lambda value=None: runtime.fire(slice(value)) and seen.pop()


def by_provider(item):
    def repo() -> Repo[item]:
        return Repo[item]()

    return provides(repo)


def by_generator(item):
    def repo() -> Iterator[Repo[item]]:
        yield Repo[item]()

    return provides(repo)


def by_subclass(item):
    class Special(Repo[item]):
        __orig_class__ = Repo[item]  # only for the test to look at

    return Special


@pytest.mark.parametrize("bean", [by_provider, by_generator, by_subclass, lambda it: Repo[it]()])
def test_beans_are_told_apart_by_their_arguments(bean):
    beans = [bean(it) for it in (Rush, Order, User)]
    for item in (Rush, Order, User):
        assert taking(Repo[item], *beans)().__orig_class__ == Repo[item]
    assert taking(Repo[Order], beans[0], beans[2])().__orig_class__ == Repo[Rush]
    assert taking(Repo[Rush], *beans[1:])() is NOTHING
    with pytest.raises(ResolutionException, match="several beans"):
        taking(Repo, *beans)()


def test_a_class_with_arguments_is_not_taken_for_an_instance():
    for alias in (Repo[Order], Annotated[Order, 1], Order | User, TypeAliasType("Alias", Order)):
        with pytest.raises(DeploymentException, match="an annotation, not a class"):
            deploy(alias)
    assert type(taking(Repo[Order], Repo)()) is Repo


@pytest.mark.parametrize(
    ("hint", "of_use", "of_no_use", "value"),
    [
        (list[Rush], list[Order], list[User], []),
        (Sequence[Order], tuple[Order, ...], tuple[User, ...], ()),
        (Mapping[str, Order], dict[str, Any], dict[str, User], {}),
        (Repo[Order], Repo[Order | User], Repo[User], Repo()),
        (list[Literal["a"]], list[str], list[Literal["b"]], []),
    ],
)
def test_a_declared_result_need_only_be_kin(hint, of_use, of_no_use, value):
    assert taking(hint, returns=of_use)(value) is value
    assert taking(hint, returns=of_no_use)(value) is NOTHING


def test_a_key_that_is_not_required_may_be_missing_in_any_spelling(module_of):
    rows = module_of(
        "from __future__ import annotations\nfrom typing_extensions import *\n"
        "class Loose(TypedDict):\n    a: int\n    b: NotRequired[int]\n"
        "class Strict(TypedDict, total=False):\n    b: Required[int]"
    )
    only_a = TypedDict("only_a", {"a": int})  # noqa: UP013
    assert taking(rows.Loose, returns=only_a)({"a": 1}) == {"a": 1}
    assert taking(rows.Strict, returns=only_a)({"a": 1}) is NOTHING


def test_a_literal_with_a_default_is_matched_by_value():
    take = taking(Literal["fast", 1])
    assert [take(it) for it in ("fast", 1, "slow", True)] == ["fast", 1, NOTHING, NOTHING]


class Lister(Generic[T]):
    @trigger
    def start(self, event: list) -> list[T]:
        return event[0]


class Middle(Lister[list[T]]): ...


def test_an_inherited_return_type_is_bound_through_every_base():
    seen = []

    @agent
    class Sample(Middle[Order]):
        @action
        def take(self, users: list[list[User]] | None, orders: list[list[Order]] | None):
            seen.extend([users, orders])

    class Event(list[int]): ...

    deploy(Sample).fire(Event([[]]))
    assert seen == [None, []]


def test_self_is_the_deployed_class():
    class Base:
        @trigger
        def start(self, event: Self): ...

    sample = agent(type("Sample", (Base,), {}))
    assert deploy(sample).fire(sample())
    assert not deploy(sample).fire(Base())


def test_an_undefined_argument_of_a_base_matters_only_where_it_is_used():
    @agent
    class Unused(Repo["Undefined"]):
        @trigger
        def start(self, event: int): ...

    class Base(Generic[T]):
        @trigger
        def start(self, event: T): ...

    @agent
    class Used(Base["Undefined"]): ...

    assert deploy(Unused).fire(1)
    with pytest.raises(DeploymentException, match="Undefined"):
        deploy(Used)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is new in 3.12")
@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_type_parameters_of_classes_functions_and_aliases(header, module_of):
    source = """
T = bytes  # which the parameters hide
type Positive[N] = Annotated[N, Gt(0)]
@dataclass
class Base[T]:
    bean: T
    @trigger
    def start(self, event: list[T] | T): return 40
    @action
    def take[S: str](self, text: S, amount: Positive[int] = 1):
        seen.append((self.bean, text, amount))
@agent
class Sample(Base[float]): ...
"""
    names = {name: getattr(agentic_ref, name) for name in agentic_ref.__all__}
    names |= {"Annotated": Annotated, "Gt": Gt, "dataclass": dataclasses.dataclass}
    module = module_of(header + source, **names, seen=[])
    runtime = deploy(module.Sample, b"bytes", "text", 0.5)
    assert [len(runtime.fire(it)) for it in (b"", 1.5)] == [0, 1]
    assert module.seen == [(0.5, "text", 40)]


Positive = TypeAliasType("Positive", Annotated[T, Gt(0)], type_params=(T,))
Tree = TypeAliasType("Tree", Union[Positive[int], list["Tree"]])  # noqa: UP007


@dataclasses.dataclass
class Box(Generic[T]):
    item: T


class PositiveBox(Box[Positive[int]]): ...


@pytest.mark.parametrize(
    ("hint", "holding"),
    [
        (Positive[int], lambda it: it),
        (Tree, lambda it: [1, [[[2, it]]]]),
        (Annotated[Box[Positive[int]], Valid], Box),
        (Annotated[Box, Valid], PositiveBox),
    ],
)
def test_a_constraint_holds_through_aliases_and_arguments(hint, holding):
    assert taking(hint)(holding(40)) == holding(40)
    with pytest.raises(ConstraintViolationException, match="breaks Gt"):
        taking(hint)(holding(0))


def test_a_recursive_alias_follows_a_list_that_holds_itself_once():
    ring = [1]
    ring.append(ring)
    assert taking(Tree)(ring) is ring


def test_a_class_matches_once_it_is_registered():
    class Payable(abc.ABC): ...  # noqa: B024

    class Late: ...

    @agent
    class Sample:
        @trigger
        def start(self, event: Payable): ...

    runtime, take, take_repo = deploy(Sample), taking(Payable), taking(Repo[Payable])
    late, repo = Late(), Repo[Late]()
    assert (len(runtime.fire(late)), take(late), take_repo(repo)) == (0, NOTHING, NOTHING)
    Payable.register(Late)
    assert (len(runtime.fire(late)), take(late), take_repo(repo)) == (1, late, repo)


def test_a_bean_that_an_abc_or_its_heir_has_adopted_matches():
    class Payable(abc.ABC): ...  # noqa: B024

    class Heir(Payable): ...

    beans = (User(), Repo[User]())
    assert (taking(Payable, *beans)(), taking(Repo[Payable], *beans)()) == (NOTHING, NOTHING)
    Heir.register(User)
    assert (taking(Payable, *beans)(), taking(Repo[Payable], *beans)()) == beans


def test_an_inherited_field_of_attrs_is_bound():
    @attrs.define
    class Base(Generic[T]):
        it: T

    @attrs.define
    class Holder(Base[Order]): ...

    assert type(taking(Holder, Holder, Order, User)().it) is Order


def test_classes_of_one_name_are_not_confused_or_kept_without_bound():
    take, classes = taking(Repo[Order]), weakref.WeakSet()
    for item in (Order, User) * 1100:

        class Passing(Repo[item]): ...

        classes.add(Passing)
        assert (take(Passing()) is NOTHING) == (item is User)
    gc.collect()
    assert len(classes) < 1100


@pytest.mark.parametrize(
    ("kind", "returns", "verdict"),
    [
        (action, Rush, True),
        (action, Order | None, True),
        (action, User, False),
        (action, None, False),
        (action, Result, False),
        (action, Any, None),
        (action, object, None),
        (action, "Undefined", None),
        (decision, Result, None),
        (decision, bool, False),
        (decision, Order | Result, True),
    ],
)
def test_the_plan_says_what_a_phase_may_produce(kind, returns, verdict):
    @agent
    class Sample:
        @trigger
        def start(self, event: Order): ...

        @kind
        def step(self, rush: Rush, *, user: User) -> returns: ...

    (plan,) = deploy(Sample).agents
    start, step = plan.phases
    rush, user = (it.wanted for it in step.parameters)
    assert (step.may_produce(rush), start.may_produce(rush)) == (verdict, None)
    assert (plan.event_may_match(rush), plan.event_may_match(user)) == (True, False)
    assert step.parameter_names == ("rush", "user")
