"""Between two values that match, only their sources decide: not how they match, nor their past."""

from dataclasses import replace
from itertools import permutations, product
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import (
    FACADE,
    Bean,
    Class,
    Constraint,
    Event,
    Parameter,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    LATER_KINDS,
    PRODUCERS,
    action,
    agent,
    asking,
    making,
    outcome,
    producing,
    raising,
    reaching,
    trigger,
    workflow,
)
from agentic_tck._checking.agreement import expect_agreement
from agentic_tck._checking.cases import Cases, case
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Trace, check, deployed, expect_same, impl, program

_KIN = {
    "Note": Class("Note"),
    "UrgentNote": Class("UrgentNote", ("Note",)),
    "Registered": Class("Registered", virtual_bases=("Note",)),
    "Mixed": Class("Mixed", ("Receipt", "Note")),
}
"""The ways to be a note."""


def _contest(sources: str, types: tuple[str, ...], wanted: Parameter) -> WorkflowCase:
    """A value of each type, from each source. The first is labelled `first`."""
    events, steps, beans = [Event("Ping", "fired")], [], []
    for source, type, label in zip(sources.split(), types, ("first", "second"), strict=True):
        events += [Event(type, label)] * (source == "event")
        steps += [action(making(type), name=label)] * (source == "state")
        beans += [Bean(type, label=label)] * (source == "bean")
    phases, classes = (trigger(), *reversed(steps), outcome(wanted)), map(_KIN.__getitem__, types)
    return workflow(*phases, *beans, *classes, events[-1], event=events[-1].type)


@case("RES-03", sources={"state": "state state"})
@case("RES-04", sources={"state": "event state"})
@case("RES-07", sources={"event": "event bean", "state": "state bean"})
@case("RES-11", sources={"beans": "bean bean"})
def no_way_to_match_outranks_another(sources: str) -> Cases:
    return [_contest(sources, it, Parameter("Note")) for it in permutations(_KIN, 2)]


@case("RES-03", needs="validation", sources={"state": "state state"})
@case("RES-04", needs="validation", sources={"state": "event state"})
@case("RES-07", needs="validation", sources={"event": "event bean", "state": "state bean"})
@case("RES-11", needs="validation", sources={"beans": "bean bean"})
def a_constraint_picks_no_rival(sources: str) -> Cases:
    return [
        _contest(sources, (type, "UrgentNote"), Parameter("Note", constraints=(refusing,)))
        for type in ("Note", "Mixed")
        for refusing in (Constraint("not_labelled", it) for it in ("first", "second"))
    ]


@case("RES-09", needs="validation")
def a_constraint_picks_no_fallback() -> Cases:
    wanted = Parameter("Note", constraints=(Constraint("not_labelled", "first"),))
    return [
        _contest(f"{source} nowhere", ("Note", "UrgentNote"), eased)
        for source in ("event", "state", "bean")
        for eased in (replace(wanted, optional=True), replace(wanted, has_default=True))
    ]


@case("RES-11", needs="scopes", scope=["instance", "workflow", "application"])
def a_bean_in_use_is_no_better_a_candidate(scope: Any) -> Cases:
    used, ask = "PaperLedger", action("Ledger")
    agents = (
        agent(trigger(used), ask),
        agent(trigger(), action(used, "Ledger")),
        agent(trigger(), ask, needs=(Parameter(used),)),
    )
    others = Bean("Ledger", scope), Bean("CloudLedger", scope)
    return [workflow(it, Bean(used, scope), other) for it in agents for other in others]


