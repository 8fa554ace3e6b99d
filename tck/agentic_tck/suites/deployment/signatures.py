"""What a phase's parameters and return annotation may be."""

from collections.abc import Callable

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    UNANNOTATED,
    UNDEFINED,
    Bean,
    Kind,
    Parameter,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    agent,
    asking,
    decision,
    handler,
    optional,
    phase,
    raising,
    reaching,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._heirs import ON_TWO_RUNTIMES
from agentic_tck.suites.deployment._twins import (
    LEDGER_BEANS,
    LEDGERS,
    Spelling,
    Twins,
    however_deployed,
    twins,
)

SILENT = ("outcome", "handler")
TAKES_MORE = {"none": False, "args": True}
NONE, BARE = Parameter("None"), Parameter(UNANNOTATED)


@case("DEP-05", more=TAKES_MORE)
def no_event_parameter(more: bool) -> Twins:
    return twins(valid=trigger(takes_more=more), flawed=trigger(takes_more=more, lacks_first=True))


@case("DEP-05", service={"facade": FACADE, "events": EVENTS}, spelling=["plain", "annotated"])
def a_service_as_the_event(service: str, spelling: Spelling) -> Twins:
    parameter = Parameter(service, spelling=spelling)
    return twins(valid=trigger(parameter), flawed=trigger(first=parameter))


@case(
    "DEP-05",
    second={"other-class": "Pong"},
    valid={
        "default": Parameter("Pong", has_default=True),
        "or-none": optional("Pong"),
        "optional": optional("Pong", spelling="typing"),
    },
)
def a_second_event(second: str, valid: Parameter) -> Twins:
    return twins(valid=trigger(valid), flawed=trigger(second))


@case("DEP-05")
def a_second_event_after_the_services() -> Twins:
    return twins(valid=trigger(FACADE, EVENTS), flawed=trigger(FACADE, EVENTS, "Pong"))


@case("DEP-05", bean=LEDGER_BEANS)
def a_later_parameter_needs_its_bean(bean: Bean) -> Twins:
    return twins(*LEDGERS, trigger("Ledger"), valid=bean, flawed=Bean("Book", "workflow"))


@case("DEP-05")
def a_bean_of_another_runtime_does_not_count() -> WorkflowCase:
    return workflow(trigger("Note"), Bean("Note", runtimes=(0,)), *ON_TWO_RUNTIMES)


@case(
    "DEP-06",
    kind=SILENT,
    flawed={"class": Parameter("Note"), "bool": Parameter("bool"), "or-none": optional("Note")},
)
def a_return_annotation(kind: Kind, flawed: Parameter) -> Twins:
    return [reaching(asking(kind, returns=it)) for it in (NONE, flawed)]


@case("DEP-06", kind=SILENT)
def a_postponed_return_annotation(kind: Kind) -> Twins:
    returns = (NONE, Parameter("Note"))
    return [reaching(asking(kind, returns=it), is_postponed=True) for it in returns]


@case("DEP-06", kind=SILENT, name={"no-return": "NoReturn", "never": "Never"})
def never_returning_is_accepted(kind: Kind, name: str) -> WorkflowCase:
    ask = asking(kind, raising("OtherTrouble"), returns=Parameter("None", written=name))
    return reaching(ask, preamble=f"from typing import {name}")


@case("DEP-06", kind=KINDS)
def no_return_annotation_is_accepted(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind))


@case("DEP-07", more=TAKES_MORE)
def no_exception_parameter(more: bool) -> Twins:
    return [reaching(asking("handler", takes_more=more, lacks_first=it)) for it in (False, True)]


@case(
    "DEP-07",
    first={
        "plain-class": Parameter("Note"),
        "object": Parameter("object"),
        "list": Parameter("list", written="list[Trouble]"),
        # Written out, since these are refused whether or not an engine keeps EXC-12.
        "union-ending-badly": Parameter("Note", written="Trouble | Note"),
        "union-starting-badly": Parameter("Note", written="Note | Trouble"),
    },
)
def not_an_exception_class(first: Parameter) -> Twins:
    return twins(trigger(raising()), valid=handler(), flawed=handler(first=first))


@case("DEP-07", spelling={"string": "quoted", "annotated": "annotated"})
def not_an_exception_class_however_spelled(spelling: Spelling) -> Twins:
    firsts = (Parameter(it, spelling=spelling) for it in ("Exception", "Note"))
    return [reaching(asking("handler", first=it)) for it in firsts]


@case("DEP-07")
def the_exception_in_second_place() -> Twins:
    valid, flawed = handler("Trouble", "Ping"), handler("Ping", "Trouble")
    return twins(trigger(raising()), valid=valid, flawed=flawed)


@case("DEP-07")
def one_handler_of_three_is_flawed() -> Twins:
    first, last = handler("OtherTrouble", name="first"), handler("DeepTrouble", name="last")
    return [workflow(trigger(raising()), first, handler(it), last) for it in ("Trouble", "Note")]


@case("DEP-11", kind=KINDS)
def no_annotation_and_no_default(kind: Kind) -> Twins:
    extras = (Parameter(UNANNOTATED, has_default=True), BARE)
    return [reaching(asking(kind, it)) for it in extras]


@case("DEP-11", kind=["trigger"])
def a_name_is_no_annotation(kind: Kind) -> Twins:
    return twins(valid=asking(kind), flawed=asking(kind, first=BARE))


@case("DEP-11", kind=KINDS)
def an_undefined_name(kind: Kind) -> Twins:
    named = Parameter("Ping", spelling="quoted"), Parameter(UNDEFINED)
    return [reaching(trigger(first=it) if kind == "trigger" else asking(kind, it)) for it in named]


@case(
    "DEP-11",
    spelled={
        "with-a-default": lambda name: Parameter(name, has_default=True, spelling="quoted"),
        "inside-optional": lambda name: optional(name, written=f'Optional["{name}"]'),
    },
)
def an_undefined_name_however_spelled(spelled: Callable[[str], Parameter]) -> Twins:
    return twins(trigger(), valid=action(spelled("Ping")), flawed=action(spelled(UNDEFINED)))


@case("DEP-11", circumstance=("inherited", "second-attempt"))
def an_undefined_name_however_deployed(circumstance: str) -> Twins:
    valid = agent(trigger(), action(Parameter("Ping", spelling="quoted")))
    return however_deployed(circumstance, valid, agent(trigger(), action(UNDEFINED)))


@case("DEP-11")
def other_methods_need_no_annotations() -> WorkflowCase:
    return workflow(trigger(), phase("plain", "assist", BARE, UNDEFINED))


@case("DEP-11")
def args_and_kwargs_need_no_annotations() -> WorkflowCase:
    return workflow(trigger(takes_more=True), action("Ping", takes_more=True))


@case("DEP-14", spelling={"plain": "plain", "string": "quoted"})
def a_decision_that_returns_none(spelling: Spelling) -> Twins:
    valid = decision(returns=optional("bool", spelling=spelling))
    flawed = phase("decision", "decide", returns=Parameter("None", spelling=spelling))
    return twins(trigger(), valid=valid, flawed=flawed, assumes=("DEP-14",))
