"""Phases that come from base classes, and overrides of them."""

from dataclasses import replace

from agentic_tck._cases.workflows.form import Agent, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    outcome,
    phase,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import Cases, case
from agentic_tck.suites._heirs import ON_TWO_RUNTIMES, base, heir

# The steps have an order, since the order between a base and its subclass is only a SHOULD.
PHASES = {
    it.kind: it
    for it in (trigger(), decision(order=1), action(raising(), order=2), handler(), outcome())
}


def middle(*phases: Phase, name: str = "Middle") -> Agent:
    return base(*phases, name=name, bases=("Base",))


def override(new: Phase) -> Phase:
    return replace(new, name=f"new_{new.name}", method=new.name)


def removal(name: str, *parameters: str) -> Phase:
    return phase("plain", f"plain_{name}", *parameters, method=name)


def actions(*names: str, order: int | None = None) -> list[Phase]:
    return [action(name=name, order=order) for name in names]


@case("FLOW-07", inherited=PHASES)
def phase_of_a_plain_base_belongs_to_the_agent(inherited: Phase) -> WorkflowCase:
    return workflow(base(inherited), heir(*(it for it in PHASES.values() if it != inherited)))


@case("FLOW-07", is_agent={"plain": False, "agent": True})
def phases_of_a_distant_base_belong_to_the_agent(is_agent: bool) -> WorkflowCase:
    return workflow(base(*PHASES.values(), is_agent=is_agent), middle(), heir(of="Middle"))


@case("FLOW-07")
def phases_of_a_diamond_run_once_each() -> WorkflowCase:
    return workflow(
        base(trigger(), action(name="shared", order=1)),
        middle(action(name="left", order=2), name="Left"),
        middle(action(name="right", order=3), outcome(), name="Right"),
        agent(action(name="own", order=4), bases=("Left", "Right")),
    )


@case("FLOW-07", is_apart={"apart": True, "together": False})
def subclass_leaves_its_base_as_it_was(is_apart: bool) -> WorkflowCase:
    return workflow(
        agent(trigger(), action(), name="Base", runtimes=(1,) if is_apart else None),
        heir(removal("act"), action(name="extra"), outcome(), runtimes=(0,) if is_apart else None),
        *ON_TWO_RUNTIMES * is_apart,
    )


@case("FLOW-07")
def handler_of_a_subclass_does_not_serve_its_base() -> WorkflowCase:
    failing = agent(trigger(raising()), name="Base", runtimes=(1,))
    return workflow(failing, heir(handler(), runtimes=(0,)), *ON_TWO_RUNTIMES)


@case("FLOW-08", removed={"decision": "decide", "action": "act", "outcome": "finish"})
def plain_override_removes_the_phase(removed: str) -> WorkflowCase:
    return workflow(base(*PHASES.values(), is_agent=True), heir(removal(removed)))


@case("FLOW-08")
def plain_override_removes_a_handler() -> WorkflowCase:
    return workflow(base(*PHASES.values(), is_agent=True), heir(removal("recover", "Trouble")))


@case("FLOW-08")
def removed_trigger_and_outcome_make_room_for_others() -> WorkflowCase:
    own = removal("start", "Ping"), removal("finish"), trigger(name="begin"), outcome(name="end")
    return workflow(base(trigger(), outcome(), is_agent=True), heir(*own))


@case(
    "FLOW-08",
    heirs={
        "middle": [middle(removal("act")), heir(of="Middle")],
        "mixin": [base(removal("act"), name="Mixin"), agent(bases=("Mixin", "Base"))],
    },
)
def override_in_another_base_removes_the_phase(heirs: list[Agent]) -> WorkflowCase:
    return workflow(base(trigger(), action(), outcome()), *heirs)


@case("FLOW-08")
def removed_phase_can_be_declared_again() -> WorkflowCase:
    again = heir(override(action()), of="Middle")
    return workflow(base(trigger(), action()), middle(removal("act")), again)


@case("FLOW-08", replaced=PHASES)
def decorated_override_replaces_the_phase(replaced: Phase) -> WorkflowCase:
    return workflow(base(*PHASES.values(), is_agent=True), heir(override(replaced)))


@case("FLOW-08")
def override_brings_its_own_kind() -> WorkflowCase:
    stop = override(decision(returning(False), name="act"))
    return workflow(base(trigger(), action(), outcome(), is_agent=True), heir(stop))


@case("FLOW-08")
def override_brings_its_own_order_and_parameters() -> WorkflowCase:
    return workflow(
        base(trigger(), action(priority=1), action(name="fixed", order=2), is_agent=True),
        heir(override(action("Ping", order=3))),
    )


@case("FLOW-08", old=["order", "priority"], new=["order", "priority"])
def override_inherits_no_rank(old: str, new: str) -> Cases:
    def ranked(how: str, rank: int) -> Phase:
        return action(order=rank) if how == "order" else action(priority=rank)

    fixed = action(name="fixed", order=0)
    return [
        workflow(base(trigger(), ranked(old, it), fixed), heir(override(ranked(new, -it))))
        for it in (1, -1)
    ]


@case("FLOW-11")
def inherited_steps_run_first() -> WorkflowCase:
    return workflow(
        base(trigger(), *actions("plum", "fig")),
        middle(decision(name="lime")),
        heir(*actions("pear", "apple"), of="Middle"),
        assumes=("FLOW-11",),
    )


@case("FLOW-11", overridden=["plum", "fig", "lime"])
def override_keeps_the_place_of_its_base(overridden: str) -> WorkflowCase:
    sample = heir(action(name="apple"), override(action(name=overridden)))
    return workflow(base(trigger(), *actions("plum", "fig", "lime")), sample, assumes=("FLOW-11",))


@case("FLOW-11")
def a_plain_method_of_a_base_holds_no_place() -> WorkflowCase:
    sample = heir(trigger(), action(name="own"))
    return workflow(base(removal("own"), action()), sample, assumes=("FLOW-11",))


@case("FLOW-11")
def equal_orders_run_as_declared() -> WorkflowCase:
    tied = action(name="plum", order=1), decision(name="fig", priority=1), action(order=1)
    return workflow(trigger(), action(name="last", order=2), *tied, assumes=("FLOW-11",))


@case("FLOW-11")
def equal_orders_run_inherited_first() -> WorkflowCase:
    plum, fig, apple = actions("plum", "fig", "apple", order=1)
    return workflow(base(trigger(), plum, fig), heir(apple, override(plum)), assumes=("FLOW-11",))
