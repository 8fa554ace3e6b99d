"""Planning and `Valid` do work in proportion to their input. The work is counted in calls."""

import abc
import dataclasses
import sys
import tracemalloc
import types
from typing import Annotated, Generic, TypeVar

import pytest
from annotated_types import Gt

from agentic_ref import (
    ConstraintViolationException,
    DeploymentException,
    Valid,
    action,
    agent,
    deploy,
    provides,
    trigger,
)


def calls_in(work):
    count = 0

    def profile(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    before = sys.getprofile()
    sys.setprofile(profile)
    try:
        work()
    finally:
        sys.setprofile(before)
    return count


def classes(count):
    return [type(f"Kind{number}", (), {}) for number in range(count)]


def taking(hint, mark=lambda it: it, result=None):
    def method(self, it: hint):
        return result

    return mark(method)


def agent_for(event, **members):
    return agent(type("Sample", (), {"start": taking(event, trigger), **members}))


def chain(first, count):
    beans = [first]
    for number in range(count):
        beans.append(type(f"Bean{number}", (), {"__init__": taking(beans[-1])}))
    return beans[:0:-1]


@provides
async def connection() -> bytes: ...


def many_beans(count):
    beans = chain(str, count)
    return lambda: deploy(*beans, "first")


def implemented_and_needed(interfaces):
    beans = [types.new_class("Implementation", (it,)) for it in interfaces]
    users = [type("User", (), {"__init__": taking(it)}) for it in interfaces]
    return lambda: deploy(*beans, *users)


def many_interfaces(count):
    return implemented_and_needed([abc.ABCMeta("Interface", (), {}) for _ in range(count)])


def many_arguments(count):
    repo = types.new_class("Repo", (Generic[TypeVar("T")],))
    return implemented_and_needed([repo[it] for it in classes(count)])


def many_agents(count):
    kinds = classes(count)
    agents = [agent_for(it) for it in kinds]

    def work():
        runtime = deploy(*agents)
        assert all(len(runtime.fire(it())) == 1 for it in kinds)

    return work


def many_agents_over_one_chain(count):
    beans = chain(bytes, count)
    agents = [agent_for(int, __init__=taking(beans[0])) for _ in range(count)]

    def work():
        plans = deploy(*agents, *beans, connection).agents
        assert all([bean.make for bean in it.async_beans] == [connection] for it in plans)

    return work


def many_steps(count):
    kinds = classes(count + 1)
    steps = {f"step{n}": taking(kinds[n], action, kinds[n + 1]()) for n in range(count)}
    sample = agent_for(kinds[0], **steps)
    return lambda: deploy(sample).fire(kinds[0]())


@dataclasses.dataclass(repr=False)
class Node:
    weight: Annotated[int, Gt(0)]
    next: "Annotated[Node | None, Valid]"


def nodes(count, weight=1):
    found = [None]
    for _ in range(count):
        found.append(Node(weight, found[-1]))
    return found[1:]


def many_linked_items(count):
    runtime, items = deploy(agent_for(list[Annotated[Node, Valid]])), nodes(count)
    return lambda: runtime.fire(items)


@pytest.mark.parametrize(
    "work_for",
    [
        many_beans,
        many_interfaces,
        many_arguments,
        many_agents,
        many_agents_over_one_chain,
        many_steps,
        many_linked_items,
    ],
)
def test_four_times_the_input_takes_four_times_the_calls(work_for):
    work_for(1)()  # imports
    assert calls_in(work_for(120)) < 4.2 * calls_in(work_for(30))


def test_a_long_chain_of_beans_is_planned_and_a_long_cycle_is_refused():
    beans = chain(str, 2000)
    (plan,) = deploy(agent_for(int, __init__=taking(beans[0])), *beans, "first").agents
    bean, planned = plan.bean, []
    for _ in beans:
        bean = bean.keywords["it"]
        planned.append(bean.make)
    assert planned == beans
    beans[-1].__init__ = taking(beans[0])
    with pytest.raises(DeploymentException, match="a cycle"):
        deploy(*beans)


def test_valid_takes_memory_in_proportion_to_a_chain():
    runtime = deploy(agent_for(Annotated[Node, Valid]))

    def peak(count):
        head = nodes(count)[-1]
        tracemalloc.start()
        try:
            runtime.fire(head)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10_000) < 20 * peak(1_000)


def test_a_message_is_short_however_many_and_deep_the_violations():
    runtime, items = deploy(agent_for(Annotated[Node, Valid])), nodes(10_000, weight=0)
    with pytest.raises(ConstraintViolationException, match=r"it\.weight .*and 9,980 more") as many:
        runtime.fire(items[-1])
    for item in items[1:]:
        item.weight = 1
    with pytest.raises(ConstraintViolationException, match=r"weight \(at depth 10,000\)") as deep:
        runtime.fire(items[-1])
    assert len(str(many.value)) < 2000
    assert len(str(deep.value)) < 400
