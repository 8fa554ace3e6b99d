import contextlib
import json
import math
import re

from pydantic import BaseModel

from ..plain import Engine
from ..plain.prompts import TOKEN, message
from ..plain.records import Query
from ..plain.validation import is_record
from .registry import fault


@fault("PH-01")
class StripsBarePrompt(Engine):
    """Strips the white space around a prompt with no parameter."""

    def bare_prompt(self, prompt):
        return prompt.strip()


@fault("PH-01")
class EndsWithSystemMessage(Engine):
    """Puts its own system message last once there is a history."""

    def request(self, history, query):
        reminder = [message("system", "Answer the latest prompt.")] if history else []
        return super().request(history, query) + reminder


@fault("PH-02")
class MistakesTenthTokenForFirst(Engine):
    """Numbers the tokens and replaces them by number, so that the first also hits the tenth."""

    def fill(self, prompt, texts):
        filled = super().fill(prompt, [f"\0{number}" for number in range(1, len(texts) + 1)])
        for number, text in enumerate(texts, 1):
            filled = filled.replace(f"\0{number}", text)
        return filled


@fault("PH-02")
class StripsFilledPrompt(Engine):
    """Strips the white space around a filled prompt."""

    def fill(self, prompt, texts):
        return super().fill(prompt, texts).strip()


@fault("PH-03")
class FillsWithStrFormat(Engine):
    """Fills prompts with str.format."""

    def fill(self, prompt, texts):
        return prompt.format(*texts)


@fault("PH-03")
class BackslashEscapesToken(Engine):
    """Takes a token after a backslash for text."""

    def split(self, prompt):
        return re.split(r"(?<!\\)\{\}", prompt)


@fault("PH-03")
class TokenMayHoldSpace(Engine):
    """Takes braces around white space for a token."""

    def split(self, prompt):
        return re.split(r"\{\s*\}", prompt)


@fault("PH-03")
class DoubledBracesEscapeToken(Engine):
    """Takes `{{}}` for text."""

    def split(self, prompt):
        return re.split(r"(?<!\{)\{\}|\{\}(?!\})", prompt)


@fault("PH-04")
class SendsUnfilledTokens(Engine):
    """Sends a prompt with tokens as it is when there is no parameter."""

    def check_count(self, tokens, given):
        if given:
            super().check_count(tokens, given)


@fault("PH-04")
class IgnoresSurplusParameters(Engine):
    """Drops the parameters that are left when the tokens run out."""

    def check_count(self, tokens, given):
        super().check_count(tokens, min(tokens, given) if tokens else given)


@fault("PH-05")
class DropsFalsyContext(Engine):
    """Leaves out a context such as 0, "" or []."""

    def with_context(self, prompt, context):
        if json.loads(context):
            return super().with_context(prompt, context)
        return [message("user", prompt)]


@fault("PH-05")
class PutsContextBeforePrompt(Engine):
    """Begins the prompt's own message with the context."""

    def with_context(self, prompt, context):
        return [message("user", f"{context}\n\n{prompt}")]


@fault("PH-05")
class SendsContextAsAssistant(Engine):
    """Sends the context in an assistant message."""

    def with_context(self, prompt, context):
        return [message("assistant", context), message("user", prompt)]


@fault("PH-06")
class JoinsSeveralContexts(Engine):
    """Sends several parameters as one context."""

    def prompt_messages(self, prompt, parameters):
        if len(parameters) > 1 and TOKEN not in prompt:
            parameters = [parameters]
        return super().prompt_messages(prompt, parameters)


@fault("PH-06")
class CountsOnlyTruthyContexts(Engine):
    """Lets a prompt with no token take two parameters when one is falsy."""

    def prompt_messages(self, prompt, parameters):
        if len(parameters) > 1 and TOKEN not in prompt:
            parameters = [one for one in parameters if one]
        return super().prompt_messages(prompt, parameters)


@fault("PH-07")
class WritesStringsBare(Engine):
    """Writes a string parameter without quotes."""

    def dump(self, data):
        return data if isinstance(data, str) else super().dump(data)


@fault("PH-07")
class QuotesWithoutEscaping(Engine):
    """Puts a string parameter in quotes and escapes nothing in it."""

    def dump(self, data):
        return f'"{data}"' if isinstance(data, str) else super().dump(data)


@fault("PH-07")
class SpreadsLoneTuple(Engine):
    """Takes a lone tuple for the list of parameters, as the % operator does."""

    def prompt_messages(self, prompt, parameters):
        if len(parameters) == 1 and isinstance(parameters[0], tuple):
            parameters = parameters[0]
        return super().prompt_messages(prompt, parameters)


@fault("PH-07")
class WritesBoolAsPython(Engine):
    """Writes numbers with str, and so a bool as True or False."""

    def dump(self, data):
        return str(data) if isinstance(data, int) else super().dump(data)


