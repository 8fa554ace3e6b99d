"""Reading a typed reply."""

import json
import re

from pydantic import TypeAdapter

FENCE = re.compile(r"(`{3,}|~{3,})(.*)\1", re.DOTALL)


def refuse_constant(word):
    raise ValueError(f"{word} is not JSON")


DECODER = json.JSONDecoder(parse_constant=refuse_constant)


def is_json(text):
    try:
        DECODER.decode(text)
    except ValueError:
        return False
    return True


class Replies:
    def check_result_type(self, result_type):
        if result_type is None:
            raise self.bad_query("result_type can't be None")

    def schema(self, result_type):
        if result_type is str:
            return None
        try:
            return TypeAdapter(result_type).json_schema()
        except Exception as error:
            raise self.bad_query(f"no reply can be read as {result_type}") from error

    def read_reply(self, text, result_type):
        if result_type is str:
            return self.read_text(text)
        try:
            return self.convert(self.find_json(text), result_type)
        except Exception as error:
            return self.unreadable(text, result_type, error)

    def read_text(self, text):
        return text

    def unreadable(self, text, result_type, error):
        raise self.error(self.LLMException, f"unreadable reply: {error}") from error

    def find_json(self, text):
        text = self.strip_fence(self.skip_thinking(text.strip()).strip())
        return text if is_json(text) else self.find_in_prose(text)

    def skip_thinking(self, text):
        return text.partition("</think>")[2] if text.startswith("<think>") else text

    def strip_fence(self, text):
        fenced = FENCE.fullmatch(text)
        if not fenced:
            return text
        inside = fenced[2]
        readings = [inside, inside.partition("\n")[2], re.sub(r"^\s*[A-Za-z][\w+-]*", "", inside)]
        return next(filter(is_json, readings), inside).strip()

    def find_in_prose(self, text):
        # Only the first opening counts: a later one could lie inside a value that was cut off.
        opening = re.search(r'^"|[{\[]', text)
        if not opening or opening[0] == '"':
            raise ValueError("it holds no JSON value")
        return text[opening.start() : DECODER.raw_decode(text, opening.start())[1]]

    def convert(self, text, result_type):
        return TypeAdapter(result_type).validate_json(text)

    def unwrap(self, runtime, cls):
        if runtime.model is not None and self.is_instance(runtime.model, cls):
            return runtime.model
        raise self.bad_query(f"the model is no {cls}")
