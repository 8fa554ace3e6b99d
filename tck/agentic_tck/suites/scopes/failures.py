"""A constructor or a lifecycle callback that raises."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import Scope
from agentic_tck._checking.oddities import odd_errors
from agentic_tck._checking.samples import Interruption, OtherTrouble, Ping, Trouble
from agentic_tck._checking.toolkit import check, deployed, expect, program, raises
from agentic_tck.suites._endings import SCOPES

_SOURCE = """
    def at(place):
        ran.append(place)
        if place in errors: raise errors[place]

    def bean_class(name, needed):
        class Bean:
            def __init__(self, other: needed): ...
            @impl.pre_destroy
            def close(self): at(name)
        Bean.__name__ = Bean.__qualname__ = name
        return impl.{scope}_scoped(Bean)

    Ledger, beans = bean_class("Ledger", impl.Events), []
    for name in chain: beans.append(bean_class(name, beans[-1] if beans else impl.Events))

    @impl.agent
    @impl.{scope}_scoped
    class Sample:
        def __init__(self, bean: beans[-1]): at("constructor")
        @impl.post_construct
        def prepare(self): at("post_construct")
        @impl.trigger
        def start(self, event: Ping): at("start")
        @impl.action
        def act(self, ledger: Ledger): at("act")
        @impl.handle_exception
        def recover(self, error: Trouble): at("recover")
        @impl.pre_destroy
        def close(self): at("Sample")
