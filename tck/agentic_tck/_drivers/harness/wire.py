"""Reads what a harness sends. Nothing in it is trusted."""

import json
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from agentic_tck._cases.queries.matching import refuse_word
from agentic_tck._checking.explanation import printable

MOST_LEVELS = 200
"""A value within the rules' sizes takes two for each of its 64."""


class Violation(Exception):
    """Its text follows "it", which is the harness."""


class Message(BaseModel):
    """An unknown field is refused, since a misspelt `error` would read as none."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


def clipped(text: str, most: int = 4_000) -> str:
    return printable(text[:most].replace("\r\n", "\n").replace("\t", " ")) + "…" * (
        most < len(text)
    )


def one_line(text: str, most: int = 200) -> str:
    return clipped(text, most).replace("\n", " ")


Item = TypeVar("Item")
Items = Annotated[list[Item], Field(fail_fast=True)]
Prose = Annotated[str, AfterValidator(clipped)]
"""Text that is only shown, and never compared."""
Words = Annotated[str, AfterValidator(one_line)]
Form = TypeVar("Form", bound=Message)


def line_of(message: Message) -> bytes:
    data = message.model_dump(mode="json", exclude_defaults=True)
    return json.dumps(data, separators=(",", ":")).encode() + b"\n"


def object_in(line: bytes) -> dict[str, Any]:
    try:
        data = json.loads(
            line.decode("utf-8-sig"), parse_constant=refuse_word, object_pairs_hook=_members
        )
    except RecursionError:
        raise Violation(_TOO_DEEP) from None
    except ValueError as error:
        raise _no_message(line, str(error)) from None
    if not isinstance(data, dict):
        raise _no_message(line, "it is no object")
    level: list[Any] = [data]
    for _ in range(MOST_LEVELS):
        parts = (it.values() if isinstance(it, dict) else it for it in level)
        level = [it for part in parts for it in part if isinstance(it, dict | list)]
    if level:
        raise Violation(_TOO_DEEP)
    return data


def validated(form: type[Form], data: object, name: str) -> Form:
    try:
        return form.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        place = ".".join(map(str, (name, *first["loc"])))
        problem = first["msg"].removeprefix("Value error, ")
        raise Violation(f"sent a malformed {one_line(place)}: {one_line(problem)}") from None


def excerpt(output: bytes | bytearray) -> str:
    return one_line(output[:400].decode(errors="replace").strip(), 100)


_TOO_DEEP = f"sent JSON that nests more than {MOST_LEVELS} levels"


def _no_message(line: bytes, reason: str) -> Violation:
    return Violation(
        f"wrote a line that is not a message ({one_line(reason)}): {excerpt(line)}\n"
        "Only messages may go to stdout, one on a line. Send all else to stderr."
    )


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members
