"""The deployed beans, and which of them match an annotation best (RES-11)."""

import abc
from collections.abc import Iterable
from dataclasses import dataclass

from agentic_ref._api.markers import Named
from agentic_ref._planning.generics import arguments_as
from agentic_ref._planning.hints import Form, Hint, Hints
from agentic_ref._planning.matching import Wanted, is_nominal
from agentic_ref._planning.plan import Function, Ready
from agentic_ref._planning.subtyping import heirs_asked_for


@dataclass(frozen=True, eq=False)
class Candidate:
    """A deployed bean."""

    hint: Hint
    source: Ready | Function
    """The instance, or the class or provider that makes it."""
    qualifier: Named | None = None

    def matches(self, wanted: Wanted) -> bool:
        if isinstance(self.source, Ready):
            return isinstance(self.source.instance, wanted.classes)
        return wanted.matches_instances_of(self.hint)

    def exactness(self, asked: Hint) -> tuple[bool, bool]:
        """Whether it has exactly that class, and exactly those arguments."""
        own = self.hint
        is_exact = own.cls is asked.cls and own.detail == asked.detail
        if not asked.arguments:
            return is_exact, is_exact and not own.arguments
        stated = arguments_as(own, asked.cls)
        return is_exact, list(map(set, stated)) == list(map(set, asked.arguments))


class Candidates:
    """The deployed beans, filed under every class in their MRO."""

    def __init__(self, beans: Iterable[Candidate]) -> None:
        self._all = list(beans)
        self._places: dict[type, list[int]] = {}
        self._by_argument: dict[type, dict[type | None, list[int]]] = {}
        self._best: dict[Hints, dict[Named | None, list[Candidate]]] = {}
        for place, bean in enumerate(self._all):
            classes = set(bean.hint.cls.__mro__)
            if isinstance(bean.source, Ready):  # a proxy is an instance of two classes
                classes.update(type(bean.source.instance).__mro__)
            for cls in classes:
                self._places.setdefault(cls, []).append(place)

    def best_for(self, wanted: Wanted) -> dict[Named | None, list[Candidate]]:
        """For each name that a matching bean has, those that match most exactly."""
        if wanted.types not in self._best:
            matching: dict[Named | None, list[Candidate]] = {}
            for bean in self._near(wanted):
                if bean.matches(wanted):
                    matching.setdefault(bean.qualifier, []).append(bean)
            self._best[wanted.types] = {
                name: _most_exact(beans, wanted) for name, beans in matching.items()
            }
        return self._best[wanted.types]

    def _near(self, wanted: Wanted) -> list[Candidate]:
        """Those that might match, in the order they were deployed."""
        places = {place for asked in wanted.types for place in self._places_near(asked)}
        return [self._all[place] for place in sorted(places)]

    def _places_near(self, asked: Hint) -> Iterable[int]:
        if not _has_only_heirs(asked.cls):
            return range(len(self._all))
        argument = heirs_asked_for(asked)
        if argument is None or asked.form is Form.TYPED_DICT or not _has_only_heirs(argument):
            return self._places.get(asked.cls, ())
        filed = self._filed_by_first_argument(asked.cls)
        return [*filed.get(argument, ()), *filed.get(None, ())]

    def _filed_by_first_argument(self, cls: type) -> dict[type | None, list[int]]:
        """A bean that does not state it is under `None`."""
        if cls not in self._by_argument:
            filed = self._by_argument[cls] = {}
            for place in self._places.get(cls, ()):
                stated = next(iter(arguments_as(self._all[place].hint, cls)), ())
                is_known = stated and not stated[0].is_unknown
                for key in stated[0].cls.__mro__ if is_known else (None,):
                    filed.setdefault(key, []).append(place)
        return self._by_argument[cls]


def _has_only_heirs(cls: type) -> bool:
    """Also true of most ABCs: those that have adopted no class so far, and have no hook."""
    # No public name shows an ABC's registry. Without this one, every bean is tried.
    registry_of = getattr(abc, "_get_dump", None)
    if is_nominal(cls) or registry_of is None:
        return is_nominal(cls)
    hooks = (vars(base).get("__subclasshook__") for base in cls.__mro__[:-1])
    return (
        type(cls).__subclasscheck__ is abc.ABCMeta.__subclasscheck__
        and type(cls).__instancecheck__ is abc.ABCMeta.__instancecheck__
        and not (any(hooks) or registry_of(cls)[0])
        and all(map(_has_only_heirs, type.__subclasses__(cls)))
    )


def _most_exact(beans: list[Candidate], wanted: Wanted) -> list[Candidate]:
    ranks = {bean: max(map(bean.exactness, wanted.types)) for bean in beans}
    highest = max(ranks.values())
    return [bean for bean in beans if ranks[bean] == highest]  # RES-11
