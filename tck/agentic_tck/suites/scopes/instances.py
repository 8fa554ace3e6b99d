"""Which instance a phase runs on, and which instance of a bean it gets."""

from typing import Any

from agentic_tck._checking.samples import Ping, Pong
from agentic_tck._checking.toolkit import (
    Call,
    Trace,
    check,
    current_scene,
    deployed,
    expect_same,
    impl,
    program,
)
from agentic_tck.suites._endings import (
    MAIN_ENDINGS,
    Ending,
    agent_that_ends,
    check_endings,
    two_workflows,
)
from agentic_tck.suites._prompts import holds
from agentic_tck.suites._scopes import (
    APPLICATION,
    QUIRKS,
    SCOPES,
    WORKFLOW,
    decorator,
    expect_exact_bean_to_win,
    expect_instances,
)

_AGENT = """
    {base}
    {decorators}
    class Sample{bases}:
        {quirk}
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(instance=self)
        @impl.outcome
        def finish(self) -> None:
            trace(instance=self)
"""
_BEAN = """
    {base}
    {decorators}
    class Drawer{bases}:
        {quirk}

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, instance: Drawer) -> None:
            trace()
        @impl.outcome
        def finish(self, instance: Drawer) -> None:
            trace()
"""
_KINDS = {"agent": _AGENT, "bean": _BEAN}
_NEW_EACH_TIME, _ALWAYS_THE_SAME = "#1 #1 #2 #2 #3 #3", "#1 #1 #1 #1 #1 #1"


def _expect_over_three_workflows(
    template: str, decorators: list[str], expected: str, base_scope: str = "", quirk: str = "pass"
) -> None:
    if template is _AGENT and "agent" not in decorators:
        decorators = ["agent", *decorators]
    source = template.format(
        base=f"@impl.{base_scope}\n    class Base: ...\n" if base_scope else "",
        bases="(Base)" if base_scope else "",
        decorators="\n    ".join(f"@impl.{name}" for name in decorators),
        quirk=quirk,
    )
    trace, event = Trace(), Ping()
    with program(source, trace=trace) as module:
        beans = [module.Drawer] if template is _BEAN else []
        with deployed(module.Sample, *beans) as runtime:
            for _ in range(3):
                runtime.fire(event)
    instances = (made.arguments["instance"] for made in trace.calls)
    expect_instances(instances, expected, "the instance in start and finish, over three workflows")


def _expect_one_each(workflows: list[list[Call]], argument: str, numbers: str) -> None:
    """All calls of the two workflows saw the instances with these two numbers."""
    calls = [made for workflow in workflows for made in workflow]
    expected = [n for n, workflow in zip(numbers.split(), workflows, strict=True) for _ in workflow]
    about = f"the {argument} in {', '.join(made.name for made in calls)}"
    expect_instances((made.arguments[argument] for made in calls), " ".join(expected), about)


@check("SCO-01", decorators={"above": [WORKFLOW, "agent"], "below": ["agent", WORKFLOW]})
def workflow_scoped_agent_is_new_each_time(decorators: list[str]) -> None:
    _expect_over_three_workflows(_AGENT, decorators, _NEW_EACH_TIME)


@check("SCO-01", quirk=QUIRKS)
def unusual_agent_is_new_each_time(quirk: str) -> None:
    _expect_over_three_workflows(_AGENT, [WORKFLOW], _NEW_EACH_TIME, quirk=quirk)


@check_endings("SCO-01", MAIN_ENDINGS)
def agent_is_new_after(ending: Ending) -> None:
    trace = Trace()
    source = agent_that_ends(ending, WORKFLOW, records="trace(agent=self)")
    with program(source, trace=trace) as module, deployed(module.Sample) as runtime:
        _expect_one_each(two_workflows(runtime, ending, trace), "agent", "#1 #2")


@check("SCO-01", template=_KINDS)
def no_scope_means_workflow_scope(template: str) -> None:
    _expect_over_three_workflows(template, [], _NEW_EACH_TIME)


@check("SCO-01", template=_KINDS)
def application_scope_is_not_inherited(template: str) -> None:
    _expect_over_three_workflows(template, [], _NEW_EACH_TIME, base_scope=APPLICATION)


