"""What no case can state: a handler that changes its mind, and what depends on another rule."""

from typing import Annotated

from annotated_types import Gt

from agentic_tck._cases import sizes
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import (
    check,
    deployed,
    expect,
    expect_that,
    fire,
    impl,
    program,
    raises,
)

_NAMES = ["start", "screen", "act", "approve", "finish"]
_SOURCE = """
    # does() notes the call, and then does what the check has planned for that phase.
    @impl.agent
    @impl.{scope}_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping): does("start")
        @impl.decision
        def screen(self) -> bool: return does("screen")
        @impl.action
        def act(self): does("act")
        @impl.decision
        def approve(self) -> bool: return does("approve")
        @impl.outcome
        def finish(self): does("finish")
        @impl.handle_exception
        def on_key(self, error: KeyError): does("on_key")
        @impl.handle_exception
        def on_any(self, error: Exception): does("on_any")
"""


def _ran(*plans: dict[str, list[object]], scope: str = "workflow") -> list[list[str]]:
    """For each plan, what ran in its workflow. A plan has what each call raises or returns."""
    ran: list[list[str]] = []

    def does(name: str) -> object:
        planned = plans[len(ran) - 1].get(name, [])[ran[-1].count(name) :]
        ran[-1].append(name)
        if planned and isinstance(planned[0], Exception):
            raise planned[0]
        return planned[0] if planned else True

    source = _SOURCE.format(scope=scope) + f"    # Planned: {plans[:4]}"
    with program(source, does=does) as module, deployed(module.Sample) as runtime:
        for _ in plans:
            ran.append([])
            try:
                runtime.fire(Ping())
            except Trouble as error:
                ran[-1].append(f"fire raises {error!r}")
    return ran


def _expect_to_go_on(failing: str, cls: type[Exception], wanted: object) -> None:
    """No rule describes the class's constructor, so the implementation is made to raise one."""
    source = """
        @impl.agent
        class Provoking:
            @impl.trigger
            def start(self, event: Ping) -> int: return 0
            @impl.action
            def act(self, value: Wanted) -> None: ...
    """
    with program(source, Wanted=wanted) as module, raises(cls) as raised:
        fire(module.Provoking)
    after = _NAMES.index(failing) + 1
    plan = {failing: [raised.error]}
    expect(_ran(plan, plan), [[*_NAMES[:after], "on_any", *_NAMES[after:]]] * 2, "what ran")


# VAL-05 and EXC-14 go by where a failure comes from, not by the class of the exception.
@check("EXC-03", failing={"trigger": "start", "decision": "screen"})
def a_resolution_exception_from_the_body_does_not_end_the_workflow(failing: str) -> None:
    _expect_to_go_on(failing, impl.ResolutionException, str)


@check("EXC-03", failing={"trigger": "start", "decision": "screen"}, needs="validation")
def a_violation_from_the_body_does_not_end_the_workflow(failing: str) -> None:
    _expect_to_go_on(failing, impl.ConstraintViolationException, Annotated[int, Gt(0)])


@check("EXC-05")
def a_handler_may_return_once_and_raise_the_next_time() -> None:
    first, second = Trouble("first"), Trouble("second")
    for again in second, first:
        ran = _ran({"start": [first], "screen": [again], "on_any": [None, again]})
        expect(ran[0], ["start", "on_any", "screen", "on_any", f"fire raises {again!r}"])


@check("EXC-06", failing={"action": "act"}, new={"same-handler": Trouble})
def a_failure_of_a_handler_goes_to_no_handler(failing: str, new: type[Trouble]) -> None:
    # It raises only once, so that an engine that dispatches again still comes to an end.
    ran = _ran({failing: [Trouble()], "on_any": [new("new")]})
    expect(ran[0], [*_NAMES[:3], "on_any", "fire raises Trouble('new')"])


def _handlers_in(ran: list[str]) -> list[str]:
    return [name for name in ran if name.startswith("on_")]


def _handler_of_a_lone_key_error() -> list[str]:
    """Which of two matching handlers runs is EXC-02, so a runtime of its own is the measure."""
    alone = _handlers_in(_ran({"finish": [KeyError()]})[0])
    expect_that(bool(alone), "a handler for the KeyError", alone, "the handlers that ran")
    return alone


@check("EXC-09")
def earlier_failure_does_not_sway_the_choice() -> None:
    alone = _handler_of_a_lone_key_error()
    for wider in IndexError(), LookupError(), Exception():
        ran = _ran({"act": [wider], "finish": [KeyError()]})
        expect(_handlers_in(ran[0]), ["on_any", *alone], "the handlers that ran")


@check("EXC-09")
def each_workflow_dispatches_its_own_failure_or_none() -> None:
    plans: list[dict[str, list[object]]] = [
        {"finish": [LookupError()]},
        {},
        {"finish": [KeyError()]},
    ]
    expected = [["on_any"], [], _handler_of_a_lone_key_error()]
    for rounds in 2, sizes.CLASSES // len(plans):
        ran = _ran(*plans * rounds, scope="application")
        expect([*map(_handlers_in, ran)], expected * rounds, "the handlers of each workflow")


@check("EXC-14", failing={"first-decision": "screen", "later-decision": "approve"})
def a_refused_result_ends_the_workflow(failing: str) -> None:
    for ran in _ran({failing: ["yes"]}, {failing: [1]}):
        # An implementation that refuses nothing has broken DEC-12, not this rule.
        if ran != _NAMES:
            expect(ran, [*_NAMES[: _NAMES.index(failing) + 1], "on_any"], "what ran")
