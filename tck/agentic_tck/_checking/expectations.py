"""Comparisons that fail with an expected side and a got side."""

import re
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any, NoReturn, Self

from agentic_tck._checking.scene import CheckFailed, current_scene
from agentic_tck._checking.symptoms import stray_class_of

_LONGEST_TEXT = 200_000
_LONGEST_LINE = 300


@dataclass(frozen=True, repr=False)
class InstanceOf:
    """On the expected side, stands for any instance of a class."""

    cls: type

    def __repr__(self) -> str:
        return f"<any {self.cls.__name__}>"


def describe(value: object) -> str:
    """`repr`, made the same from run to run, bounded, and safe against a broken `__repr__`."""
    try:
        text = repr(value)
    except Exception:
        text = f"<{type(value).__name__} object>"
    text = text[: 2 * _LONGEST_TEXT]
    text = re.sub(
        r"(?<![\w.])[\w.]+\.<locals>\.|agentic_tck\.(?:\w+\.)+| at 0x[0-9a-fA-F]+", "", text
    )
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def shortened(text: str, beside: str = "") -> str:
    """Each long line cut to its ends, and to where the text first differs from `beside`."""
    lines, difference = [], len(commonprefix([text, beside]))  # noqa: RUF071
    for line in text.split("\n"):
        focus = difference if 0 <= difference <= len(line) else 0
        difference -= len(line) + 1
        if len(line) > _LONGEST_LINE:
            line = _cut(line[:focus], 40, 40) + _cut(line[focus:], 100, 40)
        lines.append(line)
    return "\n".join(lines)


def _cut(text: str, head: int, tail: int) -> str:
    left_out = len(text) - head - tail
    return text if left_out < 30 else f"{text[:head]}…({left_out:,} more)…{text[-tail:]}"


def agrees(got: Any, expected: Any) -> bool:
    """Equality that also compares classes, at any depth, so that `True` is not `1`."""
    if isinstance(expected, InstanceOf):
        return isinstance(got, expected.cls)
    if got is expected:
        return True
    if type(got) is not type(expected):
        return False
    if isinstance(expected, list | tuple):
        return len(got) == len(expected) and all(map(agrees, got, expected))
    if isinstance(expected, dict):
        return got.keys() == expected.keys() and all(agrees(got[k], expected[k]) for k in got)
    return bool(got == expected)


def fail(expected: str, got: str, about: str = "", crash: str = "") -> NoReturn:
    if got == expected:
        got += "  (alike, but another object)"
    raise CheckFailed(expected, got, about, crash=crash)


def expect(got: object, expected: object, about: str = "") -> None:
    if not agrees(got, expected):
        fail(describe(expected), describe(got), about)


def expect_same(got: object, expected: object, about: str = "") -> None:
    """The very object, not an equal one."""
    if got is not expected:
        fail(describe(expected), describe(got), about)


def expect_that(holds: bool, expected: str, got: object, about: str = "") -> None:
    """For a condition that words describe better than a value."""
    if not holds:
        fail(expected, describe(got), about)


class raises:
    """The block raises an instance of a class or, given an exception, that very object."""

    error: Any

    def __init__(
        self,
        expected: type[BaseException] | tuple[type[BaseException], ...] | BaseException,
        about: str = "",
    ) -> None:
        self._expected, self._about = expected, about

    def __enter__(self) -> Self:
        return self

    def __exit__(self, cls: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, CheckFailed):
            return False
        self.error, expected = error, self._expected
        if isinstance(expected, BaseException):
            fits, wording = error is expected, describe(expected)
        else:
            classes = expected if isinstance(expected, tuple) else (expected,)
            fits = isinstance(error, classes)
            wording = " or ".join(dict.fromkeys(wanted.__name__ for wanted in classes))
        if not fits:
            got = "no exception" if error is None else f"raises {describe(error)}"
            crash = stray_class_of(error, current_scene().implementation)
            fail(f"raises {wording}", got, self._about, crash)
        return True
