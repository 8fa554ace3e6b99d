"""Constraints on arguments (VAL). Values are only looked at, never converted (VAL-03)."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

from agentic_ref._api.errors import ConstraintViolationException, refusal, worded
from agentic_ref._api.markers import Valid
from agentic_ref._planning.annotations import Declared, owner_of_field
from agentic_ref._planning.constraints import inspections_of, is_field_info, is_model
from agentic_ref._planning.findings import Finding, Inspection, Later, Path, Violation
from agentic_ref._planning.generics import CLASSES_REMEMBERED, hint_of, places_in
from agentic_ref._planning.hints import REST, Hint, Hints, at_any_depth, fault_in
from agentic_ref._planning.reading import read, with_metadata

_COLLECTIONS = (list, tuple, set, frozenset)
_VIOLATIONS_SHOWN = 20

_Fields = tuple[tuple[str, Inspection | None], ...]


def validator_for(parameter: Declared) -> Callable[[object], None] | None:
    inspection = _inspection_of(parameter.hints)
    if inspection is None:
        return None
    try:
        for hint in filter(_has_valid, at_any_depth(parameter.hints)):
            _fields_of_class(hint.cls)  # read now, so that a fault shows at `deploy`
    except NameError as error:
        remedy = "Define or import the name at the top level of the class's module, at run time"
        problem = f"a field's annotation fails: {error}"
        raise refusal(parameter.where, problem, "VAL-02", remedy) from error
    root = Path(None, "{}", parameter.name)

    def validate(argument: object) -> None:
        violations = _violations(inspection(argument, root))
        if shown := list(islice(violations, _VIOLATIONS_SHOWN)):  # VAL-01
            problem = "; ".join(f"{path} breaks {constraint}" for path, constraint in shown)
            if others := sum(1 for _ in violations):
                problem += f"; and {others:,} more"
            remedy = "Pass a value that keeps it, or handle ConstraintViolationException"
            raise ConstraintViolationException(worded(parameter.where, problem, "VAL-01", remedy))

    return validate


def _violations(findings: Iterable[Finding]) -> Iterator[Violation]:
    """Each object is visited once for a purpose, since objects may refer to each other."""
    pending, seen = [findings], {}
    while pending:
        for found in pending.pop():
            if isinstance(found, Violation):
                yield found
            elif (key := (id(found.value), found.purpose)) not in seen:
                seen[key] = found.value  # kept, so that no other object gets its id
                pending.append(found.inspection(found.value, found.path))


def _inspection_of(hints: Hints) -> Inspection | None:
    """`None` when the annotation holds no constraint, so that most parameters cost nothing."""
    options = [(hint.cls, _inspection_of_member(hint)) for hint in hints]
    if not any(inspection for _, inspection in options):
        return None
    if len(options) == 1:
        return options[0][1]

    def inspect(value: object, path: Path) -> list[Finding]:
        fitting = [it for it in options if it[0] in type(value).__mro__]
        verdicts = [
            list(inspection(value, path)) if inspection else []
            for _, inspection in fitting or options
        ]
        # A value of no member's exact kind, an int for a float, still answers to the constraints.
        return min(verdicts, key=_severity) if fitting else max(verdicts, key=_severity)

    return inspect


def _severity(findings: list[Finding]) -> tuple[int, int]:
    return sum(isinstance(it, Violation) for it in findings), len(findings)


def _inspection_of_member(hint: Hint) -> Inspection | None:
    possible = [_items_of(hint), *inspections_of(hint.metadata), _repeat_of(hint), _valid(hint)]
    parts = [part for part in possible if part is not None]
    if len(parts) < 2:
        return parts[0] if parts else None
    return lambda value, path: (found for part in parts for found in part(value, path))


def _items_of(hint: Hint) -> Inspection | None:
    inspections = [_inspection_of(it) for it in hint.arguments if it != REST]
    if not any(inspections):
        return None

    def inspect(value: object, path: Path) -> Iterator[Finding]:
        for index, (item_path, item) in enumerate(_items(value, path)):
            inspection = inspections[min(index, len(inspections) - 1) if hint.cls is tuple else -1]
            yield from inspection(item, item_path) if inspection else ()
        if isinstance(value, Mapping) and len(inspections) == 2 and inspections[0]:
            for key in value:
                yield from inspections[0](key, Path(path, "{}", " (a key)"))

    return inspect


def _items(value: object, path: Path) -> Iterator[tuple[Path, object]]:
    if isinstance(value, Mapping):
        yield from ((Path(path, "[{!r}]", key), item) for key, item in value.items())
    elif isinstance(value, _COLLECTIONS):
        yield from ((Path(path, "[{}]", index), item) for index, item in enumerate(value))


def _repeat_of(hint: Hint) -> Inspection | None:
    """A recursive alias keeps its constraints at every level, which is read when first reached."""
    if hint.read_again is None:
        return None
    level = hint.read_again()
    if not any(_has_valid(it) or any(inspections_of(it.metadata)) for it in at_any_depth(level)):
        return None
    next_level = cache(partial(_inspection_of, level))

    def inspect(value: object, path: Path) -> Iterator[Finding]:
        if inspection := next_level():
            yield Later(path, value, inspection, purpose=hint.detail)

    return inspect


def _has_valid(hint: Hint) -> bool:
    return any(it is Valid or isinstance(it, Valid) for it in hint.metadata)


def _valid(hint: Hint) -> Inspection | None:
    if not _has_valid(hint):
        return None
    as_annotated = cache(partial(_fields_of, hint))  # the arguments may hold constraints

    def inspect(value: object, path: Path) -> Iterator[Finding]:
        fields = as_annotated() if hint.arguments and type(value) is hint.cls else None
        yield Later(path, value, partial(_inspect_fields, fields=fields), Valid)

    return inspect


def _inspect_fields(value: object, path: Path, fields: _Fields | None = None) -> Iterator[Finding]:
    """VAL-02."""
    for item_path, item in _items(value, path):
        yield Later(item_path, item, _inspect_fields, Valid)
    for name, inspection in fields or _fields_of_class(type(value)):  # type: ignore[arg-type]
        field, field_path = getattr(value, name, None), Path(path, ".{}", name)
        yield from inspection(field, field_path) if inspection else ()
        yield Later(field_path, field, _inspect_fields, Valid)


@lru_cache(CLASSES_REMEMBERED)
def _fields_of_class(cls: Any) -> _Fields:
    if is_model(cls):
        place = places_in(hint_of(cls))[hint_of(cls).cls]
        return tuple(
            (name, _inspection_of(with_metadata(read(it.annotation, place), [it])))
            for name, it in cls.model_fields.items()
        )
    return _fields_of(Hint(cls))


def _fields_of(hint: Hint) -> _Fields:
    """Those of a dataclass."""
    if not dataclasses.is_dataclass(hint.cls):
        return ()
    places, fields = places_in(hint), []
    for field in dataclasses.fields(hint.cls):
        hints = read(field.type, places[owner_of_field(hint.cls, field.name)])
        if (fault := fault_in(hints)) is not None:
            raise NameError(fault)
        if is_field_info(field.default):
            hints = with_metadata(hints, [field.default])
        fields.append((field.name, _inspection_of(hints)))
    return tuple(fields)
