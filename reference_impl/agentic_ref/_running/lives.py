"""One instance, from its constructor to its last callback (SCO-07, SCO-08).

A life notes how far it has got, so that after an interrupt each ending is still run once.
"""

import dis
import inspect
from functools import partial
from typing import Any

from agentic_ref._api.errors import ResolutionException, worded
from agentic_ref._coroutines import running_loop
from agentic_ref._planning.plan import Bean, Function
from agentic_ref._running.calling import Caller
from agentic_ref._running.homes import tied_to
from agentic_ref._running.resources import AsyncResource, Resource, resource_for

_RESUME = dis.opmap["RESUME"]


class Life:
    __slots__ = ("_ended", "_home", "_resource", "_returned", "bean")

    def __init__(self, bean: Bean) -> None:
        self.bean = bean
        self._returned: list[Any] = []
        """By the constructor or provider, and then by each `post_construct`."""
        self._ended: list[Any] = []
        """An item for each ending that has had its turn."""
        self._resource: Resource | AsyncResource | None = None
        self._home = running_loop() if bean.is_application_scoped else None

    async def begin(self, make: partial[Any], caller: Caller) -> object:
        bean = self.bean
        if bean.runs_code:
            await caller.call_into(self._returned, make)
        else:
            self._returned.append(make())
        instance = self._returned[0]
        if bean.is_generator:
            self._resource = resource_for(instance, bean.make.__name__)
            instance = await caller.call(self._resource.open)
        if instance is None:
            problem, remedy = "it provided nothing", "Return or yield the bean"
            raise ResolutionException(worded(bean.make.__name__, problem, "RES-10", remedy))
        for callback in bean.post_construct:  # SCO-07
            await caller.call_into(self._returned, callback, instance)
        return instance

    @property
    def has_endings(self) -> bool:
        """An instance whose creation failed has none."""
        if self._resource is not None:
            return not self._ended
        is_made = len(self._returned) > len(self.bean.post_construct)
        return is_made and len(self._ended) < len(self.bean.pre_destroy)

    @property
    def ends_async(self) -> bool:
        callbacks = [self._resource.close] if self._resource else self.bean.pre_destroy
        is_async = (inspect.iscoroutinefunction(inspect.unwrap(it)) for it in callbacks)
        return self.has_endings and any(is_async)

    async def end_further(self, caller: Caller, failure: BaseException | None) -> None:
        """Run the next `pre_destroy`, or end the generator with `failure` at its `yield`."""
        turn = len(self._ended)
        callback: Function = self._resource.close if self._resource else self.bean.pre_destroy[turn]
        argument = failure if self._resource else self._returned[0]
        try:
            await caller.call_into(self._ended, tied_to(self._home, callback), argument)
        except BaseException as error:
            is_still_due = caller.is_direct and self._is_still_due(callback, error)
            if len(self._ended) == turn and not is_still_due:
                self._ended.append(error)
            raise

    def _is_still_due(self, callback: Function, error: BaseException) -> bool:
        """Whether an interrupt came before any of a plain callback had run."""
        if isinstance(error, Exception | GeneratorExit) or inspect.iscoroutinefunction(callback):
            return False
        if isinstance(self._resource, Resource):
            return self._resource.is_untouched
        return inspect.isfunction(callback) and not _came_from_the_body(callback, error)


def _came_from_the_body(function: Function, error: BaseException) -> bool:
    """Python looks for an interrupt as a function is entered, at its first `RESUME`."""
    code, entry = function.__code__, error.__traceback__
    while entry is not None and entry.tb_frame.f_code is not code:
        entry = entry.tb_next
    return entry is not None and entry.tb_lasti > 2 * code.co_code[::2].index(_RESUME)
