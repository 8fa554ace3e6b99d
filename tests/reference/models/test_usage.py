"""A reply that is no answer is paid for all the same."""

from contextlib import suppress

import pytest

from agentic_ref import (
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    LLMException,
    agent,
    deploy,
    record_of,
    trigger,
)


@agent
class Persistent:
    @trigger
    def ask(self, times: int, llm: LargeLanguageModel):
        for _ in range(times):
            with suppress(LLMException):
                llm.query("Again")


@pytest.mark.parametrize("reason", ["max_tokens", "refusal"])
def test_a_cut_off_or_refused_reply_spends_the_budget(server, says, make, reason):
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "input_tokens": 7, "output_tokens": 3}
    server.will(*[says("So", reason) | {"usage": usage}] * 3)
    with pytest.raises(LimitExceeded) as failure:
        deploy(Persistent, model=make(), limits=Limits(tokens=15)).fire(3)
    calls = record_of(failure.value).model_calls
    assert [(it.input_tokens, it.output_tokens) for it in calls] == [(7, 3)] * 2
