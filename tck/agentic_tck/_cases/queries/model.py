"""The model of the rules: what must come of each query of a case."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from agentic_tck._cases import sizes
from agentic_tck._cases.family import Data, Names, Undecided, require
from agentic_tck._cases.queries import portability, validity
from agentic_tck._cases.queries.form import FIRST_NUMBER, PHASES, TOKEN, Query, QueryCase, Value
from agentic_tck._cases.queries.reading import Unreadable, read
from agentic_tck._cases.queries.values import (
    PLAIN,
    bytes_of,
    core_of,
    parts_of,
    texts_of,
    value_of,
)

PROMPT_SYNTAX = re.compile(r"[{}\\$%]")
"""What a formatter may take for its own, beside a token (PH-03)."""
PARAMETER_SYNTAX = re.compile(r"[{}$%]|\\[\dg]")
"""What a second pass may expand (PH-09)."""
ARRIVAL, REPLAY, SHAPE = "a context arrives", "history as messages", "the shape of a request"
"""The readings that a comparison can do without."""
_SHOULDS = {"PH-12", "PH-13", "PH-14", "RPL-08", "RPL-09", "RPL-10", "CONV-08"}
_NOT_FINITE = ("nan", "inf", "-inf")


@dataclass(frozen=True)
class Turn(Data):
    """What must come of one query."""

    outcome: Literal["returns", "refused", "fails", "unwraps", "open"]
    rule: str
    """The one that demands the outcome."""
    result: Value | None = None
    pieces: tuple[str, ...] = ()
    """The prompt, split at its tokens. There are none if the request is not judged."""
    values: tuple[Value, ...] = ()
    context: Value | None = None
    reply: str = ""
    is_typed: bool = False
    is_awaited: bool = False
    may_be_refused: bool = False
    has_cause: bool = False
    """The model's own exception must be among the causes."""
    workflow: int | None = None
    """The number of its session, if that is a workflow."""
    mark: str = ""

    @property
    def asking_rule(self) -> str:
        if self.is_typed or self.context:
            return "RPL-03" if self.is_typed else "PH-05"
        return "PH-02" if self.values else "PH-01"


@dataclass(frozen=True)
class QueryExpectation(Data):
    turns: tuple[Turn, ...]
    rules: Names
    ours: Names
    """The readings that it rests on which are this binding's, and not in Jakarta's text."""
    judges_history: bool = False
    assumes: tuple[str, ...] = ()
    waived: Names = frozenset()
    """The rules and readings whose own demands are not judged."""


def expectation_of(case: QueryCase) -> QueryExpectation:
    try:
        return _Model(case).expectation()
    except UnicodeError:
        raise Undecided("a text is not Unicode") from None


def has_syntax(values: tuple[Value, ...]) -> bool:
    is_token = any(it.kind in ("map", "record") and not it.items for it in parts_of(*values))
    return is_token or any(map(PARAMETER_SYNTAX.search, texts_of(*values)))


def bytes_in(query: Query) -> int:
    """What it adds to a history."""
    own = len((query.text or "").encode()) + len(query.reply.encode())
    return own + bytes_of(*query.parameters)


def repeats_of(query: Query) -> Iterator[Query]:
    if query.times == 1:
        yield query
        return
    require(isinstance(query.prompt, str) and query.times > 1, "it can't be repeated")
    for number in map(str, range(FIRST_NUMBER, FIRST_NUMBER + query.times)):
        prompt, reply = (it.replace("#", number) for it in (str(query.prompt), query.reply))
        yield replace(query, prompt=prompt, reply=reply, times=1)