"""
_FOUR = ["Shelf", "Drawer", "Ledger", "Sample"]
_PHASES = ["start", "act", "recover"]
Errors = dict[str, BaseException]


@contextmanager
def _failing(
    scope: Scope, errors: Errors, ran: list[str], chain: Sequence[str] = _FOUR[:2]
) -> Iterator[Any]:
    """A runtime whose methods raise what `errors` holds. A `pre_destroy` goes by its class."""
    with (
        program(_SOURCE.format(scope=scope), errors=errors, ran=ran, chain=chain) as module,
        deployed(module.Sample, module.Ledger, *module.beans) as runtime,
    ):
        yield runtime


def _fire_twice(scope: Scope, *failing: str) -> list[str]:
    """Whether the failure comes out, when, and as what, is left open."""
    ran: list[str] = []
    errors: Errors = {it: OtherTrouble() for it in failing}
    with suppress(Exception), _failing(scope, errors, ran) as runtime:
        for _ in range(2):
            with suppress(Exception):
                runtime.fire(Ping())
    return ran


def _expect_among(ran: list[str], among: list[str], expected: list[str], errors: object) -> None:
    about = f"the calls of {', '.join(among)}, with failures in {errors}"
    expect(sorted(it for it in ran if it in among), sorted(expected), f"{about}, in any order")


@check("SCO-07")
def an_instance_whose_post_construct_failed_is_never_used() -> None:
    ran = list(dict.fromkeys(_fire_twice("application", "post_construct")))  # it may be retried
    _expect_among(ran, ["post_construct", *_PHASES], ["post_construct"], "post_construct")


@check("SCO-12", scope=SCOPES, failing=["Ledger", "Sample", "Shelf"])
def failing_pre_destroy_skips_no_other(scope: Scope, failing: str) -> None:
    for those in ([failing], [failing, "Drawer"], _FOUR):
        expected = _FOUR * (2 if scope == "workflow" else 1)
        _expect_among(_fire_twice(scope, *those), _FOUR, expected, those)


@check("SCO-12", kind={"failed": OtherTrouble, "interrupted": Interruption})
def failing_pre_destroy_leaves_the_workflows_exception(kind: type[BaseException]) -> None:
    for those in (["Drawer"], _FOUR):
        ran, errors = list[str](), Errors()
        with _failing("workflow", errors, ran) as runtime:
            for error in odd_errors(kind):
                errors.update({it: Trouble() for it in those}, act=error)
                with raises(error):
                    runtime.fire(Ping())
                _expect_among(ran, _FOUR, _FOUR, errors)
                ran.clear()


@check("SCO-13", fails_in=["constructor", "post_construct"])
def agent_that_cannot_be_created(fails_in: str) -> None:
    for count in (2, sizes.LEVELS - 1):
        ran, errors, chain = list[str](), Errors(), [f"Bean{it}" for it in range(count)]
        with _failing("workflow", errors, ran, chain) as runtime:
            for error in (*odd_errors(Trouble), StopIteration(), Interruption()):
                errors[fails_in] = error
                with raises(error):
                    runtime.fire(Ping())
                _expect_among(ran, [*_PHASES, *chain], chain, errors)
                errors.clear()
                runtime.fire(Ping())
                both = ["start", "act", *chain * 2]
                _expect_among(ran, [*_PHASES, *chain], both, "the first of two workflows")
                ran.clear()
        expect(ran, [], "the calls during close()")


@check("SCO-02", counted=["constructor"])
@check("SCO-07", counted=["post_construct"])
@check("SCO-09", counted=["pre_destroy"])
def shared_bean_outlasts_the_failed_creation_that_asked_for_it(counted: str) -> None:
    source = """
        @impl.application_scoped
        class Pool:
            def __init__(self): ran.append("constructor")
            @impl.post_construct
            def open(self): ran.append("post_construct")
            @impl.pre_destroy
            def close(self): ran.append("pre_destroy")

        def at(place):
            if place == "{place}" and errors: raise errors.pop()

        @impl.{scope}_scoped
        class Clerk:
            def __init__(self, pool: Pool): at("bean's constructor")
            @impl.post_construct
            def prepare(self): at("bean's post_construct")

        @impl.agent
        class Sample:
            def __init__(self, {needs}): at("constructor")
            @impl.post_construct
            def prepare(self): at("post_construct")
            @impl.trigger
            def start(self, event: Ping, pool: Pool, clerk: Clerk): ...
    """
    places = ["constructor", "post_construct", "bean's constructor", "bean's post_construct"]
    for place, scope, needs in product(places, SCOPES, ("clerk: Clerk", "")):
        if not (needs or place.startswith("bean")):
            continue
        ran, errors = list[str](), list[BaseException]()
        with (
            program(
                source.format(place=place, scope=scope, needs=needs), ran=ran, errors=errors
            ) as it,
            deployed(it.Sample, it.Clerk, it.Pool) as runtime,
        ):
            errors += [Interruption(), Trouble()]  # only now, since `deploy` may create it
            for _ in range(3):
                with suppress(Exception, Interruption):
                    runtime.fire(Ping())
            ran.append("close()")
        expected = ["close()", counted] if counted == "pre_destroy" else [counted, "close()"]
        expect([it for it in ran if it in expected], expected, "Pool's calls, in three fire()")


@check("SCO-08")
def instances_are_destroyed_when_a_later_bean_cannot_be_created() -> None:
    source = """
        class Tracked:
            @impl.post_construct
            def open(self): opened.append(type(self).__name__)
            @impl.pre_destroy
            def close(self): closed.append(type(self).__name__)
        class Shelf(Tracked): ...
        class Drawer(Tracked): ...

        class Broken:
            def __init__(self, drawer: Drawer):
                if begun: raise error()

        @impl.agent
        class Sample(Tracked):
            @impl.trigger
            def start(self, event: Ping): begun.append(True)
            @impl.action
            def act(self, shelf: Shelf, broken: Broken): ...
    """
    for error in (Trouble, Interruption):
        with (
            program(source, opened=[], closed=[], begun=[], error=error) as it,
            deployed(it.Sample, it.Shelf, it.Drawer, it.Broken) as runtime,
        ):
            with suppress(Exception, Interruption):
                runtime.fire(Ping())
            expect(sorted(it.closed), sorted({"Sample", *it.opened}), "what is destroyed, sorted")
