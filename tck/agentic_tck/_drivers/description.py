"""Reads the file that `--impl=FILE.toml` names, and starts the harness that it describes."""

import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from agentic_tck._catalogue import PROFILES, look_up
from agentic_tck._checking.explanation import printable
from agentic_tck._drivers.driver import CASE_SECONDS, Driver
from agentic_tck._drivers.harness.driver import HarnessDriver
from agentic_tck._drivers.java.driver import JavaDriver
from agentic_tck._drivers.java.engine import MODEL, JavaEngine

_LARGEST_FILE = 32_000  # the settings reach the JVM in one variable of its environment
_KEYS = ("name", "version", "profile", "command", "java")
_JAVA_KEYS = tuple(field.name for field in fields(JavaEngine))
_PLACES = (
    dict.fromkeys(_KEYS, "above the first table")
    | dict.fromkeys(_JAVA_KEYS, "under [java], above [java.settings]")
    | {"settings": "as [java.settings]"}
)


@dataclass(frozen=True)
class Description:
    folder: Path
    name: str | None
    version: str | None
    profile: str
    command: tuple[str, ...]
    java: JavaEngine | None


def driver_for(
    path: Path, case_seconds: float = CASE_SECONDS, profile: str | None = None
) -> Driver:
    """`profile` takes the place of the file's. Raises `ValueError` with the remedy."""
    try:
        described = read_description(path)
        start = (
            partial(JavaDriver, described.java)
            if described.java
            else partial(HarnessDriver, described.command)
        )
        return start(
            described.folder,
            name=described.name,
            version=described.version,
            profile=profile or described.profile,
            case_seconds=case_seconds,
        )
    except ValueError as error:
        raise ValueError(printable(f"{path.name}: {error}")) from None


def read_description(path: Path) -> Description:
    """No message quotes the value of a setting, which may be a key."""
    table = _with_known_keys(_document_in(path), _KEYS)
    if ("java" in table) == ("command" in table):
        raise ValueError(
            "it needs either a table [java] or a `command` that speaks the protocol, and not both;"
            " `agentic-tck init --language=java` writes an example"
        )
    command = _texts(table, "command")
    if "command" in table and not command:
        raise ValueError('`command` is empty; write it as command = ["program", "argument"]')
    return Description(
        folder=path.absolute().parent,
        name=_text(table, "name") or (path.stem if "java" in table else None),
        version=_text(table, "version"),
        profile=look_up(_text(table, "profile") or "jakarta", PROFILES, "profile"),
        command=command,
        java=_java_engine(table["java"]) if "java" in table else None,
    )


def _document_in(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise ValueError(
            f"can't read {path}: {error.strerror}; `agentic-tck init --language=java` writes one"
        ) from None
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"it is larger than {_LARGEST_FILE:,} bytes")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("it is not in UTF-8; save it in that encoding") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not TOML: {error}") from None


def _with_known_keys(table: dict[str, object], keys: Collection[str]) -> dict[str, object]:
    known: dict[str, object] = {}
    for written, value in table.items():
        key = look_up(written, _PLACES, "key")
        if key not in keys:
            raise ValueError(f"`{key}` is in the wrong place; write it {_PLACES[key]}")
        if key in known:
            raise ValueError(f"`{key}` is given twice; keep one")
        known[key] = value
    return known


def _text(table: dict[str, object], key: str) -> str | None:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise ValueError(f'`{key}` must be text in quotes, as in {key} = "..."')
    return value.strip() or None


def _texts(table: dict[str, object], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f'`{key}` must be a list of texts, as in {key} = ["...", "..."]')
    return tuple(value)


def _java_engine(value: object) -> JavaEngine:
    if not isinstance(value, dict):
        raise ValueError("`java` must be a table; write it as [java]")
    table = _with_known_keys(value, _JAVA_KEYS)
    lists = {
        key: tuple(dict.fromkeys(item.strip() for item in _texts(table, key)))
        for key in _JAVA_KEYS
        if key != "settings"
    }
    for key, items in lists.items():
        if "" in items:
            raise ValueError(f"`{key}` has an empty item; remove it")
    settings = table.get("settings", {})
    if not isinstance(settings, dict):
        raise ValueError("`settings` must be a table; write it as [java.settings]")
    engine = JavaEngine(**lists, settings=_settings(settings))
    if not engine.extensions and not engine.beans:
        raise ValueError(
            "it names no engine; list its CDI extensions in `extensions`, or its beans in `beans`"
        )
    # Or the engine would send every prompt to its default address, which may be a real model's.
    if not any(MODEL in setting for setting in engine.settings.values()):
        raise ValueError(
            "no setting points the engine at the kit's model; under [java.settings], set the"
            f' property that holds the model\'s URL, as in "my.base-url" = "{MODEL}"'
        )
    return engine


def _settings(table: dict[str, object]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for name, value in _flattened(table):
        if name in settings:
            raise ValueError(f"the setting {name!r} is given twice; keep one")
        settings[name] = value
    return settings


def _flattened(table: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML reads a name with dots and no quotes as nested tables."""
    for key, value in table.items():
        name = prefix + key
        if isinstance(value, dict):
            yield from _flattened(value, f"{name}.")
        elif name and isinstance(value, str | int | float):
            yield name, str(value).lower() if isinstance(value, bool) else str(value)
        else:
            raise ValueError(
                f"the setting {name!r} must have a name and one value in quotes; the keys of [java]"
                " go above [java.settings]"
            )
