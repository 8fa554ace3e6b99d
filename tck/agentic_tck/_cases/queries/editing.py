"""What variations are written with."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from random import Random
from typing import Any

from agentic_tck._cases.family import Undecided, require
from agentic_tck._cases.queries.form import Query, QueryCase, Type, Value
from agentic_tck._cases.queries.reading import Unreadable, decoded, read, split
from agentic_tck._cases.queries.samples import TYPES, with_types
from agentic_tck._cases.queries.values import Types


@dataclass
class Edit:
    """A change to a case in the making."""

    case: QueryCase
    random: Random
    size: int = 0

    def __post_init__(self) -> None:
        self.types: Types = TYPES | {it.name: it for it in self.case.types}

    def fresh(self, stem: str) -> str:
        return next(name for n in count(1) if (name := f"{stem}{n}") not in self.types)

    def declare(self, type: Type) -> Type:
        self.types[type.name] = type
        return type

    def done(self, **changes: Any) -> QueryCase:
        return with_types(replace(self.case, **changes), self.types)

    def with_queries(self, change: "Change", most: int, last_first: bool = False) -> QueryCase:
        """Up to `most` queries, of those to which `change` applies, give way to what it yields."""
        sessions = [[(it,) for it in session.queries] for session in self.case.sessions]
        places = [(session, at) for session in sessions for at in range(len(session))]
        left = most
        for session, at in places[::-1] if last_first else self.random.sample(places, len(places)):
            (query,) = session[at]
            if left and query.times == 1 and not query.unwrap:
                with suppress(Undecided):
                    made: Any = tuple(change(query, self))
                    session[at], left = made, left - (made != (query,))
        require(left < most, "it applies to no query")
        return self.done(
            sessions=tuple(
                replace(old, queries=tuple(it for made in new for it in made))
                for old, new in zip(self.case.sessions, sessions, strict=True)
            )
        )

    def is_unreadable(self, query: Query) -> bool:
        try:
            read(query.reply, query.result, self.types, self.case.assumes)
        except (Unreadable, Undecided) as error:
            return isinstance(error, Unreadable)
        return False


Change = Callable[[Query, Edit], Iterable[Query]]


def last_parameter(query: Query) -> Value:
    require(query.parameters and query.text is not None, "it has no parameter")
    return query.parameters[-1]


def with_last_parameter(query: Query, value: Value) -> Query:
    return replace(query, parameters=(*query.parameters[:-1], value))


def with_prompt(query: Query, before: str = "", after: str = "") -> Query:
    require(isinstance(query.prompt, str), "its prompt is not plain text")
    return replace(query, prompt=f"{before}{query.prompt}{after}")


def beside(query: Query, other: Query) -> Query:
    """`other`, made at the same place and in the same way."""
    return replace(other, is_awaited=query.is_awaited, phase=query.phase, facade=query.facade)


def data_of(query: Query) -> Any:
    """The JSON of its typed reply."""
    require(query.is_read and not query.failure, "it has no typed reply")
    try:
        return decoded(split(query.reply)[1])
    except ValueError:
        raise Undecided("its reply is not JSON") from None


def with_json(query: Query, text: str) -> Query:
    """Inside the same fence, or after the same think block."""
    head, _, tail = split(query.reply)
    return replace(query, reply=head + text + tail)


def with_json_inside(query: Query, before: str, after: str, result: str) -> Query:
    """What is not JSON stays the end of the reply, as if that had been cut off there."""
    require(query.is_read and not query.failure, "it has no typed reply")
    body = split(query.reply)[1]
    try:
        decoded(body)
    except ValueError:
        after = ""
    return replace(with_json(query, before + body + after), result=result)
