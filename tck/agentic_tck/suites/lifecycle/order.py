"""Which methods run, and in what order."""

from collections.abc import Sequence
from itertools import permutations, product

from agentic_tck._checking.samples import Note, Ping, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    Meeting,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._lifecycle import FINISH, START, agent_class, calls_in, method
from agentic_tck.suites._scopes import expect_in_any_order

_NAMES = ("apple", "berry", "cherry")


def _expect_steps(steps: Sequence[str], expected: Sequence[str]) -> None:
    """Twice, since an engine may use up or reorder its list of steps as it runs them."""
    calls_in(agent_class(START, *steps), workflows=2).expect(*["start", *expected] * 2)


@check("FLOW-01", layout={"-".join(p): p for p in permutations(["trigger", "action", "outcome"])})
def trigger_first_and_outcome_last(layout: Sequence[str]) -> None:
    methods = {"trigger": START, "action": method("act", "action"), "outcome": FINISH}
    source = agent_class(*(methods[phase] for phase in layout))
    calls_in(source, workflows=2).expect("start", "act", "finish", "start", "act", "finish")


@check("FLOW-01")
def no_order_passes_the_trigger_or_the_outcome() -> None:
    earliest = method("earliest", "decision(order=-2147483648)")
    latest = method("latest", "action(order=2147483647)")
    source = agent_class(FINISH, earliest, latest, START)
    calls_in(source).expect("start", "earliest", "latest", "finish")


@check(
    "FLOW-02",
    kinds={
        "-".join(kinds) or "no-step": kinds
        for count in range(3)
        for kinds in product(["decision", "action"], repeat=count)
    }
    | {"forty-steps": ("decision", "action", "action", "decision") * 10},
    has_outcome={"outcome": True, "no-outcome": False},
)
def every_mix_of_steps_runs(kinds: Sequence[str], has_outcome: bool) -> None:
    steps = {f"step_{number}": kind for number, kind in enumerate(kinds, 1)}
    methods = [START, *(method(name, kind) for name, kind in steps.items())]
    trace = calls_in(agent_class(*methods, *[FINISH] * has_outcome))
    expect_in_any_order(trace.names, ["start", *steps, *["finish"] * has_outcome], "the calls")


@check("FLOW-02")
def step_runs_whatever_the_state_holds() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> Note:
            return Note()

        @impl.action
        def makes_what_is_there(self) -> Note:
            trace()
            return Note()

        @impl.decision
        def asks_for_what_is_not(self, receipt: Receipt | None) -> bool:
            trace()
            return True

        @impl.action
        def makes_what_none_asks_for(self) -> int:
            trace()
            return 1

        @impl.outcome
        def finish(self, note: Note) -> None: ...

    fire(Sample)
    expected = ["makes_what_is_there", "asks_for_what_is_not", "makes_what_none_asks_for"]
    expect_in_any_order(trace.names, expected, "the steps that ran")


