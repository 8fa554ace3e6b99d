"""The plain classes that sample agents pass around."""

from typing import Any


class Value:
    """Equal by class and label. A copy changes its label, so it never passes for the original."""

    def __init__(self, label: str = "") -> None:
        self.label = label

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and type(other) is type(self) and other.label == self.label

    def __hash__(self) -> int:
        return hash(self.label)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (f"copy of {self.label}",)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({repr(self.label) if self.label else ''})"


class Ping(Value): ...


class LoudPing(Ping): ...


class Pong(Value): ...


class Note(Value): ...


class Receipt(Value): ...


class Trouble(Exception): ...


class DeepTrouble(Trouble): ...


class OtherTrouble(Exception): ...


class Interruption(BaseException): ...
