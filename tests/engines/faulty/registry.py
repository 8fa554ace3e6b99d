from dataclasses import dataclass

from ..plain import Engine


@dataclass(frozen=True)
class Fault:
    """`engine()` is an implementation that breaks `rule`, and perhaps others with it."""

    rule: str
    name: str
    engine: type[Engine]


FAULTS: list[Fault] = []


def fault(rule):
    def register(engine):
        FAULTS.append(Fault(rule, engine.__name__, engine))
        return engine

    return register
