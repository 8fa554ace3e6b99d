import asyncio
from contextlib import suppress

import pytest

from agentic_ref import (
    Events,
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    Reply,
    ScriptedModel,
    action,
    agent,
    application_scoped,
    deploy,
    handle_exception,
    observes,
    record_of,
    trigger,
)
from agentic_ref._extras import limits as budgets


@agent
class Countdown:
    """Asks once on each level."""

    @trigger
    def ask(self, levels: int, llm: LargeLanguageModel):
        llm.query("12345678")

    @action
    def descend(self, levels: int, events: Events):
        if levels > 1:
            events.fire(levels - 1)

    @handle_exception
    def ignore(self, error: Exception): ...


def model(reply=Reply("", input_tokens=7, output_tokens=3)):  # noqa: B008
    return ScriptedModel(lambda messages: reply)


@pytest.mark.parametrize(
    ("name", "value", "most_levels"),
    [("depth", 3, 3), ("depth", Limits.depth, 32), ("model_calls", 3, 3), ("tokens", 30, 3)],
)
def test_a_limit_is_reached_but_not_passed_whatever_the_handlers(fire, name, value, most_levels):
    runtime = deploy(Countdown, model=model(), limits=Limits(**{name: value}))
    for _ in range(2):  # each event has a budget of its own
        assert fire(runtime, most_levels)[0].ending == "completed"
    with pytest.raises(LimitExceeded, match=rf"Countdown.ask: .*\({name}={value}\)") as failure:
        fire(runtime, most_levels + 1)
    assert (failure.value.limit, record_of(failure.value).depth) == (name, 1)


def test_tokens_are_estimated_where_the_model_reports_none():
    runtime = deploy(Countdown, model=model("1234"), limits=Limits(tokens=6))
    assert runtime.fire(2)
    with pytest.raises(LimitExceeded):
        runtime.fire(3)


def test_time_is_checked_before_each_phase(fire, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budgets, "perf_counter", lambda: now[0])

    def slowly(messages):
        now[0] += 1
        return ""

    runtime = deploy(Countdown, model=ScriptedModel(slowly), limits=Limits(seconds=2.5))
    assert fire(runtime, 2)
    with pytest.raises(LimitExceeded) as failure:
        fire(runtime, 3)
    assert (failure.value.limit, failure.value.where) == ("seconds", "Countdown.descend")


@pytest.mark.parametrize("disguised", [False, True])
def test_catching_a_spent_budget_in_the_phase_gains_nothing(fire, disguised):
    @agent
    class Stubborn(Countdown):
        @trigger
        def ask(self, levels: int, llm: LargeLanguageModel):
            for _ in range(5):
                with suppress(Exception):
                    llm.query("Again")
            if disguised:
                raise KeyError

    scripted = model()
    with pytest.raises(LimitExceeded) as failure:
        fire(deploy(Stubborn, model=scripted, limits=Limits(model_calls=2)), 1)
    assert len(scripted.requests) == 2
    assert [phase.name for phase in record_of(failure.value).phases] == ["ask"]


def test_a_query_outside_a_workflow_has_no_budget():
    assert deploy(model=model("fine"), limits=Limits(model_calls=0)).llm.query("Well?") == "fine"


@pytest.mark.parametrize(
    "bad",
    [{"depth": 0}, {"depth": None}, {"seconds": float("nan")}, {"tokens": "9"}, {"queue": -1}],
)
def test_a_senseless_limit_is_named(bad):
    with pytest.raises(ValueError, match=f"Limits.{next(iter(bad))}="):
        Limits(**bad)


def test_a_limit_inside_an_exception_group_reaches_no_handler():
    @agent
    class Fan(Countdown):
        @trigger
        async def ask(self, levels: int, events: Events):
            async with asyncio.TaskGroup() as group:
                group.create_task(events.afire(levels))

    with pytest.raises(ExceptionGroup) as failure:
        asyncio.run(deploy(Fan, limits=Limits(depth=3)).afire(1))
    assert failure.group_contains(LimitExceeded)


@pytest.mark.parametrize("is_handled", [False, True])
def test_a_spent_budget_wins_over_the_error_that_wraps_it(fire, is_handled):
    @agent
    class Wrapper(Countdown if is_handled else object):
        @trigger
        def ask(self, levels: int, llm: LargeLanguageModel):
            try:
                llm.query("Once")
            except Exception as error:
                raise KeyError from error

    with pytest.raises(LimitExceeded) as failure:
        fire(deploy(Wrapper, model=model(), limits=Limits(model_calls=0)), 1)
    assert isinstance(failure.value.__context__, KeyError)
    assert [phase.handled_by for phase in record_of(failure.value).phases] == [None]


def test_a_limit_names_the_phase_that_met_it_while_another_runs():
    entered, asked = asyncio.Event(), asyncio.Event()

    @agent
    class Idler:
        @trigger
        async def idle(self, event: str):
            entered.set()
            await asked.wait()

    @agent
    class Asker:
        @trigger
        async def ask(self, event: int, events: Events, llm: LargeLanguageModel):
            idling = asyncio.create_task(events.afire("idle"))
            await entered.wait()
            try:
                await llm.aquery("Once")
            finally:
                asked.set()
                await asyncio.wait([idling])
                idling.exception()

    runtime = deploy(Asker, Idler, model=model(), limits=Limits(model_calls=0))
    with pytest.raises(LimitExceeded, match=r"^Asker\.ask"):
        asyncio.run(asyncio.wait_for(runtime.afire(1), 30))


def test_observers_are_held_to_the_depth_too(fire):
    @application_scoped
    class Echo:
        def __init__(self, events: Events):
            self.events = events

        @observes
        def again(self, levels: int):
            if levels > 1:
                self.events.fire(levels - 1)

    runtime = deploy(Echo, limits=Limits(depth=3))
    assert fire(runtime, 3) == []
    with pytest.raises(LimitExceeded, match=r"^Echo\.again"):
        fire(runtime, 4)
