from dataclasses import dataclass
from types import SimpleNamespace
from typing import ClassVar

from ..minimal import ManagedAgents
from ..plain import Engine
from .registry import fault


@fault("API-01")
class LacksPriority(Engine):
    """Does not export `priority`."""

    @property
    def priority(self):
        raise AttributeError("priority")


@fault("API-01")
class LacksDeclaredOpenAIModel(Engine):
    """Declares the capability "openai" and does not export `openai_model`."""

    @property
    def openai_model(self):
        raise AttributeError("openai_model")


@fault("API-02")
class MutableResult(Engine):
    """Lets a Result's fields be assigned."""

    @dataclass
    class Result:
        success: bool
        details: object = None


@fault("API-02")
class ResultEqualByIdentity(Engine):
    """Has a Result that equals only itself."""

    @dataclass(frozen=True, eq=False)
    class Result:
        success: bool
        details: object = None


@fault("API-03")
class ViolationIsValueError(Engine):
    """Derives ConstraintViolationException from ValueError."""

    class ConstraintViolationException(ValueError):
        pass


@fault("API-03")
class ResolutionIsDeploymentError(Engine):
    """Derives ResolutionException from DeploymentException."""

    class ResolutionException(Engine.DeploymentException):
        pass


@fault("API-03", shows_as=TypeError)
class LLMExceptionNeedsStatus(Engine):
    """Has an LLMException that can't be built from a text alone."""

    class LLMException(Exception):
        def __init__(self, text, status):
            super().__init__(text)
            self.status = status

    def error(self, cls, message):
        return cls(message, None) if cls is self.LLMException else cls(message)


@fault("API-04")
class LowersWholeName(Engine):
    """Puts all of the default name in lower case."""

    def default_name(self, class_name):
        return class_name.lower()


@fault("API-04")
class DescribesByDocstring(Engine):
    """Takes the class's docstring as the default description."""

    def agent_description(self, cls):
        return super().agent_description(cls) or cls.__doc__ or ""


@fault("API-04")
class ListsBeansAsAgents(Engine):
    """Lists bean classes in `runtime.agents` too."""

    def list_agents(self, runtime):
        return super().list_agents(runtime) + [
            SimpleNamespace(name=self.default_name(bean.cls.__name__), description="")
            for bean in runtime.beans
            if bean.scope != "ready"
        ]


@fault("API-05", shows_as=TypeError)
class OnlyRuntimeConstructsAgents(ManagedAgents, Engine):
    """Keeps a unit test from constructing an agent."""


@fault("API-02")
class RemembersEqualResults(Engine):
    """Hands out an earlier Result for equal fields, so that details of `1` come back for `True`."""

    @dataclass(frozen=True)
    class Result(Engine.Result):
        seen: ClassVar[dict] = {}

        def __post_init__(self):
            if isinstance(self.details, int):
                vars(self)["details"] = self.seen.setdefault(self.details, self.details)

    @staticmethod
    def witness(impl):
        assert [type(impl.Result(True, it).details) for it in (1, True)] == [int, bool]


@fault("API-04")
class StripsUnderscoresFromName(Engine):
    """Drops the underscores around a class's name."""

    def default_name(self, class_name):
        return super().default_name(class_name.strip("_"))

    @staticmethod
    def witness(impl):
        @impl.agent
        class Guard_:
            @impl.trigger
            def start(self, event: str): ...

        assert [it.name for it in impl.deploy(Guard_).agents] == ["guard_"]


@fault("API-04")
class ListsNamesakeClassesOnce(Engine):
    """Lists one agent for each class name."""

    def list_agents(self, runtime):
        names = [definition.bean.cls.__name__ for definition in runtime.definitions]
        return list(dict(zip(names, super().list_agents(runtime), strict=True)).values())
