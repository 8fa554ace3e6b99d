"""A right engine that takes the least expected choice wherever the rules leave one.

It keeps every MUST and SHOULD rule, so a check that fails it depends on something left free.
"""

from ..plain import Engine
from .asking import ContraryAsking
from .deploying import ContraryDeploying
from .running import ContraryRunning
from .writing import ContraryWriting


class ContraryEngine(ContraryDeploying, ContraryRunning, ContraryWriting, ContraryAsking, Engine):
    __tck_capabilities__ = frozenset({"openai", "async"})

    # Left open: extra exported names.
    edition = "contrary"

    # Left open: exception subclasses. None of the exported classes is ever raised itself.
    def error(self, cls, message):
        return type("Particular", (cls,), {})(message)


binding = ContraryEngine()
