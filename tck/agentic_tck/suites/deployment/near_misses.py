"""Annotations that come close to what a rule allows, and are refused all the same."""

from agentic_tck._cases.workflows.form import UNDEFINED, Class, Kind, Parameter
from agentic_tck._cases.workflows.parts import (
    action,
    asking,
    handler,
    making,
    reaching,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites.deployment._twins import Twins

TYPING = "import typing"
NOT_NONE = (
    *("typing.Any", '"typing.Any"', "object", "typing.Self", 'typing.TypeVar("T")', "Exception"),
    *("list[None]", "typing.Callable[[], None]", "typing.Iterator[None]", "None | int"),
    *("typing.Annotated[int, None]", "typing.Union[typing.NoReturn, int]", "typing.Literal[False]"),
)
NO_EXCEPTION = (
    *("typing.Any", "str", "type[Exception]", "tuple[KeyError, OSError]", "KeyError | None"),
    *("typing.Callable[[], Exception]", "typing.Union[KeyError, str, OSError]"),
)
HIDING_A_NAME = (
    *('list["{}"]', '"list[{}]"', 'dict[str, list["{}"]]', 'tuple[int, "{}"]', 'type["{}"]'),
    *('typing.Sequence["{}"]', 'typing.Callable[["{}"], None]', 'typing.Union[int, "{}"]'),
    *('"int | {}"', 'typing.Annotated["{}", 1]', '"typing.Annotated[int, {}]"', '"{}.Inner"'),
)


@case(
    "DEP-05",
    second={
        "base-of-the-event": Parameter("Ping"),
        "subclass-of-the-event": Parameter("Louder"),
        "own-result": Parameter("Note"),
        "builtin": Parameter("str"),
        "exception": Parameter("Trouble"),
        "scoped-but-not-deployed": Parameter("Ledger"),
        "annotated": Parameter("Pong", spelling="annotated"),
        "union": Parameter("Pong", written="Pong | Note"),
    },
)
def a_later_parameter_that_is_no_bean(second: Parameter) -> Twins:
    classes = Class("Louder", ("LoudPing",)), Class("Ledger", declares=("application",))
    starts = (trigger(*it, making("Note"), returns=Parameter("Note")) for it in ([], [second]))
    return [workflow(it, handler(), *classes, event="LoudPing") for it in starts]


@case("DEP-06", kind=("outcome", "handler"))
def a_return_annotation_that_is_nearly_none(kind: Kind) -> Twins:
    flawed = (Parameter("object", written=it) for it in NOT_NONE)
    returns = Parameter("None", spelling="quoted"), Parameter("Result"), *flawed
    return [reaching(asking(kind, returns=it), preamble=TYPING) for it in returns]


@case("DEP-07")
def nearly_an_exception_class() -> Twins:
    firsts = Parameter("Trouble"), *(Parameter("object", written=it) for it in NO_EXCEPTION)
    return [reaching(asking("handler", first=it), preamble=TYPING) for it in firsts]


@case("DEP-11")
def an_undefined_name_at_any_depth() -> Twins:
    flawed = (Parameter(UNDEFINED, written=it.format(UNDEFINED)) for it in HIDING_A_NAME)
    valid = Parameter("Ping", written=f'typing.Annotated[Ping, "{UNDEFINED}"]')
    return [workflow(trigger(), action(it), preamble=TYPING) for it in (valid, *flawed)]
