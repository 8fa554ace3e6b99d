"""Makes checks of cases: one for each stored case, and one that varies all those of a rule."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from math import ceil
from random import Random
from typing import Any, TypeVar

from agentic_tck._cases.family import Case, Undecided, family_named
from agentic_tck._cases.trials import Trial
from agentic_tck._checking.agreement import expect_agreement
from agentic_tck._checking.registry import Check, add, combinations
from agentic_tck._checking.scene import Settings, current_scene
from agentic_tck._checking.searching import sampler_for, search
from agentic_tck._checking.standing import standings_of

Cases = Case | Sequence[Case]
Maker = TypeVar("Maker", bound=Callable[..., Cases])

_MOST_TRIES = 20
_JAKARTA_SHARE = 0.5
"""Of the usual sample, since each trial compiles a program and boots a container."""
_stored: dict[str, list[Check]] = defaultdict(list)


def case(
    rule: str,
    /,
    *,
    needs: str | None = None,
    only: Callable[..., object] | None = None,
    **axes: Mapping[str, object] | Iterable[object],
) -> Callable[[Maker], Maker]:
    """As `check`, for a function that returns a case, or several that must all agree."""

    def register(make: Maker) -> Maker:
        for check_id, values in combinations(rule, make.__name__, axes, only):
            store(check_id, rule, partial(make, **values), needs)
        return make

    return register


def store(check_id: str, rule: str, make: Callable[[], Cases], needs: str | None = None) -> None:
    @cache
    def cases() -> Sequence[Case]:
        made = make()
        return made if isinstance(made, Sequence) else (made,)

    def stored() -> None:
        expect_agreement(*cases())

    def varied() -> None:
        _varied(rule)

    if rule not in _stored:
        add(Check(f"{rule}/varied", rule, varied, {}, None, is_wide=True))
    _stored[rule].append(Check(check_id, rule, stored, {}, needs, cases))
    add(_stored[rule][-1])


def generated(
    rule: str, *, share: float = 1
) -> Callable[[Callable[[Random], Case]], Callable[[Random], Case]]:
    """Register a check that varies and runs `share` times `--tck-examples` random cases."""

    def register(make: Callable[[Random], Case]) -> Callable[[Random], Case]:
        def trials() -> Iterator[Trial]:
            scene = current_scene()
            for number in range(ceil(share * scene.settings.examples)):
                random = Random(f"{scene.settings.seed} {scene.check_id} {number}")
                tries = (_trial_of(make(random), random) for _ in range(_MOST_TRIES))
                yield from islice(filter(None, tries), 1)

        add(
            Check(f"{rule}/{make.__name__}", rule, lambda: search(trials()), {}, None, is_wide=True)
        )
        return make

    return register


def _trial_of(base: Case, random: Random) -> Trial | None:
    """None where the case leans on a rule that does not apply."""
    try:
        return sampler_for(family_named(base.family)).of_generated(base, random)
    except Undecided:
        return None


def _varied(rule: str) -> None:
    settings = current_scene().settings
    bases: dict[str, list[Any]] = defaultdict(list)
    for check in sorted(_stored[rule], key=lambda it: it.id):
        applies = check.needs in (None, *settings.suites)
        if applies and check.cases and check.id not in settings.known_failures:
            for each in check.cases():
                if not settings.is_jakarta or "decides" in standings_of(each, rule):
                    bases[each.family].append(each)
    scale = settings.examples / Settings.examples
    share = _JAKARTA_SHARE if settings.is_jakarta else 1
    search(
        trial
        for name, cases in bases.items()
        for trial in sampler_for(family_named(name)).of_stored(
            rule, cases, Random(f"{settings.seed} {rule}"), scale, share
        )
    )
