"""Filling a prompt (PH)."""

import hashlib
from collections.abc import Callable
from functools import cache

from agentic_ref._api.errors import worded

_TOKEN = "{}"  # and nothing else, with no escape (PH-03)


def fill(prompt: object, parameters: tuple[object, ...]) -> str:
    if not isinstance(prompt, str):
        problem = f"the prompt is a {type(prompt).__name__}"
        raise ValueError(worded("query", problem, "PH-10", "Pass a str"))
    pieces = prompt.split(_TOKEN)  # one pass, so nothing in a parameter is filled (PH-09)
    tokens = len(pieces) - 1
    if tokens == 0 and len(parameters) == 1:
        return f"{pieces[0]}\n\n{_writer()(parameters[0], 1)}"  # PH-05
    if tokens != len(parameters):
        raise ValueError(_mismatch(prompt, tokens, len(parameters)))
    filled = [pieces[0]]  # PH-01
    for position, parameter in enumerate(parameters, 1):  # PH-02
        filled += _writer()(parameter, position), pieces[position]
    return "".join(filled)


@cache
def _writer() -> Callable[[object, int], str]:
    from agentic_ref._llm.parameters import as_json  # on first use, since pydantic is slow to load

    return as_json


def _mismatch(prompt: str, tokens: int, parameters: int) -> str:
    # A hash finds the template again, and keeps what it says out of logs.
    digest = hashlib.sha256(prompt.encode(errors="replace")).hexdigest()[:8]
    return worded(
        f"query with template {digest}",
        f"{_counted(tokens, 'token')} but {_counted(parameters, 'parameter')}",
        "PH-04" if tokens else "PH-06",
        "Write one {} for each parameter",
    )


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
