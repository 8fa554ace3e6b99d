"""Twins: one source with a slot, filled once so that it is refused and once so that it runs."""

import re
import typing
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Trace, current_scene, deployed, impl, program, raises
from agentic_tck.suites._one_phase import joined

SLOT = "<?>"

_TYPING_NAMES = {
    name: getattr(typing, name) for name in ("Annotated", "Any", "Never", "NoReturn", "Optional")
}

_BYSTANDER = """
    @impl.agent
    class Bystander:
        @impl.trigger
        def start(self, event: Receipt) -> None: ...
"""


def defined(source: str, trace: Trace, **names: object) -> AbstractContextManager[ModuleType]:
    return program(source, trace=trace, typing=typing, **_TYPING_NAMES, **names)


def deployed_from(module: ModuleType, components: str) -> AbstractContextManager[Any]:
    """Deploy the module's members with these names; `module` names the module itself."""
    current_scene().last_call = lambda: f"runtime = deploy({components})"
    members = vars(module) | {"module": module}
    return deployed(*(members[name] for name in components.split(", ")))


def fire_at(module: ModuleType, components: str, event: object = None) -> None:
    fired = Ping() if event is None else event
    with deployed_from(module, components) as runtime:
        current_scene().last_call = lambda: f"deploy({components}).fire({fired!r})"
        runtime.fire(fired)


def run(source: str, components: str = "Sample", event: object = None) -> Trace:
    """Define, deploy and fire one event."""
    trace = Trace()
    with defined(source, trace) as module:
        fire_at(module, components, event)
    return trace


@dataclass(frozen=True)
class Twins:
    source: str
    flawed: str
    valid: str
    runs: str
    """The traced methods that the valid twin runs, in order."""
    components: str = "Sample"
    event: object = None

    def expect_only_the_flawed_refused(self) -> None:
        self.expect_the_valid_to_run()
        with raises(impl.DeploymentException):
            self.deploy_the_flawed()

    def expect_the_valid_to_run(self) -> None:
        trace = run(*self._filled(self.valid), self.event)
        trace.expect(*self.runs.split(), about="the valid twin of an agent to refuse")

    def deploy_the_flawed(self, *, earlier_attempts: int = 0) -> None:
        """A decorator may refuse as well as `deploy`, so this defines the classes too."""
        source, components = self._filled(self.flawed)
        with defined(source, Trace()) as module:
            for _ in range(earlier_attempts):
                with suppress(impl.DeploymentException), deployed_from(module, components):
                    pass
            with deployed_from(module, components):
                pass

    def _filled(self, filling: str) -> tuple[str, str]:
        source = self.source if filling else re.sub(rf"(?m)^ *{re.escape(SLOT)}\n", "", self.source)
        return source.replace(SLOT, filling), self.components.replace(SLOT, filling)


def expect_refused(
    source: str,
    *,
    flawed: str,
    valid: str,
    runs: str,
    components: str = "Sample",
    event: object = None,
) -> None:
    Twins(source, flawed, valid, runs, components, event).expect_only_the_flawed_refused()


CIRCUMSTANCES = (
    "after-a-valid-agent",
    "before-a-valid-agent",
    "in-a-module",
    "application-scoped",
    "inherited",
    "second-attempt",
)


def expect_refused_when(
    circumstance: str, source: str, *, flawed: str, valid: str, runs: str
) -> None:
    """As `expect_refused`, for a lone agent `Sample` that reaches `deploy` in a less plain way."""
    source, components = joined(source), "Sample"
    match circumstance:
        case "after-a-valid-agent":
            source, components = joined(_BYSTANDER, source), "Bystander, Sample"
        case "before-a-valid-agent":
            source, components = joined(source, _BYSTANDER), "Sample, Bystander"
        case "in-a-module":
            components = "module"
        case "application-scoped":
            source = source.replace("@impl.agent", "@impl.application_scoped\n@impl.agent")
        case "inherited":
            base = source.replace("@impl.agent\nclass Sample", "class Base")
            source = joined(base, "@impl.agent\nclass Sample(Base): ...")
    twins = Twins(source, flawed, valid, runs, components)
    twins.expect_the_valid_to_run()
    again = circumstance == "second-attempt"
    with raises(impl.DeploymentException, about="a second call of deploy" if again else ""):
        twins.deploy_the_flawed(earlier_attempts=int(again))
