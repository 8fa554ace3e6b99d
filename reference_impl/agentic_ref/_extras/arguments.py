"""Refuses the slips in a call of `deploy` that would otherwise pass in silence."""

import inspect
from collections.abc import Mapping, Sequence

from agentic_ref._api.decorators import mark_named
from agentic_ref._api.window import Window
from agentic_ref._extras.limits import Limits, Pool
from agentic_ref._extras.watching import Watcher
from agentic_ref._planning.plan import Receiver


def check_arguments(
    components: tuple[object, ...],
    model: object,
    limits: object,
    on_record: object,
    **watchers: object,
) -> None:
    if not (model is None or hasattr(model, "complete") or hasattr(model, "acomplete")):
        remedy = "such as openai_model(model=...)"  # the value is not shown, since it may be a key
        raise TypeError(f"model takes an object with `complete`, {remedy}, not a {_kind(model)}")
    if not isinstance(limits, Limits):
        raise TypeError(f"limits takes a Limits(...), not a {_kind(limits)}")
    if not (on_record is None or callable(on_record)) or inspect.iscoroutinefunction(on_record):
        raise TypeError(f"on_record takes a plain function, not {on_record!r}")
    for keyword, it in watchers.items():
        if it is not None and not (isinstance(it, Watcher) and it.keyword == keyword):
            raise TypeError(f"{keyword} takes an agentic_ref.otel.{keyword.title()}, not {it!r}")
    for it in components:
        if isinstance(it, Limits | Watcher) and not any(
            it is given for given in (limits, *watchers.values())
        ):
            keyword = "limits" if isinstance(it, Limits) else it.keyword
            raise TypeError(f"a {_kind(it)} among the components does nothing; pass {keyword}=")
        if isinstance(it, Window):
            raise TypeError("a Window among the components does nothing; pass history=")
        if isinstance(it, Pool):
            raise TypeError("a Pool among the components does nothing; pass pools={Agent: pool}")
        if isinstance(it, list | tuple) and any(map(_is_agent, it)):
            raise TypeError(f"a {_kind(it)} of agents would be one bean; write deploy(*agents)")


def check_pools(pools: object, receivers: Sequence[Receiver]) -> None:
    if not isinstance(pools, Mapping | None):
        raise TypeError(f"pools takes a dict such as {{Agent: Pool(...)}}, not a {_kind(pools)}")
    classes = {receiver.bean.make for receiver in receivers}
    for cls, pool in (pools or {}).items():
        if cls not in classes:
            raise ValueError(f"pools: {cls!r} is not the class of a deployed agent or observer")
        if not isinstance(pool, Pool):
            raise TypeError(f"pools takes a Pool(...) for {cls.__name__}, not a {_kind(pool)}")


def _is_agent(value: object) -> bool:
    return isinstance(value, type) and mark_named("agent", value) is not None


def _kind(value: object) -> str:
    return type(value).__name__
