"""Order, resolution and decisions under `afire`."""

import asyncio
from collections.abc import Generator

from agentic_tck._checking.samples import LoudPing, Note, Ping, Pong, Receipt, UrgentNote, Value
from agentic_tck._checking.toolkit import InstanceOf, Trace, call, check, impl, program, raises
from agentic_tck.suites._odd_values import FALSY, FalsyNote
from agentic_tck.suites._sketches import (
    KINDS,
    PRODUCERS,
    action,
    asking,
    decision,
    handler,
    outcome,
    producing,
    trigger,
)
from agentic_tck.suites.asynchronous._async import (
    ASYNC,
    MIXED,
    STYLES,
    AsyncSketch,
    Style,
    afire,
    styled,
)

STOPS = {"false": "False", "none": "None", "failed-result": "impl.Result(False, Note())"}


@check("ASY-01", style=STYLES | {"mixed-from-plain": (False, True)})
async def steps_run_as_declared_between_trigger_and_outcome(style: Style) -> None:
    steps = action("weigh"), decision("screen"), action("pack"), action("deliver"), decision()
    sketch = await AsyncSketch(style, outcome(), *steps, trigger()).afire()
    sketch.expect("start", "weigh", "screen", "pack", "deliver", "decide", "finish")


@check("ASY-01", style={"async": ASYNC, "mixed": MIXED})
async def order_and_priority_place_the_steps(style: Style) -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None:
                trace()
            @impl.priority(2)
            @impl.action(order=-5)
            def fourth(self) -> None:
                trace()
            @impl.action
            @impl.priority(1)
            def third(self) -> None:
                trace()
            @impl.decision(order=0)
            def second(self) -> bool:
                trace()
                return True
            @impl.action(order=-1)
            def first(self) -> None:
                trace()
    """
    trace = Trace()
    with program(styled(source, style), trace=trace, asyncio=asyncio) as module:
        await afire(module.Sample)
    trace.expect("start", "first", "second", "third", "fourth")


@check("ASY-01")
async def each_phase_ends_before_the_next_begins() -> None:
    names = ["start", "weigh", "pack", "recover", "decide", "finish"]
    steps = action("weigh"), action("pack").raising("Trouble()"), decision()
    slowly = "for _ in range(5): await asyncio.sleep(0)\ntrace.add('end')"
    phases = [phase.doing(slowly) for phase in (trigger(), *steps, outcome(), handler())]
    sketch = await AsyncSketch(ASYNC, *phases).afire()
    sketch.expect(*(made for name in names for made in (name, "end")))


@check("ASY-01")
async def inherited_phases_are_awaited_and_an_override_has_its_own_style() -> None:
    trace = Trace()

    class Base:
        @impl.trigger
        async def start(self, event: Ping) -> None:
            trace()

        @impl.action
        def act(self) -> object: ...

        @impl.outcome
        async def finish(self) -> None: ...

    @impl.agent
    class Sample(Base):
        @impl.action
        async def act(self) -> None:
            trace()

        @impl.outcome
        def finish(self) -> None:  # type: ignore[override]
            trace()

    await afire(Sample)
    trace.expect("start", "act", "finish")


@check("ASY-01")
async def afire_reaches_every_matching_agent_and_no_other() -> None:
    trace = Trace()

    @impl.agent
    class Awaiting:
        @impl.trigger
        async def start(self, event: Ping) -> None:
            await asyncio.sleep(0)
            trace()

    @impl.agent
    class Plain:
        @impl.trigger
        def start(self, event: LoudPing) -> None:
            trace()

    @impl.agent
    class Unconcerned:
        @impl.trigger
        async def start_on_pong(self, event: Pong) -> None:
            trace()

    await afire(Awaiting, Plain, Unconcerned, event=LoudPing())
    trace.expect("start", "start")


@check("ASY-01", kind=KINDS)
async def async_phase_gets_event_facade_events_and_beans(kind: str) -> None:
    event, bean = LoudPing(), Receipt("bean")
    wants = "bean: Receipt, llm: impl.LargeLanguageModel, ping: Ping | None, events: impl.Events"
    sketch = await AsyncSketch(ASYNC, *asking(kind, wants)).afire(bean, event=event)
    sketch.expect_given(ping=event, bean=bean)
    earlier = sketch.trace.names[:-1]
    services = {"llm": InstanceOf(impl.LargeLanguageModel), "events": InstanceOf(impl.Events)}
    sketch.expect(*earlier, call("ask", **services))


@check("ASY-01", producer=PRODUCERS, style={"to-plain": (True, True, False), "async": ASYNC})
async def awaited_result_enters_the_state(producer: str, style: Style) -> None:
    note = FalsyNote("awaited")
    earlier = [producing(producer, "note")] + [action()] * (producer == "trigger")
    sketch = AsyncSketch(style, *asking("outcome", "value: Note", *earlier), note=note)
    (await sketch.afire()).expect_given(value=note)


@check("ASY-01", style=STYLES)
async def event_wins_then_the_latest_result_then_a_bean(style: Style) -> None:
    event, latest = Ping("event"), UrgentNote("latest")
    earlier = (
        producing("trigger", "Note('first')"),
        producing("action", "latest"),
        producing("action", "Ping('result')", "Ping", "make_ping"),
        producing("action", "None", "Note | None", "make_nothing"),
    )
    phases = asking("outcome", "ping: Ping, note: Note", *earlier)
    sketch = await AsyncSketch(style, *phases, latest=latest).afire(Note("bean"), event=event)
    sketch.expect_given(ping=event, note=latest)


@check("ASY-01", style=STYLES)
async def with_no_source_the_default_else_none_else_a_failure(style: Style) -> None:
    spare = Note("default")
    phases = asking("action", "receipt: Receipt | None, note: Note = spare")
    sketch = AsyncSketch(style, *phases, outcome().taking("note: Note"), spare=spare)
    with raises(impl.ResolutionException):
        await sketch.afire()
    sketch.expect("start", call("ask", receipt=None, note=spare))


class Ticket(Value):
    """Can be awaited, like a task that a phase starts for a later one, and is no coroutine."""

    def __await__(self) -> Generator[None, None, None]:
        yield


@check("ASY-01")
async def result_of_an_async_phase_is_not_awaited_again() -> None:
    ticket = Ticket()
    phases = asking("outcome", "value: Ticket", producing("action", "ticket", "Ticket"))
    sketch = await AsyncSketch(ASYNC, *phases, Ticket=Ticket, ticket=ticket).afire()
    sketch.expect_given(value=ticket)


@check("ASY-01", style=STYLES, stop=STOPS)
async def a_stop_skips_the_rest_and_calls_no_handler(style: Style, stop: str) -> None:
    gates = decision("screen"), decision().returning(stop, "")
    sketch = AsyncSketch(style, trigger(), *gates, action(), outcome(), handler("Exception"))
    (await sketch.afire()).expect("start", "screen", "decide")


@check("ASY-01", style=STYLES)
async def a_successful_result_and_falsy_objects_proceed(style: Style) -> None:
    answers = ["impl.Result(True)", *(f"falsy[{label!r}]" for label in FALSY)]
    gates = [decision(f"decide_{n}").returning(answer, "") for n, answer in enumerate(answers)]
    finish = outcome().taking("number: int, text: str")
    sketch = await AsyncSketch(style, trigger(), *gates, finish, falsy=FALSY).afire()
    sketch.expect("start", *(gate.name for gate in gates), call("finish", number=0, text=""))


@check("ASY-01", style=STYLES)
async def only_a_decision_can_stop_the_workflow(style: Style) -> None:
    steps = [action(f"act_{n}").returning(stop, "") for n, stop in enumerate(STOPS.values())]
    start = trigger().returning("False", "bool")
    sketch = await AsyncSketch(style, start, *steps, outcome()).afire()
    sketch.expect("start", *(step.name for step in steps), "finish")
