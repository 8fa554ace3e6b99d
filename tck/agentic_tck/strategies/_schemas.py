"""Checks values against a JSON Schema, and keeps what hypothesis-jsonschema generates for one."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.errors import Unsatisfiable
from hypothesis_jsonschema import from_schema
from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

from agentic_tck.strategies._requests import Schema

_POOL_SIZE = 25


def fitting(schema: Schema, values: Any) -> list[Any]:
    validator = Draft202012Validator(schema)
    return [it for it in values if validator.is_valid(it)]


def is_refused(schema: Schema, value: object) -> bool:
    """A duplicate does not count, since reading a set drops it."""
    errors = Draft202012Validator(schema).iter_errors(value)
    return any(error.validator != "uniqueItems" for error in errors)


def generated(schema: Schema) -> list[Any]:
    """The same few values each time, the shortest first. The list is empty if none fits."""
    return _generated(json.dumps(schema))


@cache
def _generated(schema: str) -> list[Any]:
    # On a thread of its own, this run is not nested in the test that is waiting for it.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_generate, schema).result()


def _generate(schema: str) -> list[Any]:
    found: set[str] = set()

    @seed(0)
    @settings(
        max_examples=_POOL_SIZE,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    @given(from_schema(json.loads(schema), allow_x00=False, codec="ascii"))
    def keep(value: object) -> None:
        found.add(json.dumps(value))

    with suppress(Unsatisfiable):
        keep()
    return [json.loads(it) for it in sorted(found, key=lambda it: (len(it), it))]
