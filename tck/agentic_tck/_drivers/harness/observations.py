"""The two families' observations as a harness sends them.

What is refused here is what no engine can cause. A comparison takes all the rest.
"""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from agentic_tck._cases.family import Case
from agentic_tck._cases.queries.form import Kind
from agentic_tck._cases.queries.values import PARSERS
from agentic_tck._cases.workflows import trace
from agentic_tck._cases.workflows.form import WorkflowCase
from agentic_tck._drivers.harness.wire import Items, Message, Prose, Violation, Words, validated


def _demand(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


class Seen(Message):
    """A literal, or else an object with its `types` and a `serial`."""

    literal: bool | int | float | str | Items[int] | None = None
    types: Items[str] | None = None
    label: str = ""
    serial: int | None = None
    text: Words = ""
    cause: "Seen | None" = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.types is None:
            is_bare = self.serial is None and not (self.label or self.cause)
            _demand(is_bare, "a value with a `serial`, a `label` or a `cause` needs `types`")
        else:
            _demand(self.literal is None, "a value has a `literal` or `types`, and not both")
            _demand(self.serial is not None, "a value with `types` needs a `serial`")
        return self

    def plain(self) -> trace.Seen:
        literal = tuple(self.literal) if isinstance(self.literal, list) else self.literal
        types = None if self.types is None else tuple(self.types)
        return trace.Seen(literal, types, self.label, self.serial, self.text, _plain(self.cause))


def _plain(value: Seen | None) -> trace.Seen | None:
    return value.plain() if value else None


class Noted(Message):
    name: str
    values: Items[Seen] = Field(default=[])
    by: Seen | None = None
    lane: str = ""

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        _demand(self.by is None or self.by.types is not None, "`by` needs `types`")
        literals = [type(it.literal) for it in self.values]
        if self.name in (trace.CONSTRUCTED, *trace.CALLBACKS):
            _demand(self.by, f"`{self.name}` needs `by`")
        elif self.name in trace.FLOATING:
            _demand(not self.by, f"`{self.name}` is noted by no instance")
        if self.name in trace.CALLBACKS:
            _demand(literals == [str], f"`{self.name}` needs one value, the name of a class")
        if self.name == "closed":
            _demand(literals == [int], "`closed` needs one value, the number of a runtime")
        return self

    def plain(self) -> trace.Noted:
        values = tuple(it.plain() for it in self.values)
        return trace.Noted(self.name, values, _plain(self.by), self.lane)


class WorkflowObservation(Message):
    """See docs/implementers/workflows.md."""

    records: Items[Noted]
    error: Seen | None = None

    @model_validator(mode="after")
    def _has_an_object_for_an_error(self) -> Self:
        _demand(self.error is None or self.error.types is not None, "`error` needs `types`")
        return self

    def plain(self) -> trace.Observation:
        return trace.Observation(tuple(it.plain() for it in self.records), _plain(self.error))


class Returned(Message):
    kind: Kind | Literal["model"]
    text: str = ""
    items: Items["Returned"] = Field(default=[])
    keys: Items[str] = Field(default=[])
    type: str = ""

    @model_validator(mode="after")
    def _is_of_its_kind(self) -> Self:
        if self.kind in ("map", "record"):
            is_paired = len(set(self.keys)) == len(self.keys) == len(self.items)
            _demand(is_paired, "it needs one of `keys` for each of `items`, and none twice")
        else:
            _demand(not self.keys, "only a map or a record has `keys`")
        if self.kind in PARSERS:
            _demand(not self.items, "a scalar has no `items`")
            _demand(_is_spelt(self.kind, self.text), f"its `text` is no {self.kind}")
        return self


def _is_spelt(kind: str, text: str) -> bool:
    try:
        value = PARSERS[kind](text)
    except (ValueError, ArithmeticError):
        return False
    return not (isinstance(value, Decimal) and value.is_snan())  # comparing one raises


class Raised(Message):
    classes: Items[str] = Field(min_length=1)
    text: Prose
    is_the_models: bool = False
    stray: Words = ""
    origin: Words = ""


Chain = Annotated[Items[Raised], Field(min_length=1)]


class Request(Message):
    messages: Items[Annotated[Items[str], Field(min_length=2, max_length=2)]]
    """Each is a role and a text."""
    is_awaited: bool = False


class QueryTurn(Message):
    """It has either `returned` or `raised`."""

    requests: Items[Request]
    returned: Returned | None = None
    raised: Chain | None = None

    @model_validator(mode="after")
    def _has_one_ending(self) -> Self:
        _demand(bool(self.returned) != bool(self.raised), "it needs either `returned` or `raised`")
        return self


class QueryObservation(Message):
    """See docs/implementers/queries.md."""

    turns: Items[QueryTurn]
    stopped: Chain | None = None


def observation_in(data: object, case: Case) -> Any:
    """What the comparison of the case's family takes. Raises `Violation`."""
    if not isinstance(case, WorkflowCase):
        return validated(QueryObservation, data, "observation").model_dump(exclude_defaults=True)
    observation = validated(WorkflowObservation, data, "observation").plain()
    if lacking := not observation.error and _lacking_in(observation.records, case):
        raise Violation(f"sent an observation with no `error` that lacks {lacking}")
    return observation


def _lacking_in(records: tuple[trace.Noted, ...], case: WorkflowCase) -> str:
    """The driver notes these whatever the engine does, and without them less would be judged."""
    names = [it.name for it in records]
    closed = {it.values[0].literal for it in records if it.name == "closed"}
    if (
        names.count("closing") < names.count("closed")
        or {it.runtime for it in case.events} - closed
    ):
        return "`closing` and `closed` for a runtime"
    if names.count("alive") < sum(it.do == "collect" for each in case.events for it in each.then):
        return "`alive` for a `collect`"
    return ""
