"""Classes that only Python can declare, for tables of parameters and of result types."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentic_tck._checking.toolkit import RecordingModel, deployed, program, show

_IMPORTS = """\
import dataclasses, pydantic, typing
from collections import Counter, UserString, defaultdict
from dataclasses import InitVar, dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal
from enum import Enum, Flag, IntFlag
from functools import cached_property
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar
from uuid import UUID
from pydantic import BaseModel, Field, RootModel, field_validator, model_validator
T = TypeVar("T")
"""
_CLASSES = """\
class Access(Flag): NONE, READ, WRITE, BOTH = 0, 1, 2, 3

class Bits(IntFlag): LOW, HIGH, BOTH = 1, 2, 3

class Mood(str, Enum): GLAD = HAPPY = "glad"

class Rate(float, Enum): HALF = 0.5

@dataclass
class Row: count: int

class Unit(Enum): SMALL, LARGE, PADDED, NUMBER, DIGIT = "mW", "MW", " MW", 1, "1"

class Scores(BaseModel): scores: dict[str, int]

@dataclass
class Wrapped: Wrapped: Row; data: Row | None = None

class Rich(Enum): DAY, SUM, TABLE = date(2031, 2, 3), Decimal("7.10"), {"a": [Mood.GLAD]}

class Void(Enum): THING = object()

class Planet(Enum):
    EARTH = (6, "blue")
    def __init__(self, mass, colour): self.mass, self.colour = mass, colour
    def __iter__(self): return iter("odd")
    def __str__(self): return "words"

class Zone(tzinfo):
    def utcoffset(self, when): return timedelta(hours=2 - when.fold)
    def dst(self, when): return None
    def tzname(self, when): return "Local"

def derived(base): return type("Derived", (base,), {})

@dataclass
class Box: item: Any

class Sheet(BaseModel): item: Any

class Undecorated(Row): unit: str = "crate"

@dataclass
class Doubled:
    count: int
    unit: ClassVar[str] = "crate"
    _: dataclasses.KW_ONLY
    step: int = 1
    def __post_init__(self): self.count *= 2

@dataclass
class Worked:
    seed: InitVar[int] = 1
    total: int = field(init=False, default=0)
    hidden: int = field(default=5, repr=False, compare=False, metadata={"unit": "kg"})
    def __post_init__(self, seed): self.total = seed + 1
    @cached_property
    def cached(self): return 9
    def warmed(self): return self.cached and self

@dataclass
class Pair(Generic[T]): first: T

class Page(BaseModel, Generic[T]): first: T

@pydantic.dataclasses.dataclass
class Checked: count: int = Field(ge=0)

@dataclass
class Positive:
    count: int
    def __post_init__(self):
        if self.count < 0: raise ValueError("negative")

@dataclass
class Tree: twigs: "list[Tree]"

@dataclass
class Mixed:
    pair: tuple[int, Mood] = (0, Mood.GLAD)
    kinds: frozenset[int] = frozenset()
    word: Literal["a", "b"] = "a"
    either: int | str = 0
    noted: Annotated[Row, "a note"] | None = None

class Strict(BaseModel, strict=True):
    day: date
    mood: Mood
    pair: tuple[int, int]

class Aliased(BaseModel): total_count: int = Field(alias="totalCount")

class Counts(RootModel[list[int]]): ...

class Tidy(BaseModel):
    count: int = Field(1, ge=0)
    _seen: list[int] = pydantic.PrivateAttr(default_factory=list)
    @field_validator("count")
    @classmethod
    def raised(cls, count): return count + 1
    @model_validator(mode="after")
    def small(self):
        if self.count > 9: raise ValueError("large")
        return self

class Cat(BaseModel): kind: Literal["cat"]

class Dog(BaseModel): kind: Literal["dog"]

class Home(BaseModel): pet: Cat | Dog = Field(discriminator="kind")

class Quiet(BaseModel, frozen=True):
    tags: list[str] = Field([], repr=False)

@dataclass
class Falsy(metaclass=type("Sized", (type,), {"__len__": lambda cls: 0})): count: int

class Blank(Enum): NOTHING = None

@dataclass
class Made:
    count: int
    twice: int = field(init=False)
    def __post_init__(self): self.twice = 2 * self.count
"""


def _source_for(code: str) -> str:
    """With only the classes that it needs."""
    for block in reversed(_CLASSES.split("\n\n")):
        name = re.findall(r"^(?:class|def) (\w+)", block, re.MULTILINE)[0]
        if re.search(rf"\b{name}\b", code):
            code = f"{block.rstrip()}\n{code}"
    return _IMPORTS + code


class Bench:
    def __init__(self, names: dict[str, Any], llm: Any, model: RecordingModel) -> None:
        self._names, self.model = {**names, "llm": llm}, model

    def value(self, code: str) -> Any:
        return eval(code, self._names)

    def query(self, arguments: str, reply: str = "ok") -> Any:
        self.model.reply = reply
        show(_source_for(f"llm.query({arguments})  # the model replies {reply!r}"))
        return self.value(f"llm.query({arguments})")


@contextmanager
def bench_for(*code: str) -> Iterator[Bench]:
    """A runtime, and the classes that these pieces of code name."""
    model, names = RecordingModel(), " ".join(code).replace("\n", " ")
    with program(_source_for(f"# {names}")) as module, deployed(model=model) as runtime:
        yield Bench(vars(module), runtime.llm, model)
