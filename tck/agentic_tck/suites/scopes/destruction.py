"""`pre_destroy` at the end of a workflow, and the order of destruction."""

from contextlib import suppress

from agentic_tck._checking.samples import Interruption, Ping, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    deployed,
    expect,
    expect_that,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._endings import (
    ALL_ENDINGS,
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
    WORKFLOW,
    decorator,
    expect_in_any_order,
    expect_instances,
)


@check_endings("SCO-08", ALL_ENDINGS, scope=SCOPES)
def destroyed_once_after(ending: Ending, scope: str) -> None:
    trace = Trace()
    source = agent_that_ends(
        ending,
        scope,
        beans=CLOSING_DRAWER.format(scope=WORKFLOW),
        members=RETIRE_METHOD if scope == WORKFLOW else "",
        asks="drawer: Drawer",
        records="trace(agent=self)",
    )
    callbacks = {"close": "drawer", "retire": "agent"} if scope == WORKFLOW else {"close": "drawer"}
    with program(source, trace=trace) as module, deployed(module.Sample, module.Drawer) as runtime:
        workflows = two_workflows(runtime, ending, trace)
        trace.calls.clear()
    for which, calls in zip(("first", "second"), workflows, strict=True):
        names = [made.name for made in calls]
        phases = [name for name in names if name in PHASES]
        expect_that(
            names[: len(phases)] == phases and sorted(names[len(phases) :]) == list(callbacks),
            f"the phases, then {' and '.join(callbacks)} once",
            names,
            f"the calls during the {which} fire",
        )
        for made in calls[len(phases) :]:
            role = callbacks[made.name]
            instances = [calls[0].arguments[role], made.arguments[role]]
            expect_instances(instances, "#1 #1", f"the {role} in {names[0]} and in {made.name}")
    trace.expect(about="the calls during close()")


@check("SCO-08")
def teardown_on_failure() -> None:
    trace, trouble = Trace(), Trouble()

    @impl.workflow_scoped
    class Drawer:
        @impl.post_construct
        def open(self) -> None:
            trace(drawer=self)

        @impl.pre_destroy
        def close(self) -> None:
            trace(drawer=self)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def act(self, event: Ping, drawer: Drawer) -> None:
            trace()
            if event.label == "fails":
                raise trouble

    with deployed(Sample, Drawer) as runtime:
        with raises(trouble):
            runtime.fire(Ping("fails"))
        trace.expect("open", "act", "close")
        runtime.fire(Ping("succeeds"))
    trace.expect("open", "act", "close", "open", "act", "close")
    drawers = (made.arguments["drawer"] for made in trace.calls)
    expect_instances(drawers, "#1 #1 #1 #2 #2 #2", "the drawer in each of those calls")


@check(
    "SCO-08",
    asked_by={
        "constructor": "def __init__(self, drawer: Drawer): ...",
        "another-bean": "@impl.outcome\ndef finish(self, clerk: Clerk): ...",
        "outcome": "@impl.outcome\ndef finish(self, drawer: Drawer): ...",
        "handler": "@impl.handle_exception\ndef recover(self, error: Trouble, drawer: Drawer): ...",
    },
)
def bean_is_destroyed_whoever_asked_for_it(asked_by: str) -> None:
    trace = Trace()
    method = asked_by.replace("\n", "\n            ")
    source = f"""
        class Drawer:
            @impl.pre_destroy
            def close(self) -> None:
                trace()

        class Clerk:
            def __init__(self, drawer: Drawer): ...

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None:
                {"raise Trouble()" if "recover" in method else "pass"}
            {method}
    """
    with (
        program(source, trace=trace) as module,
        deployed(module.Sample, module.Clerk, module.Drawer) as runtime,
    ):
        runtime.fire(Ping())
        trace.expect("close", about="the calls when fire has returned")


