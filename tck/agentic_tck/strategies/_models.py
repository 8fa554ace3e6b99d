"""A model with no script, which answers each request from the request's own schema."""

import json
import threading
import time
from collections import Counter
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from hypothesis import strategies as st
from hypothesis.control import cleanup, current_build_context, should_note
from hypothesis.reporting import report

from agentic_tck.strategies._dice import SIZE, Dice
from agentic_tck.strategies._requests import Echoes, Messages, Schema, split_schema

if TYPE_CHECKING:
    from agentic_tck.strategies._answers import Answer

Kind = Literal[
    "valid", "fenced", "failure", "empty", "prose", "cut", "mistyped", "incomplete", "out_of_bounds"
]
_KINDS: tuple[Kind, ...] = get_args(Kind)
_READABLE = _KINDS[:2]
_SCHEMAS_IN_A_ROUND = 6
_PATIENCE = 50
"""After this many requests every reply is a fresh one, so that a loop which waits for one ends."""


@dataclass(frozen=True)
class Exchange:
    messages: Messages
    schema: Schema | None
    kind: str
    text: str | None
    error: Exception | None
    value: Any
    """The reply as plain JSON data, or as text if there was no schema. None if it is unreadable."""


class _Fault(NamedTuple):
    start: int
    length: int
    kind: Kind


@dataclass(frozen=True)
class _Plan:
    """All that Hypothesis chooses for one model."""

    kinds: Sequence[Kind]
    rounds: Sequence[Sequence[bytes]]
    """A round has dice for each schema, and ends when one is asked for again. The rounds repeat,
    so that Hypothesis can drop the first ones and then the events that used them."""
    faults: Sequence[_Fault]

    def choices(self, request: int, schema: int, round: int) -> tuple[list[Kind], Dice]:
        """The kinds to try in turn, and the dice, for a request known by these three counts."""
        drawn = self.rounds[round % len(self.rounds)][schema % _SCHEMAS_IN_A_ROUND]
        dice = Dice(drawn) if request < _PATIENCE else Dice.seeded(drawn, request)
        good = [it for it in self.kinds if it in _READABLE]
        bad = [it for it in self.kinds if it not in _READABLE]
        for fault in self.faults:
            if 0 <= request - fault.start < fault.length:
                return [fault.kind, *bad, *good], dice
        return [dice.pick(good[:1] * 9 + good if good else bad), *self.kinds], dice


