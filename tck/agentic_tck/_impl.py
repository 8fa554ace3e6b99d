"""The implementation under test, as the checks see it: `impl.agent`, `impl.deploy` and so on.

Each name is looked up when a check uses it, so a missing one fails only the rules that need it.
"""

from typing import TYPE_CHECKING, Any, TypeVar, overload

from agentic_tck._checking.scene import CheckFailed, current_scene

if TYPE_CHECKING:
    from collections.abc import Callable

    _T = TypeVar("_T", bound=Callable[..., Any])

    @overload
    def _configurable(target: _T, /) -> _T: ...
    @overload
    def _configurable(**options: Any) -> Callable[[_T], _T]: ...
    def _configurable(*target: Any, **options: Any) -> Any: ...
    def _bare(target: _T, /) -> _T: ...
    def priority(number: int, /) -> Callable[[_T], _T]: ...

    agent = decision = action = _configurable
    workflow_scoped = application_scoped = _bare
    trigger = outcome = handle_exception = observes = post_construct = pre_destroy = _bare

    class LLMException(Exception): ...

    class DeploymentException(Exception): ...

    class ResolutionException(Exception): ...

    class ConstraintViolationException(Exception): ...


class Missing(CheckFailed, AttributeError):
    """An `AttributeError` too, for an engine that probes the members of a deployed module."""

    name: str

    def __init__(self, name: str) -> None:
        super().__init__(f"the implementation exports `{name}`", "no such name")
        self.name = name


def __getattr__(name: str) -> Any:
    if name.startswith("__"):  # tools that inspect modules probe for these
        raise AttributeError(name)
    try:
        return getattr(current_scene().implementation, name)
    except AttributeError:
        raise Missing(name) from None
