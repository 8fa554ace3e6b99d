"""Which phases an agent may have: how many of each kind, and in what order."""

from dataclasses import replace

from agentic_tck._cases.workflows.form import Interceptor, Kind, Parameter, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    agent,
    decision,
    handler,
    observer,
    outcome,
    phase,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._heirs import base, heir
from agentic_tck.suites.deployment._twins import IS_AGENT, Spelling, Twins, however_deployed, twins

NO_TRIGGER = phase("plain", "start", "Ping")
MARKS, STEPS = ("order", "priority"), ("decision", "action")
NEED_NO_ORDER = (trigger(), outcome(), handler())


@case("DEP-01", instead={"no-phase": NO_TRIGGER, "action": action("Ping")})
def no_trigger(instead: Phase) -> Twins:
    return twins(valid=trigger(), flawed=instead)


@case("DEP-01")
def an_observer_is_no_trigger() -> Twins:
    return [workflow(agent(it, scope="application")) for it in (trigger(), observer("Ping"))]


@case("DEP-01", is_agent=IS_AGENT)
def trigger_removed_by_an_override(is_agent: bool) -> Twins:
    inherited = base(trigger(name="inherited", method="start"), is_agent=is_agent)
    return twins(inherited, valid=heir(trigger()), flawed=heir(NO_TRIGGER))


@case("DEP-01", event={"same-event": "Ping", "other-event": "Pong"})
def two_triggers(event: str) -> Twins:
    second = trigger(name="restart", handles=event)
    return twins(trigger(), valid=phase("plain", "restart", event), flawed=second)


@case("DEP-01", is_agent=IS_AGENT)
def a_trigger_beside_an_inherited_one(is_agent: bool) -> Twins:
    valid, flawed = (heir(trigger(name="restart", method=it)) for it in ("start", ""))
    return twins(base(trigger(), is_agent=is_agent), valid=valid, flawed=flawed)


@case("DEP-01")
def a_trigger_from_each_of_two_bases() -> Twins:
    return [
        workflow(base(trigger()), base(it, name="Other"), agent(bases=("Base", "Other")))
        for it in (phase("plain", "restart", "Pong"), trigger(name="restart", handles="Pong"))
    ]


@case("DEP-01")
def a_trigger_inherited_along_two_paths_is_one() -> WorkflowCase:
    sides = (base(name=name, bases=("Base",)) for name in ("Left", "Right"))
    return workflow(base(trigger()), *sides, agent(bases=("Left", "Right")))


@case(
    "DEP-01",
    circumstance=(
        *("after-a-valid-agent", "before-a-valid-agent", "in-a-module"),
        *("application-scoped", "inherited", "second-attempt"),
    ),
)
def no_trigger_however_deployed(circumstance: str) -> Twins:
    return however_deployed(circumstance, agent(trigger()), agent(NO_TRIGGER))


@case("DEP-02", name={"public": "wrap_up", "private": "_wrap_up"})
def two_outcomes(name: str) -> Twins:
    return twins(trigger(), outcome(), valid=phase("plain", name), flawed=outcome(name=name))


@case("DEP-02", is_agent=IS_AGENT)
def an_outcome_beside_an_inherited_one(is_agent: bool) -> Twins:
    valid, flawed = (heir(outcome(name="wrap_up", method=it)) for it in ("finish", ""))
    return twins(base(trigger(), outcome(), is_agent=is_agent), valid=valid, flawed=flawed)


@case("DEP-03", upper=KINDS, lower=KINDS, only=lambda upper, lower: upper != lower)
def two_phase_decorators(upper: Kind, lower: Kind) -> Twins:
    # The method suits either decorator, so that having both is the only reason to refuse it.
    kept = min(upper, lower, key=KINDS.index)
    return twins(
        *[trigger()] * (kept != "trigger"),
        valid=phase(kept, "both"),
        flawed=phase(lower, "both", also=upper),
        event="Trouble" if "handler" in (upper, lower) else "Ping",
    )


@case(
    "DEP-03",
    valid={
        "interceptor": decision(interceptors=(Interceptor(is_above=True),)),
        "priority": decision(priority=1),
    },
)
def two_phase_decorators_set_apart(valid: Phase) -> Twins:
    return twins(trigger(), valid=valid, flawed=replace(valid, also="action"))


def step(number: int, mark: str = "", kind: Kind = "action") -> Phase:
    return phase(kind, f"step_{number}", returning(True), **{mark: number} if mark else {})


@case(
    "DEP-04",
    mark=MARKS,
    marked=STEPS,
    unmarked=STEPS,
    only=lambda mark, marked, unmarked: marked != unmarked,
)
def one_step_of_two_is_ordered(mark: str, marked: Kind, unmarked: Kind) -> Twins:
    first = step(1, mark, marked)
    return twins(*NEED_NO_ORDER, first, valid=step(2, mark, unmarked), flawed=step(2, "", unmarked))


@case("DEP-04", mark=MARKS)
def zero_is_an_order(mark: str) -> Twins:
    return twins(trigger(), step(0, mark), valid=step(2, mark), flawed=step(2))


@case("DEP-04", unmarked={"first": 1, "middle": 2, "last": 3})
def one_step_of_three_is_not_ordered(unmarked: int) -> Twins:
    valid = [step(1, "order"), step(2, "priority"), step(3, "order")]
    flawed = [step(at) if at == unmarked else it for at, it in enumerate(valid, 1)]
    return twins(trigger(), valid=valid, flawed=flawed)


@case("DEP-04")
def two_marks_on_one_step_do_not_cover_another() -> Twins:
    return twins(trigger(), action(order=1, priority=1), valid=step(2, "order"), flawed=step(2))


@case("DEP-04", flawed={"inherited": ("", "order"), "own": ("order", "")})
def ordered_on_one_side_of_inheritance(flawed: tuple[str, str]) -> Twins:
    return [
        workflow(base(trigger(), step(1, inherited)), heir(step(2, own)))
        for inherited, own in (("order", "order"), flawed)
    ]


@case("DEP-04", mark=MARKS)
def an_override_has_no_order_but_its_own(mark: str) -> Twins:
    inherited = base(trigger(), step(1, mark), replace(step(2, mark), method="act"))
    return [workflow(inherited, heir(replace(step(3, it), method="act"))) for it in (mark, "")]


@case("DEP-04")
def a_replaced_step_does_not_count() -> WorkflowCase:
    return workflow(base(trigger(), action()), heir(action(name="new", method="act", order=1)))


@case("DEP-14", spelling={"plain": "plain", "string": "quoted"})
def two_handlers_for_one_class(spelling: Spelling) -> Twins:
    valid, flawed = (
        handler(it, "Ping", name="last", first=Parameter(it, spelling=spelling))
        for it in ("DeepTrouble", "Trouble")
    )
    others = trigger(raising()), handler(), handler("OtherTrouble", name="between")
    return twins(*others, valid=valid, flawed=flawed, assumes=("DEP-14",))


@case("DEP-14")
def a_handler_beside_an_inherited_one() -> Twins:
    valid, flawed = (
        heir(trigger(raising()), handler(name="retry", method=it)) for it in ("recover", "")
    )
    return twins(base(handler()), valid=valid, flawed=flawed, assumes=("DEP-14",))
