"""Which agents an event reaches, and in which order."""

from collections.abc import Sequence
from itertools import permutations

from agentic_tck._cases.workflows.form import (
    Agent,
    Bean,
    Class,
    Effect,
    Event,
    Object,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    Part,
    action,
    agent,
    decision,
    handler,
    making,
    observer,
    optional,
    outcome,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._endings import QUIET_ENDINGS, Phases, case_by_ending

_LOUD = Event("LoudPing", "loud")
_IN_ORDER = ("EVT-07",)


@case(
    "EVT-01",
    match={
        "same-class": ("Ping", Event("Ping", "first")),
        "subclass": ("Ping", _LOUD),
        "second-base": ("Pong", Event("Both", "first"), Class("Both", ("Ping", "Pong"))),
        "virtual-subclass": (
            "Pong",
            Event("Ping", "first"),
            Class("Ping", virtual_bases=("Pong",)),
        ),
        "object": ("object", Event("Ping", "first")),
        "zero": ("int", Event("int", "first", 0)),
        "empty-text": ("str", Event("str", "first", "")),
        "list": ("list", Event("list", "first", (1, 2))),
    },
)
def matching_event_starts_one_workflow(
    match: tuple[str, *tuple[Event | Class, ...]],
) -> WorkflowCase:
    return workflow(trigger(), outcome(), *match[1:], event=match[0])


@case("EVT-01", scope=["workflow", "application"])
def each_fire_starts_a_workflow_and_nothing_else_does(scope: Scope) -> WorkflowCase:
    """A bean or a result is no event, and the same or an equal event counts again."""
    return workflow(
        agent(trigger(making("Ping", when="same")), scope=scope),
        Class("Ping", traits=("equal",)),
        Bean("Ping"),
        *pings("same", "same", "equal"),
        objects=(Object("Ping", "same"),),
    )


@case(
    "EVT-02",
    ignored={
        "unrelated": ("Pong", trigger()),
        "base-class": ("Ping", trigger()),
        "same-name": ("Twin", trigger(), Class("Twin", ("Ping",), shown_as="LoudPing")),
        "later-parameter": ("Note", trigger(optional("Note"))),
        "parameter-of-a-step": ("Receipt", trigger(), action(optional("Receipt"))),
        "handled-exception": ("Trouble", trigger(), handler()),
        "list-of-events": ("list", trigger()),
    },
)
def event_that_matches_nothing_is_ignored(
    ignored: tuple[str, *tuple[Phase | Class, ...]],
) -> WorkflowCase:
    is_list = ignored[0] == "list"
    before, after = (Event(ignored[0], it, (1,) if is_list else None) for it in ("before", "after"))
    matching = Event("int", "matching", 1) if is_list else _LOUD
    return workflow(*ignored[1:], before, matching, after, event=matching.type)


def _listener(name: str, *more: Phase, event: str = "Ping", start: Sequence[Part] = ()) -> Agent:
    return agent(trigger(*start, name=f"start_{name.lower()}"), *more, name=name, event=event)


@case("EVT-03")
def every_matching_agent_gets_a_workflow() -> WorkflowCase:
    wants = {"Exact": "LoudPing", "Deaf": "Pong", "Wide": "Ping", "Twin": "LoudPing"}
    agents = (_listener(it, outcome(name=f"end_{it.lower()}"), event=wants[it]) for it in wants)
    return workflow(*agents, _LOUD)


@case("EVT-03", direction={"first": 1, "last": -1})
def stop_in_one_agent_leaves_the_other(direction: int) -> WorkflowCase:
    agents = [_listener("Stops", decision(returning(False))), _listener("Goes", outcome())]
    return workflow(*agents[::direction])


@case_by_ending("EVT-03", QUIET_ENDINGS)
def others_run_whole_beside_a_workflow_that_is(ending: Phases) -> WorkflowCase:
    before, after = (
        _listener(it, action(name=f"act_{it}"), outcome(name=f"end_{it}")) for it in ("One", "Two")
    )
    return workflow(before, agent(*ending), after)


@case("EVT-03")
def each_agent_has_its_own_state_and_beans() -> WorkflowCase:
    takes: list[Part] = [optional("Note"), optional("Receipt"), "Ledger"]
    return workflow(
        _listener("Writer", outcome(*takes, name="written"), start=[making("Note")]),
        _listener("Payer", outcome(*takes, name="paid"), start=[making("Receipt")]),
        Bean("Ledger", "workflow"),
    )


@case("EVT-03")
def a_value_of_one_agent_is_missing_in_another() -> list[WorkflowCase]:
    writer = _listener("Writer", start=[making("Note")])
    reader = _listener("Reader", action("Note"), handler("ResolutionException"))
    return [workflow(writer, reader), workflow(reader, writer)]


@case("EVT-03")
def each_agent_has_its_own_history() -> WorkflowCase:
    return workflow(*(_listener(it, start=[Effect("query", times=2)]) for it in ("Otter", "Heron")))


@case("EVT-07", order={"-".join(p).lower(): p for p in permutations(["Exact", "Twin", "Wide"])})
def agents_get_an_event_in_the_order_of_deployment(order: Sequence[str]) -> list[WorkflowCase]:
    agents = [_listener(it, event="Ping" if it == "Wide" else "LoudPing") for it in order]
    return [
        workflow(*agents, _LOUD, assumes=_IN_ORDER),
        workflow(*reversed(agents), _LOUD, assumes=_IN_ORDER, given_as="reversed"),
    ]


@case("EVT-07")
def unhandled_exception_ends_the_delivery() -> WorkflowCase:
    agents = (
        _listener("Early"),
        _listener("Fails", action(raising(when="first"))),
        _listener("Late"),
    )
    return workflow(*agents, *pings("first", "second"), assumes=_IN_ORDER)


@case("EVT-07")
def handled_exception_does_not_end_the_delivery() -> WorkflowCase:
    fails = _listener("Fails", action(raising()), handler())
    return workflow(fails, _listener("Late"), assumes=_IN_ORDER)


@case("EVT-07", direction={"observer-first": 1, "observer-last": -1})
def observing_agent_has_its_place_in_the_order(direction: int) -> WorkflowCase:
    watcher = agent(observer("Ping"), trigger(), name="Watcher", event="Pong", scope="application")
    return workflow(*[watcher, _listener("Worker")][::direction], _LOUD, assumes=_IN_ORDER)
