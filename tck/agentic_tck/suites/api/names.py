"""The names that an implementation exports, and the exception classes among them."""

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    current_scene,
    deployed,
    expect,
    expect_that,
    fire,
    impl,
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
