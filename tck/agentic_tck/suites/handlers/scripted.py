"""What no case can state: a handler that changes its mind, and what depends on another rule."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from annotated_types import Gt

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import check, deployed, expect, fire, impl, program, raises

_NAMES = ["start", "screen", "act", "approve", "finish"]
_SOURCE = """
    # does() notes the call, and then does what the check has planned for that phase.
    @impl.agent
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
        def recover(self, error: Exception): does("recover")
"""


def _ran(plan: Mapping[str, Sequence[object]]) -> list[str]:
    """What ran, alike in two workflows. The plan has what each call raises or returns."""
    ran: list[list[str]] = []

    def does(name: str) -> object:
        planned = plan.get(name, [])[ran[-1].count(name) :]
        ran[-1].append(name)
        if planned and isinstance(planned[0], Exception):
            raise planned[0]
        return planned[0] if planned else True

    source = f"{_SOURCE}    # Planned: {plan}"
    with program(source, does=does) as module, deployed(module.Sample) as runtime:
        for _ in range(2):
            ran.append([])
            try:
                runtime.fire(Ping())
            except Trouble as error:
                ran[-1].append(f"fire raises {error!r}")
    expect(ran[1], ran[0], "what ran in the second workflow, beside the first")
    return ran[0]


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
    expect(_ran({failing: [raised.error]}), [*_NAMES[:after], "recover", *_NAMES[after:]])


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
        ran = _ran({"start": [first], "screen": [again], "recover": [None, again]})
        expect(ran, ["start", "recover", "screen", "recover", f"fire raises {again!r}"])


@check("EXC-06", failing={"action": "act"}, new={"same-handler": Trouble})
def a_failure_of_a_handler_goes_to_no_handler(failing: str, new: type[Trouble]) -> None:
    # It raises only once, so that an engine that dispatches again still comes to an end.
    ran = _ran({failing: [Trouble()], "recover": [new("new")]})
    expect(ran, [*_NAMES[:3], "recover", "fire raises Trouble('new')"])


@check("EXC-14", failing={"first-decision": "screen", "later-decision": "approve"})
def a_refused_result_ends_the_workflow(failing: str) -> None:
    for ran in _ran({failing: ["yes"]}), _ran({failing: [1]}):
        # An implementation that refuses nothing has broken DEC-12, not this rule.
        if ran != _NAMES:
            expect(ran, [*_NAMES[: _NAMES.index(failing) + 1], "recover"], "what ran")
