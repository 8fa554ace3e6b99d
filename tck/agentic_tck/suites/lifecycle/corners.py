"""Corners of the order of steps, and a long workflow."""

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._deployment import run
from agentic_tck.suites._one_phase import agent_with


def agent_with_steps(decorators: dict[str, str]) -> str:
    steps = (f"    {mark}\n    def {name}(self): trace()\n" for name, mark in decorators.items())
    return agent_with("trigger", "event: Ping") + "".join(steps)


@check("FLOW-04")
def zero_lies_between_its_neighbours() -> None:
    orders = {"last": 1, "middle": 0, "first": -1}
    source = agent_with_steps({name: f"@impl.action(order={it})" for name, it in orders.items()})
    run(source).expect("subject", "first", "middle", "last")


@check("FLOW-02")
def hundreds_of_steps() -> None:
    names = [f"step_{number}" for number in range(260)]
    run(agent_with_steps(dict.fromkeys(names, "@impl.action"))).expect("subject", *names)


@check("FLOW-11")
def a_plain_method_of_a_base_holds_no_place() -> None:
    source = """
        class Base:
            def own(self) -> None: ...
            @impl.action
            def inherited(self) -> None: trace()

        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @impl.action
            def own(self) -> None: trace()
    """
    run(source).expect("inherited", "own")
