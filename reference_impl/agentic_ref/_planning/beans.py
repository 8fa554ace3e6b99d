"""Plans how each deployed class is created (SCO-06), or refuses it (DEP-08, DEP-09, DEP-13)."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType

from agentic_ref._api.decorators import is_provider, mark_named
from agentic_ref._api.errors import DeploymentException, refusal
from agentic_ref._planning.annotations import (
    EMPTY,
    Declared,
    constructor_parameters,
    function_parameters,
    qualifier_in,
)
from agentic_ref._planning.candidates import Candidate, Candidates
from agentic_ref._planning.generics import hint_of, stated_type
from agentic_ref._planning.matching import Wanted, wanted_by
from agentic_ref._planning.order import Members
from agentic_ref._planning.plan import Bean, Default, Function, Ready, Supply, Unresolvable
from agentic_ref._planning.providers import is_generator, provided_by
from agentic_ref._planning.supplies import Choice, choose_supply

_Needs = list[tuple[Declared, Choice]]


class BeanPlanner:
    def __init__(self, components: list[object]) -> None:
        self.candidates = Candidates(
            _candidate(component)
            for component in components
            if not (isinstance(component, type) and mark_named("agent", component))
        )
        self._planned: dict[Function, Bean] = {}

    def supply_for(self, parameter: Declared, wanted: Wanted) -> Supply:
        return self._supply(choose_supply(parameter, wanted, self.candidates))

    def bean_for(self, wanted: Function) -> Bean:
        """For a class or a provider. What it needs is planned first, to any depth."""
        path = {} if wanted in self._planned else {wanted: self._needs(wanted)}
        unvisited = [_makers_among(needs) for needs in path.values()]
        while path:
            maker = next(unvisited[-1], None)
            if maker is None:
                unvisited.pop()
                maker, needs = path.popitem()
                self._planned[maker] = self._plan(maker, needs)
            elif maker in path:
                raise _cycle([*path, maker])
            elif maker not in self._planned:
                path[maker] = self._needs(maker)
                unvisited.append(_makers_among(path[maker]))
        return self._planned[wanted]

    def _supply(self, choice: Choice) -> Supply:
        if not isinstance(choice, Candidate):
            return choice
        return choice.source if isinstance(choice.source, Ready) else self.bean_for(choice.source)

    def _needs(self, maker: Function) -> _Needs:
        if _is_shared(maker) and mark_named("workflow_scoped", maker):
            raise refusal(maker.__name__, "it has both scopes", "DEP-08", "Remove one")
        if not isinstance(maker, type):
            parameters = function_parameters(maker)
        elif inspect.isabstract(maker):
            raise refusal(maker.__name__, "it is abstract", "DEP-09", "Deploy a concrete subclass")
        else:
            parameters = constructor_parameters(maker) if _has_constructor(maker) else []
        return [(it, self._choice_for(it, _is_shared(maker))) for it in parameters]

    def _choice_for(self, parameter: Declared, is_shared: bool) -> Choice:
        wanted = wanted_by(parameter)
        choice = choose_supply(parameter, wanted, self.candidates)
        if isinstance(choice, Unresolvable):
            if self.candidates.best_for(wanted):
                raise DeploymentException(choice.message)
            remedy = "Deploy one as a bean, or make the parameter optional"
            raise refusal(parameter.where, f"no {wanted} is deployed", "DEP-09", remedy)
        if is_shared and (maker := _maker_of(choice)) is not None and not _is_shared(maker):
            problem = f"an application-scoped class would keep one workflow's {wanted}"
            remedy = "Ask for it in a phase, or make it @application_scoped"
            raise refusal(parameter.where, problem, "DEP-13", remedy)
        return choice

    def _plan(self, maker: Function, needs: _Needs) -> Bean:
        is_shared, (positional, keywords) = _is_shared(maker), self._arguments(needs)
        toward_async = _toward_async([*positional, *keywords.values()])
        if not isinstance(maker, type):
            return Bean(
                maker,
                is_shared,
                positional,
                keywords,
                toward_async,
                runs_code=not inspect.isasyncgenfunction(maker),
                is_generator=is_generator(maker),
                async_part=_first_async([maker]),
            )
        runs_code, members = _has_constructor(maker), Members(maker)
        first, last = _callbacks(members, "post_construct"), _callbacks(members, "pre_destroy")
        return Bean(
            maker,
            is_shared,
            positional,
            keywords,
            toward_async,
            async_part=_first_async(first if is_shared else (*first, *last)),
            runs_code=runs_code,
            post_construct=first,
            pre_destroy=last,
            is_bare=not (is_shared or runs_code or first or last),
        )

    def _arguments(self, needs: _Needs) -> tuple[tuple[Supply, ...], Mapping[str, Supply]]:
        positional, keywords = [], {}
        for parameter, choice in needs:
            if parameter.kind is inspect.Parameter.POSITIONAL_ONLY:
                positional.append(self._supply(choice))
            # A default is left to the constructor, where it may stand for a factory.
            elif not isinstance(choice, Default) or parameter.default is EMPTY:
                keywords[parameter.name] = self._supply(choice)
        return tuple(positional), MappingProxyType(keywords)


def async_beans_among(supplies: Iterable[Supply]) -> tuple[Bean, ...]:
    """With those that they need."""
    beans: dict[Bean, None] = {}
    waiting = list(_toward_async(supplies))
    while waiting:
        if (bean := waiting.pop()) not in beans:
            beans[bean] = None
            waiting += bean.toward_async
    return tuple(bean for bean in beans if bean.async_part)


def _toward_async(supplies: Iterable[Supply]) -> tuple[Bean, ...]:
    """A plain bean with one way on is passed over, so that no chain is walked for each user."""
    beans: list[Bean] = []
    for it in supplies:
        if isinstance(it, Bean):
            beans += [it] if it.async_part or len(it.toward_async) > 1 else it.toward_async
    return tuple(dict.fromkeys(beans))


def _candidate(component: object) -> Candidate:
    if isinstance(component, type):
        return Candidate(hint_of(component), component)
    if is_provider(component):
        provided = provided_by(component)
        return Candidate(provided, component, qualifier_in((provided,)))
    return Candidate(hint_of(stated_type(component)), Ready(component))


def _maker_of(choice: Choice) -> Function | None:
    if isinstance(choice, Candidate) and not isinstance(choice.source, Ready):
        return choice.source
    return None


def _makers_among(needs: _Needs) -> Iterator[Function]:
    return (maker for _, choice in needs if (maker := _maker_of(choice)) is not None)


def _cycle(path: list[Function]) -> DeploymentException:
    maker = path[-1]
    names = " -> ".join(it.__name__ for it in path[path.index(maker) :])
    where = maker.__name__ + ".__init__" * isinstance(maker, type)
    remedy = "Move one of these needs to a phase's parameter"
    return refusal(where, f"a cycle, {names}", "DEP-09", remedy)


def _is_shared(maker: Function) -> bool:
    return mark_named("application_scoped", maker) is not None


def _has_constructor(cls: type) -> bool:
    return any({"__init__", "__new__"} & vars(it).keys() for it in cls.__mro__[:-1])


def _first_async(functions: Iterable[Function]) -> str | None:
    for function in functions:
        plain = inspect.unwrap(function)
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(plain):
            return str(plain.__qualname__).rpartition("<locals>.")[2]
    return None


def _callbacks(members: Members, decorator: str) -> tuple[Function, ...]:
    methods = [method for method in members.methods if method.has(decorator)]
    for method in methods:
        for parameter in method.parameters:
            if parameter.default is EMPTY:
                problem = f"@{decorator} is called with no arguments"
                raise refusal(parameter.where, problem, "SCO-07", "Ask for it in the constructor")
    return tuple(method.member for method in methods)
