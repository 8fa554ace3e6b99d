"""Filling a prompt, and writing parameters as JSON."""

import dataclasses
import datetime
import json
import math
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from uuid import UUID

from pydantic import BaseModel, RootModel

from .validation import COLLECTIONS, is_record

TOKEN = "{}"


def message(role, content):
    return {"role": role, "content": content}


class Prompts:
    def bad_query(self, reason):
        return self.error(ValueError, reason)

    def prompt_messages(self, prompt, parameters):
        self.check_prompt(prompt)
        tokens = len(self.split(prompt)) - 1
        self.check_count(tokens, len(parameters))
        if not parameters:
            return [message("user", self.bare_prompt(prompt))]
        if not tokens:
            return self.with_context(prompt, self.write(parameters[0]))
        return [message("user", self.fill(prompt, [self.write(one) for one in parameters]))]

    def check_prompt(self, prompt):
        if not isinstance(prompt, str):
            raise self.bad_query("the prompt must be a str")

    def split(self, prompt):
        return prompt.split(TOKEN)

    def check_count(self, tokens, given):
        if given != tokens and (tokens, given) != (0, 1):
            raise self.bad_query(f"{tokens} tokens can't take {given} parameters")

    def bare_prompt(self, prompt):
        return prompt

    def with_context(self, prompt, context):
        return [message("user", prompt + "\n\n" + context)]

    def fill(self, prompt, texts):
        first, *rest = self.split(prompt)
        return first + "".join(text + piece for text, piece in zip(texts, rest, strict=False))

    def write(self, parameter):
        return self.dump(self.simplify(parameter, ()))

    def dump(self, data):
        return json.dumps(data, ensure_ascii=False)

    def simplify(self, value, parents):
        """The value in JSON's own types. `parents` are the containers that it is inside."""
        if any(value is parent for parent in parents):
            return self.circular(value)
        inside = (*parents, value)
        if isinstance(value, Enum):
            return self.simplify(self.enum_form(value), inside)
        if isinstance(value, RootModel):
            return self.simplify(value.root, inside)
        if is_record(value):
            return self.simplify(self.record_fields(value), inside)
        if isinstance(value, Mapping):
            return {self.key_form(key): self.simplify(one, inside) for key, one in value.items()}
        if isinstance(value, COLLECTIONS):
            return [self.simplify(one, inside) for one in value]
        return self.scalar_form(value)

    def circular(self, value):
        raise self.bad_query("a parameter holds itself")

    def enum_form(self, member):
        return member.value

    def record_fields(self, record):
        if isinstance(record, BaseModel):
            return {name: value for name, value in record}  # noqa: C416  (it may have `keys`)
        return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}

    def key_form(self, key):
        simple = self.simplify(key, ())
        return simple if isinstance(simple, str) else self.dump(simple)

    def scalar_form(self, value):
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else self.non_finite_form(value)
        if isinstance(value, Decimal):
            return self.decimal_form(value) if value.is_finite() else self.non_finite_form(value)
        if isinstance(value, datetime.date | datetime.time):
            return self.time_form(value)
        if isinstance(value, UUID):
            return str(value)
        return self.unknown_form(value)

    def non_finite_form(self, value):
        return None

    def decimal_form(self, value):
        return str(value)

    def time_form(self, value):
        return value.isoformat()

    def unknown_form(self, value):
        raise self.bad_query(f"{type(value).__name__} has no JSON form")