class _Model:
    def __init__(self, case: QueryCase) -> None:
        self.case, self.types = case, validity.declared(case.types)
        self.rules, self.ours = set(case.assumes), set(case.assumes)

    def expectation(self) -> QueryExpectation:
        case, turns = self.case, []
        require(set(case.assumes) <= _SHOULDS, "it assumes what is no SHOULD rule of the facade")
        require(case.sessions and all(it.queries for it in case.sessions), "it has no query")
        judges_history, marks = case.judges_history or case.has_workflow, self._marks()
        for number, session in enumerate(case.sessions):
            require(0 <= session.runtime < len(case.models), "there is no such runtime")
            require(sum(it.times for it in session.queries) <= sizes.STEPS, "too many exchanges")
            queries = [each for it in session.queries for each in repeats_of(it)]
            if session.is_workflow:
                self._workflow(queries)
            elif judges_history:
                self._leans_on("CONV-05", ours="no history outside a workflow")
            for query in queries:
                turn = self._turn(query, has_model=case.models[session.runtime] != "absent")
                if query.facade == "kept":
                    earlier = (it for it in case.sessions[:number] if it.is_workflow)
                    require(any(earlier), "a facade is kept from an earlier workflow")
                    turn = Turn("open", "CONV-06")
                self.rules.add(turn.rule)
                workflow = number if session.is_workflow else None
                mark = query.mark if query.mark in marks else ""
                turns.append(replace(turn, workflow=workflow, mark=mark))
        rules, ours = frozenset(self.rules), frozenset(self.ours)
        return QueryExpectation(tuple(turns), rules, ours, judges_history, case.assumes)

    def _leans_on(self, *rules: str, ours: str = "") -> None:
        self.rules.update(rules)
        self.ours.update([ours] if ours else [])

    def _marks(self) -> set[str]:
        """Those that no query with another mark could bring into a request."""
        marks = {query.mark for query in self.case.queries} - {""}
        for query in self.case.queries if marks else ():
            texts = [query.text or "", query.reply, *texts_of(*query.parameters)]
            marks -= {it for it in marks if it != query.mark and any(it in text for text in texts)}
        return marks

    def _workflow(self, queries: list[Query]) -> None:
        places = [PHASES.index(it.phase) for it in queries]
        require(places == sorted(places), "the queries are not in the order of their phases")
        require(sum(map(bytes_in, queries)) <= sizes.TEXT, "too much text in a history")
        self._leans_on("CONV-01", "CONV-02", ours=REPLAY)
        if any(TOKEN in it.reply or has_syntax(it.parameters) for it in queries[:-1]):
            self._leans_on("CONV-07", ours="CONV-07")

    def _turn(self, query: Query, has_model: bool) -> Turn:
        if query.unwrap:
            is_related = query.unwrap in ("own", "base", "virtual-base", "object")
            require(has_model or not is_related, "there is no model to unwrap")
            self._leans_on(ours="what unwrap gives" * is_related)
            return Turn("unwraps" if is_related else "refused", "RPL-07")
        self._leans_on("PH-01", *["RPL-03"] * bool(query.result))
        if query.is_awaited:
            self._leans_on("ASY-02", ours="ASY-02")
        if rule := self._refusal(query):
            require(has_model, "either error may come first")
            self._leans_on("PH-11")
            return Turn("refused", rule)
        pieces, values = tuple(str(query.text).split(TOKEN)), query.parameters
        turn = Turn(
            *self._outcome(query, has_model),
            pieces=pieces if has_model else (),
            values=() if query.has_context else values,
            context=values[0] if query.has_context else None,
            reply=query.reply,
            is_typed=bool(query.result),
            is_awaited=query.is_awaited,
            may_be_refused=self._may_be_refused(values),
            has_cause=bool(query.failure and has_model and "RPL-08" in self.case.assumes),
        )
        if turn.context:
            self._leans_on("PH-05", ours=ARRIVAL)
        self._leans_on(ours=SHAPE * turn.is_typed)
        self._leans_on(ours="a blank prompt is valid" * (not str(query.text).strip()))
        return turn

    def _refusal(self, query: Query) -> str:
        text, values = query.text, query.parameters
        prompt = (query.prompt,) if isinstance(query.prompt, Value) else ()
        validity.require_parameters((*prompt, *values), self.types)
        if query.is_read:
            validity.require_type(query.result, self.types)
            core = core_of(query.result)
            is_listed = core in ("integer", "number", "boolean", *self.types)
            require(is_listed and "?" not in query.result, "RPL-02 does not list the result type")
        if text is None:
            return "PH-10"
        tokens, kinds = text.count(TOKEN), {it.kind for it in parts_of(*values)}
        require(tokens <= sizes.TOKENS, "too many tokens")
        require(max(len(text.encode()), len(query.reply.encode())) <= sizes.TEXT, "too much text")
        self._leans_on(*["PH-02", "PH-07"] * bool(values), *["PH-08"] * bool(kinds - PLAIN))
        self._leans_on(*["PH-03"] * bool(PROMPT_SYNTAX.search(text.replace(TOKEN, ""))))
        if has_syntax(values):
            self._leans_on("PH-09", ours="PH-09")
        if tokens != len(values) and not query.has_context:
            return "PH-04" if tokens else "PH-06"
        if kinds & {"opaque", "cycle"}:
            self._leans_on(ours="a cycle is refused" * ("cycle" in kinds))
            self._leans_on(ours="a context is written" * query.has_context)
            return "PH-10"
        return "RPL-06" if query.result == "null" else ""

    def _may_be_refused(self, values: tuple[Value, ...]) -> bool:
        """Also notes what the writing of these values rests on."""
        parts = parts_of(*values)
        kinds = {it.kind for it in parts}
        numbers = {it.text for it in parts if it.kind in ("number", "decimal")}
        is_not_finite = not numbers.isdisjoint(_NOT_FINITE)
        require(not kinds & {"bytes", "path"}, "how bytes and paths are written is left open")
        require(not any(re.search("N|I", it) for it in numbers), "a Decimal is not finite")
        require("null" not in kinds or "PH-12" in self.case.assumes, "null needs PH-12")
        require(not is_not_finite or "PH-14" in self.case.assumes, "NaN and infinity need PH-14")
        self.ours.update(portability.of_written(parts, self.types))
        return is_not_finite or any(it.kind == "null" for it in values)

    def _outcome(
        self, query: Query, has_model: bool
    ) -> tuple[Literal["returns", "fails"], str, Value | None]:
        if query.failure or not has_model:
            self._leans_on(ours="having no model" * (not has_model))
            return "fails", "RPL-05", None
        if not query.is_read:
            self._leans_on(ours="text for a result type of string" * bool(query.result))
            self._leans_on(ours="a blank reply is no failure" * (not query.reply.strip()))
            return "returns", "RPL-01", value_of(query.reply)
        self._leans_on("RPL-02", "RPL-04")
        try:
            result = read(query.reply, query.result, self.types, self.case.assumes)
        except Unreadable:
            self.ours.update(portability.of_unreadable(query, self.types))
            return "fails", "RPL-04", None
        validity.require_sizes(result)
        self.ours.update(portability.of_read(parts_of(result)))
        return "returns", "RPL-02", result