class FuzzedModel:
    """What `models()` gives. Pass it to `deploy`, and look at what it said afterwards."""

    def __init__(self, plan: _Plan, earlier_runs: dict[int, dict[int, "Answer"]]) -> None:
        self._plan, self._earlier_runs = plan, earlier_runs
        self._test_case = current_build_context().data
        self._lock = threading.Lock()
        self._exchanges: list[Exchange] = []
        self._schemas: dict[str, int] = {}
        self._rounds: list[set[str]] = [set()]
        self._by_prompt: Counter[tuple[str, str]] = Counter()
        self._problem: Exception | None = None
        self._is_reported = should_note()
        cleanup(self._finish)

    @property
    def exchanges(self) -> list[Exchange]:
        """Each request so far with its reply, in the order in which they came."""
        with self._lock:
            return list(self._exchanges)

    def values(self, title: str | type | None = None) -> list[Any]:
        """The readable replies as plain data: all, or those for the result type of this name."""
        from agentic_tck.strategies._answers import title_of

        name = title.__name__ if isinstance(title, type) else title
        return [
            it.value
            for it in self.exchanges
            if it.kind in _READABLE or it.value is not None
            if name is None or name == (title_of(it.schema) if it.schema is not None else "str")
        ]

    @property
    def script(self) -> str:
        """Python source for a model that says the same again."""
        lines = (repr(it.error or it.text) for it in self.exchanges)
        return f"ScriptedModel({', '.join(lines)})"

    def complete(self, messages: Messages, *, schema: Schema | None = None) -> str:
        messages = [dict(it) for it in messages]
        if schema is None:
            schema = split_schema(messages[-1]["content"])[1]
        with self._lock:
            kind, said, value = self._answer(messages, schema)
            text, error = (said, None) if isinstance(said, str) else (None, said())
            exchange = Exchange(messages, deepcopy(schema), kind, text, error, deepcopy(value))
            self._exchanges.append(exchange)
        if error:
            raise error
        return str(text)

    async def acomplete(self, messages: Messages, *, schema: Schema | None = None) -> str:
        return self.complete(messages, schema=schema)

    def __repr__(self) -> str:
        return self.script if self._exchanges else "FuzzedModel(...)"

    def _answer(self, messages: Messages, schema: Schema | None) -> "Answer":
        from agentic_tck.strategies._answers import answer

        key = json.dumps(schema, sort_keys=True)
        prompt = key, messages[-1]["content"]
        place = self._schemas.setdefault(key, len(self._schemas))
        if key in self._rounds[-1]:
            self._rounds.append(set())
        self._rounds[-1].add(key)
        self._by_prompt[prompt] += 1
        # Threads may come in another order when Hypothesis runs a test case again. Each prompt
        # then gets the reply that it got the first time.
        said = self._earlier_runs.setdefault(hash(repr(self._test_case.choices)), {})
        request = hash((prompt, self._by_prompt[prompt]))
        if request not in said:
            kinds, dice = self._plan.choices(len(self._exchanges), place, len(self._rounds) - 1)
            start = time.perf_counter()
            try:
                said[request] = answer(kinds, schema, dice, Echoes(messages))
            except Exception as error:
                self._problem = ValueError(f"models() can't answer the schema {key}: {error}")
                raise self._problem from error
            finally:
                # A pattern's first values are slow to make, which is no part of a test's deadline.
                name = f"generate:reply {len(self._exchanges)} of model {id(self)}"
                self._test_case.draw_times[name] = time.perf_counter() - start
        return said[request]

    def _finish(self) -> None:
        if self._is_reported:
            report(f"The model's replies: {self.script}")
        if self._problem:  # the facade took it for a failure of the model
            raise self._problem


def models(*, kinds: Collection[Kind] = _KINDS) -> st.SearchStrategy[FuzzedModel]:
    """Models that answer any request: mostly with valid edge values, at times badly."""
    if not kinds or not set(kinds) <= set(_KINDS):
        raise ValueError(f"kinds must be a list of some of {', '.join(_KINDS)}, not {kinds!r}")
    import_module("agentic_tck.strategies._answers")  # slow, so neither earlier nor in a test
    return _models([it for it in _KINDS if it in kinds], {})


_ROUNDS = st.lists(
    st.tuples(*[st.binary(min_size=SIZE, max_size=SIZE)] * _SCHEMAS_IN_A_ROUND), min_size=1
)
_FAULT_COUNTS = st.sampled_from([0] * 10 + [1] * 8 + [2, 3])
_STARTS = st.sampled_from([0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7])
_LENGTHS = st.sampled_from([1] * 6 + [2, 3, _PATIENCE])


def _leave_blanks() -> None:
    """Hypothesis follows an example with variants, each with a part copied over a like part, until
    that changes nothing. Four runs in five would so repeat the replies of another. Two sets of
    like parts that hold no choice keep the variants few.
    """
    test_case = current_build_context().data
    for label in range(150):
        test_case.start_span(label)
        test_case.stop_span()


@st.composite
def _models(
    draw: st.DrawFn, kinds: list[Kind], earlier_runs: dict[int, dict[int, "Answer"]]
) -> FuzzedModel:
    bad = [it for it in kinds if it == "failure"] * 2 + [it for it in kinds if it not in _READABLE]
    _leave_blanks()
    faults = [
        _Fault(draw(_STARTS), draw(_LENGTHS), draw(st.sampled_from(bad)))
        for _ in range(draw(_FAULT_COUNTS) if bad else 0)
    ]
    rounds = draw(_ROUNDS)
    _leave_blanks()
    return FuzzedModel(_Plan(kinds, rounds, faults), earlier_runs)
