"""What `deploy` asks of a class as a whole: its scope, its constructor, its being an agent."""

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import Trace, check, deployed, impl, raises
from agentic_tck.suites._deployment import expect_refused, expect_refused_when, run
from agentic_tck.suites._one_phase import DECORATOR_OF, agent_with, joined

WORKFLOW, APPLICATION = "@impl.workflow_scoped", "@impl.application_scoped"
SCOPES = {"workflow": WORKFLOW, "application": APPLICATION}
OTHER_SCOPE = {WORKFLOW: APPLICATION, APPLICATION: WORKFLOW}
WORKFLOW_SPELLINGS = {"declared": WORKFLOW, "by-default": ""}

USES_LEDGER = agent_with("action", "ledger: Ledger")


@check("DEP-08", upper=SCOPES, place={"agent-above": 0, "agent-between": 1, "agent-below": 2})
def an_agent_with_both_scopes(upper: str, place: int) -> None:
    decorators = [upper, "<?>"]
    decorators.insert(place, "@impl.agent")
    source = agent_with("trigger", "event: Ping").replace("@impl.agent", "\n".join(decorators))
    expect_refused(source, flawed=OTHER_SCOPE[upper], valid="", runs="subject")


@check("DEP-08", upper=SCOPES)
def a_bean_with_both_scopes(upper: str) -> None:
    source = joined(f"{upper}\n<?>\nclass Ledger: ...", USES_LEDGER)
    flawed = OTHER_SCOPE[upper]
    expect_refused(source, components="Sample, Ledger", flawed=flawed, valid="", runs="subject")


@check("DEP-08", inherited=SCOPES)
def the_scope_of_a_base_does_not_count(inherited: str) -> None:
    beans = f"""
        {inherited}
        class Book: ...

        {OTHER_SCOPE[inherited]}
        class Ledger(Book): ...
    """
    run(joined(beans, USES_LEDGER), "Sample, Ledger").expect("subject")


NEEDY_AGENT = """
    @impl.agent
    class Sample:
        def __init__(self, {}) -> None: ...
        @impl.trigger
        def start(self, event: Ping) -> None: trace()
"""


@check("DEP-09", bean={"class": "Ledger", "subclass": "PaperLedger", "instance": "ledger"})
def an_agent_needs_its_bean(bean: str) -> None:
    beans = """
        class Book: ...
        class Ledger(Book): ...
        class PaperLedger(Ledger): ...
        ledger = Ledger()
    """
    source = joined(beans, NEEDY_AGENT.format("ledger: Ledger"))
    expect_refused(source, components="Sample, <?>", flawed="Book", valid=bean, runs="start")


@check("DEP-09", needed={"the-event": "Ping", "builtin": "str"})
def a_constructor_parameter_with_no_source(needed: str) -> None:
    source = NEEDY_AGENT.format(f"llm: impl.LargeLanguageModel, needed: {needed}<?>")
    expect_refused(source, flawed="", valid=" = None", runs="start")


@check("DEP-09", circumstance=("application-scoped", "inherited", "second-attempt"))
def a_needy_constructor_however_deployed(circumstance: str) -> None:
    source = NEEDY_AGENT.format("note: Note<?>")
    expect_refused_when(circumstance, source, flawed="", valid=" | None", runs="start")


@check("DEP-09", scope=SCOPES, asked_for={"asked-for": "ledger: Ledger", "idle": "event: Ping"})
def a_bean_needs_its_bean(scope: str, asked_for: str) -> None:
    # A scope on `Pen` does not deploy it.
    beans = f"""
        @impl.application_scoped
        class Pen: ...

        {scope}
        class Ledger:
            def __init__(self, pen: Pen) -> None: ...
    """
    source = joined(beans, agent_with("action", asked_for))
    expect_refused(source, components="Sample, Ledger<?>", flawed="", valid=", Pen", runs="subject")


@check("DEP-09")
def a_dataclass_needs_its_field() -> None:
    beans = """
        import dataclasses

        class Pen: ...

        @dataclasses.dataclass
        class Ledger:
            pen: Pen
    """
    source = joined(beans, USES_LEDGER)
    expect_refused(source, components="Sample, Ledger<?>", flawed="", valid=", Pen", runs="subject")


@check("DEP-09")
def a_ready_instance_needs_nothing() -> None:
    beans = """
        class Ledger:
            def __init__(self, note: Note) -> None: ...

        ledger = Ledger(Note())
    """
    source = joined(beans, USES_LEDGER)
    components = "Sample, <?>"
    expect_refused(source, components=components, flawed="Ledger", valid="ledger", runs="subject")


@check("DEP-09")
def a_bean_of_another_runtime_does_not_count() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        def __init__(self, note: Note) -> None: ...

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    with deployed(Sample, Note()) as runtime:
        runtime.fire(Ping())
        trace.expect("start")
        with raises(impl.DeploymentException, about="deployed with no Note"), deployed(Sample):
            pass


def bean(name: str, scope: str, parameters: str) -> str:
    return f"{scope}\nclass {name}:\n    def __init__(self, {parameters}) -> None: ..."


