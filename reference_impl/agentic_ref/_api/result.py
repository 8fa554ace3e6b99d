"""A decision's answer."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Result:  # API-02
    """A decision's answer. The details of a successful one enter the state."""

    success: bool
    details: Any = None
