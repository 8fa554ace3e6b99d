"""Writing a parameter as JSON."""

import json

from agentic_ref._api.errors import worded
from agentic_ref._llm.plain_data import Unwritable, plain_data

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def as_json(parameter: object, position: int) -> str:
    """PH-07, PH-08, PH-12, PH-13 and PH-14."""
    try:
        return _ENCODER.encode(plain_data(parameter))
    except Unwritable as error:
        fault = error
    except (ValueError, RecursionError):
        fault = Unwritable(parameter, "is too large to write")
    # Raised out here, with no cause, since the errors of other code may quote the value.
    where = f"query, parameter {position}{fault.path}"
    raise ValueError(worded(where, fault.problem, "PH-10", fault.remedy))
