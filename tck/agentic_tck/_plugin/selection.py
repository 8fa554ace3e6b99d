"""What `--tck-rule` and `--tck-suite` borrow: other rules' wide checks, which may charge theirs."""

from collections.abc import Collection, Iterable, Mapping

from agentic_tck._catalogue import PROFILES, SUITE_OF, SUITES
from agentic_tck._checking.registry import Check
from agentic_tck._checking.runner import Finding

_FACADE = frozenset(PROFILES["facade"])
_CHARGED_BY_QUERIES = _FACADE | {"conversation", "async"}
_CHARGED_BY_WORKFLOWS = SUITES.keys() - _FACADE - {"api", "openai"}


def may_charge(check: Check, rule: str) -> bool:
    suites = _CHARGED_BY_QUERIES if SUITE_OF[check.rule] in _FACADE else _CHARGED_BY_WORKFLOWS
    return rule == check.rule or (check.is_wide and SUITE_OF[rule] in suites)


def borrowed_for(rules: Collection[str], checks: Iterable[Check]) -> list[Check]:
    """Those of the same suites come first, being the likeliest to find something."""
    suites = {SUITE_OF[rule] for rule in rules}
    others = (check for check in checks if check.rule not in rules)
    borrowed = (check for check in others if any(may_charge(check, rule) for rule in rules))
    return sorted(borrowed, key=lambda check: SUITE_OF[check.rule] not in suites)


class Unbroken:
    """The selected rules that have not failed yet, and so are still worth a search."""

    def __init__(self, rules: Iterable[str], known_failures: Mapping[str, str]) -> None:
        self.rules = set(rules)
        self._known_failures = known_failures

    def news_in(self, check_id: str, findings: Iterable[Finding]) -> list[Finding]:
        """The findings against these rules, which from now on count as failed."""
        news = [found for found in findings if found.rule in self.rules]
        if check_id not in self._known_failures:  # a listed check excuses no other of its rule
            self.rules -= {it.rule for it in news if not (it.is_advice or it.unanswered)}
        return news
