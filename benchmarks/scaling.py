"""What ten times the size costs."""

from functools import partial

from agentic_ref import action, agent, deploy, trigger
from benchmarks.queries import Instant
from benchmarks.timing import Row, median_seconds, shown

NOISE = 1.05


def with_tokens(count):
    return partial(deploy(model=Instant()).llm.query, "a {} " * count, *range(count))


def _agent(event, steps=0):
    """Each step takes the result of the one before, which has a class of its own."""

    def phase(takes):
        gives = type("Value", (), {})

        def method(self, value: takes):
            return gives()

        return method, gives

    method, latest = phase(event)
    members = {"start": trigger(method)}
    for number in range(steps):
        method, latest = phase(latest)
        members[f"step_{number}"] = action(method)
    return agent(type("Sample", (), members))


def with_steps(count):
    return partial(deploy(_agent(str, count)).fire, "go")


def with_bystanders(count):
    bystanders = [_agent(type("Other", (), {})) for _ in range(count)]
    return partial(deploy(*bystanders, _agent(str, 5)).fire, "go")


def rows():
    for what, make, small, most, target in (
        ("tokens in a prompt", with_tokens, 100, 12, "12×"),
        ("steps in an agent", with_steps, 30, 12, "12×"),
        ("agents that don't match", with_bystanders, 100, NOISE, "no growth (5% for noise)"),
    ):
        few, many = median_seconds({"few": make(small), "many": make(10 * small)}).values()
        figures = f"**{many / few:.2f}× the time**: {shown(few)}, then {shown(many)}"
        yield Row(f"From {small} to {10 * small:,} {what}", figures, target, many / few <= most)
