"""However a handler's first parameter or the order of steps is written, dispatch is the same."""

import typing
from contextlib import suppress
from itertools import permutations
from typing import Annotated

from agentic_tck._checking.samples import DeepTrouble, Ping, Trouble
from agentic_tck._checking.toolkit import Trace, check, expect_same, fire, program
from agentic_tck.suites._ties import ran_in_a_tie

_REQUIRED = ("it: {}", "it: '{}'", "it: Annotated[{}, 1]", "it: 'Annotated[{}, []]'")

_OPTIONAL = (
    *("*, it: {}", "it: {}, /", "it: {} | KeyError", "it: Annotated[KeyError | {}, 1]"),
    *("it: {} = None", "it: {}, *args, **kwargs"),
)
_SOURCE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: object): return made
        @impl.action
        def act(self): raise error
"""
_HANDLER = """\
        @impl.handle_exception
        def on_{}(self, {}): trace()
"""


def _handled(
    spellings: dict[str, str], *beans: object, event: object = None, made: object = None
) -> None:
    """Of the handlers for these classes, the one for `Trouble` gets a `DeepTrouble`."""
    trace, error = Trace(), DeepTrouble("raised")
    source = _SOURCE + "".join(_HANDLER.format(it, spellings[it].format(it)) for it in spellings)
    with program(source, trace=trace, error=error, made=made, Annotated=Annotated) as module:
        fire(module.Sample, *beans, event=event or Ping())
    trace.expect("on_Trouble")
    expect_same(trace.only("on_Trouble", "it"), error, "what the handler gets")


def _spellings() -> list[str]:
    """One that no MUST rule demands counts where it works for a lone handler with no rival."""
    found = [*_REQUIRED]
    for spelling in _OPTIONAL:
        with suppress(Exception):
            _handled({"Trouble": spelling})
            found.append(spelling)
    return found


@check("RES-06")
def no_spelling_lets_a_rival_in() -> None:
    for spelling in _spellings():
        _handled({"Trouble": spelling}, Trouble("bean"), event=Trouble("fired"))
        _handled({"Trouble": spelling}, made=Trouble("returned"))


@check("EXC-02")
def no_spelling_changes_the_nearest_handler() -> None:
    for spelling in _spellings():
        for spelt, plain in permutations(["Trouble", "Exception"]):
            _handled({spelt: spelling, plain: "it: {}"})
            _handled({plain: "it: {}", spelt: spelling})


@check("EXC-03")
def a_handled_failure_skips_no_step_of_the_same_order() -> None:
    ran_in_a_tie("action", "raise OtherTrouble()").expect("step", "recover", "step", "recover")


@check("EXC-07")
def an_unhandled_failure_skips_steps_of_the_same_order() -> None:
    ran_in_a_tie("action", "raise Trouble()").expect("step")


@check("EXC-03")
def no_return_annotation_ends_the_workflow() -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> {0}: raise Trouble()
            @impl.decision
            def decide(self) -> {0}: raise Trouble()
            @impl.action
            def act(self) -> {0}: raise Trouble()
            @impl.action
            def go_on(self): trace()
            @impl.outcome
            def finish(self): trace()
            @impl.handle_exception
            def recover(self, error: Trouble) -> None: trace()
    """
    for declared in "typing.NoReturn", "typing.Never", "bool", "impl.Result", "Note", "Trouble":
        with program(source.format(declared), trace=(trace := Trace()), typing=typing) as module:
            fire(module.Sample)
        trace.expect(*["recover"] * 3, "go_on", "finish")
