"""The decorators that people put on phases and providers. None makes one vanish in silence."""

import abc
import contextlib
import functools
import types
from collections.abc import Iterator

import pybreaker
import pydantic
import pytest
import tenacity
import typing_extensions
from opentelemetry.sdk.trace import TracerProvider

from agentic_ref import (
    DeploymentException,
    DeploymentWarning,
    action,
    agent,
    application_scoped,
    deploy,
    handle_exception,
    observes,
    post_construct,
    provides,
    trigger,
)
from agentic_ref._planning.deployment import plan_receivers


class Bare:
    def __init__(self, function):
        self.function = function

    def __call__(self, *arguments, **keywords):
        return self.function(*arguments, **keywords)


class Wrapping(Bare):
    def __init__(self, function):
        functools.update_wrapper(self, function)
        self.function = function


class Binding(Wrapping):
    def __get__(self, instance, owner):
        return types.MethodType(self, instance)


def bare(function):
    return lambda *arguments: function(*arguments)


@contextlib.contextmanager
def timed():
    yield


WRAPPERS = {
    "cache": functools.cache,
    "lru_cache": functools.lru_cache(maxsize=2),
    "contextmanager": timed(),
    "tenacity": tenacity.retry(stop=tenacity.stop_after_attempt(2)),
    "pybreaker": pybreaker.CircuitBreaker(),
    "validate_call": pydantic.validate_call,
    "override": typing_extensions.override,
    "final": typing_extensions.final,
    "deprecated": typing_extensions.deprecated("old", category=None),
    "span": TracerProvider(shutdown_on_exit=False).get_tracer("t").start_as_current_span("s"),
    "object": Wrapping,
    "descriptor": Binding,
}


@pytest.fixture(params=WRAPPERS)
def wrapper(request):
    return WRAPPERS[request.param]


@pytest.fixture(params=["above", "below"])
def wrapped(request, wrapper):
    if request.param == "above":
        return lambda mark: lambda function: wrapper(mark(function))
    return lambda mark: lambda function: mark(wrapper(function))


class Base:
    @trigger
    def start(self, event: list): ...


@agent
class Reader:
    @trigger
    def start(self, event: list, text: str):
        event.append(text)


def read_twice(*components):
    with deploy(Reader, *components) as runtime:
        runtime.fire(seen := [])
        runtime.fire(seen)
    return seen


def test_a_wrapped_phase_runs_with_its_arguments(wrapped):
    seen = []

    @agent
    class Sample(Base):
        @wrapped(action)
        def pay(self, amount: "int"):
            seen.append(amount)

    deploy(Sample, 40, "twin").fire([])
    assert seen == [40]


def test_a_wrapped_provider_provides_in_its_scope(wrapped):
    calls = []

    @wrapped(application_scoped)
    @wrapped(provides)
    def text(amount: "int") -> "str":
        calls.append(amount)
        return str(amount)

    assert (read_twice(text, 40), calls) == (["40", "40"], [40])


@pytest.mark.parametrize("order", [1, -1])
def test_a_context_manager_provides_in_either_order(order):
    def text() -> Iterator[str]:
        yield "open"

    inner, outer = (provides, contextlib.contextmanager)[::order]
    assert read_twice(outer(inner(text))) == ["open", "open"]


class Settings:
    @provides
    def marked(self) -> str:
        return "marked"

    def plain(self) -> str:
        return "plain"

    @classmethod
    @provides
    def of_class(cls) -> str:
        return cls.__name__


def test_a_bound_method_provides():
    settings = Settings()
    assert read_twice(settings.marked, settings.marked)[0] == "marked"
    assert read_twice(application_scoped(provides(settings.plain)))[0] == "plain"
    assert read_twice(Settings.of_class)[0] == "Settings"
    with pytest.raises(DeploymentException, match="second event"):
        read_twice(settings.plain)  # which `provides` left as it was


def test_a_partial_of_a_provider_is_refused():
    def text(amount: int) -> str: ...

    assert deploy(functools.partial(text, 1)).agents == ()
    with pytest.raises(DeploymentException, match="not on a partial"):
        provides(functools.partial(text, 1))
    with pytest.raises(DeploymentException, match=r"partial\(text\): a partial"):
        deploy(functools.partial(provides(text), 1))


HIDING = [property, functools.cached_property, functools.partialmethod]
HIDING += [functools.singledispatchmethod, bare, Bare, lambda it: bare(Bare(it))]


@pytest.mark.parametrize("hide", HIDING)
@pytest.mark.parametrize("mark", [action, handle_exception, observes, post_construct])
def test_a_hidden_method_is_refused(hide, mark):
    @agent
    class Sample(Base):
        @hide
        @mark
        def pay(self): ...

    @agent
    class Twin(Base):
        @hide
        def pay(self): ...

    with pytest.raises(DeploymentException, match=f"Sample.pay: .* hides its @{mark.__name__}"):
        deploy(Sample)
    assert deploy(Twin).agents[0].dropped_phases == ()


def test_what_drops_a_phase_of_a_base_is_on_the_plan():
    class Steps(Base, abc.ABC):
        @action
        @abc.abstractmethod
        def overridden(self): ...

        @action
        def hidden(self): ...

        @action
        def restored(self): ...

    class Middle(Steps):
        def overridden(self): ...
        def restored(self): ...

    @agent
    class Sample(Middle):
        hidden = bare(Steps.hidden)
        another_name = functools.partialmethod(Base.start, [])

        @action
        def restored(self): ...

    with pytest.warns(DeploymentWarning):
        (plan,) = deploy(Sample).agents
    assert plan.dropped_phases == ("Middle.overridden", "Sample.hidden")
    assert [it.name for it in plan.phases] == ["start", "restored"]


def test_a_decorator_with_no_effect_in_a_bean_is_reported():
    class Listening:
        @observes
        def hear(self, event: int): ...

    class Deaf(Listening):
        def hear(self, event): ...

    class Config:
        @provides
        def number(self) -> int: ...

    @provides
    def lost() -> bytes: ...

    doubts = []
    plan_receivers([Config, Config().number, bare(len), "text"], doubts.append)
    assert doubts == []
    plan_receivers([Deaf, Config, Reader(), bare(lost)], doubts.append)
    assert [it.partition(":")[0] for it in doubts] == [
        "Deaf.hear",
        "Config.number",
        "Reader",
        "lost",
    ]