@check("SCO-01", template=_KINDS, scope=SCOPES)
def subclass_may_have_the_other_scope(template: str, scope: str) -> None:
    if scope == WORKFLOW:
        _expect_over_three_workflows(template, [scope], _NEW_EACH_TIME, base_scope=APPLICATION)
    else:
        _expect_over_three_workflows(template, [scope], _ALWAYS_THE_SAME, base_scope=WORKFLOW)


@check("SCO-01", needs="lifecycle")
def scope_of_a_base_agent_is_not_inherited() -> None:
    trace = Trace()

    @impl.application_scoped
    @impl.agent
    class Base:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(agent=self)

    @impl.agent
    class Sample(Base): ...

    for cls in (Sample, Base):
        with deployed(cls) as runtime:
            runtime.fire(Ping())
            runtime.fire(Ping())
    about = "the agent in two workflows of Sample, then in two of Base"
    expect_instances(trace.values("start", "agent"), "#1 #2 #3 #3", about)


@check("SCO-02", decorators={"above": [APPLICATION, "agent"], "below": ["agent", APPLICATION]})
def application_scoped_agent_is_one_instance(decorators: list[str]) -> None:
    _expect_over_three_workflows(_AGENT, decorators, _ALWAYS_THE_SAME)


@check("SCO-02", template=_KINDS, quirk=QUIRKS)
def unusual_class_is_one_instance(template: str, quirk: str) -> None:
    _expect_over_three_workflows(template, [APPLICATION], _ALWAYS_THE_SAME, quirk=quirk)


@check_endings("SCO-02", MAIN_ENDINGS)
def application_scoped_instances_outlive(ending: Ending) -> None:
    trace = Trace()
    source = agent_that_ends(
        ending,
        APPLICATION,
        beans="@impl.application_scoped\nclass Vault: ...",
        asks="vault: Vault",
        records="trace(agent=self)",
    )
    with program(source, trace=trace) as module, deployed(module.Sample, module.Vault) as runtime:
        workflows = two_workflows(runtime, ending, trace)
    _expect_one_each(workflows, "agent", "#1 #1")
    _expect_one_each(workflows, "vault", "#1 #1")


@check("SCO-02")
def one_bean_serves_every_agent_and_constructor() -> None:
    vaults: list[object] = []

    class Store: ...

    @impl.application_scoped
    class Vault(Store):
        def __init__(self) -> None:
            vaults.append(self)

    @impl.agent
    class Teller:
        def __init__(self, vault: Vault) -> None:
            self.vault = vault

        @impl.trigger
        def start(self, event: Ping, store: Store) -> None:
            vaults.extend([self.vault, store])

    @impl.agent
    @impl.application_scoped
    class Auditor:
        def __init__(self, store: Store) -> None:
            self.store = store

        @impl.trigger
        def start(self, event: Pong, vault: Vault) -> None:
            vaults.extend([self.store, vault])

    with deployed(Teller, Vault, Auditor) as runtime:
        runtime.fire(Ping())
        runtime.fire(Pong())
    expect_instances(vaults, "#1 #1 #1 #1 #1", "each Vault that was created or injected")


@check("SCO-02", scope={"application": APPLICATION})
@check("SCO-03", scope={"workflow": WORKFLOW})
def related_classes_have_an_instance_each(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    class Furniture: ...

    @scoped
    class Drawer(Furniture): ...

    # Only RES-11 lets a phase ask for a bean beside one of its subclass. Without it, siblings do.
    base: Any = Drawer if holds(lambda: expect_exact_bean_to_win(scope)) else Furniture
    current_scene().begin_case()

    @scoped
    class DeepDrawer(base): ...  # type: ignore[misc]

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, instance: DeepDrawer) -> None:
            trace()

        @impl.action
        def act(self, instance: Drawer) -> None:
            trace()

        @impl.outcome
        def finish(self, instance: DeepDrawer) -> None:
            trace()

    with deployed(Sample, DeepDrawer, Drawer) as runtime:
        runtime.fire(Ping())
    instances = (made.arguments["instance"] for made in trace.calls)
    expect_instances(instances, "#1 #2 #1", "the bean in start, act and finish")


