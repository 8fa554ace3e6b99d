"""What `deploy` warns about, each beside a twin that it is silent on."""

import warnings

import pytest

from agentic_ref import (
    DeploymentWarning,
    Result,
    action,
    agent,
    decision,
    deploy,
    handle_exception,
    trigger,
)


class Order: ...


class Rush(Order): ...


class Risk: ...


class HighRisk(Risk): ...


def warned(*components):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        deploy(*components)
    assert {(it.category, it.filename) for it in caught} <= {(DeploymentWarning, __file__)}
    return [str(it.message) for it in caught]


class Base:
    @trigger
    def start(self, order: Order):
        print(order)


def agent_with(**steps):
    return agent(type("Sample", (Base,), steps))


def step(takes=Order, gives=None, kind=action, **options):
    def method(self, it: takes) -> gives:
        return it

    return kind(method) if not options else kind(**options)(method)


@pytest.mark.parametrize("takes", [Risk, Risk | None])
def test_a_parameter_whose_only_producer_runs_later(takes):
    (text,) = warned(agent_with(pay=step(takes), assess=step(gives=HighRisk)))
    assert text.startswith("Sample.pay, parameter 'it': only Sample.assess produces a Risk")
    assert warned(agent_with(assess=step(gives=HighRisk), pay=step(takes))) == []
    assert warned(agent_with(pay=step(takes), assess=step(gives=Risk)), Risk()) == []


def test_a_condition_that_nothing_produces():
    (text,) = warned(agent_with(hold=step(when=Risk)))
    assert text.startswith("Sample.hold, when=: no earlier phase produces a Risk")
    assert warned(agent_with(assess=step(gives=Risk | None), hold=step(when=HighRisk))) == []
    assert warned(agent_with(hurry=step(when=Rush))) == []


def unannotated(self, order: Order):
    return order and Risk() or None  # noqa: RUF021


@pytest.mark.parametrize(
    "unknown", [action(unannotated), step(gives=object), step(gives=Result, kind=decision)]
)
def test_a_result_that_is_not_known_may_be_the_one(unknown):
    later = {"pay": step(Risk), "hold": step(when=Risk), "assess": step(gives=Risk)}
    assert warned(agent_with(first=unknown, **later)) == []


def test_a_handler_may_follow_any_phase():
    @handle_exception
    def mend(self, error: Exception, risk: Risk): ...

    assert warned(agent_with(mend=mend, assess=step(gives=Risk))) == []


def test_an_undecorated_override():
    base = agent_with(check=step(gives=bool, kind=decision))
    (text,) = warned(agent(type("Child", (base,), {"check": lambda self, it: True})))
    assert text.startswith("Child.check: it takes the place of a decorated method")
    assert warned(agent(type("Child", (base,), {"check": step(gives=bool, kind=decision)}))) == []
    assert warned(agent(type("Child", (base,), {"check": None}))) == []


@pytest.mark.filterwarnings("error::agentic_ref.DeploymentWarning")
def test_a_warning_can_be_made_an_error():
    with pytest.raises(DeploymentWarning):
        deploy(agent_with(hold=step(when=Risk)))