@check("DEP-09", scope=SCOPES, length=(1, 2, 3))
def a_cycle_of_constructors(scope: str, length: int) -> None:
    names = ["Ledger", "Pen", "Ink"][:length]
    needs = [*names[1:], "<?>"]
    beans = [bean(name, scope, f'needed: "{needs[i]}"') for i, name in enumerate(names)]
    source = joined(*beans, f"{scope}\nclass Desk: ...", USES_LEDGER)
    components = ", ".join(["Sample", *names, "Desk"])
    expect_refused(source, components=components, flawed="Ledger", valid="Desk", runs="subject")


@check("DEP-09", asked_for={"behind-a-bean": "ledger: Ledger", "idle": "event: Ping"})
def a_cycle_away_from_the_agent(asked_for: str) -> None:
    source = joined(
        "class Desk: ...",
        bean("Ledger", WORKFLOW, 'desk: Desk, pen: "Pen"'),
        bean("Pen", WORKFLOW, 'desk: Desk, ink: "Ink"'),
        bean("Ink", WORKFLOW, "desk: Desk<?>"),
        agent_with("action", asked_for),
    )
    components = "Sample, Desk, Ledger, Pen, Ink"
    # The valid twin reaches `Desk` along three paths, which is no cycle.
    expect_refused(source, components=components, flawed=", pen: Pen", valid="", runs="subject")


@check("DEP-09")
def a_cycle_through_a_base_class() -> None:
    source = joined(
        "class Pen: ...",
        bean("Ledger", WORKFLOW, "pen: Pen"),
        bean("Quill(Pen)", WORKFLOW, "<?>"),
        USES_LEDGER,
    )
    components = "Sample, Ledger, Quill"
    expect_refused(source, components=components, flawed="ledger: Ledger", valid="", runs="subject")


@check("DEP-12", scope=WORKFLOW_SPELLINGS)
def an_observer_on_a_workflow_scoped_agent(scope: str) -> None:
    source = """
        <?>
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()
            @impl.observes
            def notice(self, event: Pong) -> None: ...
    """
    expect_refused(source, flawed=scope, valid=APPLICATION, runs="start")


@check("DEP-12")
def an_observer_from_an_application_scoped_base() -> None:
    source = """
        @impl.application_scoped
        @impl.agent
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()
            @impl.observes
            def notice(self, event: Pong) -> None: ...

        <?>
        @impl.agent
        class Sample(Base): ...
    """
    expect_refused(source, flawed="", valid=APPLICATION, runs="start")


@check("DEP-13", scope=WORKFLOW_SPELLINGS)
def an_agent_would_outlive_its_bean(scope: str) -> None:
    agent = APPLICATION + "\n" + joined(NEEDY_AGENT.format("ledger: Ledger"))
    source = joined("<?>\nclass Ledger: ...", agent)
    components = "Sample, Ledger"
    expect_refused(source, components=components, flawed=scope, valid=APPLICATION, runs="start")


@check("DEP-13", needed={"by-class": "Quill", "by-base": "Pen"})
def a_bean_would_outlive_its_bean(needed: str) -> None:
    source = joined(
        "class Pen: ...",
        "<?>\nclass Quill(Pen): ...",
        bean("Ledger", APPLICATION, f"events: impl.Events, pen: {needed}"),
        USES_LEDGER,
    )
    components = "Sample, Ledger, Quill"
    expect_refused(
        source, components=components, flawed=WORKFLOW, valid=APPLICATION, runs="subject"
    )


@check("DEP-13")
def a_ready_instance_is_not_outlived() -> None:
    agent = APPLICATION + "\n" + joined(NEEDY_AGENT.format("ledger: Ledger"))
    source = joined("class Ledger: ...\nledger = Ledger()", agent)
    expect_refused(source, components="Sample, <?>", flawed="Ledger", valid="ledger", runs="start")


@check("DEP-13")
def a_phase_may_take_what_the_constructor_may_not() -> None:
    source = """
        class Ledger: ...

        @impl.application_scoped
        @impl.agent
        class Sample:
            def __init__(self<?>) -> None: ...
            @impl.trigger
            def start(self, event: Ping, ledger: Ledger) -> None: trace()
    """
    components = "Sample, Ledger"
    expect_refused(source, components=components, flawed=", ledger: Ledger", valid="", runs="start")


@check("DEP-15", scope={"no-scope": "", "application": APPLICATION})
def agent_is_left_off(scope: str) -> None:
    source = f"""
        {scope}
        <?>
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()
    """
    expect_refused(source, flawed="", valid="@impl.agent", runs="start")


@check("DEP-15", base={"plain-base": "", "agent-base": "@impl.agent"})
def agent_is_left_off_a_subclass(base: str) -> None:
    source = f"""
        {base}
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()

        <?>
        class Sample(Base): ...
    """
    expect_refused(source, flawed="", valid="@impl.agent", runs="start")


@check("DEP-15", phase=("action", "handler"))
def a_bean_with_a_phase(phase: str) -> None:
    ledger = """
        class Ledger:
            <?>
            def work(self, error: Trouble): ...
    """
    source, flawed = joined(ledger, USES_LEDGER), DECORATOR_OF[phase]
    expect_refused(source, components="Sample, Ledger", flawed=flawed, valid="", runs="subject")
