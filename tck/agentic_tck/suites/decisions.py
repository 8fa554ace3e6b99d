"""What a decision's return value does."""

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import Trace, call, check, fire, impl


@check("DEC-05", details={"object": Note("details"), "zero": 0, "empty-text": "", "empty-list": []})
def details_enter_the_state(details: object) -> None:
    trace = Trace()
    wanted = type(details)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.decision
        def decide(self) -> impl.Result:
            return impl.Result(True, details)

        @impl.outcome
        def finish(self, value: wanted) -> None:  # type: ignore[valid-type]
            trace()

    fire(Sample)
    trace.expect(call("finish", value=details))
