"""Phases that come from base classes, and overrides of them."""

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, fire, impl, program, raises
from agentic_tck.suites._lifecycle import (
    FINISH,
    START,
    agent_class,
    calls_in,
    method,
    plain_class,
)
from agentic_tck.suites._scopes import expect_in_any_order

# The steps have an order, since the order between a base and its subclass is only a SHOULD.
_PHASES = {
    "trigger": START,
    "decision": method("decide", "decision(order=1)"),
    "action": method("act", "action(order=2)", then="raise Trouble()"),
    "handler": method("recover", "handle_exception"),
    "outcome": FINISH,
}
_CALLS = dict(zip(_PHASES, ["start", "decide", "act", "recover", "finish"], strict=True))


def _action(name: str) -> str:
    return method(name, "action")


@check("FLOW-07", inherited=list(_PHASES))
def phase_of_a_plain_base_belongs_to_the_agent(inherited: str) -> None:
    own = [source for phase, source in _PHASES.items() if phase != inherited]
    base = plain_class("Base", _PHASES[inherited])
    calls_in(base, agent_class(*own, heading="Sample(Base)")).expect(*_CALLS.values())


@check("FLOW-07", base_is={"plain": "", "agent": "@impl.agent\n"})
def phases_of_a_distant_base_belong_to_the_agent(base_is: str) -> None:
    calls_in(
        base_is + plain_class("Base", *_PHASES.values()),
        plain_class("Middle(Base)"),
        agent_class(heading="Sample(Middle)"),
    ).expect(*_CALLS.values())


@check("FLOW-07")
def phases_of_a_diamond_run_once_each() -> None:
    trace = calls_in(
        plain_class("Base", START, _action("shared")),
        plain_class("Left(Base)", _action("left")),
        plain_class("Right(Base)", _action("right"), FINISH),
        agent_class(_action("own"), heading="Sample(Left, Right)"),
    )
    expected = ["start", "shared", "left", "right", "own", "finish"]
    expect_in_any_order(trace.names, expected, "the calls")


@check("FLOW-07")
def private_phases_of_one_name_are_two_phases() -> None:
    trace = calls_in(
        plain_class("Base", START, method("__act", "action(order=1)", then='trace.add("of Base")')),
        agent_class(method("__act", "action(order=2)"), heading="Sample(Base)"),
    )
    trace.expect("start", "__act", "of Base", "__act")


@check("FLOW-07", deployment=["apart", "together"])
def subclass_leaves_its_base_as_it_was(deployment: str) -> None:
    calls: list[str] = []

    @impl.agent
    class Base:
        label = "Base"

        @impl.trigger
        def start(self, event: Ping) -> None:
            calls.append(f"{self.label}.start")

        @impl.action
        def act(self) -> None:
            calls.append(f"{self.label}.act")

    @impl.agent
    class Sample(Base):
        label = "Sample"

        def act(self) -> None: ...

        @impl.action
        def extra(self) -> None:
            calls.append(f"{self.label}.extra")

        @impl.outcome
        def finish(self) -> None:
            calls.append(f"{self.label}.finish")

    if deployment == "together":
        fire(Sample, Base)
    else:
        fire(Sample)
        fire(Base)
    expected = ["Sample.start", "Sample.extra", "Sample.finish", "Base.start", "Base.act"]
    expect_in_any_order(calls, expected, "the calls")


@check("FLOW-07")
def handler_of_a_subclass_does_not_serve_its_base() -> None:
    trace, trouble = Trace(), Trouble()

    @impl.agent
    class Base:
        @impl.trigger
        def start(self, event: Ping) -> None:
            raise trouble

    @impl.agent
    class Sample(Base):
        @impl.handle_exception
        def recover(self, error: Trouble) -> None:
            trace()

    fire(Sample)
    with raises(trouble, "a runtime of Base, after one of Sample"):
        fire(Base)
    trace.expect("recover")


@check("FLOW-08", removed=["decision", "action", "outcome"])
def plain_override_removes_the_phase(removed: str) -> None:
    gone = {_CALLS[removed], "recover"} if removed == "action" else {_CALLS[removed]}
    calls_in(
        agent_class(*_PHASES.values(), heading="Base"),
        agent_class(method(_CALLS[removed]), heading="Sample(Base)"),
    ).expect(*(name for name in _CALLS.values() if name not in gone))


