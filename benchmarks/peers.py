"""One six-step workflow in each peer: a trigger, a decision, three actions and an outcome.

Graphs are built once, outside the timing, and nothing is traced or checkpointed. Each function
returns its runs by name; a run takes a number, and returns the outcome or `None` for a stop.
"""

from dataclasses import dataclass
from typing import Literal, TypedDict


@dataclass
class Order:
    n: int


def trigger(n):
    return Order(n)


def decide(order):
    return order.n >= 0


def act1(order):
    return order.n + 1


def act2(order, a):
    return order.n + a


def act3(a, b):
    return a + b


def outcome(order, c):
    return order.n + c


def plain():
    def run(n):
        order = trigger(n)
        if not decide(order):
            return None
        a = act1(order)
        b = act2(order, a)
        return outcome(order, act3(a, b))

    return {"plain sync": run}


def langgraph():
    from langgraph.graph import END, START, StateGraph

    class State(TypedDict, total=False):
        n: int
        order: Order
        go: bool
        a: int
        b: int
        c: int
        out: int

    nodes = {
        "trigger": lambda s: {"order": trigger(s["n"])},
        "decide": lambda s: {"go": decide(s["order"])},
        "act1": lambda s: {"a": act1(s["order"])},
        "act2": lambda s: {"b": act2(s["order"], s["a"])},
        "act3": lambda s: {"c": act3(s["a"], s["b"])},
        "outcome": lambda s: {"out": outcome(s["order"], s["c"])},
    }

    def as_async(fn):  # sync nodes under ainvoke would pay for a thread hop
        async def node(s):
            return fn(s)

        return node

    def build(wrap):
        g = StateGraph(State)
        for name, fn in nodes.items():
            g.add_node(name, wrap(fn))
        for a, b in [
            (START, "trigger"),
            ("trigger", "decide"),
            ("act1", "act2"),
            ("act2", "act3"),
            ("act3", "outcome"),
            ("outcome", END),
        ]:
            g.add_edge(a, b)
        g.add_conditional_edges("decide", wrap(lambda s: "act1" if s["go"] else END), ["act1", END])
        return g.compile()

    sync_graph, async_graph = build(lambda f: f), build(as_async)

    async def arun(n):
        return (await async_graph.ainvoke({"n": n})).get("out")

    return {
        "langgraph sync": lambda n: sync_graph.invoke({"n": n}).get("out"),
        "langgraph async": arun,
    }


def pydantic_graph():
    from pydantic_graph import GraphBuilder, TypeExpression

    @dataclass
    class State:
        order: Order = None
        a: int = 0

    g = GraphBuilder(
        name="bench", state_type=State, input_type=int, output_type=object, auto_instrument=False
    )

    @g.step
    async def s_trigger(ctx):
        ctx.state.order = trigger(ctx.inputs)

    @g.step
    async def s_decide(ctx):
        return "go" if decide(ctx.state.order) else None

    @g.step
    async def s_act1(ctx):
        ctx.state.a = act1(ctx.state.order)

    @g.step
    async def s_act2(ctx):
        return act2(ctx.state.order, ctx.state.a)

    @g.step
    async def s_act3(ctx):
        return act3(ctx.state.a, ctx.inputs)

    @g.step
    async def s_outcome(ctx):
        return outcome(ctx.state.order, ctx.inputs)

    g.add(
        g.edge_from(g.start_node).to(s_trigger),
        g.edge_from(s_trigger).to(s_decide),
        g.edge_from(s_decide).to(
            g.decision()
            .branch(g.match(TypeExpression[Literal["go"]]).to(s_act1))
            .branch(g.match(type(None)).to(g.end_node))
        ),
        g.edge_from(s_act1).to(s_act2),
        g.edge_from(s_act2).to(s_act3),
        g.edge_from(s_act3).to(s_outcome),
        g.edge_from(s_outcome).to(g.end_node),
    )
    graph = g.build()

    async def arun(n):
        return await graph.run(state=State(), inputs=n)

    return {"pydantic-graph async": arun}


def llama_index_workflows():
    from workflows import Workflow, step
    from workflows.events import Event, StartEvent, StopEvent

    class Triggered(Event):
        order: Order

    class Decided(Event):
        order: Order

    class A(Event):
        order: Order
        a: int

    class B(Event):
        order: Order
        a: int
        b: int

    class C(Event):
        order: Order
        c: int

    class Flow(Workflow):
        @step
        async def s_trigger(self, ev: StartEvent) -> Triggered:
            return Triggered(order=trigger(ev.n))

        @step
        async def s_decide(self, ev: Triggered) -> Decided | StopEvent:
            return Decided(order=ev.order) if decide(ev.order) else StopEvent(result=None)

        @step
        async def s_act1(self, ev: Decided) -> A:
            return A(order=ev.order, a=act1(ev.order))

        @step
        async def s_act2(self, ev: A) -> B:
            return B(order=ev.order, a=ev.a, b=act2(ev.order, ev.a))

        @step
        async def s_act3(self, ev: B) -> C:
            return C(order=ev.order, c=act3(ev.a, ev.b))

        @step
        async def s_outcome(self, ev: C) -> StopEvent:
            return StopEvent(result=outcome(ev.order, ev.c))

    flow = Flow(timeout=None)

    async def arun(n):
        return await flow.run(n=n)

    return {"llama-index-workflows async": arun}


def burr():
    from burr.core import ApplicationBuilder, GraphBuilder, State, action, default, when

    @action(reads=["n"], writes=["order"])
    def s_trigger(state: State) -> State:
        return state.update(order=trigger(state["n"]))

    @action(reads=["order"], writes=["go"])
    def s_decide(state: State) -> State:
        return state.update(go=decide(state["order"]))

    @action(reads=["order"], writes=["a"])
    def s_act1(state: State) -> State:
        return state.update(a=act1(state["order"]))

    @action(reads=["order", "a"], writes=["b"])
    def s_act2(state: State) -> State:
        return state.update(b=act2(state["order"], state["a"]))

    @action(reads=["a", "b"], writes=["c"])
    def s_act3(state: State) -> State:
        return state.update(c=act3(state["a"], state["b"]))

    @action(reads=["order", "c"], writes=["out"])
    def s_outcome(state: State) -> State:
        return state.update(out=outcome(state["order"], state["c"]))

    @action(reads=[], writes=["out"])
    def s_stop(state: State) -> State:
        return state.update(out=None)

    graph = (
        GraphBuilder()
        .with_actions(s_trigger, s_decide, s_act1, s_act2, s_act3, s_outcome, s_stop)
        .with_transitions(
            ("s_trigger", "s_decide"),
            ("s_decide", "s_act1", when(go=True)),
            ("s_decide", "s_stop", default),
            ("s_act1", "s_act2"),
            ("s_act2", "s_act3"),
            ("s_act3", "s_outcome"),
        )
        .build()
    )

    def app(n):  # an Application holds one run's state, so it is built per workflow
        return (
            ApplicationBuilder()
            .with_graph(graph)
            .with_state(n=n)
            .with_entrypoint("s_trigger")
            .build()
        )

    async def arun(n):
        return (await app(n).arun(halt_after=["s_outcome", "s_stop"]))[2]["out"]

    return {
        "burr sync": lambda n: app(n).run(halt_after=["s_outcome", "s_stop"])[2]["out"],
        "burr async": arun,
    }


PEERS = [langgraph, pydantic_graph, llama_index_workflows, burr]
