"""An engine in another process, as the checks see it, and the ways in which it gives no answer."""

from abc import ABC, abstractmethod
from functools import cached_property
from hashlib import sha256
from typing import Any

from agentic_tck._cases.family import Case
from agentic_tck._report.model import Implementation

START_SECONDS = 60.0
CASE_SECONDS = 20.0


class Unstateable(Exception):
    """The case has no fair meaning in the language of a renderer."""


class Unanswered(Exception):
    """There is no observation, and so nothing to judge."""


class Skipped(Unanswered):
    """The harness would not run the case."""


class HarnessError(Unanswered):
    """The harness answered that it could not run the case, as after a compile error."""


class HarnessBroke(Unanswered):
    """The harness died, hung or broke the protocol."""


class Driver(ABC):
    implementation: Implementation
    profile: str
    """The one that is claimed unless `--tck-profile` names another."""

    @abstractmethod
    def observe(self, case: Case) -> Any:
        """What the comparison of the case's family takes. Raises `Unanswered`."""

    def observation_of(self, case: Case) -> Any:
        """A case runs once, though probes and attribution ask for some of them again and again."""
        key = sha256(ascii(case).encode()).digest()  # by equality, `1` would be `True`
        if key not in self._observations:
            self._observations[key] = self.observe(case)
        return self._observations[key]

    @cached_property
    def _observations(self) -> dict[bytes, Any]:
        return {}

    @abstractmethod
    def source_of(self, case: Case) -> str:
        """The case as a failure shows it."""

    @abstractmethod
    def close(self) -> None:
        """Ends the process and its children. Any thread may call it, at any moment."""
