"""Which agents an event reaches."""

from abc import ABC
from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations

from agentic_tck._checking.samples import LoudPing, Note, Ping, Pong, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
    program,
)
from agentic_tck.suites._lifecycle import agent_class
from agentic_tck.suites._scopes import (
    SCOPES,
    decorator,
    expect_in_any_order,
    expect_instances,
    prompts_sent,
)


class PingAndPong(Ping, Pong): ...


class Signal(ABC):  # noqa: B024
    """`Ping` is registered as a virtual subclass."""


Signal.register(Ping)


@check(
    "EVT-01",
    case={
        "same-class": (Ping, Ping()),
        "subclass": (Ping, LoudPing()),
        "second-base": (Pong, PingAndPong()),
        "virtual-subclass": (Signal, Ping()),
        "object": (object, Ping()),
        "zero": (int, 0),
        "empty-text": (str, ""),
        "list": (list, [Ping(), Ping()]),
    },
)
def matching_event_starts_one_workflow(case: tuple[type, object]) -> None:
    trace = Trace()
    wanted, fired = case

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, anything: wanted) -> None:  # type: ignore[valid-type]
            trace()

        @impl.outcome
        def finish(self) -> None:
            trace()

    fire(Sample, event=fired)
    trace.expect(call("start", anything=fired), "finish")


@check("EVT-01", scope=SCOPES)
def each_fire_starts_a_workflow_and_nothing_else_does(scope: str) -> None:
    trace, scoped, event = Trace(), decorator(scope), Ping("fired")

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> Ping | None:
            trace()
            return Ping("returned") if event.label == "fired" else None

    with deployed(Sample, Ping("bean")) as runtime:
        trace.expect(about='the calls after deploying, with the bean Ping("bean")')
        for fired in (event, event, Ping("fired")):
            runtime.fire(fired)
    about = "the calls after firing one object twice, and then an equal one"
    trace.expect(*[call("start", event=event)] * 3, about=about)


@check("EVT-01")
def named_and_nested_agents_get_their_workflows() -> None:
    source = """
        @impl.agent(name="Night Shift", description="Screens")
        class Named:
            @impl.trigger
            def start(self, event: Ping) -> None:
                trace()
            @impl.outcome
            def finish(self) -> None:
                trace()

        class Office:
            @impl.agent
            class Nested:
                @impl.trigger
                def start_nested(self, event: Pong) -> None:
                    trace()
    """
    trace = Trace()
    with (
        program(source, trace=trace) as module,
        deployed(module.Named, module.Office.Nested) as runtime,
    ):
        runtime.fire(Ping())
        runtime.fire(Pong())
    trace.expect("start", "finish", "start_nested", about="a Ping, then a Pong")


@check(
    "EVT-02",
    event={
        "unrelated": Pong(),
        "base-class": Ping(),
        "same-name": type("LoudPing", (Ping,), {})(),
        "the-class-itself": LoudPing,
        "list-of-events": [LoudPing()],
        "later-parameter": Note(),
        "parameter-of-a-step": Receipt(),
    },
)
def event_that_matches_nothing_is_ignored(event: object) -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: LoudPing, note: Note | None) -> None:
            trace()

        @impl.action
        def act(self, receipt: Receipt | None) -> None:
            trace()

    with deployed(Sample) as runtime:
        runtime.fire(event)
        trace.expect(about="the calls for the event of this case")
        runtime.fire(LoudPing())
        runtime.fire(event)
    about = "the calls for a LoudPing(), and for the event of this case again"
    trace.expect(call("start", note=None), call("act", receipt=None), about=about)


def _listener(name: str, event: str = "Ping", decides: str = "return True", more: str = "") -> str:
    return agent_class(
        f'@impl.trigger\ndef start(self, event: {event}): started.append("{name}")',
        f"@impl.decision\ndef decide(self): {decides}",
        f'@impl.outcome\ndef finish(self): finished.append("{name}"){more}\n',
        heading=name,
    )


