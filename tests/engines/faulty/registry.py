from dataclasses import dataclass

from agentic_tck._checking.symptoms import DIFFERENCE, TIME_OUT

from ..plain import Engine

__all__ = ["FAULTS", "TIME_OUT", "Fault", "fault"]


@dataclass(frozen=True)
class Fault:
    """`engine()` is an implementation that breaks `rule`, and perhaps others with it."""

    rule: str
    name: str
    engine: type[Engine]
    shows_as: str
    """The symptom that counts as catching it, so that a slip in writing it does not."""

    @property
    def witness(self):
        """Its own `witness(impl)`, if any: a program that shows the fault without the kit."""
        return self.engine.witness if "witness" in vars(self.engine) else None


FAULTS: list[Fault] = []


def fault(rule, shows_as=DIFFERENCE):
    """Where the mistake is to hang, it shows as `TIME_OUT`; where to raise, as that class."""
    symptom = shows_as if isinstance(shows_as, str) else shows_as.__name__

    def register(engine):
        FAULTS.append(Fault(rule, engine.__name__, engine, symptom))
        return engine

    return register
