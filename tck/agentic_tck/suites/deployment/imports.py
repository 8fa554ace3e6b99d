"""Modules whose members are imported, have other names, or are also given by themselves."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from agentic_tck._cases import sizes
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import (
    InstanceOf,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    program,
    show,
)

SAMPLE = """
@impl.agent
class Sample:
    @impl.trigger
    def start(self, event: Ping, ledger: Ledger | None) -> None: trace()
"""
LIBRARY = """
@impl.application_scoped
class Ledger: ...

@impl.agent
class Other:
    @impl.trigger
    def other(self, event: Ping) -> None: trace()
"""
ALONE = "class Ledger: ...\n" + SAMPLE


@contextmanager
def importing(trace: Trace, *names: str, source: str = SAMPLE) -> Iterator[ModuleType]:
    with (
        program(LIBRARY, trace=trace) as library,
        program(
            source, trace=trace, library=library, **{it: vars(library)[it] for it in names}
        ) as module,
    ):
        show(f"# library{LIBRARY}\n# module\nfrom library import {', '.join(names)}\n{source}")
        yield module


def members(module: ModuleType, names: str) -> list[object]:
    return [module if it == "module" else getattr(module, it) for it in names.split()]


def expect_triggers(trace: Trace, *names: str) -> None:
    expect(sorted(trace.names), sorted(names), about="the triggers that ran, sorted")


@check("DEP-10")
def an_imported_agent_is_not_deployed() -> None:
    with importing(trace := Trace(), "Other", source=ALONE) as module:
        fire(module)
    trace.expect("start")


@check("DEP-10")
def an_agent_imported_from_a_submodule_is_not_deployed() -> None:
    with importing(trace := Trace(), "Other", source=ALONE) as module:
        module.Other.__module__ = f"{module.__name__}.library"
        fire(module)
    trace.expect("start", about="with `library` as a submodule of `module`")


@check("DEP-10")
def an_imported_bean_is_not_deployed() -> None:
    with importing(trace := Trace(), "Ledger") as module:
        fire(module)
    trace.expect(call("start", ledger=None))


@check("DEP-10", names={"modules": "module library", "mixed": "Other module Ledger"})
def a_module_beside_other_components(names: str) -> None:
    with importing(trace := Trace(), "Ledger", "Other") as module:
        fire(*members(module, names))
    expect_triggers(trace, "start", "other")
    expect(trace.only("start", "ledger"), InstanceOf(module.Ledger), about="ledger")


@check(
    "DEP-10",
    names={
        "class-class": "Sample Sample",
        "class-module": "Sample module",
        "module-class": "module Sample",
        "module-module": "module module",
    },
)
def an_agent_given_twice(names: str) -> None:
    trace = Trace()
    with program(ALONE, trace=trace) as module, deployed(*members(module, names)) as runtime:
        runtime.fire(Ping())
        trace.expect("start")
        expect(len(list(runtime.agents)), 1, about="the number of runtime.agents")


@check("DEP-10", scope=("workflow", "application"), names={"module-class": "module Ledger"})
def a_bean_given_twice(scope: str, names: str) -> None:
    ledger = f"@impl.{scope}_scoped\nclass Ledger:\n    def __init__(self) -> None: trace()\n"
    with program(ledger + SAMPLE, trace=(trace := Trace())) as module:
        fire(*members(module, names))
    trace.expect("__init__", "start")


@check("DEP-10")
def a_class_under_two_names() -> None:
    with program(ALONE + "Alias = Sample", trace=(trace := Trace())) as module:
        fire(module)
    trace.expect("start")


@check("DEP-10")
def two_classes_of_one_name_are_both_deployed() -> None:
    # Their agents' names differ, since two agents of one name may be refused.
    namesake = SAMPLE.replace("start", "other").replace("agent", 'agent(name="namesake")')
    for names in ("First Sample", "module"):
        with program(f"{ALONE}First = Sample\n{namesake}", trace=(trace := Trace())) as module:
            fire(*members(module, names))
        expect_triggers(trace, "start", "other")


@check("DEP-10")
def a_phase_written_at_the_top_level_is_no_component() -> None:
    source = """
        @impl.trigger
        def start(self, event: Ping) -> None: trace()

        @impl.agent
        class Sample:
            start = start
    """
    with program(source, trace=(trace := Trace())) as module:
        fire(module)
    trace.expect("start")


@check("DEP-10")
def a_module_that_has_grown_since_it_was_deployed() -> None:
    source = """
        def add(number):
            def start(self, event: Ping) -> None: trace.add(str(number))
            members = {"__module__": __name__, "start": impl.trigger(start)}
            globals()[f"Agent{number}"] = impl.agent(type(f"Agent{number}", (), members))
    """
    with program(source, trace=(trace := Trace())) as module:
        for added in (range(1), range(1, sizes.CLASSES)):
            for number in added:
                module.add(number)
            trace.calls.clear()
            fire(module)
            expect_triggers(trace, *map(str, range(added.stop)))
