import dataclasses
import json
import re
import typing

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from ..plain import Engine
from ..plain.prompts import TOKEN, message
from ..plain.replies import DECODER, is_json
from .registry import fault


@fault("RPL-01")
class StripsTextReply(Engine):
    """Strips the white space around a text reply."""

    def read_text(self, text):
        return text.strip()


@fault("RPL-01")
class UnfencesTextReply(Engine):
    """Takes the code fence off a text reply too."""

    def read_text(self, text):
        return self.strip_fence(text)


@fault("RPL-01")
class RefusesEmptyReply(Engine):
    """Takes an empty text for a failure."""

    def read_text(self, text):
        if not text:
            raise self.LLMException("the reply is empty")
        return text


@fault("RPL-02")
class LeavesDictValuesRaw(Engine):
    """Checks the values of a `dict[str, ...]` and returns them unconverted."""

    def convert(self, text, result_type):
        value = super().convert(text, result_type)
        return json.loads(text) if typing.get_origin(result_type) is dict else value


@fault("RPL-02")
class RefusesFalsyResult(Engine):
    """Takes 0, false and [] for no result."""

    def convert(self, text, result_type):
        value = super().convert(text, result_type)
        if not value:
            raise ValueError("the reply holds nothing")
        return value


@fault("RPL-03")
class PutsInstructionsBeforePrompt(Engine):
    """Begins a typed query's message with format instructions."""

    def compose(self, prompt, parameters, result_type):
        query = super().compose(prompt, parameters, result_type)
        if query.schema is None:
            return query
        content = "Answer in JSON.\n" + query.messages[0]["content"]
        return dataclasses.replace(query, messages=[message("user", content)])


@fault("RPL-03")
class TypedQueryIgnoresSurplus(Engine):
    """Drops a typed query's surplus parameters."""

    def compose(self, prompt, parameters, result_type):
        if result_type is not str and isinstance(prompt, str):
            parameters = parameters[: prompt.count(TOKEN) or 1]
        return super().compose(prompt, parameters, result_type)


@fault("RPL-04")
class RepairsCutOffReply(Engine):
    """Closes the brackets of a reply that was cut off."""

    def find_in_prose(self, text):
        if text.startswith(("{", "[")):
            return json.dumps(from_json(text, allow_partial=True))
        return super().find_in_prose(text)


@fault("RPL-04")
class TakesInnerValueOfCutOffReply(Engine):
    """Tries every opening bracket, and so finds a value inside one that was cut off."""

    def find_in_prose(self, text):
        for opening in re.finditer(r"[{\[]", text):
            try:
                return text[opening.start() : DECODER.raw_decode(text, opening.start())[1]]
            except ValueError:
                continue
        raise ValueError("it holds no JSON value")


@fault("RPL-04")
class FillsMissingDataclassFields(Engine):
    """Gives None to the required fields of a dataclass that the reply lacks."""

    def unreadable(self, text, result_type, error):
        if (
            isinstance(error, ValidationError)
            and dataclasses.is_dataclass(result_type)
            and all(one["type"] == "missing" and len(one["loc"]) == 1 for one in error.errors())
        ):
            given = json.loads(self.find_json(text))
            return result_type(*(given.get(one.name) for one in dataclasses.fields(result_type)))
        return super().unreadable(text, result_type, error)


@fault("RPL-04", shows_as=ValidationError)
class LeaksValidationError(Engine):
    """Lets pydantic's own error out when a model's field has the wrong type."""

    def unreadable(self, text, result_type, error):
        if isinstance(error, ValidationError) and self.is_subclass(result_type, BaseModel):
            raise error
        return super().unreadable(text, result_type, error)


@fault("RPL-05")
class LeaksModelsValueError(Engine):
    """Takes the model's ValueError for its own refusal, and lets it out."""

    def model_failed(self, error):
        if isinstance(error, ValueError):
            raise error
        return super().model_failed(error)


@fault("RPL-05", shows_as=RuntimeError)
class RuntimeErrorWithoutModel(Engine):
    """Raises RuntimeError for a query on a runtime with no model."""

    def model_of(self, runtime):
        if runtime.model is None:
            raise RuntimeError("no model was deployed")
        return runtime.model


@fault("RPL-06")
class TakesNoneForText(Engine):
    """Reads `result_type=None` as str."""

    def compose(self, prompt, parameters, result_type):
        return super().compose(prompt, parameters, result_type or str)


@fault("RPL-07")
class UnwrapsOnlyExactClass(Engine):
    """Refuses to unwrap to a base class of the model."""

    def unwrap(self, runtime, cls):
        if type(runtime.model) is not cls:
            raise ValueError(f"the model is no {cls}")
        return runtime.model


@fault("RPL-07")
class UnwrapsToNone(Engine):
    """Returns None for an unrelated class."""

    def unwrap(self, runtime, cls):
        return runtime.model if isinstance(runtime.model, cls) else None


@fault("RPL-08")
class KeepsModelsErrorOnlyAsContext(Engine):
    """Raises without `from`, so that the model's exception is only the context."""

    def model_failed(self, error):
        failure = self.LLMException(f"the model failed: {error}")
        failure.__context__ = error
        raise failure


@fault("RPL-09")
class ReadsOnlyJsonFence(Engine):
    """Reads a fence only when it has no tag or the tag `json`."""

    def strip_fence(self, text):
        if text.startswith("```") and not re.match(r"```(json)?\s", text):
            raise ValueError("the fence holds no JSON")
        return super().strip_fence(text)


@fault("RPL-09")
class RemovesBackticksEverywhere(Engine):
    """Removes fence marks inside JSON strings too."""

    def strip_fence(self, text):
        return super().strip_fence(text).replace("```", "")


@fault("RPL-10")
class ReadsJsonInThinking(Engine):
    """Takes the first JSON value, even inside a think block."""

    def skip_thinking(self, text):
        return text if re.search(r"[{\[].*</think>", text, re.S) else super().skip_thinking(text)


@fault("RPL-10")
class FallsBackOnThinking(Engine):
    """Takes the JSON inside a think block when none follows it."""

    def skip_thinking(self, text):
        rest = super().skip_thinking(text)
        return rest if is_json(rest) or re.search(r"[{\[`]", rest) else text
