"""What the files have in common, and how one is read."""

import json
from collections import Counter
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from agentic_tck._catalogue import RULES, look_up

FORMAT = 2


class Data(BaseModel, frozen=True, extra="forbid", strict=True, defer_build=True):
    pass


class Fixture(Data, frozen=True):
    id: str = Field(pattern="^[a-z0-9]+(-[a-z0-9]+)*$")
    rule: str = Field(pattern="^[A-Z]+-[0-9]+$")

    @field_validator("rule", mode="before")
    @classmethod
    def _is_known(cls, rule: object) -> str:
        return look_up(str(rule), RULES, "rule")


AnyFixture = TypeVar("AnyFixture", bound=Fixture)


class FixtureFile(Data, Generic[AnyFixture], frozen=True):
    stem: ClassVar[str]

    format: Literal[1, 2]
    cases: tuple[AnyFixture, ...]

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        for name, count in Counter(case.id for case in self.cases).items():
            if count > 1:
                raise ValueError(f"{count} cases have the id {name!r}")
        return self

    @classmethod
    def shipped(cls) -> Self:
        return cls.read(files("agentic_fixtures") / f"{cls.stem}.json")

    @classmethod
    def read(cls, path: Traversable) -> Self:
        try:
            text = path.read_text(encoding="utf-8-sig")
            # First, since whatever else looks wrong in a newer file follows from this.
            match document := json.loads(text):
                case {"format": int(number)} if number > FORMAT:
                    raise ValueError(
                        f"it has format {number}, and this release reads up to format {FORMAT}; "
                        "upgrade agentic-tck"
                    )
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            place = _place_in(document, first["loc"])
            problem = first["msg"].removeprefix("Value error, ")
            raise ValueError(": ".join(filter(None, (path.name, place, problem)))) from error
        except ValueError as error:
            raise ValueError(f"{path.name}: {error}") from error


def _place_in(document: Any, location: tuple[int | str, ...]) -> str:
    """A case goes by its id, which is what a reader can search for."""
    match location:
        case ("cases", int(number), *inside) if isinstance(document["cases"][number], dict):
            case = f"case {document['cases'][number].get('id', number)}"
            return f"{case}, field {'/'.join(map(str, inside))}" if inside else case
    return "/".join(map(str, location))
