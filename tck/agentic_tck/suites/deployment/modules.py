"""What deploying a module deploys, and classes that are given twice."""

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import InstanceOf, Trace, call, check, expect, show
from agentic_tck.suites._deployment import defined, deployed_from, fire_at, run
from agentic_tck.suites._one_phase import agent_with, joined

SCOPES = {"workflow": "@impl.workflow_scoped", "application": "@impl.application_scoped"}

SAMPLE = agent_with("trigger", "event: Ping")
MAY_USE_LEDGER = agent_with("action", "ledger: Ledger | None")

OTHER = """
    @impl.agent
    class Other:
        @impl.trigger
        def other(self, event: Ping) -> None: trace()
"""


def expect_in_any_order(trace: Trace, *names: str) -> None:
    expect(sorted(trace.names), sorted(names), about="the triggers that ran, sorted")


@check(
    "DEP-10",
    other={
        "public": OTHER,
        "private": OTHER.replace("Other", "_Other"),
        "left-out-of-all": joined(OTHER, '__all__ = ["Sample"]'),
    },
)
def every_agent_of_a_module(other: str) -> None:
    expect_in_any_order(run(joined(SAMPLE, other), "module"), "subject", "other")


@check("DEP-10", scope=SCOPES)
def a_class_with_a_scope_is_deployed(scope: str) -> None:
    trace = Trace()
    with defined(joined(f"{scope}\nclass Ledger: ...", MAY_USE_LEDGER), trace) as module:
        fire_at(module, "module")
        trace.expect(call("subject", ledger=InstanceOf(module.Ledger)))


@check(
    "DEP-10",
    beans={
        "plain-class": "class Ledger: ...",
        "instance": "class Ledger: ...\nledger = Ledger()",
        "subclass-of-a-scoped-class": "@impl.workflow_scoped\nclass Book: ...\n"
        "class Ledger(Book): ...",
        "nested-class": "class Ledger: ...\nclass Office:\n"
        "    @impl.workflow_scoped\n    class PaperLedger(Ledger): ...",
    },
)
def no_other_bean_is_deployed(beans: str) -> None:
    run(joined(beans, MAY_USE_LEDGER), "module").expect(call("subject", ledger=None))


@check(
    "DEP-10",
    other={
        "subclass-of-an-agent": "class Other(Sample): ...",
        "phases-without-agent": OTHER.replace("@impl.agent", ""),
        "nested-class": "class Office:" + OTHER,
    },
)
def no_other_agent_is_deployed(other: str) -> None:
    run(joined(SAMPLE, other), "module").expect("subject")


@check("DEP-10")
def a_phase_written_at_the_top_level_is_no_component() -> None:
    source = """
        @impl.trigger
        def start(self, event: Ping) -> None: trace()

        @impl.agent
        class Sample:
            start = start
    """
    run(source, "module").expect("start")


LIBRARY = joined("@impl.application_scoped\nclass Ledger: ...", OTHER)


def run_with_library(source: str, components: str) -> Trace:
    """Like `run`, after a module `library`, whose names the source has all imported."""
    trace = Trace()
    with (
        defined(LIBRARY, trace) as library,
        defined(source, trace, library=library, Ledger=library.Ledger, Other=library.Other) as main,
    ):
        imports = "import library\nfrom library import Ledger, Other"
        show(joined("# library\n" + LIBRARY, "# module\n" + imports, source))
        fire_at(main, components)
    return trace


@check("DEP-10")
def an_imported_agent_is_not_deployed() -> None:
    run_with_library(SAMPLE, "module").expect("subject")


@check("DEP-10")
def an_agent_imported_from_a_submodule_is_not_deployed() -> None:
    trace = Trace()
    with defined(SAMPLE, trace) as package, defined(OTHER, trace) as library:
        library.Other.__module__ = f"{package.__name__}.parts"
        vars(package).update(Other=library.Other)
        show(joined("from .parts import Other", SAMPLE))
        fire_at(package, "module")
    trace.expect("subject")


@check("DEP-10")
def an_imported_bean_is_not_deployed() -> None:
    trace = run_with_library(MAY_USE_LEDGER, "module")
    expect(trace.only("subject", "ledger"), None, about="ledger")


@check("DEP-10", components={"modules": "module, library", "mixed": "Other, module, Ledger"})
def a_module_beside_other_components(components: str) -> None:
    trace = run_with_library(agent_with("action", "ledger: Ledger"), components)
    expect_in_any_order(trace, "subject", "other")


TWICE = {
    "class-class": "Sample, Sample",
    "class-module": "Sample, module",
    "module-class": "module, Sample",
    "module-module": "module, module",
}


@check("DEP-10", components=TWICE)
def an_agent_given_twice(components: str) -> None:
    trace = Trace()
    with (
        defined(SAMPLE, trace) as module,
        deployed_from(module, components) as runtime,
    ):
        runtime.fire(Ping())
        trace.expect("subject")
        expect(len(list(runtime.agents)), 1, about="the number of runtime.agents")


@check(
    "DEP-10",
    scope=SCOPES,
    components={"class-class": "Sample, Ledger, Ledger", "module-class": "module, Ledger"},
)
def a_bean_given_twice(scope: str, components: str) -> None:
    ledger = f"""
        {scope}
        class Ledger:
            def __init__(self) -> None: trace()
    """
    source = joined(ledger, agent_with("action", "ledger: Ledger"))
    run(source, components).expect("__init__", "subject")


@check("DEP-10")
def a_class_under_two_names() -> None:
    run(joined(SAMPLE, "Alias = Sample"), "module").expect("subject")


@check("DEP-10")
def two_classes_of_one_name_are_both_deployed() -> None:
    # Their agents' names differ, since no rule says what two agents of one name do.
    namesake = OTHER.replace("Other", "Sample").replace("agent", 'agent(name="namesake")')
    trace = run(joined(SAMPLE, "First = Sample", namesake), "First, Sample")
    expect_in_any_order(trace, "subject", "other")