@check("FLOW-02", kind=["decision", "action"])
def step_without_its_input_fails_and_is_not_skipped(kind: str) -> None:
    trace = Trace()
    source = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> Note | Receipt:
                return Note() if event.label == "note" else Receipt()
            @impl.{kind}
            def read(self, note: Note) -> bool:
                trace()
                return True
    """
    with program(source, trace=trace) as module:
        fire(module.Sample, event=Ping("note"))
        trace.expect("read")
        with raises(impl.ResolutionException):
            fire(module.Sample, event=Ping("receipt"))


@check("FLOW-03", names={"-".join(names): names for names in permutations(_NAMES)})
def names_do_not_order_steps(names: Sequence[str]) -> None:
    _expect_steps([method(name, "action") for name in names], names)


@check(
    "FLOW-03",
    kinds={
        "decisions": ["decision"] * 3,
        "action-first": ["action", "decision", "action"],
        "decision-first": ["decision", "action", "decision"],
    },
)
def kinds_do_not_order_steps(kinds: Sequence[str]) -> None:
    names = ["berry", "cherry", "apple"]
    _expect_steps(list(map(method, names, kinds)), names)


@check("FLOW-03")
def types_do_not_order_steps() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def read(self, note: Note | None) -> None:
            trace()

        @impl.action
        def write(self) -> Note:
            trace()
            return Note()

    fire(Sample)
    trace.expect(call("read", note=None), "write")


@check("FLOW-03")
def many_steps_keep_their_order() -> None:
    names = [f"step_{number * 7 % 24}" for number in range(24)]
    _expect_steps([method(name, "action") for name in names], names)


_NUMBERS = {"-".join(map(str, numbers)): numbers for numbers in permutations([1, 2, 3])} | {
    "zero-first": (2, 1, 0),
    "zero-between": (1, 0, -1),
    "zero-last": (0, -1, -2),
    "not-as-text": (100, 20, 3),
    "far-apart": (2**31 - 1, -(2**31), 5000),
}


def _by_number(numbers: Sequence[int]) -> list[str]:
    return [name for _, name in sorted(zip(numbers, _NAMES, strict=True))]


@check("FLOW-04", numbers=_NUMBERS)
def lowest_order_runs_first(numbers: Sequence[int]) -> None:
    kinds = ("action", "decision", "action")
    decorators = [f"{kind}(order={number})" for kind, number in zip(kinds, numbers, strict=True)]
    _expect_steps(list(map(method, _NAMES, decorators)), _by_number(numbers))


def _with_priority(name: str, number: int, step: str, place: str) -> str:
    decorators = [f"priority({number})", step]
    return method(name, *(decorators if place == "above" else reversed(decorators)))


@check(
    "FLOW-05",
    numbers={label: _NUMBERS[label] for label in ("2-3-1", "zero-between", "not-as-text")},
    place=["above", "below"],
)
def lowest_priority_runs_first(numbers: Sequence[int], place: str) -> None:
    kinds = ("action", "decision", "action")
    steps = list(map(_with_priority, _NAMES, numbers, kinds, [place] * 3))
    _expect_steps(steps, _by_number(numbers))


@check("FLOW-05", place=["above", "below"])
def priority_and_order_are_one_scale(place: str) -> None:
    steps = [
        method("fourth", "action(order=40)"),
        _with_priority("third", 30, "action", place),
        method("second", "decision(order=20)"),
        _with_priority("first", 10, "decision", place),
    ]
    _expect_steps(steps, ["first", "second", "third", "fourth"])


@check(
    "FLOW-05",
    numbers={"lower": (1, 9), "higher": (9, 1), "zero": (0, 9)},
    place=["above", "below"],
)
def priority_wins_over_order(numbers: tuple[int, int], place: str) -> None:
    priority, order = numbers
    both = _with_priority("both", priority, f"action(order={order})", place)
    other = method("other", "action(order=5)")
    if priority < order:
        _expect_steps([other, both], ["both", "other"])
    else:
        _expect_steps([both, other], ["other", "both"])


@check("FLOW-06", slow=["trigger", "action", "outcome"])
def what_follows_waits_for_a_slow_phase(slow: str) -> None:
    log: list[str] = []
    overlap = Meeting(2)

    def work(name: str) -> None:
        log.append(f"{name} begins")
        # Whatever comes next ends the wait at once, if it doesn't wait its turn.
        if name == slow or f"{slow} begins" in log:
            overlap.linger()
        log.append(f"{name} ends")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            work("trigger")

        @impl.action
        def act(self) -> None:
            work("action")

        @impl.action
        def act_again(self) -> None:
            work("second action")

        @impl.outcome
        def finish(self) -> None:
            work("outcome")

    with deployed(Sample) as runtime:
        runtime.fire(Ping())
        when_fire_returned = list(log)
    phases = ("trigger", "action", "second action", "outcome")
    expected = [f"{phase} {moment}" for phase in phases for moment in ("begins", "ends")]
    expect(when_fire_returned, expected, "the log when fire returned")


@check("FLOW-06")
def steps_of_equal_order_take_turns() -> None:
    log: list[str] = []
    overlap = Meeting(2)

    def work() -> None:
        log.append("begins")
        overlap.linger()
        log.append("ends")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action(order=1)
        def act(self) -> None:
            work()

        @impl.action(order=1)
        def act_too(self) -> None:
            work()

    fire(Sample)
    expect(log, ["begins", "ends"] * 2, "the two steps, in either order")


@check("FLOW-09")
def methods_without_a_decorator_are_never_called() -> None:
    names = ["trigger", "decision", "action", "outcome", "run", "close", "post_construct"]
    source = agent_class(
        START,
        *(method(name) for name in [*names, "pre_destroy", "_helper", "__call__"]),
        method("on_ping", parameters="event: Ping"),
        "@staticmethod\ndef static():\n    trace()",
        "@classmethod\ndef create(cls):\n    trace()",
    )
    calls_in(source).expect("start")


@check("FLOW-09")
def method_without_a_decorator_is_no_handler() -> None:
    trace, trouble = Trace(), Trouble()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()
            raise trouble

        def handle_exception(self, error: Trouble) -> None:
            trace()

    with raises(trouble):
        fire(Sample)
    trace.expect("start")


@check("FLOW-09", pattern={"private": "_{}", "mangled": "__{}", "dunder": "__{}__"})
def phase_with_an_underscore_runs(pattern: str) -> None:
    names = [pattern.format(name) for name in ("start", "decide", "act", "recover", "finish")]
    start, decide, act, recover, finish = names
    source = agent_class(
        method(start, "trigger"),
        method(decide, "decision"),
        method(act, "action", then="raise Trouble()"),
        method(recover, "handle_exception"),
        method(finish, "outcome"),
    )
    calls_in(source).expect(*names)
