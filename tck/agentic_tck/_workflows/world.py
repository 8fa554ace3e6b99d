"""The classes, objects and beans of a case, as the model of the rules sees them."""

from dataclasses import dataclass
from functools import lru_cache

from agentic_tck._workflows.cases import EVENTS, FACADE, Bean, Class, JsonLiteral

ENGINE_ERRORS = ("LLMException", "ResolutionException")
_BUILT_IN = {
    "Value": (),
    "int": (),
    "bool": ("int",),
    "str": (),
    "list": (),
    FACADE: (),
    EVENTS: (),
    "BaseException": (),
    "Exception": ("BaseException",),
    "ValueError": ("Exception",),
    **dict.fromkeys(ENGINE_ERRORS, ("Exception",)),
}


class Undecided(Exception):
    """The case is malformed, or its trace depends on more than the MUST rules."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Undecided(reason)


@dataclass(frozen=True, eq=False)
class Thing:
    """An object, or with no `identity_rule` a literal."""

    type: str
    label: str | None = None
    identity_rule: str | None = None
    literal: JsonLiteral = None


def literal(value: JsonLiteral) -> Thing:
    return Thing("list" if value == () else type(value).__name__, literal=value)


@lru_cache(8)
def lineages(classes: tuple[Class, ...]) -> dict[str, tuple[str, ...]]:
    """For each class, itself and its ancestors, the nearest first."""
    made: dict[str, type] = {}
    for name, bases in (*_BUILT_IN.items(), *((cls.name, cls.bases) for cls in classes)):
        require(name not in made and made.keys() >= set(bases), f"the class {name} is malformed")
        try:
            made[name] = type(name, tuple(made[base] for base in bases), {})
        except TypeError as error:
            raise Undecided(str(error)) from error
    return {name: tuple(c.__name__ for c in cls.__mro__[:-1]) for name, cls in made.items()}


class World:
    def __init__(self, classes: tuple[Class, ...], beans: tuple[Bean, ...]) -> None:
        self._lineages, self._beans = lineages(classes), beans
        require(len({bean.type for bean in beans}) == len(beans), "two beans of one class")
        for bean in beans:
            is_foreign_facade = bean == Bean(FACADE)
            require(is_foreign_facade or self.is_own_value(bean.type), "a bean of no value class")

    def lineage(self, name: str | None) -> tuple[str, ...]:
        require(name in self._lineages, f"there is no class {name}")
        return self._lineages[name or ""]

    def is_a(self, name: str, wanted: str) -> bool:
        return wanted in self._lineages.get(name, ())

    def is_own_value(self, name: str) -> bool:
        return name != "Value" and self.is_a(name, "Value")

    def can_be_raised(self, name: str) -> bool:
        return self.is_a(name, "BaseException") and name != "ResolutionException"

    def has_bean(self, wanted: str) -> bool:
        return any(self.is_a(bean.type, wanted) for bean in self._beans)

    def beans_for(self, wanted: str) -> tuple[list[Bean], str]:
        """The best beans, several if they are equal, and the rule that makes them so."""
        matching = [bean for bean in self._beans if self.is_a(bean.type, wanted)]
        best = [bean for bean in matching if bean.type == wanted] or matching
        related = any(a is not b and self.is_a(a.type, b.type) for a in best for b in best)
        require(not related, "a bean and one of its subclass may or may not be equal candidates")
        return best, "RES-11" if len(matching) > 1 else "RES-07"
