"""The sources that a runtime adds: the facade, the exception, the beans and `Events`."""

from itertools import permutations
from typing import Any

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Class,
    Effect,
    Event,
    Kind,
    Parameter,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    LATER_KINDS,
    PRODUCERS,
    action,
    asking,
    handler,
    making,
    optional,
    outcome,
    pings,
    producing,
    raising,
    reaching,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import Cases, case
from agentic_tck.suites.resolution._sources import offering


@case("RES-05", kind=KINDS)
def every_phase_can_take_the_facade(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind, Effect("query")))


@case("RES-05")
def a_runtime_with_no_model_still_gives_a_facade() -> WorkflowCase:
    return reaching(action(FACADE), has_model=False)


@case("RES-05", kind=LATER_KINDS)
def a_facade_in_the_state_wins(kind: Kind) -> WorkflowCase:
    return reaching(producing("trigger", FACADE), asking(kind, FACADE), has_model=True)


@case("RES-05", kind=KINDS)
def a_facade_deployed_as_a_bean_loses(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind, Effect("query")), Bean(FACADE))


@case("RES-06", rival=["event", "state", "bean"])
def the_first_parameter_of_a_handler_gets_the_exception(rival: str) -> WorkflowCase:
    # The rival is of exactly the annotated class, and the exception is not.
    return offering("Trouble", rival, action(raising("DeepTrouble")), handler())


@case("RES-06")
def the_first_parameter_of_another_phase_does_not() -> WorkflowCase:
    return offering("Trouble", "state", action(raising()), outcome("Trouble"), handler())


@case("RES-07", kind=KINDS)
def every_phase_can_take_a_bean(kind: Kind) -> WorkflowCase:
    beans = Bean("PaperLedger", "workflow"), Bean("UrgentNote")
    return reaching(asking(kind, "UrgentNote", "Note", "Ledger"), *beans)


@case("RES-07", bean={"falsy": "FalsyNote", "dict": "dict", "callable": "Tool"})
def any_instance_can_be_a_bean(bean: str) -> WorkflowCase:
    tool = [Class("Tool", traits=("callable",))] * (bean == "Tool")
    return reaching(action(bean), Bean(bean), *tool)


@case("RES-07", kind=KINDS)
def every_phase_can_take_events(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind, EVENTS))


@case("RES-07", kind=KINDS)
def the_event_wins_over_a_bean(kind: Kind) -> WorkflowCase:
    # The bean is of exactly the annotated class, and the event is not.
    ask = trigger() if kind == "trigger" else asking(kind, "Ping")
    return reaching(ask, Bean("Ping"), Event("LoudPing", "fired"))


@case("RES-07", kind=LATER_KINDS)
def the_state_wins_over_a_bean(kind: Kind) -> WorkflowCase:
    return reaching(producing("trigger", "FalsyNote"), asking(kind, "Note"), Bean("Note"))


@case("RES-07", producer=PRODUCERS[1:])
def a_bean_serves_until_the_state_has_a_match(producer: str) -> WorkflowCase:
    steps = action("Ledger"), producing(producer, "PaperLedger")
    return reaching(*steps, outcome("Ledger"), Bean("CloudLedger", "workflow"))


@case("RES-07", needs="scopes", scope=["instance", "workflow", "application"])
def a_bean_that_a_phase_got_does_not_enter_the_state(scope: Any) -> WorkflowCase:
    steps = producing("trigger"), action("UrgentNote"), outcome("Note")
    return workflow(*steps, Bean("UrgentNote", scope))


_FORMS = {"class": "workflow", "instance": "instance"}


@case(
    "RES-11",
    exact=_FORMS,
    others=_FORMS,
    place={"first": 0, "last": 2},
    only=lambda exact, others, place: exact == others or place > 0,
)
def a_bean_of_exactly_the_class_wins(exact: Any, others: Any, place: int) -> WorkflowCase:
    beans = [Bean("PaperLedger", others), Bean("CloudLedger", others)]
    beans.insert(place, Bean("Ledger", exact))
    return reaching(action("Ledger"), *beans)


@case("RES-11", needs="scopes", scope=["application", "workflow"])
def exact_bean_wins_in_either_scope(scope: Scope) -> WorkflowCase:
    classes = (
        Class("Ledger", declares=(scope,)),
        Class("PaperLedger", ("Ledger",), declares=(scope,)),
    )
    return workflow(trigger("Ledger"), *classes, Bean("PaperLedger", scope), Bean("Ledger", scope))


@case("RES-11", needs="scopes", other=["Ledger", "CloudLedger"])
def no_scope_outranks_another(other: str) -> Cases:
    scopes: list[Any] = ["instance", "workflow", "application"]
    return [
        reaching(action("Ledger"), Bean("PaperLedger", first), Bean(other, second))
        for first, second in permutations(scopes, 2)
    ]


_SIBLINGS = Bean("PaperLedger", "workflow"), Bean("CloudLedger", "workflow")


@case(
    "RES-11",
    beans={
        "two-subclasses": _SIBLINGS,
        "two-instances": (Bean("Ledger"), Bean("Ledger", label="another")),
        "class-and-instance": (Bean("Ledger", "workflow"), Bean("Ledger", label="another")),
        "class-and-sibling-instance": (_SIBLINGS[0], Bean("CloudLedger")),
    },
)
def none_of_equal_candidates_is_picked(beans: tuple[Bean, Bean]) -> Cases:
    return [reaching(action("Ledger"), *beans[:count]) for count in (1, 2)]


@case(
    "RES-11",
    wanted={"optional": optional("Ledger"), "default": Parameter("Ledger", has_default=True)},
    kind=KINDS,
    only=lambda wanted, kind: kind == "action" or wanted.optional,
)
def a_fallback_does_not_settle_equal_candidates(wanted: Parameter, kind: Kind) -> Cases:
    return [reaching(asking(kind, wanted), *_SIBLINGS[:count]) for count in (1, 2)]


@case("RES-11")
def a_further_candidate_settles_no_tie() -> Cases:
    tie = Bean("Ledger"), Bean("Ledger", label="another")
    thirds = Bean("Ledger", label="third"), Bean("PaperLedger", label="third")
    return [reaching(action("Ledger"), *tie, it) for it in thirds]


@case("RES-11")
def the_exact_bean_wins_however_it_is_asked_for() -> WorkflowCase:
    spelt = Parameter("Ledger", spelling="annotated"), Parameter("Ledger", spelling="quoted")
    ask = action(*spelt, optional("Ledger"), Parameter("Ledger", has_default=True))
    return reaching(ask, _SIBLINGS[0], Bean("Ledger"), _SIBLINGS[1])


@case("RES-11")
def equal_candidates_can_be_asked_for_by_their_own_classes() -> WorkflowCase:
    return reaching(action("PaperLedger", "CloudLedger"), Bean("PaperLedger"), Bean("CloudLedger"))


@case("RES-11")
def equal_candidates_do_no_harm_when_the_event_matches() -> WorkflowCase:
    return reaching(action("Ping"), Bean("Ping"), Bean("Ping", label="another"))


@case("RES-11", declared={"declared": optional("Ledger"), "undeclared": None})
def equal_candidates_fail_only_when_the_state_has_no_match(declared: Parameter | None) -> Cases:
    start = trigger(making("Ledger", when="made"), returns=declared)
    beans = Bean("PaperLedger"), Bean("CloudLedger")
    return workflow(start, action("Ledger"), *beans, *pings("bare", "made"))
