from typing import Literal

import pytest

from agentic_ref import DeploymentException, action, agent, deploy, trigger


class Approve: ...


class Refund(Approve): ...


class Reject: ...


class Urgent(list): ...


@agent
class Router:
    @trigger
    def start(self, event: list):
        return event[0]

    @action(when=Approve)
    def pay(self): ...

    @action(when="Approve | Reject")
    def answer(self): ...

    @action(when=Urgent)
    def hurry(self): ...

    @action
    def always(self): ...


@pytest.mark.parametrize(
    ("event", "ran"),
    [
        ([Refund()], "pay answer always"),
        ([Reject()], "answer always"),
        (Urgent([None]), "hurry always"),
    ],
)
def test_an_action_with_a_condition_runs_only_for_its_type(fire, event, ran):
    (record,) = fire(deploy(Router), event)
    assert [phase.name for phase in record.phases[1:]] == ran.split()


@pytest.mark.parametrize("condition", [Literal["yes"], lambda: True, Approve(), "Undefined"])
def test_a_condition_that_is_no_type_is_refused(condition):
    @agent
    class Confused(Router):
        @action(when=condition)
        def pay(self): ...

    with pytest.raises(DeploymentException, match=r"Confused\.pay, when="):
        deploy(Confused)
