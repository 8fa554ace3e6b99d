"""Agents as `runtime.agents` lists them, and as ordinary classes."""

from contextlib import suppress

from agentic_tck._cases.sizes import CLASSES
from agentic_tck._checking.samples import Note, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    deployed,
    describe,
    expect,
    expect_same,
    impl,
    program,
    raises,
)


def _expect_agents(components: list[object], expected: list[tuple[str, str]]) -> None:
    with deployed(*components) as runtime:
        for _ in range(2):  # an iterator would be empty the second time
            got = sorted((item.name, item.description) for item in runtime.agents)
            expect(got, expected, "name and description of each of runtime.agents, sorted")


@check(
    "API-04",
    case={
        "two-words": ("RefundGuard", "", ("refundGuard", "")),
        "acronym": ("URLChecker", "", ("uRLChecker", "")),
        "all-capitals": ("SLA", "", ("sLA", "")),
        "lower-case": ("refundGuard", "", ("refundGuard", "")),
        "underscores": ("Refund_Guard_", "", ("refund_Guard_", "")),
        "leading-underscore": ("_guard", "", ("_guard", "")),
        "ends-in-agent": ("RefundAgent", "", ("refundAgent", "")),
        "padded": ("Sample", r'(name=" Éa ", description=" a\n  b\n")', (" Éa ", " a\n  b\n")),
        "one-letter": ("X", "", ("x", "")),
        "outside-ascii": ("Éclair", "", ("éclair", "")),
        "empty-call": ("Sample", "()", ("sample", "")),
        "folds-otherwise": ("ẞig", "", ("ßig", "")),
        "name": ("Sample", '(name="Night Shift")', ("Night Shift", "")),
        "description": ("Sample", '(description="Screens")', ("sample", "Screens")),
        "both": ("Sample", '(name="Guard", description="Screens")', ("Guard", "Screens")),
    },
)
def name_and_description(case: tuple[str, str, tuple[str, str]]) -> None:
    class_name, options, expected = case
    source = f'''
        @impl.agent{options}
        class {class_name}:
            """A docstring is no description."""
            name = description = "Nor is a member."
            @impl.trigger
            def start(self, event: Ping) -> None: ...
    '''
    with program(source) as module:
        _expect_agents([getattr(module, class_name)], [expected])


@check("API-04")
def one_item_for_each_deployed_agent() -> None:
    @impl.application_scoped
    class Vault: ...

    @impl.application_scoped
    @impl.agent(name="Guard", description="Screens")
    class Base:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.observes
        def notice(self, event: Pong) -> None: ...

    @impl.application_scoped
    @impl.agent
    class NightGuard(Base): ...

    _expect_agents([NightGuard, Vault, Note(), Base], [("Guard", "Screens"), ("nightGuard", "")])
    _expect_agents([NightGuard], [("nightGuard", "")])
    _expect_agents([Vault], [])


def _agent_class(**options: str) -> type:
    @impl.agent(**options)
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

    return Sample


@check("API-04")
def many_classes_of_one_name_are_each_an_item() -> None:
    items = [(f"guard{number:03}", f"Screens {number % 2}") for number in range(CLASSES)]
    _expect_agents([_agent_class(name=name, description=text) for name, text in items], items)


@check("API-04")
def agents_of_one_name_are_two_items_unless_refused() -> None:
    _expect_agents([_agent_class(name="Guard")], [("Guard", "")])
    with suppress(impl.DeploymentException):
        _expect_agents([_agent_class(name="Guard") for _ in range(2)], [("Guard", "")] * 2)


@check("API-04")
def one_decorator_serves_several_classes() -> None:
    class Base:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

    screening = impl.agent(description="Screens")
    agents: list[object] = [screening(type(name, (Base,), {})) for name in ("Day", "Night")]
    _expect_agents(agents, [("day", "Screens"), ("night", "Screens")])


@check("API-04")
def each_runtime_lists_its_own_agents() -> None:
    with deployed(_agent_class(name="Day")) as first:
        _expect_agents([_agent_class(name="Night")], [("Night", "")])
        first.fire(Ping())
        expect([item.name for item in first.agents], ["Day"], "the first runtime's agents")


@check("API-05", scope={"workflow": "workflow_scoped", "application": "application_scoped"})
def phases_can_be_called_directly(scope: str) -> None:
    trace, scoped, trouble = Trace(), getattr(impl, scope), Trouble()

    @scoped
    @impl.agent(description="Screens")
    class Sample:
        def __init__(self, note: Note) -> None:
            self.note = note

        @impl.trigger
        def start(self, event: Ping) -> Note:
            return self.note

        @impl.priority(1)
        @impl.decision
        def decide(self, note: Note) -> bool:
            return note == self.note

        @impl.action(order=2)
        def act(self) -> None:
            raise trouble

        @impl.handle_exception
        def recover(self, error: Trouble) -> None:
            trace()

        @impl.outcome
        def finish(self) -> None:
            trace()

    def use_directly(note: Note) -> None:
        trace.calls.clear()
        sample = Sample(note)
        expect_same(sample.start(Ping()), note, f"Sample({describe(note)}).start(Ping())")
        expect(sample.decide(note=Note("other")), False, 'decide(note=Note("other"))')
        with raises(trouble, "act()"):
            sample.act()
        sample.recover(trouble)
        sample.finish()
        trace.expect("recover", "finish")

    use_directly(Note("before deploying"))
    with deployed(Sample, Note("bean")) as runtime:
        trace.calls.clear()
        runtime.fire(Ping())
        trace.expect("recover", "finish", about="the calls in a workflow")
        use_directly(Note("while deployed"))
