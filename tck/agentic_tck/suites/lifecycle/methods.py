"""Kinds of method that only Python has."""

from contextlib import suppress
from itertools import product

from agentic_tck._checking.samples import Ping, Pong, Trouble
from agentic_tck._checking.toolkit import Trace, check, deployed, program


def expect_calls(source: str, *names: str) -> None:
    """In each of two workflows of the agent `Sample`."""
    trace = Trace()
    with program(source, trace=trace) as module, deployed(module.Sample) as runtime:
        runtime.fire(Ping())
        runtime.fire(Ping())
    trace.expect(*names, *names, about="two workflows")


@check("FLOW-07")
def private_phases_of_one_name_are_two_phases() -> None:
    source = """
        class Base:
            @impl.trigger
            def start(self, event: Ping): ...
            @impl.action(order=1)
            def __act(self): trace.add("of Base")

        @impl.agent
        class Sample(Base):
            @impl.action(order=2)
            def __act(self): trace.add("of Sample")
    """
    expect_calls(source, "of Base", "of Sample")


@check("FLOW-08")
def override_may_call_the_method_it_replaces() -> None:
    source = """
        @impl.agent
        class Base:
            @impl.trigger
            def start(self, event: Ping): ...
            @impl.action
            def act(self): trace.add("of Base")

        @impl.agent
        class Sample(Base):
            @impl.action
            def act(self): trace.add("of Sample"); super().act()
    """
    expect_calls(source, "of Sample", "of Base")


# What the binding, Python's protocols or another framework would give a meaning.
_TELLING_NAMES = """
    trigger decision action outcome handle_exception observes post_construct pre_destroy
    __call__ __enter__ __exit__ __aenter__ __aexit__ __post_init__ __copy__ __deepcopy__
    init initialize setup open run execute handle validate reset flush stop close aclose destroy
    dispose cleanup teardown shutdown on_start on_stop on_error on_event on_pong before_act
"""


@check("FLOW-09")
def methods_without_a_decorator_are_never_called() -> None:
    source = """
        @impl.agent
        @impl.{}_scoped
        class Sample:
            @impl.trigger
            def start(self, event: Ping):
                trace()
                if event.label == "fails": raise Trouble()
            @impl.decision
            def decide(self, event: Ping): return event.label != "stops"
            @impl.action
            def act(self): ...
            def listen(self, event: Pong): trace()
            @property
            def size(self): trace()
            class Inner:
                @impl.action
                def act(self): trace()
            @staticmethod
            def static(): trace()
            @classmethod
            def create(cls): trace()"""
    for name in _TELLING_NAMES.split():
        source += f"\n            def {name}(self, *args): trace.add({name!r})"
    for scope in "workflow", "application":
        trace = Trace()
        with program(source.format(scope), trace=trace) as it, deployed(it.Sample) as runtime:
            for event in Ping(), Ping("stops"), Ping("fails"), Pong():
                with suppress(Trouble):
                    runtime.fire(event)
        trace.expect(*["start"] * 3, about="workflows that complete, stop and fail, and close()")


@check("FLOW-09", pattern={"mangled": "__{}", "dunder": "__{}__"})
def phase_with_an_underscore_runs(pattern: str) -> None:
    names = [pattern.format(name) for name in ("start", "decide", "act", "recover", "finish")]
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def {}(self, event: Ping): trace()
            @impl.decision
            def {}(self): trace(); return True
            @impl.action
            def {}(self): trace(); raise Trouble()
            @impl.handle_exception
            def {}(self, error: Trouble): trace()
            @impl.outcome
            def {}(self): trace()
    """
    expect_calls(source.format(*names), *names)


@check("FLOW-02")
@check("FLOW-03")
def steps_may_share_their_name_and_code() -> None:
    source = """
        def step(name):
            def run(self): trace.add(name)
            return run

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ...
            plum = impl.action(step("plum"))
            fig = impl.action(step("fig"))
    """
    expect_calls(source, "plum", "fig")


_EDGES = sorted(
    {
        sign * (edge + near)
        for edge in (0, 1000, 2**31, 2**53, 2**63, 10**30)
        for near in (-2, -1, 0, 1)
        for sign in (1, -1)
    }
)


@check("FLOW-04", mark={"order": "@impl.action(order={})"})
@check("FLOW-05", mark={"priority": "@impl.priority({})\n            @impl.action(order=5)"})
def every_int_is_an_order(mark: str) -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ..."""
    for place, number in enumerate(reversed(_EDGES)):
        source += f"""
            {mark.format(number)}
            def step_{place:02}(self): trace.add("{number}")"""
    expect_calls(source, *map(str, _EDGES))


@check("FLOW-04", mark={"order": ("impl.action(order={})", "{}")})
@check("FLOW-05", mark={"priority": ("impl.priority({})", "{}\n            @impl.action")})
def a_decorator_may_be_made_early_and_used_again(mark: tuple[str, str]) -> None:
    source = f"""
        late, early = {mark[0].format(2)}, {mark[0].format(1)}

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ..."""
    for place, name in enumerate(["late", "early", "late", "early"]):
        source += f"""
            @{mark[1].format(name)}
            def step_{place}(self): trace.add("{name}")"""
    expect_calls(source, "early", "early", "late", "late")


@check("FLOW-07")
def no_kind_of_base_hides_a_phase() -> None:
    source = """
        import abc, contextlib, typing

        T = typing.TypeVar("T")

        class Front({}):
            @impl.trigger
            def start(self, event: Ping): trace()

        class Back:
            @impl.action
            def act(self): trace()

        @impl.agent
        class Sample({}): ...
    """
    for its_base in "abc.ABC", "metaclass=abc.ABCMeta", "contextlib.ContextDecorator":
        expect_calls(source.format(its_base, "Front, Back"), "start", "act")
    for its_base in "typing.Generic[T]", "typing.Protocol[T]":
        expect_calls(source.format(its_base, "Front[int], Back"), "start", "act")
    expect_calls(source.format("", "abc.ABC, Back, Front"), "start", "act")


@check("FLOW-08")
def any_kind_of_override_removes_the_phase() -> None:
    """Even where the base only declares its phases, for a subclass to fill in."""
    source = """
        from abc import ABC, abstractmethod
        from typing import Protocol

        class Base({base}):
            @impl.action
            @{declared}
            def act(self): trace()
            @{declared}
            @impl.decision
            def decide(self): trace()
            @impl.handle_exception
            @{declared}
            def recover(self, error: Trouble): trace()
            @impl.outcome
            @{declared}
            def finish(self): trace()

        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping): trace(); raise Trouble()
            @impl.handle_exception
            def fall_back(self, error: Exception): trace()
            act = decide = recover = finish = {kind}(lambda self=None, *args: trace.add("override"))
    """
    bases = ("", "(lambda it: it)"), ("ABC", "abstractmethod"), ("Protocol", "abstractmethod")
    kinds = "", "staticmethod", "classmethod", "property", "None and "
    for (base, declared), kind in product(bases, kinds):
        expect_calls(source.format(base=base, declared=declared, kind=kind), "start", "fall_back")
