"""What `deploy` asks of a class as a whole: its scope, its constructor, its being an agent."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Agent,
    Bean,
    Class,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    handler,
    observer,
    optional,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._heirs import ON_TWO_RUNTIMES, base, heir
from agentic_tck.suites.deployment._twins import (
    IS_AGENT,
    LEDGER_BEANS,
    LEDGERS,
    Piece,
    Twins,
    however_deployed,
    twins,
)

OTHER: dict[Scope, Scope] = {"workflow": "application", "application": "workflow"}
SCOPES = list(OTHER)
DECLARES = {"declared": ("workflow",), "by-default": ()}
USES_LEDGER = (trigger(), action("Ledger"))


def needy(*needs: Parameter | str, **more: Any) -> Agent:
    parameters = (Parameter(it) if isinstance(it, str) else it for it in needs)
    return agent(trigger(), needs=tuple(parameters), **more)


def bean(name: str, scope: Scope, *needs: str, **more: Any) -> list[Piece]:
    """A deployed class. Its needs are quoted, so that they may be classes that come later."""
    parameters = tuple(Parameter(it, spelling="quoted") for it in needs)
    more.setdefault("declares", (scope,))
    return [Class(name, needs=parameters, **more), Bean(name, scope)]


@case("DEP-08", upper=SCOPES, is_above={"agent-above": False, "agent-below": True})
def an_agent_with_both_scopes(upper: Scope, is_above: bool) -> Twins:
    valid = agent(trigger(), scope=upper, declares=(upper,), scope_is_above=is_above)
    return twins(valid=valid, flawed=replace(valid, declares=(upper, OTHER[upper])))


@case("DEP-08", upper=SCOPES)
def a_bean_with_both_scopes(upper: Scope) -> Twins:
    flawed = bean("Ledger", upper, declares=(upper, OTHER[upper]))
    return twins(*USES_LEDGER, valid=bean("Ledger", upper), flawed=flawed)


@case("DEP-08", inherited=SCOPES)
def the_scope_of_a_base_does_not_count(inherited: Scope) -> WorkflowCase:
    ledger = bean("Ledger", OTHER[inherited], bases=("Book",))
    return workflow(*USES_LEDGER, Class("Book", declares=(inherited,)), *ledger)


@case("DEP-09", ledger=LEDGER_BEANS)
def an_agent_needs_its_bean(ledger: Bean) -> Twins:
    return twins(*LEDGERS, needy("Ledger"), valid=ledger, flawed=Bean("Book", "workflow"))


@case("DEP-09", needed={"the-event": "Ping", "builtin": "str"})
def a_constructor_parameter_with_no_source(needed: str) -> Twins:
    valid = needy(FACADE, Parameter(needed, has_default=True))
    return twins(valid=valid, flawed=needy(FACADE, needed))


@case("DEP-09", circumstance=("application-scoped", "inherited", "second-attempt"))
def a_needy_constructor_however_deployed(circumstance: str) -> Twins:
    return however_deployed(circumstance, needy(optional("Note")), needy("Note"))


@case("DEP-09", scope=SCOPES, asked_for={"asked-for": "Ledger", "idle": "Ping"})
def a_bean_needs_its_bean(scope: Scope, asked_for: str) -> Twins:
    pen, deployed = bean("Pen", "application")  # a scope on a class does not deploy it
    return twins(trigger(), action(asked_for), pen, *bean("Ledger", scope, "Pen"), valid=deployed)


@case("DEP-09")
def a_dataclass_needs_its_field() -> Twins:
    ledger = Class("Ledger", needs=(Parameter("Note"),), injection="field")
    return twins(*USES_LEDGER, ledger, Bean("Ledger", "workflow"), valid=Bean("Note", "workflow"))


@case("DEP-09")
def a_ready_instance_needs_nothing() -> Twins:
    ledger, its_class = bean("Ledger", "workflow", "Note", declares=())
    return twins(*USES_LEDGER, ledger, valid=Bean("Ledger"), flawed=its_class)


@case("DEP-09")
def a_bean_of_another_runtime_does_not_count() -> WorkflowCase:
    return workflow(needy("Note"), Bean("Note", runtimes=(0,)), *ON_TWO_RUNTIMES)


@case("DEP-09", scope=SCOPES, length=(1, 2, 3))
def a_cycle_of_constructors(scope: Scope, length: int) -> Twins:
    names = ["Ledger", "Pen", "Ink"][:length]
    chain = (it for name, need in pairwise(names) for it in bean(name, scope, need))
    valid, flawed = (bean(names[-1], scope, it) for it in ("Desk", "Ledger"))
    return twins(*USES_LEDGER, *chain, *bean("Desk", scope), valid=valid, flawed=flawed)


@case("DEP-09", asked_for={"behind-a-bean": "Ledger", "idle": "Ping"})
def a_cycle_away_from_the_agent(asked_for: str) -> Twins:
    return twins(
        trigger(),
        action(asked_for),
        *bean("Desk", "workflow"),
        *bean("Ledger", "workflow", "Desk", "Pen"),
        *bean("Pen", "workflow", "Desk", "Ink"),
        valid=bean("Ink", "workflow", "Desk"),  # three paths to `Desk` are no cycle
        flawed=bean("Ink", "workflow", "Desk", "Pen"),
    )


@case("DEP-09")
def a_cycle_through_a_base_class() -> Twins:
    valid, flawed = (bean("Quill", "workflow", *it, bases=("Pen",)) for it in ([], ["Ledger"]))
    ledger = bean("Ledger", "workflow", "Pen")
    return twins(*USES_LEDGER, Class("Pen"), *ledger, valid=valid, flawed=flawed)


@case("DEP-12", declares=DECLARES)
def an_observer_on_a_workflow_scoped_agent(declares: tuple[Scope, ...]) -> Twins:
    valid = agent(trigger(), observer("Pong"), scope="application")
    flawed = replace(valid, scope="workflow", declares=declares)
    return twins(valid=valid, flawed=flawed, assumes=("DEP-12",))


@case("DEP-12")
def an_observer_from_an_application_scoped_base() -> Twins:
    shared = base(trigger(), observer("Pong"), is_agent=True, scope="application")
    return twins(shared, valid=heir(scope="application"), flawed=heir(), assumes=("DEP-12",))


@case("DEP-13", declares=DECLARES)
def an_agent_would_outlive_its_bean(declares: tuple[Scope, ...]) -> Twins:
    valid, flawed = bean("Ledger", "application"), bean("Ledger", "workflow", declares=declares)
    shared = needy("Ledger", scope="application")
    return twins(shared, valid=valid, flawed=flawed, assumes=("DEP-13",))


@case("DEP-13", needed={"by-class": "Quill", "by-base": "Pen"})
def a_bean_would_outlive_its_bean(needed: str) -> Twins:
    ledger = bean("Ledger", "application", EVENTS, needed)
    flawed, valid = (bean("Quill", it, bases=("Pen",)) for it in SCOPES)
    return twins(
        *USES_LEDGER, Class("Pen"), *ledger, valid=valid, flawed=flawed, assumes=("DEP-13",)
    )


@case("DEP-13")
def a_ready_instance_is_not_outlived() -> Twins:
    shared, flawed = needy("Ledger", scope="application"), Bean("Ledger", "workflow")
    return twins(shared, valid=Bean("Ledger"), flawed=flawed, assumes=("DEP-13",))


@case("DEP-13")
def a_phase_may_take_what_the_constructor_may_not() -> Twins:
    valid = agent(trigger("Ledger"), scope="application")
    flawed = replace(valid, needs=(Parameter("Ledger"),))
    return twins(Bean("Ledger", "workflow"), valid=valid, flawed=flawed, assumes=("DEP-13",))


def unmarked(it: Agent) -> Agent:
    """Without `agent`, and deployed all the same."""
    return replace(it, is_agent=False, runtimes=(0,))


@case("DEP-15", scope={"no-scope": "workflow", "application": "application"})
def agent_is_left_off(scope: Scope) -> Twins:
    valid = agent(trigger(), scope=scope)
    return twins(valid=valid, flawed=unmarked(valid), assumes=("DEP-15",))


@case("DEP-15", is_agent=IS_AGENT)
def agent_is_left_off_a_subclass(is_agent: bool) -> Twins:
    inherited = base(trigger(), is_agent=is_agent)
    return twins(inherited, valid=heir(), flawed=unmarked(heir()), assumes=("DEP-15",))


@case("DEP-15", work={"action": action(), "handler": handler()})
def a_bean_with_a_phase(work: Phase) -> Twins:
    valid, flawed = Bean("Ledger", "workflow"), unmarked(agent(work, name="Clerk"))
    return twins(agent(trigger()), valid=valid, flawed=flawed, assumes=("DEP-15",))


@case("DEP-09", fallback=("optional", "has_default"))
def a_fallback_does_not_break_a_cycle(fallback: str) -> Twins:
    more: dict[str, Any] = {fallback: True}
    ledger = Class("Ledger", needs=(Parameter("Pen", spelling="quoted", **more),))
    valid, flawed = bean("Pen", "workflow"), bean("Pen", "workflow", "Ledger")
    return twins(*USES_LEDGER, ledger, Bean("Ledger", "workflow"), valid=valid, flawed=flawed)