@check("FLOW-08")
def plain_override_removes_a_handler() -> None:
    trace = Trace()
    base = agent_class(*_PHASES.values(), heading="Base")
    sample = agent_class(method("recover", parameters="error: Trouble"), heading="Sample(Base)")
    with (
        program(f"{base}\n{sample}", trace=trace) as module,
        deployed(module.Sample) as runtime,
        raises(Trouble),
    ):
        runtime.fire(Ping())
    trace.expect("start", "decide", "act")


@check("FLOW-08")
def removed_trigger_and_outcome_make_room_for_others() -> None:
    removals = [method("start", parameters="event: Ping"), method("finish")]
    others = [method("begin", "trigger"), method("end", "outcome")]
    calls_in(
        agent_class(START, FINISH, heading="Base"),
        agent_class(*removals, *others, heading="Sample(Base)"),
    ).expect("begin", "end")


@check("FLOW-08", shape={"middle": ("Other(Base)", "Other"), "mixin": ("Other", "Other, Base")})
def override_in_another_base_removes_the_phase(shape: tuple[str, str]) -> None:
    heading, bases = shape
    calls_in(
        plain_class("Base", START, _action("act"), FINISH),
        plain_class(heading, method("act")),
        agent_class(heading=f"Sample({bases})"),
    ).expect("start", "finish")


@check("FLOW-08")
def removed_phase_can_be_declared_again() -> None:
    calls_in(
        plain_class("Base", START, _action("act")),
        plain_class("Middle(Base)", method("act")),
        agent_class(_action("act"), heading="Sample(Middle)"),
    ).expect("start", "act")


@check("FLOW-08", replaced=list(_PHASES))
def decorated_override_replaces_the_phase(replaced: str) -> None:
    override = _PHASES[replaced].replace("trace()", "trace(override=True)")
    calls_in(
        agent_class(*_PHASES.values(), heading="Base"),
        agent_class(override, heading="Sample(Base)"),
    ).expect(
        *(
            call(name, override=True) if phase == replaced else name
            for phase, name in _CALLS.items()
        )
    )


@check("FLOW-08")
def override_brings_its_own_kind() -> None:
    calls_in(
        agent_class(START, _action("step"), FINISH, heading="Base"),
        agent_class(method("step", "decision", then="return False"), heading="Sample(Base)"),
    ).expect("start", "step")


@check("FLOW-08")
def override_brings_its_own_order_and_parameters() -> None:
    steps = [method("moved", "priority(1)", "action"), method("fixed", "action(order=2)")]
    override = method("moved", "action(order=3)", parameters="event: Ping")
    calls_in(
        agent_class(START, *steps, heading="Base"),
        agent_class(override, heading="Sample(Base)"),
    ).expect("start", "fixed", call("moved", event=Ping()))


@check("FLOW-08")
def override_may_call_the_method_it_replaces() -> None:
    calls_in(
        agent_class(START, method("act", "action", then='trace.add("of Base")'), heading="Base"),
        agent_class(method("act", "action", then="super().act()"), heading="Sample(Base)"),
    ).expect("start", "act", "act", "of Base")


@check("FLOW-11")
def inherited_steps_run_first() -> None:
    calls_in(
        plain_class("Base", START, _action("plum"), _action("fig")),
        plain_class("Middle(Base)", method("lime", "decision")),
        agent_class(_action("pear"), _action("apple"), heading="Sample(Middle)"),
    ).expect("start", "plum", "fig", "lime", "pear", "apple")


@check("FLOW-11", overridden=["plum", "fig", "lime"])
def override_keeps_the_place_of_its_base(overridden: str) -> None:
    calls_in(
        plain_class("Base", START, _action("plum"), _action("fig"), _action("lime")),
        agent_class(_action("apple"), _action(overridden), heading="Sample(Base)"),
    ).expect("start", "plum", "fig", "lime", "apple")


@check("FLOW-11")
def equal_orders_run_as_declared() -> None:
    source = agent_class(
        START,
        method("last", "action(order=2)"),
        method("plum", "action(order=1)"),
        method("fig", "priority(1)", "decision"),
        method("lime", "action(order=1)"),
    )
    calls_in(source).expect("start", "plum", "fig", "lime", "last")


@check("FLOW-11")
def equal_orders_run_inherited_first() -> None:
    plum, fig, apple = (method(name, "action(order=1)") for name in ("plum", "fig", "apple"))
    calls_in(
        plain_class("Base", START, plum, fig),
        agent_class(apple, plum, heading="Sample(Base)"),
    ).expect("start", "plum", "fig", "apple")
