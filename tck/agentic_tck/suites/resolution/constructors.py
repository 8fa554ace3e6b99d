"""A constructor's keyword-only parameter."""

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import Trace, call, check, fire, impl


@check("RES-13")
def a_keyword_only_constructor_parameter() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        def __init__(self, *, note: Note) -> None:
            self.note = note

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(note=self.note)

    fire(Sample, Note("bean"))
    trace.expect(call("start", note=Note("bean")))
