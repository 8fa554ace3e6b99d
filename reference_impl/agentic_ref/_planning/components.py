"""What each thing that is given to `deploy` is, so that none is taken for something else."""

from collections.abc import Iterable, Iterator
from functools import partial
from inspect import isfunction
from types import MethodType, ModuleType
from typing import NewType, get_origin

from agentic_ref._api.decorators import is_function, is_provider, mark_named, marks_of
from agentic_ref._api.errors import refusal, worded
from agentic_ref._planning.hiding import hidden_in
from agentic_ref._planning.order import Members


def components_among(given: Iterable[object]) -> list[object]:
    """With modules opened, and each only once (DEP-10)."""
    # A bound method is a new object each time that it is looked up.
    once = {it if type(it) is MethodType else id(it): it for it in _with_modules_opened(given)}
    for component in once.values():
        if not isinstance(component, type):
            _check(component)
    return list(once.values())


def doubts_about(component: object, components: list[object]) -> Iterator[str]:
    """What has a decorator that will have no effect, in a component that is no agent's class."""
    if isinstance(component, type):
        members = Members(component)
        for where in members.dropped:
            yield worded(where, "it drops a decorated method", "FLOW-08", "Decorate it too")
        for method in members.methods:
            if method.has("provides") and not _is_bound_among(method.member, components):
                remedy = "Deploy the bound method of an instance, or a top-level function"
                yield worded(method.where, "this provider is not deployed", "DEP-09", remedy)
    elif mark_named("agent", type(component)):
        problem = "an instance is only a bean, so its phases never run"
        yield worded(type(component).__name__, problem, "DEP-15", "Deploy the class")
    elif not marks_of(component):
        for provider in filter(is_provider, hidden_in(component)):
            problem = "it is in a wrapper that hides @provides, and the wrapper is only a bean"
            yield worded(provider.__name__, problem, "DEP-09", "Use functools.wraps")


def _is_bound_among(function: object, components: list[object]) -> bool:
    return any(type(it) is MethodType and it.__func__ is function for it in components)


def _with_modules_opened(components: Iterable[object]) -> Iterator[object]:
    for component in components:
        if isinstance(component, ModuleType):
            makers = (m for m in vars(component).values() if isinstance(m, type) or is_provider(m))
            yield from (m for m in makers if m.__module__ == component.__name__ and marks_of(m))
        else:
            yield component


def _check(component: object) -> None:
    if is_provider(component):
        return
    if _is_annotation(component):
        remedy = (
            "Deploy a class; to give it type arguments, derive one: `class Orders(Repo[Order])`"
        )
        raise refusal(repr(component), "it is an annotation, not a class", "DEP-09", remedy)
    if isinstance(component, partial) and any(
        mark_named(it, component.func) for it in ("provides", "agent")
    ):
        where = f"partial({component.func.__name__})"
        remedy = "Deploy its arguments as beans, or write a provider that passes them"
        raise refusal(where, "a partial is neither a provider nor an agent", "DEP-09", remedy)
    has_scope = any(mark.decorator.endswith("_scoped") for mark in marks_of(component))
    if is_function(component) and (has_scope or (isfunction(component) and marks_of(component))):
        raise refusal(component.__name__, "it is no provider", "DEP-09", "Put @provides on it")


def _is_annotation(component: object) -> bool:
    if type(component).__name__ == "TypeAliasType":  # of `typing` or `typing_extensions`
        return True
    return isinstance(component, NewType) or get_origin(component) is not None
