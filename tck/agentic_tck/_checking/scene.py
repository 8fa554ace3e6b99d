"""What the running check works with, and what it leaves for the reader of its failure."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from agentic_tck._catalogue import SUITES


class CheckFailed(AssertionError):
    """A difference between the rule and the implementation, both sides already as text."""

    def __init__(self, expected: str, got: str, about: str = "") -> None:
        super().__init__(expected, got, about)
        self.expected, self.got, self.about = expected, got, about


@dataclass(frozen=True)
class Settings:
    suites: tuple[str, ...] = tuple(SUITES)
    """The suites that apply: those of the profile, less undeclared capabilities."""
    timeout: float = 30.0


@dataclass
class Scene:
    implementation: object
    settings: Settings
    subjects: list[type | str] = field(default_factory=list)
    """The classes and source text that a failure shows."""
    last_call: Callable[[], str] | None = None
    """The query or `fire` that a failure shows below them; rendered only then."""
    started: float = field(default_factory=time.monotonic)

    @property
    def patience(self) -> float:
        """The limit of one wait: short enough to explain itself before the check times out."""
        return self.settings.timeout / 3


# Not a context variable: an implementation may run phases on threads that don't inherit one.
_scene = Scene(None, Settings())


def current_scene() -> Scene:
    return _scene


def enter_scene(scene: Scene) -> None:
    global _scene
    _scene = scene


def show(source: str) -> None:
    """Make `source` all that a failure from here on shows."""
    _scene.subjects = [source]
    _scene.last_call = None
