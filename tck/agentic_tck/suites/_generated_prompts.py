"""Finds the rule that a generated query breaks, by trying its parts one at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import RecordingModel, describe, expect, query, raises
from agentic_tck.strategies._parameters import Parameter, plain
from agentic_tck.suites._prompts import TOKEN, Form, expect_context, expect_filled, holds, sent

_SYNTAX = re.compile(r"[{}\\$%]")


@contextmanager
def charged_to(rule: str) -> Iterator[None]:
    try:
        yield
    except CheckFailed as failure:
        failure.rule = failure.rule or rule
        raise
    except Exception as error:
        raise CheckFailed("no exception", f"raises {describe(error)}", rule=rule) from error


def expect_sent(pieces: Sequence[str], fillings: Sequence[Parameter]) -> None:
    """The prompt arrives filled. If not, the simplest part of it that fails names the rule."""
    if holds(lambda: _expect_sent(pieces, fillings)):
        return
    numbers = [plain(place) for place in range(1, len(pieces))]
    filling_rule = "PH-02" if fillings else "PH-01"
    with charged_to(filling_rule):
        _expect_sent([_SYNTAX.sub("x", piece) for piece in pieces], numbers)
    with charged_to("PH-03"):
        _expect_sent(pieces, numbers)
    for filling in fillings:
        _expect_written(filling)
    # Each parameter is right alone, so what is left is how they act on one another.
    is_syntax_to_blame = holds(lambda: _expect_sent(pieces, list(map(_defused, fillings))))
    with charged_to("PH-09" if fillings and is_syntax_to_blame else filling_rule):
        _expect_sent(pieces, fillings)
    raise CheckFailed(
        "the same request each time", "a wrong one, then a right one", rule=filling_rule
    )


def expect_sent_as_context(prompt: str, context: Parameter) -> None:
    if holds(lambda: _expect_context(prompt, context)):
        return
    expect_sent([prompt], [])
    _expect_written(context)
    with charged_to("PH-05"):
        _expect_context(prompt, context)
    raise CheckFailed("the same request each time", "a wrong one, then a right one", rule="PH-05")


def expect_refused(rule: str, prompt: object, *parameters: object) -> None:
    model = RecordingModel()
    with charged_to(rule), raises(ValueError):
        query(model, prompt, *parameters)
    expect_never_asked(model)


def expect_never_asked(model: RecordingModel) -> None:
    with charged_to("PH-11"):
        expect(model.requests, [], about="the requests that the model got")


def _expect_sent(pieces: Sequence[str], fillings: Sequence[Parameter]) -> None:
    request = sent(TOKEN.join(pieces), *(filling.value for filling in fillings))
    expect_filled(request, pieces, [filling.json for filling in fillings])


def _expect_context(prompt: str, context: Parameter) -> None:
    expect_context(sent(prompt, context.value), prompt, context.json)


def _expect_written(parameter: Parameter) -> None:
    def alone(filling: Parameter) -> None:
        _expect_sent(["Check ", " now."], [filling])

    if holds(lambda: alone(parameter)):
        return
    if not parameter.is_plain:
        _expect_written(plain(_without_forms(parameter.json)))
        rule = "PH-08"
    else:
        # As context it fills no token, so there it shows whether the writing itself is right.
        is_written = holds(lambda: _expect_context("Check this.", parameter))
        rule = "PH-09" if is_written and holds(lambda: alone(_defused(parameter))) else "PH-07"
    with charged_to(rule):
        alone(parameter)


def _without_forms(json: object) -> object:
    """Plain data of the same shape, which PH-07 alone covers."""
    if isinstance(json, dict):
        return {key: _without_forms(part) for key, part in json.items()}
    if isinstance(json, list | tuple):
        return type(json)(map(_without_forms, json))
    return "a" if isinstance(json, Form) else json


def _defused(parameter: Parameter) -> Parameter:
    """The parameter, or a harmless one if its JSON holds something that could be expanded."""
    return plain(1) if re.search(r'\{\}|\{\w|[\\$%"]', repr(parameter.json)) else parameter
