"""The names that an implementation exports, and the small classes among them."""

from contextlib import suppress

from agentic_tck._checking.samples import Note, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    current_scene,
    deployed,
    describe,
    expect,
    expect_same,
    expect_that,
    fire,
    impl,
    program,
    raises,
    show,
)

_EXCEPTIONS = [
    "LLMException",
    "DeploymentException",
    "ResolutionException",
    "ConstraintViolationException",
]
_CLASSES = ["LargeLanguageModel", "Events", *_EXCEPTIONS]
_CALLABLES = [
    *("agent", "workflow_scoped", "application_scoped"),
    *("trigger", "decision", "action", "outcome", "handle_exception", "priority"),
    *("observes", "post_construct", "pre_destroy"),
    *("Result", "deploy"),
]


def _declared(capability: str, *names: str) -> list[str]:
    return list(names) if capability in current_scene().settings.suites else []


def _expect_members(owner: object, names: list[str], about: str) -> None:
    expect([name for name in names if not hasattr(owner, name)], [], f"the names missing {about}")


@check("API-01")
def every_name_is_exported() -> None:
    show("import the_implementation")
    callables = [*_CALLABLES, *_declared("openai", "openai_model")]
    module = current_scene().implementation
    _expect_members(module, [*callables, *_CLASSES, "Valid"], "from the implementation")
    for name in callables:
        expect_that(callable(getattr(module, name)), "a callable", getattr(module, name), name)
    for name in _CLASSES:
        expect_that(isinstance(getattr(module, name), type), "a class", getattr(module, name), name)


@check("API-01")
def runtime_facade_and_events_have_their_members() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel, events: impl.Events) -> None:
            trace()

    with deployed(Sample) as runtime:
        members = ["fire", "llm", "agents", "close", "__enter__", "__exit__"]
        _expect_members(runtime, [*members, *_declared("async", "afire")], "from the runtime")
        runtime.fire(Ping())
        members = ["query", "unwrap", *_declared("async", "aquery")]
        _expect_members(runtime.llm, members, "from runtime.llm")
        _expect_members(trace.only("start", "llm"), members, "from the facade of a phase")
        members = ["fire", *_declared("async", "afire")]
        _expect_members(trace.only("start", "events"), members, "from Events")


@check(
    "API-02",
    case={
        "success-only": ("True", [True, None]),
        "failure-with-details": ('False, Note("why")', [False, Note("why")]),
        "falsy-details": ("True, 0", [True, 0]),
        "keywords": ('success=True, details=Note("why")', [True, Note("why")]),
    },
)
def result_holds_its_fields(case: tuple[str, list[object]]) -> None:
    arguments, fields = case
    with program(f"result = impl.Result({arguments})") as module:
        expect([module.result.success, module.result.details], fields, "success and details")


@check("API-02", field=["success", "details"])
def result_is_read_only(field: str) -> None:
    show(f'result = Result(True, Note("why"))\nresult.{field} = False\ndel result.{field}')
    result = impl.Result(True, Note("why"))
    with raises(Exception, "the assignment"):
        setattr(result, field, False)
    with suppress(Exception):
        delattr(result, field)
    expect([result.success, result.details], [True, Note("why")], "success and details afterwards")


@check(
    "API-02",
    case={
        "no-details": ("True", "True, None", True),
        "equal-details": ('False, Note("a")', 'False, Note("a")', True),
        "unhashable-details": ("True, [1]", "True, [1]", True),
        "other-success": ('True, Note("a")', 'False, Note("a")', False),
        "other-details": ('True, Note("a")', 'True, Note("b")', False),
        "falsy-details": ("True, 0", "True", False),
    },
)
def results_compare_by_their_fields(case: tuple[str, str, bool]) -> None:
    left, right, equal = case
    with program(f"left, right = impl.Result({left}), impl.Result({right})") as module:
        expect(module.left == module.right, equal, "left == right")
        expect(module.left != module.right, not equal, "left != right")


@check("API-03", name=_EXCEPTIONS)
def exception_class_stands_alone(name: str) -> None:
    show(f"from the_implementation import {name}")
    others = {other: getattr(impl, other) for other in _EXCEPTIONS if other != name}
    candidates = {"Exception": Exception, "ValueError": ValueError, **others}
    bases = [base for base, cls in candidates.items() if issubclass(getattr(impl, name), cls)]
    expect(bases, ["Exception"], f"which of {', '.join(candidates)} it derives from")


@check("API-03")
def agent_can_raise_llm_exception() -> None:
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            raise impl.LLMException("text")

    with raises(impl.LLMException):
        fire(Sample)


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
        "one-letter": ("X", "", ("x", "")),
        "outside-ascii": ("Éclair", "", ("éclair", "")),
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
