"""A phase's list of parameters: their order, their fallbacks, and those with no source."""

from dataclasses import replace
from itertools import permutations

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Ending,
    Kind,
    Parameter,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    LATER_KINDS,
    Part,
    action,
    asking,
    making,
    optional,
    outcome,
    producing,
    reaching,
    returning,
    trigger,
    type_of,
    workflow,
)
from agentic_tck._checking.cases import Cases, case
from agentic_tck.suites.resolution._sources import offering

_TYPE_FROM = {"event": "Ping", "state": "Note", "bean": "Receipt"}
_FALLBACKS = (
    optional("Note"),
    Parameter("Note", has_default=True),
    optional("Note", has_default=True),
)


def _with_three_sources(kind: Kind, *parameters: Part) -> WorkflowCase:
    return reaching(producing("trigger"), asking(kind, *parameters), Bean("Receipt"))


@case("RES-08", order={"-".join(order): order for order in permutations(_TYPE_FROM)})
def parameters_come_in_any_order(order: tuple[str, ...]) -> WorkflowCase:
    return _with_three_sources("action", *(_TYPE_FROM[source] for source in order))


@case("RES-08", kind=LATER_KINDS)
def two_of_one_type_get_the_same_value(kind: Kind) -> WorkflowCase:
    return _with_three_sources(kind, "Note", "Receipt", "Ping", "Ping", "Receipt", "Note")


@case("RES-08")
def two_of_one_type_both_get_the_latest() -> WorkflowCase:
    return workflow(producing("trigger"), producing("action"), outcome("Note", "Note"))


@case("RES-08", kind=["action", "handler"])
def every_source_can_serve_one_phase(kind: Kind) -> WorkflowCase:
    defaults = [Parameter(it, has_default=True) for it in ("float", "Note", "Ping")]
    return _with_three_sources(kind, optional("Pong"), EVENTS, "Receipt", FACADE, *defaults)


@case("RES-08")
def one_phase_gets_the_event_and_a_result_of_each_kind() -> WorkflowCase:
    steps = producing("decision", "Receipt"), producing("action", returning("words"))
    return workflow(producing("trigger"), *steps, outcome("str", "Ping", "Receipt", "Note"))


@case("RES-09", kind=KINDS)
def with_no_source_the_default_is_used_else_none(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind, *_FALLBACKS))


@case(
    "RES-09",
    wanted={
        "bar": optional("Note"),
        "none-first": optional("Note", written="None | Note"),
        "optional": optional("Note", spelling="typing"),
    },
)
def hints_optional(wanted: Parameter) -> Cases:
    makers = [action(it, returns=optional("Note")) for it in (making("Note"), returning())]
    return [reaching(make, outcome(wanted)) for make in makers]


@case(
    "RES-09",
    source=list(_TYPE_FROM),
    kind=KINDS,
    only=lambda source, kind: kind != "trigger" or source == "bean",
)
def a_source_wins_over_both_fallbacks(source: str, kind: Kind) -> WorkflowCase:
    return offering("FalsyNote", source, asking(kind, *_FALLBACKS))


@case("RES-09", kind=KINDS)
def the_facade_wins_over_both_fallbacks(kind: Kind) -> Cases:
    ask = asking(kind, *(replace(it, type=FACADE) for it in _FALLBACKS))
    return [reaching(ask, has_model=it) for it in (True, False)]


@case("RES-09", kind=KINDS)
def events_wins_over_both_fallbacks(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind, optional(EVENTS, has_default=True)))


@case("RES-09")
def a_default_is_no_source_for_another_parameter() -> WorkflowCase:
    return reaching(action(Parameter("str", has_default=True)), outcome(optional("str")))


@case("RES-10", kind=LATER_KINDS)
def a_parameter_with_no_source_fails_its_phase(kind: Kind) -> Cases:
    starts = producing("trigger"), trigger(returns=Parameter("Note"))
    return [reaching(start, asking(kind, "Ping", "Note")) for start in starts]


@case("RES-10", made={"str": returning("text"), "int": returning(7), "list": returning((7,))})
def no_empty_value_is_made_up(made: Ending) -> Cases:
    return [workflow(start, action(type_of(made))) for start in (trigger(made), trigger())]


@case("RES-10", source=list(_TYPE_FROM))
def an_instance_of_a_base_class_is_no_source(source: str) -> Cases:
    return [offering(it, source, action("UrgentNote")) for it in ("UrgentNote", "Note")]


@case("RES-10")
def only_the_phase_that_asks_fails_and_not_before_its_turn() -> Cases:
    make, ask = producing("action"), asking("action", "Note")
    return [reaching(make, ask, outcome()), reaching(action(), ask, make, outcome())]
