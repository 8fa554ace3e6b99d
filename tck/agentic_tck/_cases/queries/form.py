"""The form of a query case, which docs/implementers/queries.md describes field by field."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from agentic_tck._cases.family import Data

TOKEN = "{}"
FIRST_NUMBER = 100
"""Where a count begins, for `Query.times` and for fillers."""

Kind = Literal[
    "null", "boolean", "integer", "number", "string", "decimal", "date", "datetime", "uuid",
    "list", "tuple", "set", "map", "record", "enum", "opaque", "cycle", "bytes", "path",
]  # fmt: skip
Trait = Literal["frozen", "slotted", "falsy", "iterable", "wordy", "dumping", "equal", "cluttered"]
Phase = Literal["trigger", "decision", "action", "handler", "outcome"]
Facade = Literal[
    "parameter", "constructor", "workflow-bean", "application-bean", "runtime",
    "earlier-parameter", "kept",
]  # fmt: skip
Failure = Literal[
    "Trouble", "Exception", "ValueError", "TypeError", "KeyError", "AttributeError",
    "AssertionError", "TimeoutError", "StopIteration", "StopAsyncIteration", "OSError",
    "NotImplementedError", "RecursionError", "MemoryError", "UserWarning", "LLMException",
    "falsy", "frozen", "grouped", "chained", "mixed", "demanding", "equal",
]  # fmt: skip
Target = Literal["own", "base", "virtual-base", "object", "unrelated", "builtin", "namesake"]
PHASES: tuple[Phase, ...] = get_args(Phase)


@dataclass(frozen=True, slots=True)
class Value(Data):
    """A scalar is held as text, so that `1`, `1.0` and `true` differ and no digit is lost."""

    kind: Kind
    text: str = ""
    items: tuple["Value", ...] = ()
    keys: tuple[str, ...] = ()
    type: str = ""
    name: str = ""
    """Values of one name are one object. It is changed in place where their contents differ."""
    variety: Literal["", "subclass", "library"] = ""


@dataclass(frozen=True)
class Field(Data):
    """A record's field with its default, or an enum's member with its value."""

    name: str
    type: str = "any"
    value: Value | None = None


@dataclass(frozen=True)
class Type(Data):
    name: str
    fields: tuple[Field, ...] = ()
    """The inherited ones too."""
    style: Literal["dataclass", "model", "enum", "derived-enum"] = "dataclass"
    bases: tuple[str, ...] = ()
    traits: tuple[Trait, ...] = ()
    called: str = ""
    """The name that its class has in the program, which others may have too."""

    @property
    def is_enum(self) -> bool:
        return self.style in ("enum", "derived-enum")


@dataclass(frozen=True)
class Query(Data):
    prompt: str | Value = ""
    parameters: tuple[Value, ...] = ()
    result: str = ""
    reply: str = "ok"
    failure: Failure | None = None
    unwrap: Target | None = None
    is_awaited: bool = False
    phase: Phase = "trigger"
    facade: Facade = "parameter"
    times: int = 1
    scribbles: bool = False
    mark: str = ""

    @property
    def text(self) -> str | None:
        """The prompt, if it is text."""
        if isinstance(self.prompt, str):
            return None if self.unwrap else self.prompt
        return self.prompt.text if self.prompt.kind == "string" else None

    @property
    def has_context(self) -> bool:
        return self.text is not None and TOKEN not in self.text and len(self.parameters) == 1

    @property
    def is_read(self) -> bool:
        """Whether its reply is read as JSON."""
        return self.result not in ("", "string", "null")


@dataclass(frozen=True)
class Session(Data):
    """The queries of one workflow, or some that are made outside any."""

    queries: tuple[Query, ...]
    is_workflow: bool = False
    runtime: int = 0
    drops_classes: bool = False


@dataclass(frozen=True)
class QueryCase(Data):
    family: ClassVar[str] = "queries"

    sessions: tuple[Session, ...]
    types: tuple[Type, ...] = ()
    models: tuple[Literal["plain", "falsy", "absent"], ...] = ("plain",)
    """One for each runtime."""
    scope: Literal["workflow", "application"] = "workflow"
    judges_history: bool = False
    """Even though it has no workflow."""
    assumes: tuple[str, ...] = ()

    @property
    def queries(self) -> Iterator[Query]:
        return (query for session in self.sessions for query in session.queries)

    @property
    def has_workflow(self) -> bool:
        return any(session.is_workflow for session in self.sessions)
