"""The six-step workflow on the reference engine, against the peers."""

import asyncio
import inspect
from functools import partial

from agentic_ref import action, agent, decision, deploy, outcome, trigger
from benchmarks import peers
from benchmarks.peers import Order
from benchmarks.timing import Row, median_seconds, shown


class Request:
    """The event. It takes the outcome back, since `fire` returns records."""

    def __init__(self, n):
        self.n, self.result = n, None


class Subtotal(int):
    """The state goes by type, so the first action's result needs one of its own."""


@agent
class Plain:
    @trigger
    def start(self, request: Request) -> Order:
        return peers.trigger(request.n)

    @decision
    def decide(self, order: Order) -> bool:
        return peers.decide(order)

    @action
    def first(self, order: Order) -> Subtotal:
        return Subtotal(peers.act1(order))

    @action
    def second(self, order: Order, a: Subtotal) -> int:
        return peers.act2(order, a)

    @action
    def third(self, a: Subtotal, b: int) -> int:
        return peers.act3(a, b)

    @outcome
    def finish(self, request: Request, order: Order, c: int) -> None:
        request.result = peers.outcome(order, c)


@agent
class Awaited:
    @trigger
    async def start(self, request: Request) -> Order:
        return peers.trigger(request.n)

    @decision
    async def decide(self, order: Order) -> bool:
        return peers.decide(order)

    @action
    async def first(self, order: Order) -> Subtotal:
        return Subtotal(peers.act1(order))

    @action
    async def second(self, order: Order, a: Subtotal) -> int:
        return peers.act2(order, a)

    @action
    async def third(self, a: Subtotal, b: int) -> int:
        return peers.act3(a, b)

    @outcome
    async def finish(self, request: Request, order: Order, c: int) -> None:
        request.result = peers.outcome(order, c)


def ours():
    plain, awaited = deploy(Plain), deploy(Awaited)

    def run(n):
        plain.fire(request := Request(n))
        return request.result

    async def arun(n):
        await awaited.afire(request := Request(n))
        return request.result

    return {"fire": run, "afire": arun}


def rows():
    others = {name: run for peer in peers.PEERS for name, run in peer().items()}
    runs = peers.plain() | ours() | others
    for name, run in runs.items():
        results = [asyncio.run(it) if inspect.iscoroutine(it) else it for it in (run(7), run(-1))]
        assert results == [30, None], name
    times = median_seconds({name: partial(run, 7) for name, run in runs.items()})
    for own, rivals in (("fire", list(others)), ("afire", [it for it in others if "async" in it])):
        ratio = min(times[name] for name in rivals) / times[own]
        listed = ", ".join(f"{name} {shown(times[name])}" for name in sorted(rivals, key=times.get))
        figures = (
            f"**{ratio:.0f}× faster**: {shown(times[own])}, "
            f"{times[own] / times['plain sync']:.0f}× plain calls; {listed}"
        )
        yield Row(f"Six steps through `{own}`", figures, "20× the fastest", ratio >= 20)
