"""Kinds of method that only Python has."""

from agentic_tck._checking.samples import Ping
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


@check("FLOW-09")
def methods_without_a_decorator_are_never_called() -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): trace()
            def trigger(self): trace()
            def decision(self): trace()
            def close(self): trace()
            def post_construct(self): trace()
            def pre_destroy(self): trace()
            def __call__(self): trace()
            @staticmethod
            def static(): trace()
            @classmethod
            def create(cls): trace()
    """
    expect_calls(source, "start")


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