@check("SCO-02", scope={"application": APPLICATION})
@check("SCO-03", scope={"workflow": WORKFLOW})
def classes_of_one_name_have_an_instance_each(scope: str) -> None:
    source = f"""
        def make_class():
            @impl.{scope}
            class Drawer: ...
            return Drawer

        Left, Right = make_class(), make_class()

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping, left: Left, right: Right) -> None:
                drawers.extend([left, right])
            @impl.outcome
            def finish(self, left: Left, right: Right) -> None:
                drawers.extend([left, right])
    """
    drawers: list[object] = []
    with (
        program(source, drawers=drawers) as module,
        deployed(module.Sample, module.Left, module.Right) as runtime,
    ):
        runtime.fire(Ping())
    expect_instances(drawers, "#1 #2 #1 #2", "left and right in start, then in finish")


@check("SCO-03")
def constructors_and_phases_share_a_bean() -> None:
    drawers: list[object] = []

    class Furniture: ...

    @impl.workflow_scoped
    class Drawer(Furniture): ...

    @impl.workflow_scoped
    class Clerk:
        def __init__(self, drawer: Drawer) -> None:
            self.drawer = drawer

    @impl.workflow_scoped
    class Porter:
        def __init__(self, furniture: Furniture) -> None:
            self.furniture = furniture

    @impl.agent
    class Sample:
        def __init__(self, drawer: Drawer, clerk: Clerk) -> None:
            self.drawer, self.clerk = drawer, clerk

        @impl.trigger
        def start(self, event: Ping, drawer: Drawer) -> None:
            drawers.extend([self.drawer, self.clerk.drawer, drawer])

        @impl.outcome
        def finish(self, porter: Porter, furniture: Furniture) -> None:
            drawers.extend([porter.furniture, furniture])

    with deployed(Sample, Drawer, Clerk, Porter) as runtime:
        runtime.fire(Ping())
        runtime.fire(Ping())
    expect_instances(drawers, "#1 #1 #1 #1 #1 #2 #2 #2 #2 #2", "drawers, after two workflows")


@check("SCO-03", quirk=QUIRKS)
def unusual_bean_is_new_each_time(quirk: str) -> None:
    _expect_over_three_workflows(_BEAN, [WORKFLOW], _NEW_EACH_TIME, quirk=quirk)


@check_endings("SCO-03", MAIN_ENDINGS, scope=SCOPES)
def bean_is_new_and_ready_instance_stays_after(ending: Ending, scope: str) -> None:
    trace = Trace()
    beans = "@impl.workflow_scoped\nclass Drawer: ...\n\nclass Ledger: ...  # a ready instance"
    source = agent_that_ends(ending, scope, beans=beans, asks="drawer: Drawer, ledger: Ledger")
    with (
        program(source, trace=trace) as module,
        deployed(module.Sample, module.Drawer, module.Ledger()) as runtime,
    ):
        workflows = two_workflows(runtime, ending, trace)
    _expect_one_each(workflows, "drawer", "#1 #2")
    _expect_one_each(workflows, "ledger", "#1 #1")


@check("SCO-03", scope={"no-scope": "", **SCOPES})
def ready_instance_is_shared_whatever_its_class_says(scope: str) -> None:
    ledgers: list[Any] = []
    scoped = decorator(scope) if scope else lambda cls: cls

    @scoped
    class Ledger:
        def __len__(self) -> int:
            return 0

    @impl.agent
    class Sample:
        def __init__(self, ledger: Ledger) -> None:
            self.ledger = ledger

        @impl.trigger
        def start(self, event: Ping, ledger: Ledger) -> None:
            ledgers.extend([self.ledger, ledger])

    ready = Ledger()
    with deployed(Sample, ready) as runtime:
        runtime.fire(Ping())
        runtime.fire(Ping())
    expect_instances(ledgers, "#1 #1 #1 #1", "ledgers, after two workflows")
    expect_same(ledgers[0], ready, "the Ledger() that was deployed")
