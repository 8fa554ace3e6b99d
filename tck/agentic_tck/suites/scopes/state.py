"""Nothing of a workflow outlasts it: not in a later workflow, and not in memory."""

import gc
import logging
import time
import weakref
from contextlib import ExitStack, suppress
from contextvars import copy_context
from dataclasses import replace

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Class,
    Effect,
    Event,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    having,
    making,
    optional,
    outcome,
    pings,
    raising,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import RecordingModel, check, deployed, expect, program
from agentic_tck.suites._endings import (
    ALL_ENDINGS,
    MAIN_ENDINGS,
    SCOPES,
    TWICE,
    Phases,
    case_by_ending,
    each,
)
from agentic_tck.suites._errands import Errand, errands

_KEEPS = Effect("keep-facade"), Effect("keep-events"), Effect("keep-context")
_THEN_COLLECT = Event("Ping", "first", then=(Effect("collect"),))


@case_by_ending(
    "SCO-04", MAIN_ENDINGS, scope=SCOPES, only=lambda ending, scope: not ending[0].endings
)
def state_is_gone_after(ending: Phases, scope: Scope) -> WorkflowCase:
    start = trigger(making("Note", when="first"))
    return workflow(agent(start, *each(ending[1:], optional("Note")), scope=scope), *pings(*TWICE))


@case(
    "SCO-04",
    step={
        "action": action(making("Note")),
        "decision": decision(making("Note")),
        "details": decision(making("Note", success=True)),
    },
    scope=SCOPES,
)
def result_of_a_step_is_gone(step: Phase, scope: Scope) -> WorkflowCase:
    sample = agent(trigger(), having(step, optional("Note")), outcome("Note"), scope=scope)
    return workflow(sample, *pings(*TWICE))


@case("SCO-04", scope=SCOPES)
def required_value_is_not_taken_from_an_earlier_workflow(scope: Scope) -> WorkflowCase:
    sample = agent(trigger(making("Note", when="first")), outcome("Note"), scope=scope)
    return workflow(sample, *pings(*TWICE))


@case("SCO-04", scope=SCOPES)
def earlier_event_and_exception_are_gone(scope: Scope) -> WorkflowCase:
    act = action(optional("LoudPing"), optional("Trouble"), raising(when="first"))
    sample = agent(trigger(), act, handler(), scope=scope)
    return workflow(sample, Event("LoudPing", "first"), Event("Ping", "second"))


@check("SCO-04", scope=SCOPES)
def fire_in_a_context_copied_from_an_earlier_workflow(scope: Scope) -> None:
    """A callback or task that a phase schedules runs in such a context."""
    contexts = []

    def meanwhile(errand: Errand) -> None:
        contexts.append(copy_context())

    with errands(meanwhile, scope) as run:
        run.runtime.fire(Ping("otter"))
        run.expect_finished("otter")
        contexts[0].run(run.runtime.fire, Ping("heron"))
        contexts[0].run(run.runtime.fire, Ping("stoat"))
        run.runtime.fire(Ping("gecko"))
    run.expect_finished("otter", "heron", "stoat", "gecko")


@case_by_ending(
    "SCO-10",
    ALL_ENDINGS,
    scope=SCOPES,
    only=lambda ending, scope: scope == "workflow" or ending in MAIN_ENDINGS.values(),
)
def workflow_is_collected_after(ending: Phases, scope: Scope) -> WorkflowCase:
    start = ending[0] if ending[0].endings else trigger(making("Note"))
    phases = each((start, *each(ending[1:], "Note")), "Ledger", records_self=True)
    phases = tuple(replace(it, effects=(*_KEEPS, *it.effects)) for it in phases)
    return workflow(agent(*phases, scope=scope), Bean("Ledger", "workflow"), _THEN_COLLECT)


