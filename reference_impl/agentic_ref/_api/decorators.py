"""The decorators. Each leaves a mark and returns what it was given (API-05); `deploy` judges."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, update_wrapper
from types import FunctionType, MethodType
from typing import Any, TypeGuard, TypeVar, cast, overload

from agentic_ref._api.errors import refusal

Method = TypeVar("Method", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

# In `__dict__`, so that `functools.wraps` carries marks up through an interceptor (FLOW-10).
_MARKS = "__agentic_marks__"


@dataclass(frozen=True)
class Mark:
    decorator: str
    order: int | None = None
    when: Any = None
    name: str | None = None
    description: str = ""


def marks_of(target: object) -> tuple[Mark, ...]:
    """The target's own marks: a class does not inherit those of its bases (SCO-01, DEP-15)."""
    marks: tuple[Mark, ...] = ()
    if type(target) is FunctionType or isinstance(target, type):
        marks = vars(target).get(_MARKS, ())
    elif isinstance(target, MethodType | FunctionType):  # bound, or a proxy that passes for one
        marks = getattr(target, _MARKS, ())
    elif type(target).__dictoffset__:
        # Statically, since a class may hold lazy proxies and mocks that answer to any name.
        marks = inspect.getattr_static(target, _MARKS, ())
    return marks


def mark_named(decorator: str, target: object) -> Mark | None:
    return next((mark for mark in marks_of(target) if mark.decorator == decorator), None)


def is_function(target: object) -> TypeGuard[Callable[..., Any]]:
    """Also a bound method, and an object that wraps a function, as `functools.cache` makes."""
    if isinstance(target, type) or not callable(target):
        return False
    is_wrapper = inspect.getattr_static(target, "__wrapped__", None) is not None
    return is_wrapper or isinstance(target, FunctionType | MethodType)


def is_provider(component: object) -> TypeGuard[Callable[..., Any]]:
    return mark_named("provides", component) is not None and is_function(component)


def _marked_maker(decorator: str, maker: Any) -> Any:
    """A bound method holds no attributes and shares its function, so a stand-in gets the mark."""
    if type(maker) is MethodType:
        stand_in = update_wrapper(partial(maker.__func__), maker.__func__)
        return MethodType(_marking(Mark(decorator), stand_in), maker.__self__)
    return _marking(Mark(decorator), maker, on_class=not is_function(maker))


def _marking(mark: Mark, target: Any = None, *, on_class: bool = False) -> Any:
    """Mark the target or, with none yet, return the decorator that will."""
    if target is None:
        return lambda target: _marking(mark, target, on_class=on_class)
    where = getattr(target, "__qualname__", f"@{mark.decorator}({target!r})")
    if not callable(target) or isinstance(target, type) != on_class:
        kind = "class" if on_class else "plain method"
        remedy = f"Put it on a {kind}, and give any options by keyword"
        raise refusal(where, f"@{mark.decorator} needs a {kind}", "API-01", remedy)
    if mark.order is not None and not isinstance(mark.order, int):
        raise refusal(where, f"its order is {mark.order!r}", "FLOW-04", "Give an int")
    setattr(target, _MARKS, (*marks_of(target), mark))
    return target


@overload
def agent(cls: Class, /) -> Class: ...
@overload
def agent(*, name: str | None = None, description: str = "") -> Callable[[Class], Class]: ...
def agent(cls: Any = None, /, *, name: str | None = None, description: str = "") -> Any:
    """Make a class an agent: its phases form a workflow."""
    return _marking(Mark("agent", name=name, description=description), cls, on_class=True)


def workflow_scoped(maker: Method, /) -> Method:
    """One instance of a class, or from a provider, for each workflow. This is the default."""
    return cast(Method, _marked_maker("workflow_scoped", maker))


def application_scoped(maker: Method, /) -> Method:
    """One instance for the runtime, shared by all workflows and threads."""
    return cast(Method, _marked_maker("application_scoped", maker))


def provides(function: Method, /) -> Method:
    """Make a function or generator the source of the bean that its return annotation names."""
    if not is_function(function):
        remedy = "Put it on a function, not on a partial; deploy a class as it is"
        raise refusal(repr(function), "@provides needs a function", "DEP-09", remedy)
    return cast(Method, _marked_maker("provides", function))


@overload
def decision(method: Method, /) -> Method: ...
@overload
def decision(*, order: int | None = None) -> Callable[[Method], Method]: ...
def decision(method: Any = None, /, *, order: int | None = None) -> Any:
    """A step that stops the workflow by returning `False`, `None` or `Result(False)`."""
    return _marking(Mark("decision", order), method)


@overload
def action(method: Method, /) -> Method: ...
@overload
def action(*, order: int | None = None, when: object = None) -> Callable[[Method], Method]: ...
def action(method: Any = None, /, *, order: int | None = None, when: object = None) -> Any:
    """A step whose result enters the state. With `when`, it runs only if that type is there."""
    return _marking(Mark("action", order, when), method)


def priority(number: int, /) -> Callable[[Method], Method]:
    """Order a step, lowest first. It wins over `order`."""
    if not isinstance(number, int):
        where = getattr(number, "__qualname__", repr(number))
        raise refusal(where, "@priority needs a number", "FLOW-05", "Write @priority(<int>)")
    decorator: Callable[[Method], Method] = _marking(Mark("priority", number))
    return decorator


def trigger(method: Method, /) -> Method:
    """The first phase. An event that matches its first parameter starts a workflow."""
    _marking(Mark("trigger"), method)
    return method


def outcome(method: Method, /) -> Method:
    """The last phase of a workflow that nothing stopped."""
    _marking(Mark("outcome"), method)
    return method


def handle_exception(method: Method, /) -> Method:
    """Handles what its first parameter matches. Return to go on; raise to stop."""
    _marking(Mark("handle_exception"), method)
    return method


on_exception = handle_exception
"""The name in Jakarta's drafts after 1.0.0-M1."""


def observes(method: Method, /) -> Method:
    """Called with each matching event, on an application-scoped class. Starts no workflow."""
    _marking(Mark("observes"), method)
    return method


def post_construct(method: Method, /) -> Method:
    """Called once after the constructor, before any other use."""
    _marking(Mark("post_construct"), method)
    return method


def pre_destroy(method: Method, /) -> Method:
    """Called once when the instance's scope ends."""
    _marking(Mark("pre_destroy"), method)
    return method
