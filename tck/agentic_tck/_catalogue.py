"""The rules as data, read from `rules.toml`, and the profiles that group them."""

import difflib
import re
import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

Level = Literal["MUST", "SHOULD"]
LevelInProfile = Literal["MUST", "SHOULD", "ADVICE"]


class Rule(BaseModel, frozen=True, extra="forbid"):
    id: str
    level: Level
    source: Literal["J", "J+P", "P"]
    text: str
    cites: str = ""
    """The section of Jakarta's text that demands it. No other rule decides a Jakarta profile."""
    ours: str = ""
    """Of a rule that is partly Jakarta's, the part that is this binding's."""
    in_java: bool = True


class Suite(BaseModel, frozen=True, extra="forbid"):
    name: str
    capability: bool = False
    introduction: str = ""
    rules: tuple[Rule, ...]


class Catalogue(BaseModel, frozen=True, extra="forbid"):
    preamble: str
    suites: tuple[Suite, ...]
    left_open: str
    disagreements: str


CATALOGUE = Catalogue.model_validate(
    tomllib.loads(files("agentic_tck").joinpath("rules.toml").read_text(encoding="utf-8"))
)
SUITES = {suite.name: suite for suite in CATALOGUE.suites}
RULES = {rule.id: rule for suite in CATALOGUE.suites for rule in suite.rules}
SUITE_OF = {rule.id: suite.name for suite in CATALOGUE.suites for rule in suite.rules}
CAPABILITIES = tuple(suite.name for suite in CATALOGUE.suites if suite.capability)

_FACADE = ("placeholders", "replies")
PROFILES = {
    "facade": _FACADE,
    "core": (*_FACADE, "resolution", "decisions", "handlers", "scopes"),
    "full": tuple(SUITES),
    "jakarta-facade": _FACADE,
    "jakarta": tuple(name for name in SUITES if name not in ("api", *CAPABILITIES)),
}


def is_jakarta(profile: str) -> bool:
    return profile.startswith("jakarta")


def level_in(profile: str, rule: Rule) -> LevelInProfile:
    if is_jakarta(profile):
        return "MUST" if rule.cites else "ADVICE"
    return rule.level


def applicable_rules(profile: str, capabilities: Collection[str]) -> frozenset[str]:
    rules = (it for name in applicable_suites(profile, capabilities) for it in SUITES[name].rules)
    return frozenset(it.id for it in rules if it.in_java or not is_jakarta(profile))


def applicable_suites(profile: str, capabilities: Collection[str]) -> tuple[str, ...]:
    return tuple(
        name for name in PROFILES[profile] if name in capabilities or name not in CAPABILITIES
    )


def look_up(name: str, among: Collection[str], kind: str) -> str:
    """Return the spelling that `among` has for `name`, or raise with the nearest one."""
    spellings = {known.casefold(): known for known in among}
    wanted = name.strip().casefold()
    if wanted in spellings:
        return spellings[wanted]
    padded = re.sub(r"\W?(?<!\d)(\d)$", r"-0\1", wanted)  # RES-3 is nearer to RES-03 than RES-13
    (nearest,) = difflib.get_close_matches(padded, spellings, n=1, cutoff=0)
    raise ValueError(f"unknown {kind} {name!r}; the nearest is {spellings[nearest]}")