@case(
    "SCO-10",
    keeps={
        "nothing": (),
        **{it.do.removeprefix("keep-"): (it,) for it in _KEEPS},
        "constructor-arguments": tuple(Effect(it.do, via="field") for it in _KEEPS[:2]),
    },
)
def workflow_is_collected_while_keeping(keeps: tuple[Effect, ...]) -> WorkflowCase:
    tools = Parameter(FACADE), Parameter(EVENTS)
    return workflow(
        agent(
            trigger("Ledger", making("Note")),
            decision(making("Receipt", success=True)),
            outcome("Note", "Receipt", Effect("query"), *keeps),
            needs=(*tools, Parameter("Vault")),
        ),
        Class("Ledger", has_callbacks=True),
        Class("Vault", needs=tools),
        Bean("Ledger", "workflow"),
        Bean("Vault", "application"),
        *pings("earlier"),
        _THEN_COLLECT,
    )


@case("SCO-10")
def what_a_shared_bean_keeps_holds_no_workflow() -> WorkflowCase:
    """The bean may be made during the first workflow, and be given its facade and `Events`."""
    keeps = (Effect(it.do, via="bean", bean="Vault") for it in _KEEPS[:2])
    return workflow(
        trigger(making("Note"), records_self=True),
        outcome("Note", *keeps),
        Class("Vault", needs=(Parameter(FACADE), Parameter(EVENTS))),
        Bean("Vault", "application"),
        _THEN_COLLECT,
    )


@case("SCO-10", needs="events")
def inner_workflow_keeps_nothing_of_the_outer_alive() -> WorkflowCase:
    fires = action("Note", Effect("fire", "Pong"))
    outer = agent(trigger(making("Note"), records_self=True), fires, name="Outer")
    inner = agent(trigger(*_KEEPS, name="enter", records_self=True), name="Inner", event="Pong")
    return workflow(outer, inner, _THEN_COLLECT)


@check("SCO-10", needs="replies")
def what_passed_through_a_query_or_a_failed_creation_is_collected() -> None:
    source = """
        from contextlib import suppress
        from dataclasses import dataclass

        @dataclass(frozen=True)
        class Order:
            amount: int

        @impl.agent
        class Sample:
            def __init__(self, llm: impl.LargeLanguageModel, events: impl.Events):
                kept.extend([llm, events])
                alive[f"agent {len(kept) // 2}"] = self
            @impl.post_construct
            def prepare(self):
                if fails: raise Trouble()
            @impl.trigger
            def start(self, event: Order, llm: impl.LargeLanguageModel, events: impl.Events):
                kept.extend([llm, events])
                alive["state"] = result = llm.query("Double {}", event, result_type=Order)
                for facade, sender in ((llm, events), kept[:2]):
                    with suppress(Exception): facade.query("Unread {}", event, result_type=int)
                    with suppress(Exception): facade.query("Miscounted {} {}", event)
                    with suppress(Exception): facade.query("No JSON {}", [event, object()])
                    with suppress(Exception): sender.fire(alive.setdefault("inner", Pong()))
                return result

        @impl.agent
        class Inner:
            @impl.trigger
            def enter(self, event: Pong): raise Trouble(event)
    """
    alive = weakref.WeakValueDictionary[str, object]()
    with (
        ExitStack() as stack,
        program(source, kept=[], alive=alive) as module,
        deployed(module.Sample, module.Inner, model=RecordingModel('{"amount": 2}')) as runtime,
    ):
        # pytest keeps log records, and with them any event that an engine has logged.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        for fails in (False, True):
            vars(module)["fails"] = fails
            with suppress(Exception if fails else Trouble):
                runtime.fire(alive.setdefault(f"event {fails + 1}", module.Order(1)))
        # Cheapest first. The pauses let a worker thread drop the job that it has just finished.
        for generation, pause in ((1, 0), (2, 0), (2, 0.02), (2, 0.2)):
            if alive:
                time.sleep(pause)
                gc.collect(generation)
        expect(sorted(alive), [], "what is still alive")
