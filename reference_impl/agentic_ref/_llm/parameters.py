"""Writing a parameter as JSON."""

import json
from typing import Any

from pydantic import TypeAdapter

from agentic_ref._api.errors import worded

_ANYTHING: TypeAdapter[Any] = TypeAdapter(Any)
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def as_json(parameter: object, position: int) -> str:
    """PH-07, PH-08, PH-12, PH-13 and PH-14."""
    try:
        return _ENCODER.encode(
            _ANYTHING.dump_python(parameter, mode="json", polymorphic_serialization=True)
        )
    except Exception as error:
        where = f"query, parameter {position}"
        problem = f"a {type(parameter).__name__} here has no JSON form"
        remedy = "Pass plain data, a dataclass or a pydantic model that does not hold itself"
        raise ValueError(worded(where, problem, "PH-10", remedy)) from error
