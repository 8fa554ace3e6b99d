"""What ten times the size costs."""

import gc
import tracemalloc
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from annotated_types import Gt

from agentic_ref import Valid, action, agent, deploy, trigger
from benchmarks.queries import Instant
from benchmarks.timing import Row, median_seconds, shown

NOISE = 1.05
LINEAR = 13
"""Ten times, with room for tables that double and for the processor's caches."""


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


def deploying_steps(count):
    sample = _agent(str, count)
    return lambda: deploy(sample).fire("go")


def deploying_beans(count):
    """Each bean needs the one before, and the agent needs the last."""

    def needing(earlier):
        def __init__(self, it: earlier): ...

        return type("Bean", (), {"__init__": __init__})

    beans = [type("First", (), {})]
    while len(beans) < count:
        beans.append(needing(beans[-1]))
    sample = agent(type("Sample", (_agent(str), needing(beans[-1])), {}))
    return lambda: deploy(sample, *beans).fire("go")


@dataclass
class Node:
    amount: Annotated[int, Gt(0)]
    next: "Node | None"


def with_nodes(count):
    chain = None
    for _ in range(count):
        chain = Node(1, chain)
    return partial(deploy(_agent(Annotated[Node, Valid])).fire, chain)


def peak_bytes(function):
    gc.collect()
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def rows():
    for what, make, small, most, target in (
        ("tokens in a prompt", with_tokens, 100, 12, "12×"),
        ("steps in an agent", with_steps, 30, 12, "12×"),
        ("agents that don't match", with_bystanders, 100, NOISE, "no growth (5% for noise)"),
        ("steps, deployed and fired", deploying_steps, 200, LINEAR, f"{LINEAR}×"),
        ("dependent beans, deployed and fired", deploying_beans, 200, LINEAR, f"{LINEAR}×"),
        ("validated nodes in a chain", with_nodes, 1000, LINEAR, f"{LINEAR}×"),
    ):
        runs = {"few": make(small), "many": make(10 * small)}
        if most == LINEAR:
            gc.disable()  # as `timeit` does: only the large runs would meet a full collection
        few, many = median_seconds(runs, rounds=11 if most == LINEAR else 31).values()
        gc.enable()
        figures = f"**{many / few:.2f}× the time**: {shown(few)}, then {shown(many)}"
        growth = many / few
        if most == LINEAR:
            little, much = map(peak_bytes, runs.values())
            figures += f"; **{much / little:.1f}× the memory**, {much / 1e6:.1f} MB"
            growth = max(growth, much / little)
        yield Row(f"From {small:,} to {10 * small:,} {what}", figures, target, growth <= most)
