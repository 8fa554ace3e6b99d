"""Engines that clean up text, each on one of its ways."""

import re

from ..plain import Engine
from ..plain.prompts import message
from .registry import fault


def without_colours(text):
    return text.replace("\x1b", "")


def with_straight_quotes(text):
    return re.sub("[\u2018\u2019]", "'", text)


@fault("PH-01")
class DropsEmphasisFromPrompt(Engine):
    """Takes Markdown's emphasis out of a prompt with no parameter."""

    def bare_prompt(self, prompt):
        return re.sub("[*~]", "", prompt)


@fault("PH-02")
class DropsEscapeFromTemplate(Engine):
    """Takes the terminal's escape character out of a prompt with tokens."""

    def fill(self, prompt, texts):
        return super().fill(without_colours(prompt), texts)


@fault("PH-05")
class StraightensQuotesInContext(Engine):
    """Straightens the curly quotes of a context."""

    def with_context(self, prompt, context):
        return super().with_context(prompt, with_straight_quotes(context))


@fault("PH-07")
class DropsInvisibleTagsFromParameter(Engine):
    """Takes invisible tag characters out of a parameter, for fear of hidden instructions."""

    def write(self, parameter):
        return re.sub("[\U000e0000-\U000e007f]", "", super().write(parameter))


@fault("RPL-01")
class DropsEscapeFromReply(Engine):
    """Takes the terminal's escape character out of a text reply."""

    def read_text(self, text):
        return without_colours(text)


@fault("RPL-02")
class StraightensQuotesInJson(Engine):
    """Straightens curly quotes before it reads JSON, inside strings too."""

    def find_json(self, text):
        return super().find_json(with_straight_quotes(text))


@fault("CONV-01")
class DropsEscapeFromHistory(Engine):
    """Takes the terminal's escape character out of earlier exchanges."""

    def replay(self, history):
        earlier = super().replay(history)
        return [message(one["role"], without_colours(one["content"])) for one in earlier]


@fault("CONV-01")
class DropsEscapeFromLaterHistory(Engine):
    """Keeps the first exchange as it is, and takes the escape character out of later ones."""

    def record(self, history, query, text):
        super().record(history, query, without_colours(text) if history else text)


@fault("ASY-02")
class DropsEscapeFromAsyncReply(Engine):
    """Takes the terminal's escape character out of what `acomplete` answers."""

    async def aask(self, runtime, messages, query):
        return without_colours(await super().aask(runtime, messages, query))


@fault("OAI-01")
class DropsZeroWidthFromContent(Engine):
    """Takes zero-width spaces out of the provider's content."""

    def content(self, model, reply):
        return super().content(model, reply).replace("\u200b", "")
