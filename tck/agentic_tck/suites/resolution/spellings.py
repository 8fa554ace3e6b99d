"""The ways to write a parameter that a case can state: strings, unions and keywords."""

from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Class,
    Kind,
    Parameter,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    asking,
    decision,
    handler,
    making,
    optional,
    outcome,
    producing,
    raising,
    reaching,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import Cases, case

RES_13 = ("RES-13",)


@case(
    "RES-12",
    style={
        "quoted": (False, "quoted"),
        "postponed": (True, "plain"),
        "postponed-and-quoted": (True, "quoted"),
        "annotated": (False, "annotated"),
        "postponed-and-annotated": (True, "annotated"),
    },
)
def every_source_is_found_however_the_type_is_written(style: tuple[bool, Any]) -> WorkflowCase:
    def written(type: str) -> Parameter:
        return Parameter(type, optional=type == "Pong", spelling=style[1])

    return workflow(
        trigger(written("Receipt"), making("Note"), first=written("Ping")),
        decision(written(FACADE)),
        action(written(EVENTS), raising()),
        handler("Trouble", written("Note"), first=written("Trouble")),
        outcome(written("Ping"), written("Pong")),
        Bean("Receipt"),
        is_postponed=style[0],
    )


@case("RES-13", written={"bar": "", "union": "Union[Note, Receipt]"})
def a_union_matches_either_class_and_no_other(written: str) -> Cases:
    ask = action(Parameter("Note", also=("Receipt",), written=written))
    starts = [trigger(making(it)) for it in ("Note", "Receipt", "Pong")]
    return [workflow(start, ask, assumes=RES_13) for start in starts]


@case(
    "RES-13",
    pair={
        "event-over-state": ("Ping", "Note"),
        "latest-over-earlier": ("Note", "Pong"),
        "state-over-bean": ("Note", "Receipt"),
        "bean-over-nothing": ("Receipt", "LoudPing"),
    },
)
def a_union_keeps_the_order_of_sources(pair: tuple[str, str]) -> WorkflowCase:
    ask = outcome(Parameter(pair[0], also=pair[1:]), Parameter(pair[1], also=pair[:1]))
    earlier = producing("trigger", "Pong"), producing("action")
    return workflow(*earlier, ask, Bean("Receipt"), assumes=RES_13)


@case("RES-13")
def a_union_with_none_is_optional() -> Cases:
    ask = action(optional("Note", also=("Receipt",)))
    return [workflow(it, ask, assumes=RES_13) for it in (trigger(making("Receipt")), trigger())]


@case("RES-13")
def a_union_of_many_classes() -> WorkflowCase:
    others = [f"Other{number}" for number in range(sizes.CLASSES - 1)]
    ask = action(Parameter(others[0], also=(*others[1:], "Note")))
    return workflow(producing("trigger"), ask, *map(Class, others), assumes=RES_13)


@case("RES-13", kind=KINDS)
def keyword_only_parameters_resolve_like_the_others(kind: Kind) -> WorkflowCase:
    parameters = Parameter("Note", has_default=True), "Receipt", optional("Pong")
    return reaching(asking(kind, *parameters, takes_keywords=True), Bean("Receipt"), assumes=RES_13)


@case("RES-13")
def keyword_only_parameters_get_the_event_and_the_state() -> Cases:
    ask = action("Ping", Parameter("Note", has_default=True), takes_keywords=True)
    unresolved = reaching(action("Note", takes_keywords=True), assumes=RES_13)
    return [workflow(producing("trigger"), ask, assumes=RES_13), unresolved]


@case("RES-13", needs="deployment")
def a_keyword_only_parameter_after_args() -> WorkflowCase:
    ask = action("Note", takes_keywords=True, takes_more=True)
    return workflow(producing("trigger"), ask, assumes=RES_13)


@case(
    "RES-14",
    types={
        "from-a-bare-list": ("list[int]", "list"),
        "to-a-bare-list": ("list", "list[int]"),
        "literal-items": ("list[Literal[7]]", "list[Literal[7]]"),
    },
)
def only_unrelated_classes_keep_a_list_away(types: tuple[str, str]) -> WorkflowCase:
    asked, declared = (Parameter("list", written=it) for it in types)
    phases = trigger(returning((7,)), returns=declared), action(asked)
    return workflow(*phases, preamble="from typing import Literal", assumes=("RES-14",))
