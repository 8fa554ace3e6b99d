"""A constructor or a lifecycle callback that raises."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import Scope
from agentic_tck._checking.oddities import ODD_TRAITS, odd
from agentic_tck._checking.samples import Interruption, Ping, Trouble
from agentic_tck._checking.toolkit import Trace, check, deployed, expect, impl, program, raises
from agentic_tck.suites.scopes._helpers import SCOPES, expect_in_any_order

_FOUR = ["Drawer", "Ledger", "Shelf", "Sample"]


def _errors_of(cls: type[BaseException]) -> list[BaseException]:
    # Python's own `contextlib` can't pass on a frozen exception.
    return [cls(), *(odd(cls, it)() for it in ODD_TRAITS if it != "frozen")]


@check("SCO-07")
def an_instance_whose_post_construct_failed_is_never_used() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.post_construct
        def prepare(self) -> None:
            trace()
            raise Trouble

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    # It may be made at deployment or on first use, and tried again or not.
    with suppress(Exception), deployed(Sample) as runtime:
        for _ in range(3):
            with suppress(Exception):
                runtime.fire(Ping())
    expect(set(trace.names), {"prepare"}, about="the methods that ran")


@contextmanager
def _four_instances(scope: Scope, failing: Collection[str], destroyed: list[str]) -> Iterator[Any]:
    """A runtime with an agent and three beans. Its event lists an error to raise, or none."""
    source = f"""
        def closing(name):
            destroyed.append(name)
            if name in {failing}: raise OtherTrouble()

        @impl.{scope}_scoped
        class Shelf:
            @impl.pre_destroy
            def close(self): closing("Shelf")

        @impl.{scope}_scoped
        class Drawer:
            def __init__(self, shelf: Shelf): ...
            @impl.pre_destroy
            def close(self): closing("Drawer")

        @impl.{scope}_scoped
        class Ledger:
            @impl.pre_destroy
            def close(self): closing("Ledger")

        @impl.agent
        @impl.{scope}_scoped
        class Sample:
            def __init__(self, drawer: Drawer): ...
            @impl.pre_destroy
            def close(self): closing("Sample")
            @impl.trigger
            def start(self, errors: list): ...
            @impl.action
            def act(self, errors: list, ledger: Ledger):
                if errors: raise errors[0]
    """
    with (
        program(source, destroyed=destroyed) as module,
        deployed(*(getattr(module, name) for name in _FOUR)) as runtime,
    ):
        yield runtime


@check("SCO-12", scope=SCOPES, failing=["Ledger", "Sample", "Shelf"])
def failing_pre_destroy_skips_no_other(scope: Scope, failing: str) -> None:
    for those in ([failing], [failing, "Drawer"], _FOUR):
        destroyed: list[str] = []
        # Whether the failure comes out, and as what, is left open.
        with suppress(Exception), _four_instances(scope, those, destroyed) as runtime:
            for _ in range(2):
                with suppress(Exception):
                    runtime.fire([])
        expected = _FOUR * (2 if scope == "workflow" else 1)
        expect_in_any_order(
            destroyed, expected, f"those destroyed in two workflows, if {those} fail"
        )


@check("SCO-12", kind={"failed": Trouble, "interrupted": Interruption})
def failing_pre_destroy_leaves_the_workflows_exception(kind: type[BaseException]) -> None:
    for those in (["Drawer"], _FOUR):
        destroyed: list[str] = []
        with _four_instances("workflow", those, destroyed) as runtime:
            for error in _errors_of(kind):
                destroyed.clear()
                with raises(error):
                    runtime.fire([error])
                expect_in_any_order(destroyed, _FOUR, "the instances destroyed")


@check("SCO-13", fails_in=["constructor", "post_construct"])
def agent_that_cannot_be_created(fails_in: str) -> None:
    ran: list[str] = []
    errors: dict[str, BaseException] = {}
    source = """
        def bean_class(name, needed):
            class Bean:
                def __init__(self, other: needed): ...
                @impl.pre_destroy
                def close(self): ran.append(f"{name}.close")
            Bean.__name__ = Bean.__qualname__ = name
            return Bean

        beans = [bean_class("Bean0", impl.Events)]
        for number in range(1, count): beans.append(bean_class(f"Bean{number}", beans[-1]))

        @impl.agent
        class Sample:
            def __init__(self, bean: beans[-1]):
                if "constructor" in errors: raise errors["constructor"]
            @impl.post_construct
            def prepare(self):
                if "post_construct" in errors: raise errors["post_construct"]
            @impl.trigger
            def start(self, event: Ping): ran.append("start")
            @impl.handle_exception
            def recover(self, error: Exception): ran.append("recover")
    """
    for count in (2, sizes.LEVELS - 1):
        closings = [f"Bean{number}.close" for number in range(count)]
        with (
            program(source, count=count, ran=ran, errors=errors) as module,
            deployed(module.Sample, *module.beans) as runtime,
        ):
            for error in (*_errors_of(Trouble), StopIteration(), Interruption()):
                errors[fails_in] = error
                with raises(error):
                    runtime.fire(Ping())
                expect_in_any_order(ran, closings, f"the calls when fire has raised {error!r}")
                errors.clear()
                ran.clear()
                runtime.fire(Ping())
                expect_in_any_order(ran, ["start", *closings], "the calls once nothing raises")
                ran.clear()
        expect(ran, [], "the calls during close()")
