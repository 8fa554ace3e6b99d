"""Keeps one fault of a facade from failing the rules that it keeps.

Each probe is also a stored case of its rule. So only a facade that fails that rule is eased, and
any other is held to the whole of every case.
"""

from collections.abc import Callable
from dataclasses import replace

from agentic_tck._cases.queries.comparing import Seen, compare
from agentic_tck._cases.queries.form import QueryCase, Value
from agentic_tck._cases.queries.model import QueryExpectation, Turn, expectation_of
from agentic_tck._cases.queries.samples import OPAQUE, ask, outside, reading, workflow, writing
from agentic_tck._cases.queries.values import PLAIN, parts_of, python_of

_MISCOUNTED = tuple(outside(ask("Rate it."), ask("Rate {}.", *it)) for it in ([7, 7], []))
PROBES: dict[str, tuple[QueryCase, ...]] = {
    "PH-04": _MISCOUNTED,
    "PH-05": (outside(ask("Rate this.", 4711)),),
    "PH-06": (outside(ask("Rate these.", 7, 8)),),
    "PH-07": (outside(writing("plum")), outside(writing(["plum"]))),
    "PH-10": (outside(writing(OPAQUE)), outside(ask(None))),
    "PH-11": _MISCOUNTED,
    "RPL-02": (outside(reading('{"count": 6}', "Crate")),),
    "RPL-04": (outside(reading("I cannot say.", "Crate")),),
    "RPL-05": (outside(ask("Rate it.", failure="Trouble")),),
    "RPL-06": (outside(reading("null", "null")),),
    "CONV-01": (workflow(ask("Rate it."), ask("Why?")),),
    "CONV-05": (outside(ask("Rate it."), ask("Why?"), judges_history=True),),
}
_RESTS_ON = {"RPL-08": "RPL-05"}
"""With no `LLMException` there is none to hold a cause, so nothing would be left to judge."""
_Writer = Callable[[object], str | None]


def _to_string(it: object) -> str | None:
    """What Java's `toString` gives, where that is known. A tuple is an array there."""
    if isinstance(it, str | int):
        return str(it).lower() if isinstance(it, bool) else str(it)
    if not isinstance(it, list | dict):
        return None
    parts = [_to_string(part) for part in (it.values() if isinstance(it, dict) else it)]
    if None in parts:
        return None
    if isinstance(it, dict):
        return f"{{{', '.join(map('{}={}'.format, it, parts))}}}"
    return f"[{', '.join(map(str, parts))}]"


_WRITERS: tuple[_Writer, ...] = (str, repr, _to_string)


def eased(
    expectation: QueryExpectation, rule: str, observe: Callable[[QueryCase], Seen | None]
) -> QueryExpectation:
    """Without the demands of each rule, other than `rule`, whose probe the facade fails."""

    def fails(probe: QueryCase, its_rule: str) -> bool:
        observation = observe(probe)
        difference = None if observation is None else compare(expectation_of(probe), observation)
        return difference is not None and difference.rule == its_rule

    others = (expectation.rules & PROBES.keys()) - {rule, _RESTS_ON.get(rule)}
    waived = {it for it in others - {"PH-07"} if any(fails(probe, it) for probe in PROBES[it])}
    turns = expectation.turns
    if "PH-07" in others:
        of_text, of_others = (_writer_in(it, observe(it)) for it in PROBES["PH-07"])
        of_others = None if rule in ("PH-12", "PH-14") else of_others  # they name the very text
        turns = tuple(_as_written(it, of_text, of_others) for it in turns)
        if of_others and rule != "PH-08":
            turns = tuple(map(_without_unknown_text, turns))
    return replace(expectation, turns=turns, waived=expectation.waived | waived)


def _writer_in(probe: QueryCase, observation: Seen | None) -> _Writer | None:
    """What the facade wrote the probe's parameter with, if that was not JSON."""
    if observation is None:
        return None
    expectation = expectation_of(probe)
    for writer in _WRITERS:
        turns = (_as_written(expectation.turns[0], writer, writer),)
        if not compare(replace(expectation, turns=turns), observation):
            return writer
    return None


def _as_written(turn: Turn, of_text: _Writer | None, of_others: _Writer | None) -> Turn:
    def written(value: Value) -> Value:
        writer = of_text if value.kind == "string" else of_others
        is_plain = all(it.kind in PLAIN and not it.variety for it in parts_of(value))
        text = writer(python_of(value)) if writer and is_plain else None
        return value if text is None else Value("opaque", text)

    context = turn.context and written(turn.context)
    return replace(turn, values=tuple(map(written, turn.values)), context=context)


def _without_unknown_text(turn: Turn) -> Turn:
    """Nobody can say what `str` makes of a record, so only the prompt's beginning is judged."""
    values = (*turn.values, *filter(None, [turn.context]))
    if all(it.kind in ("opaque", "string") for it in values):
        return turn
    return replace(turn, pieces=turn.pieces[:1], values=(), context=None, is_typed=True)
