"""Comparisons that fail with an expected side and a got side."""

import re
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any, NoReturn, Self

from agentic_tck._checking.namesakes import fuller_names, parts_of
from agentic_tck._checking.scene import CheckFailed, current_scene
from agentic_tck._checking.symptoms import stray_class_of

_LONGEST_TEXT = 200_000
_LONGEST_LINE = 300
_MOST_LINES = 40


@dataclass(frozen=True, repr=False)
class InstanceOf:
    """On the expected side, stands for any instance of a class."""

    cls: type

    def __repr__(self) -> str:
        return f"<any {fuller_names([self.cls]).get(id(self.cls), self.cls.__name__)}>"


def describe(value: object, among: object = None) -> str:
    """`repr`, made the same from run to run, bounded, and safe against a broken `__repr__`.

    A class is told apart from its namesakes in `among`, which is all that the failure shows.
    """
    text, parts, start = _bare(value), parts_of(value), 0
    names = fuller_names(map(_class_shown_by, parts_of(among) + parts))
    for part in parts if names else ():
        cls, place = _class_shown_by(part), text.find(_bare(part), start)
        if place >= 0:
            start = place + 1
            name = re.compile(rf"(<(?:any )?)?(?:\w+\.)*{re.escape(cls.__name__)}\b")
            if id(cls) in names and (found := name.match(text, place)):
                head = text[:place] + (found[1] or "") + names[id(cls)]
                text, start = head + text[found.end() :], len(head)
    return text


def _class_shown_by(value: Any) -> type:
    return value.cls if type(value) is InstanceOf else type(value)


def _bare(value: object) -> str:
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
    """The text and each long line cut to their ends, and to where it differs from `beside`."""
    lines, difference = [], len(commonprefix([text, beside]))  # noqa: RUF071
    differing = text.count("\n", 0, difference)
    for line in text.split("\n"):
        focus = difference if 0 <= difference <= len(line) else 0
        difference -= len(line) + 1
        if len(line) > _LONGEST_LINE:
            line = _cut(line[:focus], 40, 40) + _cut(line[focus:], 100, 40)
        lines.append(line)
    if len(lines) > _MOST_LINES:
        lines = _fewer(lines[:differing], 5, 3) + _fewer(lines[differing:], 15, 10)
    return "\n".join(lines)


def _fewer(lines: list[str], head: int, tail: int) -> list[str]:
    left_out = len(lines) - head - tail
    return (
        lines if left_out < 3 else [*lines[:head], f"…({left_out:,} more lines)…", *lines[-tail:]]
    )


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
        fail(*_sides(expected, got), about)


def expect_same(got: object, expected: object, about: str = "") -> None:
    """The very object, not an equal one."""
    if got is not expected:
        fail(*_sides(expected, got), about)


def _sides(expected: object, got: object) -> tuple[str, str]:
    return describe(expected, [expected, got]), describe(got, [expected, got])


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
        wanted: list[object]
        if isinstance(expected, BaseException):
            fits, wanted = error is expected, [expected]
        else:
            classes = expected if isinstance(expected, tuple) else (expected,)
            fits, wanted = isinstance(error, classes), list(map(InstanceOf, classes))
        if not fits:
            shown = [*wanted, error]
            texts = (re.sub(r"^<any (.*)>$", r"\1", describe(it, shown)) for it in wanted)
            wording = " or ".join(dict.fromkeys(texts))
            got = "no exception" if error is None else f"raises {describe(error, shown)}"
            crash = stray_class_of(error, current_scene().implementation)
            fail(f"raises {wording}", got, self._about, crash)
        return True
