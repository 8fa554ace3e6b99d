"""Nothing that a workflow has been through changes what a later answer or failure does."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from agentic_tck._checking.samples import Interruption, Note, OtherTrouble, Trouble
from agentic_tck._checking.toolkit import check, impl
from agentic_tck.suites._planned import PHASES, Throw, planned
from agentic_tck.suites._signals import chained_to


def _pasts(*names: str) -> Iterator[tuple[str, list[object], dict[str, Any]]]:
    """Each way to reach each of these phases: its name, what ran up to it, and the plan."""
    for name in names:
        earlier = PHASES[: PHASES.index(name)]
        for ways in product(range(4), repeat=len(earlier)):
            ran: list[object] = []
            plan = {}
            for phase, way in zip(earlier, ways, strict=True):
                error = Trouble()
                plan[phase] = (Throw(error), True, Note(), impl.Result(True, Note()))[way]
                ran += [phase] if way else [phase, "recover", error]
            yield name, [*ran, name], plan


@check("DEC-09")
def a_stop_holds_after_any_past() -> None:
    with planned() as run:
        for name, ran, plan in _pasts("screen", "approve"):
            for stop in False, None, impl.Result(success=False):
                run(ran, **plan, **{name: stop})


@check("EXC-03", phases={"steps": PHASES[1:4]})
@check("EXC-04", phases={"outcome": PHASES[4:]})
def a_handled_failure_is_the_same_after_any_past(phases: list[str]) -> None:
    with planned() as run:
        for name, ran, plan in _pasts(*phases):
            rest, error = PHASES[PHASES.index(name) + 1 :], Trouble()
            run([*ran, "recover", error, *rest], **plan, **{name: Throw(error)})


@check("EXC-05", raised={"same": None})
@check("EXC-06", raised={"new": Trouble})
def a_failed_handler_is_the_end_after_any_past(raised: type[Trouble] | None) -> None:
    with planned() as run:
        for name, ran, plan in _pasts(*PHASES[1:]):
            error = Trouble()
            last = raised() if raised else error
            run([*ran, "recover", error, last], **plan, **{name: Throw(error, Throw(last))})


@check("EXC-07", raised={"no-match": OtherTrouble})
@check("EXC-11", raised={"interruption": Interruption})
def it_comes_out_after_any_past(raised: type[BaseException]) -> None:
    with planned(Trouble) as run:
        for name, ran, plan in _pasts(*PHASES[1:]):
            error, thrown = raised(), [it.error for it in plan.values() if isinstance(it, Throw)]
            error.__cause__ = thrown[-1] if thrown else None
            run([*ran, error], **plan, **{name: Throw(error)})


@check("EXC-09")
def a_relative_of_a_handled_failure_is_dispatched_afresh() -> None:
    with planned() as run:
        for one, other in ("start", "screen"), ("screen", "act"), ("act", "finish"):
            error = Trouble("alike")
            for kin in *chained_to(error), Trouble("alike"), ExceptionGroup("", [error]):
                for errors in {one: error, other: kin}, {one: kin, other: error}:
                    ran = [[it, "recover", errors[it]] if it in errors else [it] for it in PHASES]
                    plan = {name: Throw(it) for name, it in errors.items()}
                    run([it for calls in ran for it in calls], **plan)