@fault("PH-07")
class RemembersEqualTuples(Engine):
    """Writes `(True, False)` as `[1, 0]` once it has written `(1, 0)`."""

    def write(self, parameter):
        if type(parameter) is not tuple or not all(type(it) in (int, bool) for it in parameter):
            return super().write(parameter)
        return vars(self).setdefault("written", {}).setdefault(parameter, super().write(parameter))


@fault("PH-08")
class WritesNestedRecordsAsText(Engine):
    """Writes a dataclass or model that is inside another value as its repr."""

    def simplify(self, value, parents):
        return repr(value) if parents and is_record(value) else super().simplify(value, parents)


@fault("PH-08")
class OmitsUnsetFields(Engine):
    """Leaves out the fields of a pydantic model that kept their defaults."""

    def record_fields(self, record):
        fields = super().record_fields(record)
        if isinstance(record, BaseModel):
            return {name: fields[name] for name in fields if name in record.model_fields_set}
        return fields


@fault("PH-08")
class WritesEnumName(Engine):
    """Writes an enum member's name."""

    def enum_form(self, member):
        return member.name


@fault("PH-08")
class WritesDecimalAsFloat(Engine):
    """Loses a Decimal's digits past the 17th."""

    def decimal_form(self, value):
        return float(value)


@fault("PH-08")
class WritesDatetimeAsDate(Engine):
    """Treats a datetime as the date that it also is, and loses the time."""

    def time_form(self, value):
        return value.isoformat().partition("T")[0]


@fault("PH-09")
class FillsTokenByToken(Engine):
    """Searches from the start for each token, and so finds those in earlier parameters."""

    def fill(self, prompt, texts):
        for text in texts:
            prompt = prompt.replace(TOKEN, text, 1)
        return prompt


@fault("PH-09")
class ExpandsBackslashesInParameters(Engine):
    """Uses each parameter as a regular expression's replacement template."""

    def fill(self, prompt, texts):
        return super().fill(prompt, [re.sub(r"\{\}", text, TOKEN) for text in texts])


@fault("PH-10")
class WritesUnknownObjectsAsText(Engine):
    """Falls back on str for an object with no JSON form."""

    def unknown_form(self, value):
        return str(value)


@fault("PH-10", shows_as=RecursionError)
class OverflowsOnCircularParameter(Engine):
    """Lets a RecursionError out for a list that holds itself."""

    def circular(self, value):
        raise RecursionError("maximum recursion depth exceeded")


@fault("PH-10", shows_as=TypeError)
class RefusesPromptWithTypeError(Engine):
    """Raises TypeError for a prompt that is not a str."""

    def check_prompt(self, prompt):
        if not isinstance(prompt, str):
            raise TypeError("the prompt must be a str")


@fault("PH-11")
class FindsSurplusAfterAsking(Engine):
    """Notices left-over parameters only once the model has answered."""

    def query(self, facade, prompt, parameters, result_type):
        tokens = prompt.count(TOKEN) if isinstance(prompt, str) else 0
        if 0 < tokens < len(parameters):
            super().query(facade, prompt, parameters[:tokens], result_type)
        return super().query(facade, prompt, parameters, result_type)


@fault("PH-11")
class ChecksResultTypeAfterAsking(Engine):
    """Refuses `result_type=None` only once the model has answered."""

    def query(self, facade, prompt, parameters, result_type):
        if result_type is None:
            query = Query(self.prompt_messages(prompt, parameters), str, None)
            with contextlib.suppress(self.LLMException):
                self.ask(facade.runtime, query.messages, query)
        return super().query(facade, prompt, parameters, result_type)


@fault("PH-12")
class WritesNoneAsNothing(Engine):
    """Fills a token with nothing for a parameter that is None."""

    def write(self, parameter):
        return "" if parameter is None else super().write(parameter)


@fault("PH-12")
class OmitsNoneFields(Engine):
    """Leaves out the fields of a dataclass or model that are None."""

    def record_fields(self, record):
        return {name: one for name, one in super().record_fields(record).items() if one is not None}


@fault("PH-13")
class EscapesNonAscii(Engine):
    """Writes JSON in ASCII."""

    def dump(self, data):
        return json.dumps(data)


@fault("PH-13")
class EscapesNonAsciiInContainers(Engine):
    """Writes JSON in ASCII unless the parameter is a plain string."""

    def dump(self, data):
        return json.dumps(data, ensure_ascii=not isinstance(data, str))


@fault("PH-14")
class WritesBareInfinity(Engine):
    """Guards against NaN and forgets infinity."""

    def non_finite_form(self, value):
        return None if math.isnan(value) else float(value)


@fault("PH-14")
class WritesBareNestedNaN(Engine):
    """Guards against NaN and infinity only in a parameter that is itself a float."""

    def simplify(self, value, parents):
        return value if parents and isinstance(value, float) else super().simplify(value, parents)
