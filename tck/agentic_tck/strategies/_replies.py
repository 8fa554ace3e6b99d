"""What a model may answer to a typed query: a value's JSON, whole or spoiled."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, get_args

from hypothesis import reject
from hypothesis import strategies as st
from pydantic import TypeAdapter

from agentic_tck._cases.queries.generating import FENCE_TAGS, LINE_ENDS
from agentic_tck._cases.queries.odd import STYLES, incomplete, mistyped

Kind = Literal["valid", "fenced", "cut", "mistyped", "incomplete"]
_KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class ReplyCase:
    """A model's `text`, and the `value` that it was made from."""

    kind: Kind
    text: str
    value: Any

    @property
    def is_readable(self) -> bool:
        """Whether a typed query returns `value`. If not, it raises `LLMException`."""
        return self.kind in ("valid", "fenced")


def replies(
    result_type: Any,
    values: st.SearchStrategy[Any] | None = None,
    *,
    kinds: Collection[Kind] = _KINDS,
) -> st.SearchStrategy[ReplyCase]:
    """Replies to a query for `result_type`, made from `values` (by default `from_type`)."""
    if result_type is str or result_type is None:
        raise ValueError(f"{result_type} is not read as JSON; for an untyped reply use texts()")
    if not kinds or not set(kinds) <= set(_KINDS):
        raise ValueError(f"kinds must be a list of some of {', '.join(_KINDS)}, not {kinds!r}")
    if values is None:
        values = st.from_type(result_type)
    chosen = st.sampled_from([kind for kind in _KINDS if kind in kinds])
    return _replies(TypeAdapter(result_type), values, chosen)


@st.composite
def _replies(
    draw: st.DrawFn,
    adapter: TypeAdapter[Any],
    values: st.SearchStrategy[Any],
    kinds: st.SearchStrategy[Kind],
) -> ReplyCase:
    return _draw_reply(draw, draw(kinds), adapter, draw(values)) or reject()


_STYLES = st.sampled_from(STYLES)
_TAGS, _LINE_ENDS = st.sampled_from(FENCE_TAGS), st.sampled_from(LINE_ENDS)
_PADDINGS = st.sampled_from(["", "\n", " \r\n\t"])


def _draw_reply(
    draw: st.DrawFn, kind: Kind, adapter: TypeAdapter[Any], value: object
) -> ReplyCase | None:
    """None if the value has no such reply: it has no field to lack, or JSON can't carry it."""
    data = adapter.dump_python(value, mode="json", by_alias=True, round_trip=True, warnings="error")
    if _read(adapter, data) != [value]:
        return None
    if kind in ("mistyped", "incomplete"):
        variants = list(mistyped(data) if kind == "mistyped" else incomplete(data))
        start = draw(st.integers(0, len(variants)))
        # A variant may still be valid: the field has a default, or takes several types.
        spoiled = (it for it in variants[start:] + variants[:start] if not _read(adapter, it))
        if (data := next(spoiled, None)) is None:
            return None
    text = json.dumps(data, **draw(_STYLES))
    if kind == "cut":
        return ReplyCase(kind, text[: draw(st.sampled_from(_cut_lengths(text)))], value)
    if kind == "fenced":
        line_end = draw(_LINE_ENDS)
        text = f"```{draw(_TAGS)}{line_end}{text}{line_end}```"
    padding = draw(_PADDINGS)
    return ReplyCase(kind, padding + text + padding, value)


def _cut_lengths(text: str) -> range:
    """The lengths at which a JSON text holds no whole value. A number's start may be a number."""
    whole = text.rstrip()
    return range(1 if whole[-1].isdigit() else len(whole))


def _read(adapter: TypeAdapter[Any], data: object) -> list[object]:
    """The value that the data stands for, or nothing."""
    try:
        return [adapter.validate_json(json.dumps(data, allow_nan=False))]
    except Exception:  # of any class, since the type's own validators run here
        return []
