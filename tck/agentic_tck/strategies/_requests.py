"""What a request says: the schema that it asks for, and the values that a model might echo."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

Messages = Sequence[Mapping[str, str]]
Schema = dict[str, Any]

_KEYWORDS = {"type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"}
_SCHEMA_START = re.compile(r"(?:\n\n[^\n{]*?)?schema[^{]{0,200}(?=\{)", re.IGNORECASE)
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_NUMBER = r"(?<![\w.-])-?\d{1,30}(?:\.\d+)?(?:[eE][-+]?\d{1,3})?(?!\w)"
_SCALAR = re.compile(rf"(?:({_STRING})\s*:\s*(?:\[\s*)?)?({_STRING}|{_NUMBER})(?!\s*:)|{_STRING}")
_MOST_ECHOES = 40


def split_schema(text: str) -> tuple[str, Schema | None]:
    """A prompt, and the JSON Schema that its format instructions end with, if they do."""
    for start in _SCHEMA_START.finditer(text):
        with suppress(ValueError):
            schema = json.loads(text[start.end() :].rstrip("` \r\n"))
            if _KEYWORDS & schema.keys():
                return text[: start.start()], schema
    return text, None


class Echoes:
    """The strings, numbers and words of a request, those of its latest message first."""

    def __init__(self, messages: Messages) -> None:
        text = "\n".join(split_schema(it["content"])[0] for it in reversed(messages[-8:]))
        self._scalars: list[tuple[str, Any]] = []
        for key, written in _SCALAR.findall(text):
            with suppress(ValueError):
                value = json.loads(written)
                str(value).encode()  # no typed reply can hold a lone surrogate
                if isinstance(value, str) or math.isfinite(value):
                    self._scalars.append((key.strip('"'), value))
        self.words = _few(re.findall(r"\w[\w-]*", text))
        ids = [it for it in self.words if re.search(r"\d", it) and not it.isdigit()]
        self.strings = _few([it for _, it in self._scalars if isinstance(it, str)] + ids)
        numbers = [it for _, it in self._scalars if not isinstance(it, str)]
        decimals = [float(it) for it in self.strings if re.fullmatch(r"-?\d{1,15}\.\d+", it)]
        self.numbers = _few(numbers + decimals)

    def named(self, name: str, *types: type) -> list[Any]:
        """The values that the request has under a key like this field's name."""
        alike = (it for key, it in self._scalars if key and (key in name or name in key))
        return _few([it for it in alike if isinstance(it, types)]) if name else []


def _few(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))[:_MOST_ECHOES]
