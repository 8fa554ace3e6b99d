"""Plans how each deployed class is created (SCO-06), or refuses it (DEP-08, DEP-09, DEP-13)."""

import inspect
from collections.abc import Iterable, Mapping
from functools import partial
from types import MappingProxyType

from agentic_ref._api.decorators import is_provider, mark_named
from agentic_ref._api.errors import DeploymentException, refusal
from agentic_ref._planning.annotations import (
    EMPTY,
    Declared,
    constructor_parameters,
    function_parameters,
)
from agentic_ref._planning.matching import wanted_by
from agentic_ref._planning.order import decorated_methods
from agentic_ref._planning.plan import Bean, Default, Function, Ready, Supply, Unresolvable
from agentic_ref._planning.providers import provider_of
from agentic_ref._planning.supplies import Candidate, choose_supply


class BeanPlanner:
    def __init__(self, components: list[object]) -> None:
        self.candidates = [
            self._candidate(component)
            for component in components
            if not (isinstance(component, type) and mark_named("agent", component))
        ]
        self._planned: dict[Function, Bean] = {}
        self._path: list[Function] = []

    def _candidate(self, component: object) -> Candidate:
        if isinstance(component, type):
            plan = partial(self.bean_for, component)
            return Candidate(component, lambda it: it.matches_instances_of(component), plan)
        if is_provider(component):
            provider, plan = provider_of(component), partial(self.bean_for, component)
            cls, qualifier = provider.cls, provider.qualifier
            return Candidate(cls, lambda it: it.matches_instances_of(cls), plan, qualifier)
        return Candidate(
            component.__class__,
            lambda it: isinstance(component, it.classes),
            partial(Ready, component),
        )

    def bean_for(self, maker: Function) -> Bean:
        """For a class or a provider."""
        if maker in self._path:
            cycle = [it.__name__ for it in [*self._path[self._path.index(maker) :], maker]]
            where = maker.__name__ + ".__init__" * isinstance(maker, type)
            remedy = "Move one of these needs to a phase's parameter"
            raise refusal(where, f"a cycle, {' -> '.join(cycle)}", "DEP-09", remedy)
        if maker not in self._planned:
            self._path.append(maker)
            self._planned[maker] = self._plan(maker)
            self._path.pop()
        return self._planned[maker]

    def _plan(self, maker: Function) -> Bean:
        is_shared = mark_named("application_scoped", maker) is not None
        if is_shared and mark_named("workflow_scoped", maker):
            raise refusal(maker.__name__, "it has both scopes", "DEP-08", "Remove one")
        if not isinstance(maker, type):
            return Bean(
                maker,
                is_shared,
                *self._arguments(function_parameters(maker), is_shared),
                runs_code=not inspect.isasyncgenfunction(maker),
                is_generator=provider_of(maker).is_generator,
                async_part=_first_async([maker]),
            )
        if inspect.isabstract(maker):
            raise refusal(maker.__name__, "it is abstract", "DEP-09", "Deploy a concrete subclass")
        runs_code = any({"__init__", "__new__"} & vars(c).keys() for c in maker.__mro__[:-1])
        first, last = _callbacks(maker, "post_construct"), _callbacks(maker, "pre_destroy")
        return Bean(
            maker,
            is_shared,
            *self._arguments(constructor_parameters(maker) if runs_code else [], is_shared),
            async_part=_first_async(first if is_shared else (*first, *last)),
            runs_code=runs_code,
            post_construct=first,
            pre_destroy=last,
            is_bare=not (is_shared or runs_code or first or last),
        )

    def _arguments(
        self, parameters: list[Declared], is_shared: bool
    ) -> tuple[tuple[Supply, ...], Mapping[str, Supply]]:
        positional, keywords = [], {}
        for parameter in parameters:
            supply = self._supply_for(parameter, is_shared)
            if parameter.kind is inspect.Parameter.POSITIONAL_ONLY:
                positional.append(supply)
            # A default is left to the constructor, where it may stand for a factory.
            elif not isinstance(supply, Default) or parameter.default is EMPTY:
                keywords[parameter.name] = supply
        return tuple(positional), MappingProxyType(keywords)

    def _supply_for(self, parameter: Declared, is_shared: bool) -> Supply:
        wanted = wanted_by(parameter)
        supply = choose_supply(parameter, wanted, self.candidates)
        if isinstance(supply, Unresolvable):
            if any(bean.matches(wanted) for bean in self.candidates):
                raise DeploymentException(supply.message)
            remedy = "Deploy one as a bean, or make the parameter optional"
            raise refusal(parameter.where, f"no {wanted} is deployed", "DEP-09", remedy)
        if is_shared and isinstance(supply, Bean) and not supply.is_application_scoped:
            problem = f"an application-scoped class would keep one workflow's {wanted}"
            remedy = "Ask for it in a phase, or make it @application_scoped"
            raise refusal(parameter.where, problem, "DEP-13", remedy)
        return supply


def async_beans_among(supplies: Iterable[Supply]) -> tuple[Bean, ...]:
    """With those that they need."""
    beans: dict[Bean, None] = {}
    waiting = list(supplies)
    while waiting:
        if isinstance(bean := waiting.pop(), Bean) and bean not in beans:
            beans[bean] = None
            waiting += [*bean.positional, *bean.keywords.values()]
    return tuple(bean for bean in beans if bean.async_part)


def _first_async(functions: Iterable[Function]) -> str | None:
    for function in functions:
        plain = inspect.unwrap(function)
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(plain):
            return str(plain.__qualname__).rpartition("<locals>.")[2]
    return None


def _callbacks(cls: type, decorator: str) -> tuple[Function, ...]:
    methods = [method for method in decorated_methods(cls) if method.has(decorator)]
    for method in methods:
        for parameter in method.parameters:
            if parameter.default is EMPTY:
                problem = f"@{decorator} is called with no arguments"
                raise refusal(parameter.where, problem, "SCO-07", "Ask for it in the constructor")
    return tuple(method.member for method in methods)
