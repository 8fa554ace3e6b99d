"""What workflow cases and query cases have in common."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from random import Random
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import ConfigDict, PlainSerializer

EVERYWHERE = frozenset({"EVT-01", "FLOW-01", "FLOW-02", "FLOW-03", "FLOW-06"})
"""No workflow can do without these rules, so a profile without their suites leans on them too."""

Names = Annotated[frozenset[str], PlainSerializer(sorted, list[str])]
Kind = Literal["size", "namesakes", "odd objects", "the second time", "spelling", "company"]


class Data:
    """The base of the frozen dataclasses that files and the protocol carry as JSON."""

    __slots__ = ()
    __pydantic_config__ = ConfigDict(extra="forbid")


class Undecided(Exception):
    """The case is malformed, or what must happen in it is left open."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Undecided(reason)


class Case(Protocol):
    family: ClassVar[str]
    """The name of its package in `_cases`, which has a `FAMILY`, and of its module in a driver."""

    @property
    def assumes(self) -> tuple[str, ...]:
        """The SHOULD rules that it takes as kept. Its failure is never charged to a MUST rule."""


class Expectation(Protocol):
    @property
    def rules(self) -> frozenset[str]:
        """Every rule that has a say in it, and so may be charged with its failure."""

    @property
    def ours(self) -> frozenset[str]:
        """The readings in it that are this binding's, and that Jakarta's text does not demand."""


AnyCase = TypeVar("AnyCase", bound=Case)


@dataclass(frozen=True)
class Difference:
    """The first point at which an observation is not what the rules demand."""

    rule: str
    expected: str
    got: str
    about: str = ""
    crash: str = ""
    """The class of a stray exception: one that is neither the case's nor the binding's."""
    raised: BaseException | None = field(default=None, compare=False)
    """The exception that `got` speaks of, where the engine runs in this process."""
    demand: object = field(default=None, compare=False)
    """Plain data of the family's own, from which a driver can write an assertion."""
    observation: Any = field(default=None, compare=False, repr=False)
    """The whole of it, for the same purpose."""


@dataclass(frozen=True)
class Variation(Generic[AnyCase]):
    """A change to a case. It needs no expectation of its own, since the model gives one."""

    kind: Kind
    wording: str
    """Follows "only", as in "with {size} or more exchanges"."""
    change: Callable[[AnyCase, Random, int], AnyCase]
    """Takes the case, a source of choices and the size. Raises `Undecided` if it doesn't apply."""
    size: int = 0
    """For the kind "size": the size up to which the rules hold."""
    suits: tuple[str, ...] = ()
    """Prefixes of the rules that meet it in every run, if it is too costly for all to."""


@dataclass(frozen=True)
class Family(Generic[AnyCase]):
    expectation_of: Callable[[AnyCase], Expectation]
    """The model of the rules. Raises `Undecided`."""
    compare: Callable[[Any, Any], Difference | None]
    """Judges an observation, the second argument, by an expectation."""
    variations: Sequence[Variation[AnyCase]]
    plainer: Callable[[AnyCase], Iterable[AnyCase]]
    """A few variants, each without a whole feature that has a rule of its own."""
    simpler: Callable[[AnyCase], Iterable[AnyCase]]
    """Every variant that is a step smaller, the big steps first. They may be undecided."""
    blame: Callable[[AnyCase, Difference], str]
    """The rule to charge for a case of which no plainer variant fails."""
    eased: Callable[[Any, str, Callable[[AnyCase], Any]], Expectation] | None = None
    """An expectation, without what other rules than the given one demand and the engine never does.

    It is asked only after a difference, and may observe cases of its own with the last argument.
    That gives None for a case that a harness skips.
    """
    narrowed: Callable[[Any], Expectation] = lambda expectation: expectation
    """An expectation, without those of this binding's demands that can be taken out of it."""
    excerpts: Callable[[AnyCase, Difference], Iterable[AnyCase]] = lambda case, difference: ()
    """A few parts of a stored case that may show the same difference, the smallest first."""


def family_named(name: str) -> Family[Any]:
    family: Family[Any] = import_module(f"agentic_tck._cases.{name}.family").FAMILY
    return family