@case("RES-05", needs="scopes", wanted={"facade": FACADE})
@case("RES-07", needs="scopes", wanted={"bean": "Note"})
@case("RES-09", needs="scopes", wanted={"none": "Receipt"})
def what_was_injected_before_outranks_no_earlier_source(wanted: str) -> Cases:
    it = Parameter(wanted, optional=wanted == "Receipt")
    later, beans = (action(making(wanted)), outcome(it)), [Bean("Note")] * (wanted == "Note")
    holder = Class("Holder", needs=(it,)), Bean("Holder", "workflow")
    cases = [
        workflow(agent(trigger(), *later, needs=(it,)), *beans),
        workflow(trigger(it), *later, *beans),
        workflow(trigger("Holder"), *later, *holder, *beans),
    ]
    fired = agent(trigger(), outcome(it), needs=(it,), event=wanted)
    return cases + [workflow(fired, *beans)] * (wanted != FACADE)


# No stored cases, since each would be varied, and they are as large as a case may be.
@check("RES-02", ways={"results": (["action"], LATER_KINDS)})
@check("DEC-05", ways={"details": (["details"], LATER_KINDS)})
@check("DEC-06", ways={"answers": (["decision"], LATER_KINDS)})
@check("EXC-08", ways={"handler": (PRODUCERS[1:], ["handler"])})
def an_early_value_outlasts_a_full_state(ways: tuple[list[str], list[Any]]) -> None:
    """Each value is asked for in one way only, so that no other parameter keeps it there."""
    classes, steps, beans = [], [], []
    asked: dict[Any, list[Parameter]] = {kind: [] for kind in ways[1]}
    for producer, kind, form in product(*ways, ["own", "base", "optional", "contested"]):
        base = f"{producer}_{kind}_{form}".title().replace("_", "")
        classes += [Class(base), Class(made := f"{base}Made", (base,))]
        steps.append(producing(producer, made))
        beans += [Bean(base)] * (form == "contested")
        asked[kind].append(Parameter(made if form == "own" else base, optional=form == "optional"))
    steps += (producing("action", name=f"more{at}") for at in range(sizes.STEPS - len(steps) - 3))
    steps += (replace(asking(kind, *it), name=f"ask_{kind}") for kind, it in asked.items())
    expect_agreement(reaching(*steps, action(raising()), *classes, *beans))


class Carrier: ...


class Courier(Carrier): ...


_PASSING_ON = """
    @impl.agent
    class Sample({base}):
        @impl.trigger
        def start(self, event: Ping): return earlier
        @impl.action
        def hide(self): return hiding
        @impl.{kind}
        def choose(self, chosen: Courier = default):
            trace(it=(it := {chosen}))
            return {returned}
        @impl.outcome
        def finish(self, it: Carrier): trace()
"""


@check("RES-02", kind=["action"], rival=["none"])
@check("RES-03", kind=["action"], rival=["state"])
@check("RES-07", kind=["action"], rival=["bean"])
@check("DEC-05", kind=["details"], rival=["state"])
@check("DEC-06", kind=["decision"], rival=["state"])
def a_value_enters_the_state_wherever_the_phase_got_it(kind: str, rival: str) -> None:
    shared = impl.application_scoped(type("Shared", (Courier,), {}))
    made = type("Made", (Courier,), {})
    beans = {"ready": (Courier(),), "workflow": (made,), "application": (shared,)}
    for origin in *beans, "default", "state", "self":
        source = _PASSING_ON.format(
            base="Carrier" * (origin == "self"),
            kind=kind.replace("details", "decision"),
            chosen="self" if origin == "self" else "chosen",
            returned="impl.Result(success=True, details=it)" if kind == "details" else "it",
        )
        names: dict[str, Any] = {
            "earlier": Courier() if origin == "state" else None,
            "hiding": Carrier() if rival == "state" else None,
            "default": Courier(),
            "Carrier": Carrier,
            "Courier": Courier,
        }
        others = *beans.get(origin, ()), *[Carrier()] * (rival == "bean")
        with (
            program(source, trace=(trace := Trace()), **names) as module,
            deployed(module.Sample, *others) as runtime,
        ):
            runtime.fire(Ping())
        expect_same(trace.only("finish", "it"), trace.only("choose", "it"), "what finish() gets")
