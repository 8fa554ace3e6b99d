"""Steps of equal order that are all alike, so that it does not matter which comes first."""

from contextlib import suppress

from agentic_tck._checking.samples import Trouble
from agentic_tck._checking.toolkit import Trace, fire, program

_SOURCE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping): ...
        @impl.{0}(order=1)
        def one(self, note: Note | None): trace.add("step", note=note); {1}
        @impl.{0}(order=1)
        def two(self, note: Note | None): trace.add("step", note=note); {1}
        @impl.handle_exception
        def recover(self, error: OtherTrouble): trace()
"""


def ran_in_a_tie(kind: str, ending: str) -> Trace:
    trace = Trace()
    with program(_SOURCE.format(kind, ending), trace=trace) as module, suppress(Trouble):
        fire(module.Sample)
    return trace
