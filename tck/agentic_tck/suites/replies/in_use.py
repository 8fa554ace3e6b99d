"""Replies to queries that have parameters, and to those made in a workflow."""

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import RecordingModel, Trace, check, fire, impl, query
from agentic_tck.suites._replies import Crate, expect_result

REPLY = '{"count": 6}'
WITH_PARAMETERS = {"token": "How many {}?", "context": "How many?"}


@check("RPL-01", prompt=WITH_PARAMETERS)
def text_is_returned_for_a_prompt_with_a_parameter(prompt: str) -> None:
    expect_result(query(RecordingModel(" Six {}.\n"), prompt, Crate(1)), " Six {}.\n")


@check("RPL-02", prompt=WITH_PARAMETERS)
def reply_is_read_for_a_prompt_with_a_parameter(prompt: str) -> None:
    expect_result(query(RecordingModel(REPLY), prompt, Crate(1), result_type=Crate), Crate(6))


def expect_in_the_outcome(expected: object, reply: str, **options: object) -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def ask(self, llm: impl.LargeLanguageModel) -> object:
            return llm.query("How many?", **options)

        @impl.outcome
        def finish(self, text: str | None, crate: Crate | None) -> None:
            trace(answer=crate or text)

    fire(Sample, model=RecordingModel(reply))
    expect_result(trace.only("finish", "answer"), expected)


@check("RPL-01", needs="resolution")
def text_reaches_the_outcome_of_a_workflow() -> None:
    expect_in_the_outcome(" Six.\n", " Six.\n")


@check("RPL-02", needs="resolution")
def typed_reply_reaches_the_outcome_of_a_workflow() -> None:
    expect_in_the_outcome(Crate(6), REPLY, result_type=Crate)
