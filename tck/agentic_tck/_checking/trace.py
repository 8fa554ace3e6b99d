"""A record of which methods an implementation called, and with what."""

import sys
from dataclasses import dataclass
from typing import Any

from agentic_tck._checking.expectations import agrees, describe, fail


@dataclass(frozen=True, repr=False)
class Call:
    name: str
    arguments: dict[str, Any]

    def __repr__(self) -> str:
        return self.described()

    def described(self, among: object = None) -> str:
        arguments = (f"{key}={describe(value, among)}" for key, value in self.arguments.items())
        return f"{self.name}({', '.join(arguments)})"


def call(name: str, /, **arguments: object) -> Call:
    """An expected call. Arguments that it leaves out are not compared."""
    return Call(name, arguments)


class Trace:
    """`trace()` inside a method records the method's name and its arguments, `self` aside."""

    def __init__(self) -> None:
        self.calls: list[Call] = []

    def __call__(self, /, **more: object) -> None:
        frame = sys._getframe(1)
        code, values = frame.f_code, frame.f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self.add(code.co_name, **{name: values[name] for name in names if name != "self"}, **more)

    def add(self, name: str, /, **arguments: object) -> None:
        self.calls.append(Call(name, arguments))

    @property
    def names(self) -> list[str]:
        return [recorded.name for recorded in self.calls]

    def values(self, name: str, argument: str) -> list[Any]:
        """What each call of the method `name` got for `argument`."""
        return [recorded.arguments[argument] for recorded in self.calls if recorded.name == name]

    def only(self, name: str, argument: str) -> Any:
        """What the one call of the method `name` got for `argument`."""
        values = self.values(name, argument)
        if len(values) != 1:
            fail(f"one call of {name}", _sequence([call(called) for called in self.names]))
        return values[0]

    def expect(self, *expected: Call | str, about: str = "") -> None:
        """Exactly these calls, in this order. A bare name compares no arguments."""
        wanted = [call(item) if isinstance(item, str) else item for item in expected]
        compared = {(item.name, argument) for item in wanted for argument in item.arguments}
        if len(self.calls) != len(wanted) or not all(map(_fits, self.calls, wanted)):
            got = [
                Call(
                    made.name,
                    {
                        key: value
                        for key, value in made.arguments.items()
                        if (made.name, key) in compared
                    },
                )
                for made in self.calls
            ]
            shown = [it.arguments for it in wanted + got]
            fail(_sequence(wanted, shown), _sequence(got, shown), about)


def _fits(made: Call, wanted: Call) -> bool:
    return made.name == wanted.name and all(
        key in made.arguments and agrees(made.arguments[key], value)
        for key, value in wanted.arguments.items()
    )


def _sequence(calls: list[Call], among: object = None) -> str:
    return ", ".join(it.described(among) if it.arguments else it.name for it in calls) or "no calls"
