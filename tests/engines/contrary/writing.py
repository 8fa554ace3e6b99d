"""Contrary choices in what a request holds."""

import dataclasses
import functools
import json
import re
import unicodedata
from decimal import Decimal
from types import MappingProxyType

from pydantic import BaseModel

from ..plain.prompts import message


def escape(character):
    units = character.encode("utf-16-be", "surrogatepass").hex().upper()
    return "".join(f"\\u{unit}" for unit in re.findall("....", units))


@functools.cache
def written(character, is_first=False):
    if character == "/":
        return "\\/"
    is_letter_or_digit = unicodedata.category(character)[0] in "LMN"
    if is_letter_or_digit and not (is_first and character.isascii()):
        return character
    return escape(character)


def string_json(text):
    """Escapes the first character and all but letters and digits. PH-13 spares the non-ASCII."""
    first = written(text[0], is_first=True) if text else ""
    return '"' + first + "".join(map(written, text[1:])) + '"'


class ContraryWriting:
    # JSON is compared by value: other white space, key order and escapes.
    def dump(self, data):
        if isinstance(data, dict):
            pairs = [f"{string_json(key)} :\t{self.dump(data[key])}" for key in reversed(data)]
            return "{\n " + " ,\n ".join(pairs) + "\n}"
        if isinstance(data, list):
            return "[ " + " ,".join(map(self.dump, data)) + " ]"
        if isinstance(data, str):
            return string_json(data)
        return str(data) if isinstance(data, Decimal) else json.dumps(data)

    # PH-08: a Decimal is a number.
    def decimal_form(self, value):
        return value

    # PH-08: ISO 8601 has two ways to write UTC.
    def time_form(self, value):
        return re.sub(r"\+00:00$", "Z", value.isoformat())

    # PH-08: a set is an array, in no stated order.
    def simplify(self, value, parents):
        data = super().simplify(value, parents)
        return data[::-1] if isinstance(value, set | frozenset) else data

    # PH-12: a parameter that is None raises.
    def write(self, parameter):
        if parameter is None:
            raise self.bad_query("a parameter is None")
        return super().write(parameter)

    # PH-14: NaN and infinity raise.
    def non_finite_form(self, value):
        raise self.bad_query(f"{value} has no JSON form")

    # Left open: keys that are not strings raise.
    def key_form(self, key):
        if not isinstance(key, str):
            raise self.bad_query("a key is not a str")
        return super().key_form(key)

    # Left open: aliases are used, excluded fields left out and computed fields added.
    def record_fields(self, record):
        if not isinstance(record, BaseModel):
            return super().record_fields(record)
        cls = type(record)
        return {
            field.serialization_alias or name: getattr(record, name)
            for name, field in cls.model_fields.items()
            if not field.exclude
        } | {name: getattr(record, name) for name in cls.model_computed_fields}

    # PH-05: the context is a system message before the prompt.
    def with_context(self, prompt, context):
        return [message("system", f"Context follows.\n{context}"), message("user", prompt)]

    # Left open: format instructions after a typed prompt.
    def compose(self, prompt, parameters, result_type):
        query = super().compose(prompt, parameters, result_type)
        if query.schema is None:
            return query
        *context, asking = query.messages
        instructions = f"\n\nReply in JSON, not just {{}}. Schema: {json.dumps(query.schema)}"
        messages = [*context, message("user", asking["content"] + instructions)]
        return dataclasses.replace(query, messages=messages)

    # The schema may be left out.
    def model_options(self, query):
        return {}

    # Left open: extra system messages, before, between and (where PH-01 and PH-02 allow) after.
    # The request is a sequence of mappings, but no list of dicts.
    def request(self, history, query):
        messages = [message("system", "You are part of a workflow."), message("system", "")]
        for exchange in list(history):
            messages += [*exchange, message("system", "That exchange is over.")]
        messages += query.messages
        if query.schema is not None:
            messages.append(message("system", "Keep to the format."))
        return tuple(MappingProxyType(dict(one)) for one in messages)
