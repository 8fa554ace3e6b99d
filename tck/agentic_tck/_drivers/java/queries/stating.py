"""Which query cases Java can't say, or can only say as it says another case."""

from collections.abc import Iterator

from agentic_tck._cases.queries.form import Query, QueryCase, Type, Value
from agentic_tck._cases.queries.values import parts_of, value_of
from agentic_tck._drivers.driver import Unstateable

_KEYWORDS = """
_ abstract assert boolean break byte case catch char class const continue default do double else
enum extends false final finally float for goto if implements import instanceof int interface long
native new null package private protected public return short static strictfp super switch
synchronized this throw throws transient true try void volatile while
"""
_PROGRAMS_OWN = """
Action Agent ApplicationScoped Arrays ArrayList Asker BigDecimal BigInteger Boolean Callable Case
Class Clerk Collection Decision Double Exception Formless HandleException Held HttpServer
IllegalStateException Inject Integer Json JsonObject JsonbBuilder LargeLanguageModel LinkedHashMap
LinkedHashSet LinkedList List LocalDate LocalDateTime Long Map Object Objects Occasion Office
OffsetDateTime OnException Outcome Queries RuntimeException SeContainer Set String System TreeMap
Trigger Trouble UUID Unrelated WorkflowScoped permits record sealed var yield
"""
_NO_NAMES = frozenset(_KEYWORDS.split())
_NO_TYPE_NAMES = _NO_NAMES | frozenset(_PROGRAMS_OWN.split())
_PYTHONS_TRAITS = {"frozen", "slotted", "falsy", "iterable"}
_PARTS_OF_A_QUERY = 2_500
"""A method has 64 KB, and a part takes 23 bytes at most."""
_PARTS_OF_A_CASE = 20_000
"""A class has 65,535 constants, and a part takes three at most."""


def require_stateable(case: QueryCase) -> None:
    if reason := next(_objections(case), None):
        raise Unstateable(reason)


def _objections(case: QueryCase) -> Iterator[str]:
    if case.models != ("plain",):
        yield "an engine's settings give it one model, which is a server"
    if "RPL-08" in case.assumes:
        yield "no exception of the model's own comes through HTTP"
    if any(it.drops_classes for it in case.sessions):
        yield "a program can't drop its classes"
    for type in case.types:
        yield from _to_type(type)
    count = 0
    for query in case.queries:
        yield from _to_query(query)
        parts = parts_of(*query.parameters)
        count += len(parts)
        if len(parts) > _PARTS_OF_A_QUERY or count > _PARTS_OF_A_CASE:
            yield "the JVM can't hold so many values in a method or a class"
        yield from _to_parts(parts)


def _to_query(query: Query) -> Iterator[str]:
    if query.is_awaited:
        yield "the API has no aquery"
    if query.failure not in (None, "Trouble"):
        yield "a server fails with a status, and not with a class of exception"
    if query.unwrap not in (None, "unrelated", "builtin"):
        yield "the class of the model is the engine's own choice"
    if isinstance(query.prompt, Value) and query.prompt.kind not in ("null", "string"):
        yield "a prompt that is neither a String nor null does not compile"
    if isinstance(query.prompt, Value):
        yield from _to_parts([query.prompt])
    if "{}" in query.result:
        yield "a Class can't name the type of a map's values"


def _to_parts(parts: list[Value]) -> Iterator[str]:
    for part in parts:
        if part.variety == "subclass":
            yield "String and the boxed numbers have no subclasses"
        if part.kind in ("bytes", "path"):
            yield "bytes and paths only serve as prompts"


def _to_type(type: Type) -> Iterator[str]:
    for name in filter(None, (type.name, type.called)):
        if name in _NO_TYPE_NAMES or not name.isidentifier():
            yield f"{name!r} can't name a class of the program"
    values = [it.value for it in type.fields if it.value]
    if type.is_enum:
        if not all(it.kind == "string" and _is_name(it.text) for it in map(value_of, values)):
            yield "the JSON of an enum constant is its name"
        return
    yield from (f"{it.name!r} can't name a field" for it in type.fields if not _is_name(it.name))
    yield from (
        f"a class can't be {it} as in Python" for it in type.traits if it in _PYTHONS_TRAITS
    )
    if len(type.bases) > 1:
        yield "a class has one base class"
    yield from _to_parts(parts_of(*values))


def _is_name(text: str) -> bool:
    return text.replace("_", "a").isalnum() and text.isidentifier() and text not in _NO_NAMES
