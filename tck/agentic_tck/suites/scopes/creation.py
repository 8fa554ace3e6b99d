"""`post_construct`, the inheritance of both callbacks, and a creation that fails."""

from agentic_tck._checking.samples import Ping, Pong, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._scopes import SCOPES, WORKFLOW, decorator, expect_in_any_order


@check("SCO-07", scope=SCOPES)
def post_construct_comes_between_constructor_and_phases(scope: str) -> None:
    scoped = decorator(scope)
    lives: list[list[str]] = []

    @impl.agent
    @scoped
    class Sample:
        def __init__(self) -> None:
            self.life = ["__init__"]

        @impl.trigger
        def start(self, event: Ping) -> None:
            self.life.append("start")
            lives.append(self.life)

        @impl.post_construct
        def prepare(self) -> None:
            self.life.append("prepare")

    with deployed(Sample) as runtime:
        runtime.fire(Ping())
        runtime.fire(Ping())
    life = ["__init__", "prepare", "start", *([] if scope == WORKFLOW else ["start"])]
    expect(lives, [life, life], "the calls on the agent of each of two workflows")


@check("SCO-07", scope=SCOPES, first_use=["constructor", "phase"])
def bean_is_prepared_once_before_it_is_injected(scope: str, first_use: str) -> None:
    trace = Trace()
    source = f"""
        @impl.{scope}
        class Drawer:
            def __init__(self) -> None:
                self.times_opened = 0
            def __len__(self) -> int:
                return 0
            @impl.post_construct
            def open(self) -> None:
                self.times_opened += 1

        @impl.agent
        class Sample:
            def __init__(self{", drawer: Drawer" if first_use == "constructor" else ""}) -> None:
                self.saw = [{"drawer.times_opened" if first_use == "constructor" else ""}]
            @impl.trigger
            def start(self, event: Ping, drawer: Drawer) -> None:
                self.saw.append(drawer.times_opened)
            @impl.outcome
            def finish(self, drawer: Drawer) -> None:
                trace(times_opened=[*self.saw, drawer.times_opened])
    """
    with program(source, trace=trace) as module, deployed(module.Sample, module.Drawer) as runtime:
        runtime.fire(Ping())
        runtime.fire(Ping())
    each_time = call("finish", times_opened=[1, 1, 1] if first_use == "constructor" else [1, 1])
    trace.expect(each_time, each_time)


@check("SCO-07", needs="events")
def post_construct_comes_before_an_observer() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.post_construct
        def prepare(self) -> None:
            trace()

        @impl.observes
        def notice(self, event: Pong) -> None:
            trace()

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    with deployed(Sample) as runtime:
        runtime.fire(Pong())
        runtime.fire(Ping())
    trace.expect("prepare", "notice", "start")


_SUBCLASSES = {
    "inherited": ("pass", ["Base.callback"]),
    "removed": ('def callback(self): ran("Drawer.callback")', []),
    "replaced": ('@callback\ndef callback(self): ran("Drawer.callback")', ["Drawer.callback"]),
    "added": ('@callback\ndef more(self): ran("Drawer.more")', ["Base.callback", "Drawer.more"]),
}


@check("SCO-07", needs="lifecycle", callback=["post_construct", "pre_destroy"], case=_SUBCLASSES)
def callback_of_a_base_class(callback: str, case: tuple[str, list[str]]) -> None:
    ran: list[str] = []
    body, expected = case
    body = body.replace("@callback", f"@impl.{callback}").replace("\n", "\n            ")
    source = f"""
        class Base:
            @impl.{callback}
            def callback(self): ran("Base.callback")

        class Drawer(Base):
            {body}

        class Mixin:
            @impl.{callback}
            def callback(self): ran("Mixin.callback")

        @impl.agent
        class Sample(Mixin):
            @impl.trigger
            def start(self, event: Ping, drawer: Drawer) -> None: ...
    """
    with program(source, ran=ran.append) as module:
        fire(module.Sample, module.Drawer)
    expect_in_any_order(ran, ["Mixin.callback", *expected], "the callbacks that ran")


@check("SCO-07", scope={"no-scope": "", **SCOPES})
def callbacks_never_run_on_a_ready_instance(scope: str) -> None:
    trace = Trace()
    scoped = decorator(scope) if scope else lambda cls: cls

    @scoped
    class Ledger:
        @impl.post_construct
        def open(self) -> None:
            trace()

        @impl.pre_destroy
        def close(self) -> None:
            trace()

    @impl.agent
    class Sample:
        def __init__(self, ledger: Ledger) -> None: ...

        @impl.trigger
        def start(self, event: Ping, ledger: Ledger) -> None:
            trace()

    fire(Sample, Ledger)
    trace.expect("open", "start", "close", about="with the class Ledger deployed")
    trace.calls.clear()
    fire(Sample, Ledger())
    trace.expect("start", about="with the instance Ledger() deployed")


@check("SCO-13", fails_in=["constructor", "post_construct"])
def agent_that_cannot_be_created(fails_in: str) -> None:
    trace, trouble = Trace(), Trouble()
    broken = {fails_in}

    class Shelf:
        @impl.pre_destroy
        def clear(self) -> None:
            trace()

    class Drawer:
        def __init__(self, shelf: Shelf) -> None: ...

        @impl.pre_destroy
        def close(self) -> None:
            trace()

    @impl.agent
    class Sample:
        def __init__(self, drawer: Drawer) -> None:
            if "constructor" in broken:
                raise trouble

        @impl.post_construct
        def prepare(self) -> None:
            if "post_construct" in broken:
                raise trouble

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

        @impl.handle_exception
        def recover(self, error: Exception) -> None:
            trace()

    with deployed(Sample, Drawer, Shelf) as runtime:
        with raises(trouble):
            runtime.fire(Ping())
        expect_in_any_order(trace.names, ["close", "clear"], "the calls when fire has raised")
        broken.clear()
        trace.calls.clear()
        runtime.fire(Ping())
    expect_in_any_order(trace.names, ["start", "close", "clear"], "the calls once nothing raises")
