"""Less usual constructors."""

from contextlib import suppress
from dataclasses import dataclass, field

from agentic_tck._checking.samples import Note, Ping, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    call,
    check,
    deployed,
    expect,
    expect_same,
    fire,
    impl,
)
from agentic_tck.suites._odd_values import ComparedByItem, EqualToAll


@check("SCO-06")
def a_field_with_a_default_factory_gets_its_value() -> None:
    trace = Trace()

    @impl.agent
    @dataclass
    class Sample:
        note: Note
        seen: list[str] = field(default_factory=list)

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(note=self.note, seen=self.seen)

    fire(Sample, Note("bean"))
    trace.expect(call("start", note=Note("bean"), seen=[]))


@check("SCO-06")
def a_default_that_cannot_be_compared() -> None:
    trace, default = Trace(), ComparedByItem()

    @impl.agent
    class Sample:
        def __init__(self, weights: ComparedByItem = default) -> None:
            self.weights = weights

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(weights=self.weights)

    fire(Sample)
    expect_same(trace.only("start", "weights"), default, "what the constructor gets for `weights`")


@check("RES-13")
def a_keyword_only_constructor_parameter() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        def __init__(self, *, note: Note) -> None:
            self.note = note

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(note=self.note)

    fire(Sample, Note("bean"))
    trace.expect(call("start", note=Note("bean")))


@check("SCO-07")
def an_instance_whose_post_construct_failed_is_never_used() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.post_construct
        def prepare(self) -> None:
            trace()
            raise Trouble

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    # It may be made at deployment or on first use, and tried again or not.
    with suppress(Exception), deployed(Sample) as runtime:
        for _ in range(2):
            with suppress(Exception):
                runtime.fire(Ping())
    expect(set(trace.names), {"prepare"}, about="the methods that ran")


@check("SCO-08")
def an_instance_that_equals_everything_is_destroyed() -> None:
    trace = Trace()

    class Drawer(EqualToAll):
        @impl.pre_destroy
        def close(self) -> None:
            trace(drawer=self)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, drawer: Drawer) -> None:
            trace()

    fire(Sample, Drawer)
    trace.expect("start", "close")
    expect_same(trace.only("close", "drawer"), trace.only("start", "drawer"), "`self` in close()")
