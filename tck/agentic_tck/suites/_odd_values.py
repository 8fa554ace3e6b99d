"""Values that mislead an engine which tests truth or equality where it should test identity."""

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


FALSY: dict[str, object] = {
    "zero": 0,
    "empty-text": "",
    "empty-list": [],
    "false-bool-method": FalsyNote(),
    "zero-length": EmptyBasket(),
}
UNTESTABLE: dict[str, object] = {"no-truth-value": Undecided(), "equal-to-all": EqualToAll()}
