"""Reading a reply's JSON into a type (RPL-02, RPL-04)."""

import json
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator

from agentic_ref._api.errors import LLMException
from agentic_ref._llm.core_schemas import with_plain_definitions_inline
from agentic_ref._llm.digits import DecimalPlaces
from agentic_ref._llm.guards import HIDDEN, READING, SHOWN, Reading, guarded
from agentic_ref._llm.json_in_text import JsonValue, find_json
from agentic_ref._llm.replies import Schema, TextReader

_ERRORS_NAMED = 5


class TypedReader(TextReader):
    def __init__(self, result_type: Any) -> None:
        self._name = result_type.__name__ if isinstance(result_type, type) else str(result_type)
        adapter: TypeAdapter[Any] = TypeAdapter(result_type)
        self._schema = json.dumps(adapter.json_schema(), ensure_ascii=False)
        core_schema = with_plain_definitions_inline(dict(adapter.core_schema))
        self._decimals = DecimalPlaces(core_schema)
        # Left to itself, pydantic would take each model's own validator, which has no guards.
        self._validator = SchemaValidator(guarded(core_schema, {}), _use_prebuilt=False)
        self.instructions = (
            f"\n\nReply with one JSON value that fits this JSON Schema:\n{self._schema}"
        )

    def schema(self) -> Schema | None:
        schema: Schema = json.loads(self._schema)
        return schema

    def read(self, reply: str) -> Any:
        super().read(reply)
        try:
            return self._convert(find_json(reply))  # RPL-02
        except Exception as error:  # of any class, since the type's own validators run here
            problem = f"the reply is no {self._name}: {_reason(error)} [RPL-04]"
            raise LLMException(problem, kind="conversion", retryable=True, raw=reply) from error

    def _convert(self, found: JsonValue) -> Any:
        text = self._decimals.quoted(found.value) if self._decimals.exist else found.text
        token = READING.set(Reading(text))
        try:
            return self._validator.validate_json(text)
        finally:
            READING.reset(token)


def _reason(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    errors = error.errors(include_url=False, include_context=False, include_input=False)
    shown = [it for it in errors if HIDDEN not in it["loc"]][:_ERRORS_NAMED]
    return "; ".join(_located(it["loc"], it["msg"]) for it in shown)


def _located(path: tuple[int | str, ...], message: str) -> str:
    path = tuple(step for step in path if step != SHOWN)
    return f"{'.'.join(map(str, path))}: {message}" if path else message
