"""The exceptions, and the one shape of their messages: where, what, which rule, how to mend it."""

from typing import Literal

FailureKind = Literal["transport", "status", "refusal", "truncation", "conversion", "model"]


class LLMException(Exception):  # API-03, with the three other exceptions
    """A query gave no usable answer.

    `kind` says what went wrong; `"model"` is any failure that fits no other. `retryable` says
    whether the same query could succeed later, `raw` is the reply as far as there was one, and
    `status` is its HTTP status. Where the model reported its tokens, `raw` is a `Reply` with them.
    """

    # For a subclass that has a constructor of its own, as a dataclass does.
    kind: FailureKind = "model"
    retryable: bool = False
    raw: str | None = None
    status: int | None = None

    def __init__(
        self,
        *args: object,
        kind: FailureKind = "model",
        retryable: bool = False,
        raw: str | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(*args)
        self.kind, self.retryable, self.raw, self.status = kind, retryable, raw, status


class DeploymentException(Exception):
    """A component breaks a rule, so nothing was deployed."""


class DeploymentWarning(UserWarning):
    """A component keeps the rules, but almost surely does not do what its author meant."""


class ResolutionException(Exception):
    """A parameter of a phase has no source, or several equal ones."""


class ConstraintViolationException(Exception):
    """An argument of a phase breaks a constraint."""


class Unrecoverable(Exception):
    """Ends its workflow past any handler."""


def worded(where: str, problem: str, rule: str, remedy: str) -> str:
    return f"{where}: {problem} [{rule}]. {remedy}."  # DEP-16, VAL-06


def refusal(where: str, problem: str, rule: str, remedy: str) -> DeploymentException:
    return DeploymentException(worded(where, problem, rule, remedy))
