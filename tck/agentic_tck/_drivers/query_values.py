"""What every language shares in writing a query's values: repeats, and objects that are kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from agentic_tck._cases.queries.form import Value
from agentic_tck._cases.queries.validity import is_mutable
from agentic_tck._cases.queries.values import Types, parts_of

_SHORTEST_RUN = 8


def runs_of(text: str) -> Iterator[tuple[str, int]]:
    """Its parts in order, each with the number of times that it stands in a row."""
    for at in (len(text) // 2, len(text) // 4, len(text) * 3 // 4) if len(text) >= 200 else ():
        unit = text[at : max(at, text.find(text[at : at + 100], at + 1, at + 400))]
        if unit and (start := text.find(unit * _SHORTEST_RUN)) >= 0:
            end, step = start, len(text) // len(unit)
            while step:
                is_more = text.startswith(unit * step, end)
                end, step = (end + len(unit) * step, step) if is_more else (end, step // 2)
            yield from runs_of(text[:start])
            yield unit, (end - start) // len(unit)
            yield from runs_of(text[end:])
            return
    yield from [(text, 1)] if text else []


class Holding(ABC):
    """It remembers what each named value holds, and the statements that made it so."""

    def __init__(self, types: Types) -> None:
        self.types = types
        self.held: dict[str, tuple[Value, str]] = {}
        self.statements: list[str] = []
        self._variables: dict[str, str] = {}

    def source(self, value: Value) -> str:
        if value.kind == "cycle":
            return self._variables[value.text]
        if not value.name:
            return self._new(value, [self.source(it) for it in value.items])
        name = self._variables[value.name] = self._variable(value)
        items = [self.source(it) for it in value.items]
        shape = replace(value, items=(), keys=(), name="")
        new = self._new(value, items)
        before = self.held.get(name)
        if (
            not before
            or before[0] != shape
            or not (before[1] == new or is_mutable(value, self.types))
        ):
            is_cyclic = Value("cycle", value.name) in parts_of(value)
            # Whatever held the earlier object of this name does not hold the new one.
            self.held = {other: it for other, it in self.held.items() if name not in it[1]}
            self.held[name] = shape, self._blank(value) if is_cyclic else new
            self.statements.append(f"{name} = {self.held[name][1]}")
        if self.held[name][1] != new:
            self.statements += self._changes(name, value, items, new)
            self.held[name] = shape, new
        return name

    def _blank(self, value: Value) -> str:
        if value.kind == "record":
            return self._new(value, [self.source(Value("null"))] * len(value.items))
        return self._new(replace(value, keys=()), [])

    def _changes(self, name: str, value: Value, items: list[str], new: str) -> list[str]:
        if value.kind == "record":
            return [f"{name}.{key} = {it}" for key, it in zip(value.keys, items, strict=True)]
        return [f"{name}.clear()", f"{name}.{self._adding(value)}({new})"]

    @abstractmethod
    def _variable(self, value: Value) -> str:
        """Where a named value is kept."""

    @abstractmethod
    def _adding(self, value: Value) -> str:
        """The method that adds all items of another such collection."""

    @abstractmethod
    def _new(self, value: Value, items: list[str]) -> str:
        """The expression that makes it anew from the sources of its items."""
