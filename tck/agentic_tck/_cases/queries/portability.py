"""What a value or a reply asks for that JSON Binding does not promise of every provider."""

from collections.abc import Iterator

from agentic_tck._cases.queries.form import Query, Value
from agentic_tck._cases.queries.reading import is_cut_off
from agentic_tck._cases.queries.values import Types, core_of, parts_of, value_of


def of_written(parts: list[Value], types: Types) -> Iterator[str]:
    yield from _of_either(parts, bits=53)  # a provider may write a larger number as a string
    for part in parts:
        if part.kind == "decimal":
            yield "Python's types"
        if part.kind == "number" and part.text == "-0.0":
            yield "the sign of zero"
        if part.kind == "record":
            yield from _of_record(part, types)


def of_read(parts: list[Value]) -> Iterator[str]:
    return _of_either(parts, bits=63)


def of_unreadable(query: Query, types: Types) -> Iterator[str]:
    """Providers differ on all but an object or array that never begins or never ends."""
    reply, declared = query.reply.strip(), types.get(query.result)
    is_object = query.result.endswith("{}") or (declared and not declared.is_enum)
    opening = "[" if query.result.endswith("[]") else "{" if is_object else ""
    is_prose = reply[:1].isupper() and not any(it in reply for it in "[{")
    if not (opening and (is_prose or (reply.startswith(opening) and is_cut_off(reply)))):
        yield "strictness beyond JSON-B's"


def _of_either(parts: list[Value], bits: int) -> Iterator[str]:
    for part in parts:
        if part.kind == "integer" and int(part.text).bit_length() > bits:
            yield f"integers beyond {bits} bits"
        if part.kind == "enum" and part.items[0] != value_of(part.text):
            yield "enum values"
        if part.kind == "uuid":
            yield "Python's types"


def _of_record(record: Value, types: Types) -> Iterator[str]:
    type = types[record.type]
    for field, item in zip(type.fields, record.items, strict=True):
        declared = core_of(field.type)
        if declared in types and set(_classes_in(item)) - {declared}:
            yield "the fields of a subclass in a field of its base"
    if "equal" in type.traits and any(it.kind == "record" for it in parts_of(*record.items)):
        yield "equal objects inside each other are no cycle"


def _classes_in(value: Value) -> Iterator[str]:
    """Of the outermost records and members."""
    if value.type:
        yield value.type
    else:
        yield from (name for it in value.items for name in _classes_in(it))
