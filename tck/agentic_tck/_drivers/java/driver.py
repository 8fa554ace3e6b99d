"""The runner as a harness, with cases that are rendered as Java."""

import json
import os
from importlib import import_module
from pathlib import Path
from types import ModuleType

from agentic_tck._cases.family import Case
from agentic_tck._drivers.driver import CASE_SECONDS
from agentic_tck._drivers.harness.driver import HarnessDriver
from agentic_tck._drivers.java.class_path import class_path_of, runner_for
from agentic_tck._drivers.java.engine import JavaEngine
from agentic_tck._drivers.java.toolchain import (
    CLEAN_ENVIRONMENT,
    OPEN_COMPILER,
    QUICK_START,
    Jdk,
    find_jdk,
)

_OPTIONS = (
    *QUICK_START,
    OPEN_COMPILER,
    "-XX:+ExitOnOutOfMemoryError",
    # The JVM's own messages would go to stdout, which is the protocol's.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Xlog:all=warning:stderr",
)
_UNFIT = "unfit: "
"""Starts the runner's last line, if the description is at fault."""


class JavaDriver(HarnessDriver):
    def __init__(
        self,
        engine: JavaEngine,
        folder: Path,
        *,
        name: str | None = None,
        version: str | None = None,
        profile: str = "jakarta",
        case_seconds: float = CASE_SECONDS,
    ) -> None:
        jdk = find_jdk()
        self.engine = engine
        self.class_path = class_path_of(engine, folder, jdk)
        """The engine's own, with which a shown program compiles."""
        command, environment = command_for(engine, self.class_path, jdk)
        try:
            super().__init__(
                command,
                folder,
                environment=environment,
                name=name,
                version=version,
                profile=profile,
                case_seconds=case_seconds,
                render=lambda case: _renderer_of(case).render(case, self.handler),
                show=lambda case: _renderer_of(case).source_of(case, self.handler, engine.masked()),
            )
        except ValueError as error:
            raise ValueError(str(error).rpartition(f"\n{_UNFIT}")[2]) from None
        details = self.implementation.details or {}
        self.handler = details["handler"]
        if details["validation"] == "none" and not profile.endswith("facade"):
            self.close()
            raise ValueError(
                "the class path lacks a Validation provider, so the engine can't check constraints;"
                ' add "org.hibernate.validator:hibernate-validator:9.0.1.Final" and'
                ' "org.glassfish.expressly:expressly:6.0.0" to `maven`, or claim the profile'
                " jakarta-facade"
            )


def command_for(
    engine: JavaEngine, class_path: list[Path], jdk: Jdk
) -> tuple[list[str], dict[str, str]]:
    """With its whole environment. Settings are no arguments, which other users can list."""
    described = {
        "extensions": engine.extensions,
        "beans": engine.beans,
        "settings": dict(engine.settings),
        "secrets": list(engine.secrets.values()),
    }
    return [jdk.tool("java"), *_OPTIONS, "agentic.tck.Runner"], CLEAN_ENVIRONMENT | {
        "CLASSPATH": os.pathsep.join(map(str, [runner_for(class_path, jdk), *class_path])),
        "AGENTIC_TCK_ENGINE": json.dumps(described),
    }


def _renderer_of(case: Case) -> ModuleType:
    return import_module(f"{__package__}.{case.family}")
