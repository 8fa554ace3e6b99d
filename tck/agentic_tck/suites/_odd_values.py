"""Values that mislead an engine which goes by how they behave, not by what they are."""

from typing import Any

from agentic_tck._checking.samples import Note, Ping, Value


class FalsyPing(Ping):
    def __bool__(self) -> bool:
        return False


class FalsyNote(Note):
    def __bool__(self) -> bool:
        return False


class EmptyBasket(Value):
    def __len__(self) -> int:
        return 0


class Undecided(Value):
    """Like an array of several numbers."""

    def __bool__(self) -> bool:
        raise ValueError("the truth of this value is ambiguous")


class EqualToAll(Value):
    """Equal to `None` and `False` too, and so not hashable."""

    def __eq__(self, other: object) -> bool:
        return True


class ComparedByItem(Value):
    """Like an array, whose comparison gives another array."""

    def __eq__(self, other: object) -> Any:
        return Undecided()


class Tool(Value):
    """Callable, yet neither a class nor a function."""

    def __call__(self) -> None: ...


FALSY: dict[str, object] = {
    "zero": 0,
    "empty-text": "",
    "empty-list": [],
    "false-bool-method": FalsyNote(),
    "zero-length": EmptyBasket(),
}
UNTESTABLE: dict[str, object] = {"no-truth-value": Undecided(), "equal-to-all": EqualToAll()}
