"""Which phases run, and in what order."""

from collections.abc import Sequence
from itertools import permutations, product

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import Kind, Parameter, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    decision,
    handler,
    making,
    optional,
    outcome,
    phase,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case

NAMES = ("apple", "berry", "cherry")
MAKERS = (action, decision, action)
IS_BELOW = {"above": False, "below": True}
NUMBERS = {"-".join(map(str, numbers)): numbers for numbers in permutations([1, 2, 3])} | {
    "zero-first": (2, 1, 0),
    "zero-between": (1, 0, -1),
    "zero-last": (0, -1, -2),
    "not-as-text": (100, 20, 3),
    "far-apart": (2**31 - 1, -(2**31), 5000),
}


def twice(*phases: Phase) -> WorkflowCase:
    """An engine may use up or reorder its list of steps as it runs them."""
    return workflow(*phases, *pings("first", "second"))


def step(kind: str, name: str) -> Phase:
    return decision(name=name) if kind == "decision" else action(name=name)


@case(
    "FLOW-01",
    layout={
        "-".join(it.kind for it in layout): layout
        for layout in permutations([trigger(), action(), outcome()])
    },
)
def trigger_first_and_outcome_last(layout: Sequence[Phase]) -> WorkflowCase:
    return twice(*layout)


@case("FLOW-01")
def no_order_passes_the_trigger_or_the_outcome() -> WorkflowCase:
    return workflow(outcome(), decision(order=-(2**31)), action(order=2**31 - 1), trigger())


@case(
    "FLOW-02",
    kinds={
        "-".join(kinds) or "no-step": kinds
        for count in range(3)
        for kinds in product(["decision", "action"], repeat=count)
    }
    | {"forty-steps": ("decision", "action", "action", "decision") * 10},
    ending={"outcome": [outcome()], "no-outcome": []},
)
def every_mix_of_steps_runs(kinds: Sequence[str], ending: list[Phase]) -> WorkflowCase:
    return workflow(trigger(), *(step(it, f"step_{at}") for at, it in enumerate(kinds)), *ending)


@case("FLOW-02")
def hundreds_of_steps() -> WorkflowCase:
    return workflow(trigger(), *(action(name=f"step_{at}") for at in range(sizes.STEPS)))


@case("FLOW-02")
def step_runs_whatever_the_state_holds() -> WorkflowCase:
    return workflow(
        trigger(making("Note"), returns=Parameter("Note")),
        action(making("Note"), name="makes_what_is_there", returns=Parameter("Note")),
        decision(optional("Receipt"), name="asks_for_what_is_not"),
        action(returning(1), name="makes_what_none_asks_for", returns=Parameter("int")),
        outcome("Note"),
    )


@case("FLOW-02", kind=["decision", "action"])
def step_without_its_input_fails_and_is_not_skipped(kind: Kind) -> WorkflowCase:
    either = Parameter("Note", also=("Receipt",))
    start = trigger(making("Note", when="note"), making("Receipt"), returns=either)
    return workflow(start, phase(kind, "read", "Note", returning(True)), *pings("note", "receipt"))


@case("FLOW-03", names={"-".join(names): names for names in permutations(NAMES)})
def names_do_not_order_steps(names: Sequence[str]) -> WorkflowCase:
    return twice(trigger(), *(action(name=name) for name in names))


@case(
    "FLOW-03",
    kinds={
        "decisions": ["decision"] * 3,
        "action-first": ["action", "decision", "action"],
        "decision-first": ["decision", "action", "decision"],
    },
)
def kinds_do_not_order_steps(kinds: Sequence[str]) -> WorkflowCase:
    return twice(trigger(), *map(step, kinds, ["berry", "cherry", "apple"]))


@case("FLOW-03")
def types_do_not_order_steps() -> WorkflowCase:
    write = action(making("Note"), name="write", returns=Parameter("Note"))
    return workflow(trigger(), action(optional("Note"), name="read"), write)


@case("FLOW-03")
def many_steps_keep_their_order() -> WorkflowCase:
    return twice(trigger(), *(action(name=f"step_{at * 7 % 24}") for at in range(24)))


@case("FLOW-04", numbers=NUMBERS)
def lowest_order_runs_first(numbers: Sequence[int]) -> WorkflowCase:
    steps = (MAKERS[at](name=NAMES[at], order=it) for at, it in enumerate(numbers))
    return twice(trigger(), *steps)


@case(
    "FLOW-05",
    numbers={it: NUMBERS[it] for it in ("2-3-1", "zero-between", "not-as-text")},
    is_below=IS_BELOW,
)
def lowest_priority_runs_first(numbers: Sequence[int], is_below: bool) -> WorkflowCase:
    steps = (
        MAKERS[at](name=NAMES[at], priority=it, priority_is_below=is_below)
        for at, it in enumerate(numbers)
    )
    return twice(trigger(), *steps)


@case("FLOW-05", is_below=IS_BELOW)
def priority_and_order_are_one_scale(is_below: bool) -> WorkflowCase:
    return twice(
        trigger(),
        action(name="fourth", order=40),
        action(name="third", priority=30, priority_is_below=is_below),
        decision(name="second", order=20),
        decision(name="first", priority=10, priority_is_below=is_below),
    )


@case("FLOW-05", numbers={"lower": (1, 9), "higher": (9, 1), "zero": (0, 9)}, is_below=IS_BELOW)
def priority_wins_over_order(numbers: tuple[int, int], is_below: bool) -> WorkflowCase:
    priority, order = numbers
    both = action(name="both", order=order, priority=priority, priority_is_below=is_below)
    other = action(name="other", order=5)
    return twice(trigger(), *([other, both] if priority < order else [both, other]))


@case("FLOW-06")
def fire_returns_after_the_last_phase() -> WorkflowCase:
    return twice(trigger(), decision(), action(raising()), handler(), outcome())


@case("FLOW-09")
def methods_that_look_like_phases_are_never_called() -> WorkflowCase:
    alike = (phase("plain", name) for name in ("run", "_helper", "action", "outcome"))
    return workflow(trigger(), phase("plain", "on_ping", "Ping"), *alike)


@case("FLOW-09")
def method_without_a_decorator_is_no_handler() -> WorkflowCase:
    return workflow(trigger(raising()), phase("plain", "handle_exception", "Trouble"))


@case("FLOW-09", prefix={"private": "_"})
def phase_with_an_underscore_runs(prefix: str) -> WorkflowCase:
    return workflow(
        trigger(name=f"{prefix}start"),
        decision(name=f"{prefix}decide"),
        action(raising(), name=f"{prefix}act"),
        handler(name=f"{prefix}recover"),
        outcome(name=f"{prefix}finish"),
    )
