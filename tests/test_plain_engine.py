"""Sanity tests of the engines that the kit is tested against. The kit itself does the rest."""

import asyncio
import json
from dataclasses import dataclass

import pytest

from engines import contrary, minimal, plain
from engines.faulty import FAULTS


@dataclass
class Order:
    amount: int


@dataclass
class Risk:
    level: str


class Model:
    def __init__(self, reply):
        self.reply = reply
        self.requests = []

    def complete(self, messages, *, schema=None):
        self.requests.append([one["content"] for one in messages if one["role"] != "system"])
        return self.reply

    async def acomplete(self, messages, *, schema=None):
        return self.complete(messages)


@pytest.fixture(params=[plain, contrary, minimal], ids=lambda module: module.__name__)
def impl(request):
    return request.param.binding


def refund_agent(impl, log):
    @impl.agent
    class Refunds:
        @impl.trigger
        def received(self, order: Order):
            log.append("received")

        @impl.decision
        def assess(self, order: Order, llm: impl.LargeLanguageModel):
            risk = llm.query("Rate {}", order, result_type=Risk)
            return impl.Result(risk.level == "low", risk)

        @impl.action
        def pay(self, risk: Risk):
            log.append(risk)
            raise KeyError("no account")

        @impl.handle_exception
        def failed(self, error: LookupError):
            log.append("handled")

        @impl.outcome
        def done(self):
            log.append("done")

    return Refunds


@pytest.mark.parametrize(
    ("level", "expected"),
    [("low", ["received", Risk("low"), "handled", "done"]), ("high", ["received"])],
)
def test_a_workflow_follows_its_decision(impl, level, expected):
    log = []
    with impl.deploy(refund_agent(impl, log), model=Model(json.dumps({"level": level}))) as runtime:
        runtime.fire(Order(40))
        asyncio.run(runtime.afire(Order(40)))
    assert log == expected * 2


def test_a_parameter_is_written_as_json(impl):
    model = Model("fine")
    with impl.deploy(model=model) as runtime:
        assert runtime.llm.query("{}", [Order(40), "a/b {}"]) == "fine"
    assert json.loads(model.requests[0][-1]) == [{"amount": 40}, "a/b {}"]


def test_a_cut_off_reply_is_not_repaired(impl):
    with impl.deploy(model=Model("[[1], [2")) as runtime, pytest.raises(impl.LLMException):
        runtime.llm.query("List them", result_type=list[int])


def test_an_agent_without_a_trigger_is_refused(impl):
    with pytest.raises(impl.DeploymentException):
        impl.deploy(impl.agent(type("Idle", (), {})))


def test_every_fault_is_a_described_engine_with_its_own_name():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS)
    for fault in FAULTS:
        assert fault.engine.__doc__
        assert isinstance(fault.engine(), plain.Engine)