@check("SCO-08")
def bean_made_for_a_phase_that_never_ran_is_destroyed() -> None:
    trace = Trace()

    class Drawer:
        def __init__(self) -> None:
            trace()

        @impl.pre_destroy
        def close(self) -> None:
            trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def act(self, drawer: Drawer, missing: Receipt) -> None: ...

    with deployed(Sample, Drawer) as runtime:
        with raises(impl.ResolutionException):
            runtime.fire(Ping())
        names = trace.names
        expect(names.count("close"), names.count("__init__"), "drawers closed, of those created")


@check("SCO-08", scope={"workflow": WORKFLOW})
@check("SCO-09", scope={"application": APPLICATION})
def falsy_and_equal_instances_are_each_destroyed(scope: str) -> None:
    closed: list[str] = []
    scoped = decorator(scope)

    class Box:
        def __len__(self) -> int:
            return 0

        def __eq__(self, other: object) -> bool:
            return isinstance(other, Box)

    @scoped
    class Inbox(Box):
        @impl.pre_destroy
        def close(self) -> None:
            closed.append("Inbox")

    @scoped
    class Outbox(Box):
        @impl.pre_destroy
        def close(self) -> None:
            closed.append("Outbox")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, inbox: Inbox, outbox: Outbox) -> None: ...

    fire(Sample, Inbox, Outbox)
    expect_in_any_order(closed, ["Inbox", "Outbox"], "the beans that were closed")


def _four_instances(scope: str, failing: str = "", then: str = "pass") -> str:
    """An agent and three beans. In an engine that creates on demand, `Ledger` comes last."""

    def members(name: str, parameters: str = "") -> str:
        raising = "; raise OtherTrouble()" if name == failing else ""
        return f"""def __init__(self{parameters}): created.append("{name}")
            @impl.pre_destroy
            def close(self): destroyed.append("{name}"){raising}"""

    return f"""
        @impl.{scope}
        class Shelf:
            {members("Shelf")}

        @impl.{scope}
        class Drawer:
            {members("Drawer", ", shelf: Shelf")}

        @impl.{scope}
        class Ledger:
            {members("Ledger")}

        @impl.agent
        @impl.{scope}
        class Sample:
            {members("Sample", ", drawer: Drawer")}
            @impl.trigger
            def start(self, event: Ping): ...
            @impl.action
            def act(self, ledger: Ledger): {then}
    """


_FOUR = ["Drawer", "Ledger", "Shelf", "Sample"]


@check("SCO-12", scope=SCOPES, then={"completed": "pass", "failed": "raise Trouble()"})
def destroyed_in_reverse_order_of_creation(scope: str, then: str) -> None:
    created: list[str] = []
    destroyed: list[str] = []
    source = _four_instances(scope, then=then)
    with program(source, created=created, destroyed=destroyed) as module, suppress(Trouble):
        fire(*(getattr(module, name) for name in _FOUR))
    expect_in_any_order(created, _FOUR, "the instances created")
    expect(destroyed, created[::-1], "the order of destruction")


@check("SCO-12", scope=SCOPES, failing=["Ledger", "Sample", "Shelf"])
def failing_pre_destroy_skips_no_other(scope: str, failing: str) -> None:
    destroyed: list[str] = []
    source = _four_instances(scope, failing)
    # Whether the failure comes out, and as what, is left open.
    with program(source, created=[], destroyed=destroyed) as module, suppress(Exception):
        fire(*(getattr(module, name) for name in _FOUR))
    expect_in_any_order(destroyed, _FOUR, "the instances destroyed")


@check("SCO-12", kind={"failed": Trouble, "interrupted": Interruption})
def failing_pre_destroy_leaves_the_workflows_exception(kind: type[BaseException]) -> None:
    destroyed: list[str] = []
    error = kind()
    source = _four_instances(WORKFLOW, "Drawer", then="raise error")
    with program(source, created=[], destroyed=destroyed, error=error) as module, raises(error):
        fire(*(getattr(module, name) for name in _FOUR))
    expect(destroyed.count("Drawer"), 1, "how often the failing pre_destroy ran")