def _deliver(source: str, order: Sequence[str], event: object) -> tuple[list[str], list[str]]:
    """Deploy the agents in this order. Return those that started, and those that finished."""
    started: list[str] = []
    finished: list[str] = []
    source += f"# deploy({', '.join(order)})"
    with program(source, started=started, finished=finished) as module, suppress(Trouble):
        fire(*(getattr(module, name) for name in order), event=event)
    return started, finished


@check("EVT-03")
def every_matching_agent_gets_a_workflow() -> None:
    wants = {"Exact": "LoudPing", "Deaf": "Pong", "Wide": "Ping", "Twin": "LoudPing"}
    source = "".join(_listener(name, event) for name, event in wants.items())
    _, finished = _deliver(source, list(wants), LoudPing())
    expect_in_any_order(finished, ["Exact", "Wide", "Twin"], "the agents that finished")


@check("EVT-03", order={"first": ["Stops", "Goes"], "last": ["Goes", "Stops"]})
def stop_in_one_agent_leaves_the_other(order: list[str]) -> None:
    source = _listener("Stops", decides="return False") + _listener("Goes")
    started, finished = _deliver(source, order, Ping())
    expect_in_any_order(started, order, "the agents that started")
    expect(finished, ["Goes"], "the agents that finished")


@check("EVT-03")
def each_agent_has_its_own_state_and_beans() -> None:
    trace = Trace()

    class Drawer: ...

    @impl.agent
    class Writer:
        @impl.trigger
        def start(self, event: Ping) -> Note:
            return Note()

        @impl.outcome
        def written(self, note: Note | None, receipt: Receipt | None, drawer: Drawer) -> None:
            trace(state=[note, receipt])

    @impl.agent
    class Payer:
        @impl.trigger
        def start(self, event: Ping) -> Receipt:
            return Receipt()

        @impl.outcome
        def paid(self, note: Note | None, receipt: Receipt | None, drawer: Drawer) -> None:
            trace(state=[note, receipt])

    fire(Writer, Payer, Drawer)
    expect(trace.only("written", "state"), [Note(), None], "note and receipt in Writer")
    expect(trace.only("paid", "state"), [None, Receipt()], "note and receipt in Payer")
    drawers = (made.arguments["drawer"] for made in trace.calls)
    expect_instances(drawers, "#1 #2", "the drawer of each agent")


@check("EVT-03")
def each_agent_has_its_own_history() -> None:
    model = RecordingModel()

    @impl.agent
    class Otter:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("otter-1")
            llm.query("otter-2")

    @impl.agent
    class Heron:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("heron-1")
            llm.query("heron-2")

    fire(Otter, Heron, model=model)
    expected = [["heron-1"], ["heron-1", "heron-2"], ["otter-1"], ["otter-1", "otter-2"]]
    expect(sorted(prompts_sent(model)), expected, "the prompts in each request, sorted")


@check("EVT-07", order={"-".join(p).lower(): p for p in permutations(["Exact", "Twin", "Wide"])})
def agents_get_an_event_in_the_order_of_deployment(order: Sequence[str]) -> None:
    source = _listener("Twin", "LoudPing") + _listener("Wide") + _listener("Exact", "LoudPing")
    started, _ = _deliver(source, order, LoudPing())
    expect(started, list(order), "the agents that started")


@check("EVT-07")
def unhandled_exception_ends_the_delivery() -> None:
    source = _listener("Early") + _listener("Fails", decides="raise Trouble()") + _listener("Late")
    started, _ = _deliver(source, ["Early", "Fails", "Late"], Ping())
    expect(started, ["Early", "Fails"], "the agents that started")


@check("EVT-07")
def handled_exception_does_not_end_the_delivery() -> None:
    handler = "\n@impl.handle_exception\ndef recover(self, error: Trouble): ..."
    source = _listener("Fails", decides="raise Trouble()", more=handler) + _listener("Late")
    started, _ = _deliver(source, ["Fails", "Late"], Ping())
    expect(started, ["Fails", "Late"], "the agents that started")
