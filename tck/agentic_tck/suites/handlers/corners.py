"""A handler for very many classes."""

from typing import Union

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import check, deployed, expect, expect_that, impl
from agentic_tck.suites._sketches import Sketch, handler, trigger


@check("EXC-12")
def a_union_of_many_classes() -> None:
    error = Trouble()
    others = (type(f"Other{number}", (Exception,), {}) for number in range(300))
    wide = Union[*others, Trouble]  # type: ignore[valid-type]
    sketch = Sketch(trigger().raising(), handler("Wide"), error=error, Wide=wide)
    sketch.fire().expect_given("recover", caught=error)


@check("EXC-09")
def earlier_failure_does_not_sway_the_choice() -> None:
    """Which of two matching handlers runs is EXC-02, so the first workflow is the measure."""
    ran: list[str] = []

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def index(self) -> None:
            if ran:
                raise IndexError()

        @impl.action
        def look_up(self) -> None:
            raise KeyError()

        @impl.handle_exception
        def on_key(self, caught: KeyError) -> None:
            ran.append("on_key")

        @impl.handle_exception
        def on_lookup(self, caught: LookupError) -> None:
            ran.append("on_lookup")

    with deployed(Sample) as runtime:
        runtime.fire(Ping())
        alone = list(ran)
        expect_that(bool(alone), "a handler for the KeyError", alone, "the handlers that ran")
        runtime.fire(Ping())
    expect(ran, [*alone, "on_lookup", *alone], "the handlers that ran in two workflows")
