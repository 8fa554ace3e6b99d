"""Reads the file that `--tck-known-failures` names."""

import tomllib
from pathlib import Path

from agentic_tck._catalogue import RULES, SUITES, look_up
from agentic_tck._checking.explanation import printable
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.retired import retired_ids

TABLE = "known-failures"
LARGEST_FILE = 1_000_000
_EXAMPLE = f'''For example:
[{TABLE}]
RES-03 = "the first value wins"
"PH-03/fixture[template-lone-brace]" = "a check's id needs quotes"'''


def read_known_failures(path: Path) -> dict[str, str]:
    """The reason for each rule id and check id, which are spelt as the kit spells them."""
    try:
        return _entries(_table_in(path))
    except OSError as error:
        raise ValueError(f"can't read the known failures in {path}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(printable(f"{path}: {error}")) from None


def _table_in(path: Path) -> dict[str, object]:
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"it is larger than {LARGEST_FILE:,} bytes")
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not TOML in UTF-8: {error}\n{_EXAMPLE}") from None
    if not document:
        return {}
    tables = list(document.values())
    if [name.casefold() for name in document] != [TABLE] or not isinstance(tables[0], dict):
        found = ", ".join(document)
        raise ValueError(f"it must hold just the table [{TABLE}], and holds {found}\n{_EXAMPLE}")
    return tables[0]


def _entries(table: dict[str, object]) -> dict[str, str]:
    entries: dict[str, str] = {}
    for name, reason in table.items():
        entry = _spelling_of(name)
        if not isinstance(reason, str) or not reason.strip():
            raise ValueError(f'{entry} has no reason; write it as {name} = "why it fails"')
        if entry in entries:
            raise ValueError(f"{entry} is listed twice")
        entries[entry] = printable(reason.strip())
    return entries


def _spelling_of(name: str) -> str:
    rule = look_up(name.partition("/")[0], RULES, "rule")
    if "/" not in name:
        return rule
    # Of all suites, so that one file serves every profile.
    ids = [check.id for check in checks_of(SUITES) if check.rule == rule] + retired_ids()
    return name if name in ids else look_up(name, ids, "check")
