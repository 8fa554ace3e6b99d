"""The sizes up to which the rules hold, as their section "Sizes" states them."""

from random import Random

STEPS = 200
"""Also values, handled failures, exchanges, handlers and parameters."""
CLASSES = 300
"""Also events."""
TOKENS = DIGITS = 300
WORKFLOWS = 20
LEVELS = 64
ITEMS = 1_000
TEXT = 1_000_000


def telling_place(random: Random, count: int) -> int:
    """How many of `count` fillers go before the part that tells: none, half or all."""
    return random.choice((0, count // 2, count, count))
