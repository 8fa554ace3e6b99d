"""The ids of checks that are gone, read from `retired.toml`."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

_TABLES = tomllib.loads(files("agentic_tck").joinpath("retired.toml").read_text(encoding="utf-8"))
REPLACED: dict[str, str] = _TABLES["replaced"]
WITHDRAWN: dict[str, str] = _TABLES["withdrawn"]


def retired_ids() -> list[str]:
    return [*REPLACED, *WITHDRAWN]


def with_replacements(known_failures: Mapping[str, str]) -> dict[str, str]:
    """A retired id excuses its replacement, unless that has a reason of its own."""
    inherited = {REPLACED[old]: reason for old, reason in known_failures.items() if old in REPLACED}
    return inherited | dict(known_failures)


def retirement_of(entry: str) -> str | None:
    if entry in REPLACED:
        return f"{entry} is retired; {REPLACED[entry]} replaces it"
    if entry in WITHDRAWN:
        return f"{entry} is retired; nothing replaces it, since {WITHDRAWN[entry]}"
    return None
