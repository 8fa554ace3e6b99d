"""Phases run one at a time, however long one takes."""

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Meeting, check, deployed, expect, program

_SOURCE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping): work("trigger")
        @impl.action{order}
        def act(self): work("action")
        @impl.action{order}
        def act_again(self): work("action")
        @impl.outcome
        def finish(self): work("outcome")
"""


@check("FLOW-06", slow=["trigger", "action", "outcome"])
def what_follows_waits_for_a_slow_phase(slow: str, order: str = "") -> None:
    log: list[str] = []
    overlap = Meeting(2)

    def work(kind: str) -> None:
        log.append(f"{kind} begins")
        # Whatever comes next ends the wait at once, if it doesn't wait its turn.
        if f"{slow} begins" in log:
            overlap.linger()
        log.append(f"{kind} ends")

    kinds = "trigger", "action", "action", "outcome"
    expected = [f"{kind} {moment}" for kind in kinds for moment in ("begins", "ends")]
    with program(_SOURCE.format(order=order), work=work) as module, deployed(module.Sample) as it:
        it.fire(Ping())
        expect(list(log), expected, "the log when fire returned")


@check("FLOW-06")
def steps_of_equal_order_take_turns() -> None:
    what_follows_waits_for_a_slow_phase("action", order="(order=1)")
