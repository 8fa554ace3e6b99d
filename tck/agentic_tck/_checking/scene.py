"""What the running check works with, and what it leaves for the reader of its failure."""

import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.symptoms import DIFFERENCE, TIME_OUT, stray_class_of

Silence = Literal["", "skipped", "error", "broken"]
"""Why a harness gave no observation. It is `broken` if it died, hung or broke the protocol."""


class CheckFailed(AssertionError):
    """A difference between the rule and the implementation, both sides already as text."""

    def __init__(
        self, expected: str, got: str, about: str = "", rule: str | None = None, crash: str = ""
    ) -> None:
        super().__init__(expected, got, about)
        self.expected, self.got, self.about = expected, got, about
        self.crash = crash
        """The class of a stray exception, where that is what the difference comes from."""
        self.only = ""
        """The variations without which it does not fail."""
        self.rule = rule
        """For a check that spans many rules, the one to charge in place of its own."""
        self.cites, self.readings = "", ""
        """Under a Jakarta profile: the text that demands the case, or else why it is advice."""
        self.unanswered: Silence = ""
        self.raised: BaseException | None = None
        """The engine's exception that `got` speaks of."""


@dataclass(frozen=True)
class Settings:
    suites: tuple[str, ...] = tuple(SUITES)
    """The suites that apply: those of the profile, less undeclared capabilities."""
    is_jakarta: bool = False
    """Only the cases that Jakarta's text demands decide."""
    timeout: float = 30.0
    examples: int = 50
    seed: int = 0
    known_failures: Mapping[str, str] = field(default_factory=dict)
    """Reasons, by rule id or check id."""
    selected: frozenset[str] | None = None
    """In a selection, the rules whose failures are asked for."""
    target: str = "mypkg"
    """How generated source imports the implementation: `module` or `module:object`."""
    command: str = ""
    """The start of a command that runs a check again as this run does."""

    def rerun(self, check_id: str) -> str:
        return self.command and f"{self.command} --tck-check={shlex.quote(check_id)}"

    def known_reason(self, rule: str, check_id: str) -> str | None:
        return self.known_failures.get(check_id) or self.known_failures.get(rule)


@dataclass(frozen=True)
class Failure:
    """An exception that ended a check or a generated case, and what was on show then."""

    rule: str
    error: BaseException
    subjects: tuple[type | str, ...]
    last_call: Callable[[], str] | None
    symptom: str
    program: Callable[[], str] | None


@dataclass
class Scene:
    implementation: object
    settings: Settings
    check_id: str = ""
    rule: str = ""
    subjects: list[type | str] = field(default_factory=list)
    """The classes and source text that a failure shows."""
    last_call: Callable[[], str] | None = None
    """The query or `fire` that a failure shows below them; rendered only then."""
    program: Callable[[], str] | None = None
    """Of the running case: a whole program that fails as it does."""
    errors: list[BaseException] = field(default_factory=list)
    """Those of the engine's own making, in the running case."""
    started: float = field(default_factory=time.monotonic)
    """When the check, or its current generated case, began."""
    cases_run: int = 0
    has_waited_in_vain: bool = False
    failures: list[Failure] = field(default_factory=list)

    def begin_case(self) -> None:
        self.subjects, self.last_call, self.started = [], None, time.monotonic()

    def failure_from(self, error: BaseException) -> Failure:
        rule = error.rule if isinstance(error, CheckFailed) else None
        symptom = self._symptom_of(error)
        subjects = tuple(self.subjects)
        return Failure(rule or self.rule, error, subjects, self.last_call, symptom, self.program)

    def _symptom_of(self, error: BaseException) -> str:
        # Whatever follows a wait that has run out is its consequence.
        if self.has_waited_in_vain or time.monotonic() - self.started >= self.patience:
            return TIME_OUT
        if isinstance(error, CheckFailed):
            return error.crash or DIFFERENCE
        return stray_class_of(error, self.implementation) or DIFFERENCE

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
