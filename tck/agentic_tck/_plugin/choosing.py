"""The checks that `--tck-check` names."""

from collections.abc import Iterable

from agentic_tck._catalogue import SUITES, look_up
from agentic_tck._checking.registry import Check, checks_of
from agentic_tck._checking.retired import REPLACED, retirement_of


def ids_named(names: Iterable[str], checks: Iterable[Check], profile: str) -> set[str]:
    """A retired id stands for its replacement."""
    applicable = {check.id for check in checks}
    found = set()
    for name in names:
        check_id = REPLACED.get(name, name)
        if retirement := retirement_of(check_id):
            raise ValueError(retirement)
        if check_id not in applicable:
            check_id = look_up(check_id, [it.id for it in checks_of(SUITES)], "check")
        if check_id not in applicable:
            raise ValueError(
                f"{check_id} does not apply to this implementation under the profile {profile}"
            )
        found.add(check_id)
    return found
