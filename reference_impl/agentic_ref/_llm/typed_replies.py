"""Reading a reply's JSON into a type (RPL-02, RPL-04)."""

import json
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agentic_ref._api.errors import LLMException
from agentic_ref._llm.json_in_text import JsonValue, find_json
from agentic_ref._llm.replies import Schema, TextReader

_ERRORS_NAMED = 5


class TypedReader(TextReader):
    def __init__(self, result_type: Any) -> None:
        self._name = result_type.__name__ if isinstance(result_type, type) else str(result_type)
        self._adapter: TypeAdapter[Any] = TypeAdapter(result_type)
        self._schema = json.dumps(self._adapter.json_schema(), ensure_ascii=False)
        self._has_decimal = "'type': 'decimal'" in repr(self._adapter.core_schema)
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
        if "true" in found.text or "false" in found.text:
            self._refuse_booleans_as_numbers(found.text)
        if self._has_decimal:  # pydantic's own parser would take the digits through a float
            return self._adapter.validate_python(found.value, strict=False)
        return self._adapter.validate_json(found.text)

    def _refuse_booleans_as_numbers(self, text: str) -> None:
        """pydantic reads `true` as 1 unless it is strict, and strict refuses too much else."""
        try:
            self._adapter.validate_json(text, strict=True)
        except ValidationError as error:
            for found in error.errors():
                if isinstance(found["input"], bool) and found["type"] in ("int_type", "float_type"):
                    raise ValueError(_located(found["loc"], found["msg"])) from None


def _reason(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(_located(it["loc"], it["msg"]) for it in error.errors()[:_ERRORS_NAMED])


def _located(path: tuple[int | str, ...], message: str) -> str:
    return f"{'.'.join(map(str, path))}: {message}" if path else message
