"""Modules whose members are imported, have other names, or are also given by themselves."""

from agentic_tck._cases import sizes
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Trace, check, deployed, expect, fire, program, show

LIBRARY = """
@impl.application_scoped
class Ledger: ...

@impl.agent
class Other:
    @impl.trigger
    def other(self, event: Ping) -> None: trace()
"""
SAMPLE = """
@impl.agent
class Sample:
    @impl.trigger
    def start(self, event: Ping, ledger: Ledger | None) -> None:
        trace.add("start with a ledger" if isinstance(ledger, Ledger) else "start")
"""
ALONE = "class Ledger: ...\n" + SAMPLE


def expect_calls(source: str, given: str, *calls: str, agents: int | None = None) -> None:
    """In any order, when the components that are named in `given` get one event."""
    trace = Trace()
    with (
        program(LIBRARY, trace=trace) as library,
        program(source, trace=trace, library=library) as module,
    ):
        show(f"# library{LIBRARY}\n# module\n{source}\n# deployed: {given}")
        components = [module if it == "module" else getattr(module, it) for it in given.split()]
        with deployed(*components) as runtime:
            runtime.fire(Ping())
            expect(sorted(trace.names), sorted(calls), "the calls, sorted")
            if agents is not None:
                expect(len(list(runtime.agents)), agents, "the number of runtime.agents")


@check("DEP-10")
def an_imported_agent_is_not_deployed() -> None:
    expect_calls(ALONE + "Other = library.Other", "module", "start")


@check("DEP-10")
def an_agent_imported_from_a_submodule_is_not_deployed() -> None:
    """Nor from any other module of a like name, even if the package exports it as its own."""
    homes = "{}.library", "{}._library", "{}.__main__", "{}_library", "_{}", "parent.{}", "__main__"
    for home in (*(f"{it!r}.format(__name__)" for it in homes), "__name__[:-1]"):
        imported = f"""
Ledger, Other = library.Ledger, library.Other
Ledger.__module__ = Other.__module__ = {home}
__path__, __all__ = [], ["Ledger", "Other", "Sample", "library"]"""
        expect_calls(imported + SAMPLE, "module", "start")


@check("DEP-10")
def an_imported_bean_is_not_deployed() -> None:
    expect_calls("Ledger = library.Ledger" + SAMPLE, "module", "start")


@check("DEP-10", given={"modules": "module library", "mixed": "Other module Ledger"})
def a_module_beside_other_components(given: str) -> None:
    imported = "Ledger, Other = library.Ledger, library.Other"
    expect_calls(imported + SAMPLE, given, "start with a ledger", "other")


_WAYS = {"class": "Sample", "module": "module"}


@check("DEP-10", given={f"{a}-{b}": f"{_WAYS[a]} {_WAYS[b]}" for a in _WAYS for b in _WAYS})
def an_agent_given_twice(given: str) -> None:
    expect_calls(ALONE, given, "start", agents=1)


@check("DEP-10", scope=("workflow", "application"), given={"module-class": "module Ledger"})
def a_bean_given_twice(scope: str, given: str) -> None:
    ledger = f"@impl.{scope}_scoped\nclass Ledger:\n    def __init__(self) -> None: trace()\n"
    expect_calls(ledger + SAMPLE, given, "__init__", "start with a ledger")


@check("DEP-10")
def a_class_under_two_names() -> None:
    expect_calls(ALONE + "Alias = Sample", "module", "start")


@check("DEP-10")
def two_classes_of_one_name_are_both_deployed() -> None:
    # Their agents' names differ, since two agents of one name may be refused.
    namesake = SAMPLE.replace("start", "other").replace("agent", 'agent(name="namesake")')
    for given in ("First Sample", "module"):
        expect_calls(f"{ALONE}First = Sample\n{namesake}", given, "start", "other")


@check("DEP-10")
def a_phase_written_at_the_top_level_is_no_component() -> None:
    start = "@impl.trigger\ndef start(self, event: Ping) -> None: trace()\n"
    expect_calls(start + "@impl.agent\nclass Sample:\n    start = start", "module", "start")


@check("DEP-10")
def a_module_that_has_grown_since_it_was_deployed() -> None:
    source = """
        def add(number):
            def start(self, event: Ping) -> None: ran.append(number)
            members = {"__module__": __name__, "start": impl.trigger(start)}
            globals()[f"Agent{number}"] = impl.agent(type(f"Agent{number}", (), members))
    """
    with program(source, ran=[]) as module:
        for added in (range(1), range(1, sizes.CLASSES)):
            for number in added:
                module.add(number)
            module.ran.clear()
            fire(module)
            expect(sorted(module.ran), list(range(added.stop)), "the agents that ran, sorted")


@check("DEP-10")
def what_a_module_only_refers_to_is_not_deployed() -> None:
    refers = "many, one, part = [library.Other], object.__new__(library.Other), library"
    expect_calls(ALONE + refers, "module", "start")


@check("DEP-10")
def a_class_with_a_metaclass_is_deployed() -> None:
    meta = "class Registry(type):\n    def __len__(cls): return 0\n"
    ledger = "@impl.workflow_scoped\nclass Ledger(metaclass=Registry): ..."
    sample = SAMPLE.replace("Sample:", "Sample(metaclass=Registry):")
    expect_calls(meta + ledger + sample, "module", "start with a ledger")
