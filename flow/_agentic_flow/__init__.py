"""How values flow between an agent's phases, and the mistakes that show in that. Not public.

`deploy` describes an agent from its classes and `agentic-tck check` from its source, so this
package knows neither.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

Code = Literal["produced-later", "never-produced", "dead-condition", "dropped-phase"]


class Need(NamedTuple):
    """Something that only the state could supply: no bean can, and it can't be the event."""

    parameter: str | None
    """`None` for the type in `when=`."""
    wanted: Hashable
    """Its `str` names the type."""
    is_optional: bool = False


class Step(NamedTuple):
    name: str
    needs: Sequence[Need]
    produces: Callable[[Any], bool | None]
    """Whether its result can be a need's `wanted`. `None` where that is not known."""


class Mistake(NamedTuple):
    code: Code
    problem: str
    rule: str
    remedy: str


def mistakes_in(
    phases: Sequence[Step], handlers: Sequence[Step]
) -> Iterator[tuple[Step, Need, Mistake]]:
    """`phases` are in running order. Where a result is not known, nothing is reported."""
    supplied: set[Hashable] = set()
    for place, step in enumerate([*phases, *handlers]):
        for need in step.needs:
            earlier = (phases[it] for it in reversed(range(min(place, len(phases)))))
            if need.wanted in supplied or any(
                it.produces(need.wanted) is not False for it in earlier
            ):
                supplied.add(need.wanted)
            elif mistake := _mistake(need, phases[place + 1 :]):
                yield step, need, mistake


def _mistake(need: Need, later: Sequence[Step]) -> Mistake | None:
    if producer := next((it.name for it in later if it.produces(need.wanted)), None):
        problem = f"only {producer} produces a {need.wanted}, and it runs later"
        return Mistake("produced-later", problem, "RES-02", f"Make {producer} run first")
    if need.parameter is None:
        problem = f"no earlier phase produces a {need.wanted}, so this action never runs"
        return Mistake("dead-condition", problem, "RES-02", "Return one from an earlier phase")
    if need.is_optional:
        return None
    remedy = "Return one from an earlier phase, deploy one as a bean, or make it optional"
    return Mistake("never-produced", f"nothing supplies a {need.wanted}", "RES-10", remedy)


DROPPED_PHASE = Mistake(
    "dropped-phase",
    "it takes the place of a decorated method and has no decorator, so it never runs",
    "FLOW-08",
    "Repeat the decorator, or set the name to None to drop the method on purpose",
)
