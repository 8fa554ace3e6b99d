"""`agentic-tck rules`."""

from collections import Counter
from collections.abc import Iterable

from agentic_tck._catalogue import (
    CAPABILITIES,
    PROFILES,
    RULES,
    SUITE_OF,
    SUITES,
    applicable_rules,
    level_in,
    look_up,
)
from agentic_tck._checking.explanation import heading_of, row
from agentic_tck._checking.registry import checks_of

_SOURCES = {
    "J": "Jakarta's specification, API documentation or TCK",
    "J+P": "partly Jakarta's specification, API documentation or TCK, and partly this binding",
    "P": "this binding",
}


def listed(suites: Iterable[str] = SUITES) -> str:
    return "\n\n".join("\n".join([name, *map(heading_of, SUITES[name].rules)]) for name in suites)


def explained(name: str) -> str:
    name = look_up(name, [*RULES, *SUITES], "rule")
    if name in SUITES:
        return listed([name])
    rule, suite = RULES[name], SUITES[SUITE_OF[name]]
    cases = Counter(it.id.partition("[")[0] for it in checks_of(SUITES) if it.rule == name)
    rows = {
        "suite": suite.name + " (a capability)" * suite.capability,
        "profiles": ", ".join(
            it + " (as advice)" * (level_in(it, rule) == "ADVICE")
            for it in PROFILES
            if name in applicable_rules(it, CAPABILITIES)
        ),
        "source": _SOURCES[rule.source],
        "cites": rule.cites,
        "ours": rule.ours,
        "checks": "\n".join(it + f" ({n} cases)" * (n > 1) for it, n in cases.items()),
        "run": f"pytest --impl=mypkg --tck-rule={name}",
    }
    table = "\n".join(row(label, text) for label, text in rows.items() if text)
    return "\n\n".join(filter(None, [heading_of(rule), suite.introduction.strip(), table]))
