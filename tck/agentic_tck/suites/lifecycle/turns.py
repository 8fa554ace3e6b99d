"""Phases run one at a time, however long one takes."""

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Meeting, check, deployed, expect, fire, impl


@check("FLOW-06", slow=["trigger", "action", "outcome"])
def what_follows_waits_for_a_slow_phase(slow: str) -> None:
    log: list[str] = []
    overlap = Meeting(2)

    def work(name: str) -> None:
        log.append(f"{name} begins")
        # Whatever comes next ends the wait at once, if it doesn't wait its turn.
        if name == slow or f"{slow} begins" in log:
            overlap.linger()
        log.append(f"{name} ends")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            work("trigger")

        @impl.action
        def act(self) -> None:
            work("action")

        @impl.action
        def act_again(self) -> None:
            work("second action")

        @impl.outcome
        def finish(self) -> None:
            work("outcome")

    with deployed(Sample) as runtime:
        runtime.fire(Ping())
        when_fire_returned = list(log)
    phases = ("trigger", "action", "second action", "outcome")
    expected = [f"{phase} {moment}" for phase in phases for moment in ("begins", "ends")]
    expect(when_fire_returned, expected, "the log when fire returned")


@check("FLOW-06")
def steps_of_equal_order_take_turns() -> None:
    log: list[str] = []
    overlap = Meeting(2)

    def work() -> None:
        log.append("begins")
        overlap.linger()
        log.append("ends")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action(order=1)
        def act(self) -> None:
            work()

        @impl.action(order=1)
        def act_too(self) -> None:
            work()

    fire(Sample)
    expect(log, ["begins", "ends"] * 2, "the two steps, in either order")
