"""The one model of a run's result, from which every rendering is made."""

from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from typing import Final, Literal

from pydantic import BaseModel, Field

from agentic_tck._catalogue import LevelInProfile, is_jakarta

CheckStatus = Literal["passed", "failed", "known-failure", "not-run", "not-judged", "advice"]
Status = Literal[CheckStatus, "not-applicable"]
Verdict = Literal["conformant", "not-conformant", "incomplete"]

FORMAT: Final = 2
"""The newest. A run that needs nothing of it writes format 1, which more programs read."""
KIT_VERSION = version("agentic-tck")


class Implementation(BaseModel, frozen=True):
    name: str
    version: str | None = None
    capabilities: tuple[str, ...] = ()
    language: str | None = Field(default=None, description="It was judged through a harness.")
    details: dict[str, str] | None = Field(default=None, description="As its harness gave them.")

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}" if self.version else self.name


class CheckResult(BaseModel, frozen=True):
    id: str
    status: CheckStatus
    message: str | None = Field(default=None, description="The failure, with its reproduction.")
    reason: str | None = Field(default=None, description="From the known-failures file.")
    advisory: Literal[True] | None = Field(default=None, description="It decides nothing.")


class RuleResult(BaseModel, frozen=True):
    id: str
    suite: str
    level: LevelInProfile
    status: Status
    checks: tuple[CheckResult, ...]

    @property
    def is_broken(self) -> bool:
        return self.status in ("failed", "known-failure")


class Tally:
    """The statuses of some rules. Those that don't apply are outside `total`."""

    def __init__(self, rules: Iterable[RuleResult]) -> None:
        self.counts = Counter(rule.status for rule in rules)
        self.passed = self.counts["passed"]
        self.total = self.counts.total() - self.counts["not-applicable"]

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"


class Run(BaseModel, frozen=True):
    """What was checked, and how."""

    format: Literal[1, 2]
    kit_version: str
    implementation: Implementation
    profile: str
    strict: bool = False
    seed: int
    examples: int

    @property
    def lesser_level(self) -> LevelInProfile:
        """That of the rules which don't decide the verdict."""
        return "ADVICE" if is_jakarta(self.profile) else "SHOULD"


class Report(Run, frozen=True):
    """The result of one run of agentic-tck."""

    verdict: Verdict
    finished: bool = Field(description="Whether every selected check ran.")
    cut: Literal[True] | None = Field(
        default=None, description="The run had fewer examples than its kit's default."
    )
    stale_known_failures: tuple[str, ...] = Field(default=(), description="Entries that now pass.")
    rules: tuple[RuleResult, ...]

    @property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(rule.suite for rule in self.rules))

    @property
    def blocking_rules(self) -> list[RuleResult]:
        """The failures that fail the run."""
        failed = (rule for rule in self.rules if rule.status == "failed")
        return [rule for rule in failed if rule.level == "MUST" or self.strict]

    def tally(self, level: LevelInProfile | None = None, suite: str | None = None) -> Tally:
        return Tally(
            rule
            for rule in self.rules
            if level in (None, rule.level) and suite in (None, rule.suite)
        )
