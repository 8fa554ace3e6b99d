"""When `post_construct` and `pre_destroy` run, on what, and in which order."""

from agentic_tck._cases.workflows.form import (
    Agent,
    Bean,
    Class,
    Effect,
    Ending,
    Event,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    handler,
    observer,
    outcome,
    pings,
    raising,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._endings import (
    ALL_ENDINGS,
    ANY_SCOPE,
    MAIN_ENDINGS,
    SCOPES,
    TWICE,
    Phases,
    case_by_ending,
    each,
)

_LEDGER = Class("Ledger", has_callbacks=True)
_NEEDS_LEDGER = (Parameter("Ledger"),)
_CLOSE = (Effect("close"),)


def _with_ledger(
    *parts: Phase | Agent | Class | Bean | Event, scope: Scope = "workflow", overlap: bool = False
) -> WorkflowCase:
    return workflow(_LEDGER, Bean("Ledger", scope), *parts, overlap=overlap)


@case("SCO-07", scope=SCOPES)
def post_construct_comes_between_constructor_and_phases(scope: Scope) -> WorkflowCase:
    return workflow(agent(trigger(), scope=scope, has_callbacks=True), *pings(*TWICE))


@case("SCO-07", scope=SCOPES, needs_it={"constructor": _NEEDS_LEDGER, "phase": ()})
def bean_is_prepared_once_before_it_is_injected(
    scope: Scope, needs_it: tuple[Parameter, ...]
) -> WorkflowCase:
    return workflow(
        agent(trigger("Ledger"), outcome("Ledger"), needs=needs_it),
        Class("Ledger", has_callbacks=True, traits=("empty",)),
        Bean("Ledger", scope),
        *pings(*TWICE),
    )


@case("SCO-07", needs="events")
def post_construct_comes_before_an_observer() -> WorkflowCase:
    sample = agent(observer("Pong"), trigger(), scope="application", has_callbacks=True)
    return workflow(sample, Event("Pong", "first"), Event("Ping", "second"))


@case("SCO-07", needs="lifecycle", scope=SCOPES)
def callbacks_are_inherited(scope: Scope) -> WorkflowCase:
    return workflow(
        agent(name="Base", is_agent=False, has_callbacks=True),
        agent(trigger("PaperLedger"), bases=("Base",), scope=scope, has_callbacks=True),
        *(_LEDGER, Bean("PaperLedger", scope)),
    )


@case("SCO-07", declares=ANY_SCOPE)
def callbacks_never_run_on_a_ready_instance(declares: tuple[Scope, ...]) -> list[WorkflowCase]:
    sample = agent(trigger("Ledger"), needs=_NEEDS_LEDGER)
    ledger = Class("Ledger", has_callbacks=True, declares=declares)
    made = Bean("Ledger", declares[0] if declares else "workflow")
    return [workflow(sample, ledger, bean) for bean in (made, Bean("Ledger"))]


@case_by_ending("SCO-08", ALL_ENDINGS, scope=SCOPES)
def destroyed_once_after(ending: Phases, scope: Scope) -> WorkflowCase:
    sample = agent(*each(ending, "Ledger"), scope=scope, has_callbacks=scope == "workflow")
    return _with_ledger(sample, *pings(*TWICE))


@case("SCO-08", needs="events")
def an_inner_workflow_is_destroyed_before_its_fire_ends() -> list[WorkflowCase]:
    fires = Effect("fire", "Ping", catches=True, catches_interruptions=True)
    outer = agent(trigger("Ledger", fires, name="enter"), name="Outer", event="Pong")
    endings = (it for label, it in MAIN_ENDINGS.items() if "violation" not in label)
    return [_with_ledger(outer, agent(*each(it, "Ledger"), has_callbacks=True)) for it in endings]


@case("SCO-08")
def teardown_on_failure() -> WorkflowCase:
    return _with_ledger(trigger(), action("Ledger", raising(when="first")), *pings(*TWICE))


@case(
    "SCO-08",
    asker={
        "constructor": [agent(trigger(), needs=_NEEDS_LEDGER)],
        "another-bean": [
            agent(trigger(), outcome("Clerk")),
            Class("Clerk", needs=_NEEDS_LEDGER),
            Bean("Clerk", "workflow"),
        ],
        "outcome": [agent(trigger(), outcome("Ledger"))],
        "handler": [agent(trigger(raising()), handler("Trouble", "Ledger"))],
    },
)
def bean_is_destroyed_whoever_asked_for_it(asker: list[Agent | Class | Bean]) -> WorkflowCase:
    return _with_ledger(*asker)


@case("SCO-08")
def bean_made_for_a_phase_that_never_ran_is_destroyed() -> WorkflowCase:
    return _with_ledger(trigger(), action("Ledger", "Receipt"))


@case("SCO-08", scope=["workflow"])
@case("SCO-09", scope=["application"])
def falsy_and_equal_instances_are_each_destroyed(scope: Scope) -> WorkflowCase:
    names = ("Inbox", "Outbox")
    classes = (Class(it, has_callbacks=True, traits=("empty", "unhashable")) for it in names)
    return workflow(trigger(*names), *classes, *(Bean(it, scope) for it in names))


@case("SCO-08")
def overlapping_workflows_each_destroy_their_own() -> WorkflowCase:
    return _with_ledger(trigger("Ledger", Effect("meet")), *pings(*"abcd"), overlap=True)


@case_by_ending("SCO-09", MAIN_ENDINGS)
def destroyed_only_by_the_first_close_after(ending: Phases) -> WorkflowCase:
    sample = agent(*each(ending, "Ledger"), scope="application", has_callbacks=True)
    events = Event("Ping", "first"), Event("Ping", "second", then=_CLOSE)
    return _with_ledger(sample, *events, scope="application")


@case("SCO-09")
def close_destroys_just_what_was_created() -> WorkflowCase:
    unused = Class("Unused", has_callbacks=True), Bean("Unused", "application")
    return _with_ledger(agent(trigger(), needs=_NEEDS_LEDGER), *unused, scope="application")


@case("SCO-12", scope=SCOPES, ending={"completed": Ending(), "failed": raising()})
def destroyed_in_reverse_order_of_creation(scope: Scope, ending: Ending) -> WorkflowCase:
    """In an engine that creates on demand, `Ledger` comes last."""
    phases = trigger(), action("Ledger", ending)
    return workflow(
        agent(*phases, scope=scope, has_callbacks=True, needs=(Parameter("Drawer"),)),
        Class("Shelf", has_callbacks=True),
        Class("Drawer", has_callbacks=True, needs=(Parameter("Shelf"),)),
        _LEDGER,
        *(Bean(it, scope) for it in ("Drawer", "Ledger", "Shelf")),
        assumes=("SCO-12",),
    )


@case("SCO-14", scope=SCOPES, event={"matching": "Ping", "unmatched": "Receipt"})
def fire_after_close_raises(scope: Scope, event: str) -> WorkflowCase:
    return workflow(
        agent(trigger(), scope=scope, has_callbacks=True),
        Event("Ping", "first", then=_CLOSE),
        *pings("second", "third", type=event),
        assumes=("SCO-14",),
    )
