"""The names that a suite imports."""

from agentic_tck import _impl as impl
from agentic_tck._checking.driving import deployed, fire, program
from agentic_tck._checking.expectations import (
    InstanceOf,
    describe,
    expect,
    expect_same,
    expect_that,
    fail,
    raises,
    shortened,
)
from agentic_tck._checking.models import Message, RecordingModel, Request
from agentic_tck._checking.registry import check
from agentic_tck._checking.scene import current_scene, show
from agentic_tck._checking.threads import Meeting, in_parallel
from agentic_tck._checking.trace import Call, Trace, call

__all__ = [
    "Call",
    "InstanceOf",
    "Meeting",
    "Message",
    "RecordingModel",
    "Request",
    "Trace",
    "call",
    "check",
    "current_scene",
    "deployed",
    "describe",
    "expect",
    "expect_same",
    "expect_that",
    "fail",
    "fire",
    "impl",
    "in_parallel",
    "program",
    "raises",
    "shortened",
    "show",
]
