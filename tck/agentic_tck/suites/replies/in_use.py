"""A reply passes through a workflow's state like any other value."""

from dataclasses import dataclass

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import RecordingModel, Trace, check, expect, fire, impl


@dataclass
class Crate:
    count: int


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
    expect(trace.only("finish", "answer"), expected)


@check("RPL-01", needs="resolution")
def text_reaches_the_outcome_of_a_workflow() -> None:
    expect_in_the_outcome(" Six.\n", " Six.\n")


@check("RPL-02", needs="resolution")
def typed_reply_reaches_the_outcome_of_a_workflow() -> None:
    expect_in_the_outcome(Crate(6), '{"count": 6}', result_type=Crate)
