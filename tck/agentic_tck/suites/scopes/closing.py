"""What `close()` does, and what a closed runtime refuses."""

import gc
from contextlib import suppress

from agentic_tck._checking.samples import Interruption, Ping, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    deployed,
    expect,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._endings import (
    MAIN_ENDINGS,
    PHASES,
    Ending,
    agent_that_ends,
    check_endings,
    two_workflows,
)
from agentic_tck.suites._scopes import (
    APPLICATION,
    CLOSING_DRAWER,
    RETIRE_METHOD,
    SCOPES,
    decorator,
    expect_in_any_order,
    expect_instances,
)


@check_endings("SCO-09", MAIN_ENDINGS)
def destroyed_only_by_the_first_close_after(ending: Ending) -> None:
    trace = Trace()
    source = agent_that_ends(
        ending,
        APPLICATION,
        beans=CLOSING_DRAWER.format(scope=APPLICATION),
        members=RETIRE_METHOD,
        asks="drawer: Drawer",
        records="trace(agent=self)",
    )
    with program(source, trace=trace) as module, deployed(module.Sample, module.Drawer) as runtime:
        two_workflows(runtime, ending, trace)
        expect([name for name in trace.names if name not in PHASES], [], "callbacks before close()")
        used = trace.calls[0].arguments
        trace.calls.clear()
        runtime.close()
        expect_in_any_order(trace.names, ["close", "retire"], "the calls during close()")
        for callback, role in (("close", "drawer"), ("retire", "agent")):
            instances = [used[role], trace.only(callback, role)]
            expect_instances(instances, "#1 #1", f"the {role} in start and in {callback}")
        trace.calls.clear()
        runtime.close()
        trace.expect(about="the calls during a second close()")


@check("SCO-09")
def close_destroys_just_what_was_created() -> None:
    created: list[str] = []
    destroyed: list[str] = []

    @impl.application_scoped
    class Vault:
        def __init__(self) -> None:
            created.append("Vault")

        @impl.pre_destroy
        def lock(self) -> None:
            destroyed.append("Vault")

    @impl.application_scoped
    class Unused:
        def __init__(self) -> None:
            created.append("Unused")

        @impl.pre_destroy
        def lock(self) -> None:
            destroyed.append("Unused")

    @impl.agent
    class Sample:
        def __init__(self, vault: Vault) -> None: ...

        @impl.trigger
        def start(self, event: Ping) -> None: ...

    with deployed(Sample, Vault, Unused) as runtime:
        runtime.fire(Ping())
        expect(destroyed, [], "the beans destroyed before close()")
        created_before_close = list(created)
    expect(destroyed.count("Vault"), 1, "how often the Vault was destroyed")
    expect_in_any_order(destroyed, created_before_close, "the beans destroyed by close()")


def _agent_that_retires(trace: Trace, error: Exception | None = None) -> type:
    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

        @impl.pre_destroy
        def retire(self) -> None:
            trace()
            if error:
                raise error

    return Sample


@check("SCO-09", block={"ends": None, "raises": Trouble, "is-interrupted": Interruption})
def leaving_the_with_block_closes(block: type[BaseException] | None) -> None:
    trace = Trace()
    with deployed(_agent_that_retires(trace)) as manager:
        with suppress(Trouble, Interruption), manager as runtime:
            runtime.fire(Ping())
            if block:
                raise block
        trace.expect("start", "retire", about="the calls after `with deploy(Sample) as runtime:`")
    trace.expect("start", "retire", about="the calls after a further close()")


@check("SCO-09")
def second_close_does_nothing_after_a_failed_pre_destroy() -> None:
    trace = Trace()
    with deployed(_agent_that_retires(trace, Trouble())) as runtime:
        runtime.fire(Ping())
        with suppress(Exception):
            runtime.close()
    trace.expect("start", "retire", about="the calls after two close()")


@check("SCO-09")
def dropping_the_runtime_destroys_nothing() -> None:
    trace = Trace()
    sample = _agent_that_retires(trace)
    fire(sample)
    impl.deploy(sample).fire(Ping())
    gc.collect(1)
    about = "a runtime that is closed, then one that is dropped without close()"
    trace.expect("start", "retire", "start", about=about)


@check("SCO-14", scope=SCOPES, event={"matching": Ping(), "unmatched": Receipt()})
def fire_after_close_raises(scope: str, event: object) -> None:
    trace, scoped = Trace(), decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        def __init__(self) -> None:
            trace()

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    with deployed(Sample) as runtime:
        runtime.fire(Ping())
    with raises(Exception, "fire after close()"):
        runtime.fire(event)
    trace.expect("__init__", "start", about="one fire before close(), and one after")
