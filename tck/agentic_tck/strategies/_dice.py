"""The choices behind one reply. They are drawn before the test runs, so any thread may use them."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")

SIZE = 16


class Dice:
    """A lower byte picks an earlier option, so Hypothesis shrinks towards the first of each."""

    def __init__(self, drawn: bytes) -> None:
        self._drawn = iter(drawn[:-2])
        self._rest = Random(drawn[-2:]) if any(drawn[-2:]) else None

    @classmethod
    def seeded(cls, *seed: object) -> "Dice":
        return cls(Random(repr(seed)).randbytes(SIZE))

    def pick(self, options: Sequence[T]) -> T:
        byte = next(self._drawn, None)
        if byte is None:
            byte = self._rest.randrange(256) if self._rest else 0
        return options[byte * len(options) // 256]

    def pick_among(self, *groups: Sequence[T]) -> T:
        """Each group that is not empty is as likely as another, whatever its size."""
        return self.pick(self.pick([group for group in groups if group]))
