"""Judges an observation, which is plain JSON data in the form that docs/implementers/queries.md
gives.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from agentic_tck._cases.family import Difference
from agentic_tck._cases.queries.form import Value
from agentic_tck._cases.queries.history import History, Request, asks
from agentic_tck._cases.queries.matching import carrier_of, filled_text, holds_filled, is_filled
from agentic_tck._cases.queries.model import SHAPE, QueryExpectation, Turn
from agentic_tck._cases.queries.values import PARSERS, json_text, texts_of

Seen = Mapping[str, Any]

_RAISES = {"refused": "ValueError", "fails": "LLMException"}


@dataclass(frozen=True)
class QueryDemand:
    """Which of the demands on a query is not met."""

    kind: Literal[
        "unsent", "sent", "awaited", "last message", "beginning", "context", "letter", "mention",
        "history", "secret", "outcome", "cause",
    ]  # fmt: skip
    text: str = ""
    """The letter, or what must or must not be mentioned."""
    count: int = 0
    history: tuple[Turn | None, ...] = ()
    number: int = 0
    """Of the query, from 0."""


def compare(expectation: QueryExpectation, observation: Seen) -> Difference | None:
    judge, turns, seen = _Judge(expectation), expectation.turns, observation["turns"]
    for number, (turn, saw) in enumerate(zip(turns, seen, strict=False), 1):
        for demand, rule, expected, got, about in judge.differences(turn, saw):
            place = f"query {number} of {len(turns)}" if len(turns) > 1 else ""
            about = ", ".join(filter(None, (place, about)))
            demand = replace(demand, number=number - 1)
            return Difference(rule, expected, got, about, _stray(saw.get("raised")), demand=demand)
        judge.note(turn, saw)
    stopped = observation.get("stopped")
    if len(seen) == len(turns) and not stopped:
        return None
    turn = turns[min(len(seen), len(turns) - 1)]
    rule = "CONV-01" if any(it.workflow is not None for it in turns) else turn.rule
    if stopped and not seen:
        return Difference(rule, "no exception", _ending({"raised": stopped}), "", _stray(stopped))
    got = f"{len(seen)}, then {_ending({'raised': stopped})}" if stopped else str(len(seen))
    return Difference(rule, str(len(turns)), got, "the queries that were made", _stray(stopped))


_Found = tuple[QueryDemand, str, str, str, str]
"""The demand, its rule, what is expected, what was got, and what it is about."""
_OUTCOME = QueryDemand("outcome")


class _Judge:
    def __init__(self, expectation: QueryExpectation) -> None:
        self.expectation, self.waived = expectation, expectation.waived
        self.workflow: int | None = None
        self.history = History()
        self.failure_is_dropped = False
        self.secrets: dict[str, str] = {}
        """The marks that must not be sent, each with a rule, or "" if the place gives it."""
        self.own_marks: set[str] = set()

    def differences(self, turn: Turn, saw: Seen) -> Iterator[_Found]:
        if turn.workflow != self.workflow:
            self.workflow, self.history, self.own_marks = turn.workflow, History(), set()
            self.failure_is_dropped = False
        requests = saw.get("requests", ())
        if _raises(saw, "ValueError") and (turn.may_be_refused or turn.outcome == "refused"):
            # An `LLMException` that derives from `ValueError` is no refusal.
            if requests and "PH-11" not in self.waived and not _raises(saw, "LLMException"):
                got = transcript(requests[0]["messages"])
                yield QueryDemand("unsent"), "PH-11", "none", got, "the requests"
            return
        if turn.pieces and requests:
            # After a failure an engine may ask again, in words of its own.
            yield from self._of_request(turn, requests[-1 if turn.outcome == "returns" else 0])
        elif turn.outcome == "returns":
            got = f"none; it {_ending(saw)}"
            yield QueryDemand("sent"), turn.asking_rule, "a request to the model", got, ""
        if turn.outcome != "refused":
            yield from (it for request in requests for it in self._leaks(turn, request["messages"]))
        if turn.rule not in self.waived:
            yield from _of_outcome(turn, saw)

    def note(self, turn: Turn, saw: Seen) -> None:
        is_refused = turn.outcome == "refused" and _raises(saw, "ValueError")
        is_dropped = "raised" in saw and "CONV-08" in self.expectation.assumes
        is_dropped &= turn.workflow is not None and turn.outcome != "open"
        if turn.workflow is not None and not is_dropped and turn.rule != "RPL-07":
            self.history.turns.append(
                turn if turn.outcome == "returns" and "returned" in saw else None
            )
        self.failure_is_dropped |= is_dropped
        if turn.mark:
            self.secrets[turn.mark] = "CONV-08" if is_dropped else "PH-11" if is_refused else ""
            is_kept = turn.workflow is not None or not self.expectation.judges_history
            if is_kept and not self.secrets[turn.mark]:
                self.own_marks.add(turn.mark)

    def _of_request(self, turn: Turn, request: Seen) -> Iterator[_Found]:
        messages, rule = request["messages"], turn.asking_rule
        if turn.is_awaited and not request.get("is_awaited"):
            yield QueryDemand("awaited"), "ASY-02", "acomplete", "complete", "the model's method"
        is_loose = SHAPE in self.waived
        if is_loose and (turn.is_typed or turn.context or self.history.turns):
            if not any(holds_filled(it, turn.pieces, turn.values) for _, it in reversed(messages)):
                wanted = f"a message that holds {_filled(turn)!r}"
                yield QueryDemand("mention"), rule, wanted, transcript(messages), "the request"
        elif turn.is_typed or turn.context:
            if not asks([text for role, text in messages if role == "user"], turn):
                wanted = f"a user message that begins with {_filled(turn)!r}"
                yield QueryDemand("beginning"), rule, wanted, transcript(messages), "the request"
        else:
            role, text = messages[-1] if messages else ("", "")
            if role != "user" or not is_filled(text, turn.pieces, turn.values):
                wanted, got = f"user: {_filled(turn)!r}", transcript(messages[-1:])
                yield QueryDemand("last message"), rule, wanted, got, "the request's last message"
        context = None if "PH-05" in self.waived else turn.context
        if context and carrier_of(context, turn.pieces[0], messages) is None:
            wanted = f"{json_text(context)} after the prompt, or in a message of its own"
            yield QueryDemand("context"), rule, wanted, transcript(messages), "the request"
        if "PH-13" in self.expectation.assumes:
            yield from _of_letters([*turn.values, *filter(None, [context])], messages)
        rule = self._history_rule(turn)
        is_judged = self.expectation.judges_history and rule not in self.waived
        if is_judged and is_loose:
            for text in self.history.forgotten_in(messages):
                demand, wanted = QueryDemand("mention", text), f"a mention of {text!r}"
                yield demand, "CONV-01", wanted, transcript(messages), "the request"
        elif is_judged and not self.history.is_in(messages, turn, "PH-05" not in self.waived):
            about = "the request, system messages aside"
            demand = QueryDemand("history", history=tuple(self.history.turns))
            yield demand, rule, self.history.wording(turn), transcript(messages), about

    def _history_rule(self, turn: Turn) -> str:
        if turn.workflow is None:
            return "CONV-05"
        if self.failure_is_dropped and "CONV-01" not in self.waived:
            return "CONV-08"
        return "CONV-01" if turn.workflow == 0 or self.history.turns else "CONV-02"

    def _leaks(self, turn: Turn, messages: Request) -> Iterator[_Found]:
        """In a message of any role: history passed off as a system message is still a leak."""
        for mark in sorted(self.secrets.keys() - self.own_marks - {turn.mark}):
            rule = self.secrets[mark] or ("CONV-05" if turn.workflow is None else "CONV-02")
            if rule not in self.waived and any(mark in _unescaped(it) for _, it in messages):
                demand = QueryDemand("secret", mark)
                yield demand, rule, f"no mention of {mark!r}", transcript(messages), "the request"


def _of_letters(values: list[Value], messages: Request) -> Iterator[_Found]:
    written = "".join(texts_of(*values))
    for letter in sorted(it for it in set(written) if it.isalpha() and not it.isascii()):
        if sum(text.count(letter) for _, text in messages) < written.count(letter):
            demand = QueryDemand("letter", letter, written.count(letter))
            yield demand, "PH-13", f"each {letter} as itself", transcript(messages), "the request"


def _of_outcome(turn: Turn, saw: Seen) -> Iterator[_Found]:
    if turn.outcome in _RAISES:
        if not _raises(saw, _RAISES[turn.outcome]):
            yield _OUTCOME, turn.rule, f"raises {_RAISES[turn.outcome]}", _ending(saw), ""
        elif turn.has_cause and not any(it.get("is_the_models") for it in saw["raised"]):
            chain = " from ".join(it["text"] for it in saw["raised"])
            about = "the exception and its causes"
            yield QueryDemand("cause"), "RPL-08", "the model's own among them", chain, about
    elif turn.outcome == "unwraps":
        if saw.get("returned", {}).get("kind") != "model":
            yield _OUTCOME, turn.rule, "returns the model", _ending(saw), ""
    elif turn.result and not is_same(saw.get("returned", {}), turn.result):
        yield _OUTCOME, turn.rule, f"returns {_shown(tagged(turn.result))}", _ending(saw), ""


def tagged(value: Value) -> dict[str, Any]:
    """A returned value as an observation has it."""
    items = [tagged(item) for item in value.items]
    parts = {"text": value.text, "items": items, "keys": list(value.keys), "type": value.type}
    return {"kind": value.kind, **{name: part for name, part in parts.items() if part}}


def is_same(got: Seen, value: Value) -> bool:
    """Of the expected type at every depth: `1` is no `true`, and a map no record."""
    items, keys = got.get("items", ()), got.get("keys", ())
    shape = (got.get("kind"), got.get("type", ""), len(items), set(keys))
    if shape != (value.kind, value.type, len(value.items), set(value.keys)):
        return False
    if parse := PARSERS.get(value.kind):
        text = got.get("text", "")
        return bool(text == value.text or parse(text) == parse(value.text))
    if keys:
        items = map(dict(zip(keys, items, strict=True)).get, value.keys)
    return all(map(is_same, items, value.items))


def _shown(got: Seen) -> str:
    kind, text, type = got["kind"], got.get("text", ""), got.get("type", "")
    items, keys = [_shown(item) for item in got.get("items", ())], got.get("keys", ())
    if kind == "record":
        return f"{type}({', '.join(map('{}={}'.format, keys, items))})"
    if kind == "map":
        return f"{{{', '.join(map('{!r}: {}'.format, keys, items))}}}"
    if kind in ("list", "tuple", "set"):
        return f"{kind * (kind != 'list')}[{', '.join(items)}]"
    if kind in ("null", "boolean", "integer", "number"):
        return str(text or kind)
    others = {"string": repr(text), "enum": f"{type}.{text}", "model": "the model"}
    return others.get(kind) or (f"{kind}({text})" if text else f"an object of the class {type}")


def _raises(saw: Seen, name: str) -> bool:
    return "raised" in saw and name in saw["raised"][0]["classes"]


def _stray(chain: Sequence[Seen] | None) -> str:
    return str(chain[0].get("stray", "")) if chain else ""


def _ending(saw: Seen) -> str:
    if "raised" in saw:
        error = saw["raised"][0]
        return f"raises {error['text']}\n{error.get('origin', '')}".strip()
    return f"returns {_shown(saw['returned'])}"


def _filled(turn: Turn) -> str:
    return filled_text(turn.pieces, turn.values)


def transcript(messages: Request) -> str:
    return "\n".join(f"{role}: {text!r}" for role, text in messages) or "no messages"


def _unescaped(text: str) -> str:
    """JSON may spell any letter as an escape, which must not hide a leaked parameter."""
    return re.sub(r"(?:\\u00[0-9a-fA-F]{2})+", lambda it: str(json.loads(f'"{it[0]}"')), text)
