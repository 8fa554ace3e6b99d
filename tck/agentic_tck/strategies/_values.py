"""Builds a value for a JSON Schema, leaning on its edges and on what the request says."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from agentic_tck.strategies import _edges as edges
from agentic_tck.strategies._dice import Dice
from agentic_tck.strategies._requests import Echoes, Schema
from agentic_tck.strategies._schemas import fitting, generated

_TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
_DEEPEST, _MOST_PARTS = 6, 300


class NoValueError(Exception):
    """These choices led to a part of the schema for which nothing was found."""


def resolved(node: Schema | bool, root: Schema) -> Schema:
    if isinstance(node, bool):
        return {} if node else {"enum": []}
    if "$ref" not in node:
        return node
    target = root
    for step in node["$ref"].split("/")[1:]:
        target = target[step]
    return resolved(target, root) | {key: it for key, it in node.items() if key != "$ref"}


def free_text(dice: Dice, echoes: Echoes) -> str:
    words = echoes.words
    respelt = [it for word in words for it in (word.upper(), word.title(), f"{word}.")]
    odd, rare = edges.ODD_TEXTS, edges.RARE_TEXTS
    said = [*echoes.strings, *map(str, echoes.numbers)]
    usual = odd, edges.YES, edges.YES[:1], edges.NO, words, said, respelt, rare
    return dice.pick_among(*usual, odd[:1], edges.BLANK_TEXTS)


class Builder:
    def __init__(self, root: Schema, dice: Dice, echoes: Echoes) -> None:
        self._root, self._dice, self._echoes = root, dice, echoes
        self._parts = 0

    def value(self, node: Schema | bool, name: str = "", depth: int = 0) -> Any:
        """`name` is that of the field which the value is for."""
        node = resolved(node, self._root)
        self._parts += 1
        if depth > 10 * _DEEPEST:
            raise NoValueError
        if "const" in node:
            return node["const"]
        if "enum" in node:
            return self._one_of(node["enum"])
        if "anyOf" in node or "oneOf" in node:
            return self._member(node, name, depth)
        if "allOf" in node or "not" in node:
            return self._one_of(generated({"$defs": self._root.get("$defs", {}), **node}))
        kind = node.get("type", "object" if "properties" in node else _TYPES)
        if not isinstance(kind, str):
            return self.value(node | {"type": self._choose(kind, depth)}, name, depth + 1)
        match kind:
            case "null":
                return None
            case "boolean":
                return self._dice.pick((False, True))
            case "integer" | "number":
                return self._one_of(*self._numbers(node, name))
            case "string":
                return self._string(node, name)
            case "array":
                return self._array(node, name, depth + 1)
            case _:
                return self._object(node, depth + 1)

    def _one_of(self, *groups: list[Any]) -> Any:
        if not any(groups):
            raise NoValueError
        return self._dice.pick_among(*groups) if groups[1:] else self._dice.pick(groups[0])

    def _choose(self, options: Any, depth: int) -> Any:
        """A value that has grown deep or large is finished with the simplest options."""
        is_large = depth > _DEEPEST or self._parts > _MOST_PARTS
        return options[0] if is_large else self._dice.pick(options)

    def _member(self, node: Schema, name: str, depth: int) -> Any:
        members = node.get("anyOf") or node["oneOf"]
        shared = {key: it for key, it in node.items() if key not in ("anyOf", "oneOf")}
        parts = [shared | resolved(it, self._root) for it in members]
        if [it.get("type") for it in parts[:2]] == ["number", "string"] and "enum" not in parts[1]:
            if len(parts) > 2 and self._dice.pick(range(3)) == 0:
                return self.value(self._dice.pick(parts[2:]), name, depth + 1)
            return self._decimal(parts[0], parts[1], name)
        parts.sort(key=self._height)
        if parts[0].get("type") == "null":  # a value leads further into a program than null does
            parts += parts[1:]
        return self.value(self._choose(parts, depth), name, depth)

    def _height(self, node: Schema | bool, seen: tuple[str, ...] = ()) -> float:
        """How deep the node's smallest value is. Null comes before any other."""
        if isinstance(node, dict) and "$ref" in node:
            if node["$ref"] in seen:
                return math.inf
            seen += (node["$ref"],)
        node = resolved(node, self._root)
        if members := node.get("anyOf") or node.get("oneOf"):
            return min(self._height(it, seen) for it in members)
        parts = [node.get("properties", {}).get(it, True) for it in node.get("required", ())]
        parts += node.get("prefixItems", [node.get("items", True)] if node.get("minItems") else [])
        own = node.get("type") != "null"
        return own + max((self._height(it, seen) for it in parts), default=0)

    def _numbers(self, node: Schema, name: str) -> list[list[float]]:
        bounds = edges.bounds_of(node)
        low, high = min(bounds, default=0), max(bounds, default=0)
        spread = [low + (high - low) * it / 10 for it in range(1, 10)] if low < high else []
        echoed = self._echoes.named(name, int, float) or self._echoes.numbers[:10]
        groups = [
            edges.around([0, *bounds], node),
            edges.around(bounds, node),
            edges.around([*edges.ROUNDEST, *spread[4:5]], node)[::3],
            edges.around([*edges.ROUND, *spread], node)[::3],
            edges.around(edges.ROUND + edges.ROUNDEST, node),
            edges.around(echoed, node)[::3],
            edges.around(echoed, node),
            edges.around([it + step for it in echoed for step in (1, it)], node)[::3],
            edges.around([*edges.NEGATIVE, *(-it for it in echoed)], node)[::3],
            edges.around(edges.EXTREME, node)[::3],
        ]
        if node.get("type") == "number" and len(bounds) < 2:  # often a score, by the prompt alone
            groups += [list(edges.SCORES)] * 3
        fits = set(fitting(node, {it for group in groups for it in group}))
        if "multipleOf" in node:  # far from zero, libraries differ on what is a multiple
            fits = {it for it in fits if abs(it) <= max(10**6, abs(low), abs(high))}
        if not fits:
            return [generated(node)]
        return [sorted(fits.intersection(it), key=lambda it: (abs(it), -it)) for it in groups]

    def _decimal(self, number: Schema, text: Schema, name: str) -> Any:
        """A Decimal's schema has the bounds with the number, and any pattern with the text."""
        groups = [
            fitting(text, [format(Decimal(str(it)).normalize(), "f") for it in group])
            for group in self._numbers(number, name)
        ]
        if not any(groups):
            return self.value(self._dice.pick((number, text)), name)
        written = self._one_of(*groups)
        is_text = self._dice.pick((False, True)) or len(written) > 15
        return written if is_text else float(written) if "." in written else int(written)

    def _string(self, node: Schema, name: str) -> Any:
        if node.get("format") in edges.FORMATS:
            return self._one_of(fitting(node, edges.FORMATS[node["format"]]))
        echoes = self._echoes
        lengths = [node[it] for it in ("minLength", "maxLength") if it in node]
        groups: list[Iterable[str]] = [
            edges.ODD_TEXTS,
            ["x" * it for it in lengths],
            echoes.named(name, str),
            echoes.named(name, str) or echoes.strings,
            echoes.strings,
            echoes.strings,  # twice, as a name from the request leads furthest into a program
            echoes.words,
            [it for text in echoes.strings for it in (text.swapcase(), text.title(), f"{text} ")],
            edges.RARE_TEXTS + edges.YES[:3] + edges.NO[:3],
        ]
        if "pattern" in node:
            pool = generated(node)
            # Regular expressions differ among libraries on control characters and a last newline.
            groups = [filter(str.isprintable, it) for it in (pool, *groups)]
        if lengths or "pattern" in node:
            return self._one_of(*(fitting(node, it) for it in groups))
        return self._one_of(*map(list, groups))

    def _size(self, least: int, most: int | None, depth: int) -> int:
        longest = 12 if most is None else min(most, 200)
        sizes = sorted(max(least, min(it, longest)) for it in (0, 1, 1, 2, 2, 3, 3, longest))
        return int(self._choose(sizes, depth))

    def _array(self, node: Schema, name: str, depth: int) -> list[Any]:
        items = [self.value(it, name, depth) for it in node.get("prefixItems", ())]
        size = self._size(node.get("minItems", 0), node.get("maxItems"), depth)
        is_set = node.get("uniqueItems", False)
        repeats = size > 1 and not is_set and self._dice.pick((False, False, True))
        while len(items) < size and node.get("items") is not False:
            if repeats and items and len(items) == size - 1:
                return [*items, items[0]]
            items.append(self.value(node.get("items", True), name, depth))
        return [it for at, it in enumerate(items) if not (is_set and it in items[:at])]

    def _object(self, node: Schema, depth: int) -> dict[str, Any]:
        # A union's tag must be there even if it has a default.
        needed = {*node.get("required", ()), node.get("discriminator", {}).get("propertyName")}
        fields = {
            name: self.value(part, name, depth)
            for name, part in node.get("properties", {}).items()
            if name in needed or self._choose((False, True, True, True), depth)
        }
        if "properties" in node:
            return fields
        keys, values = node.get("propertyNames", {}), node.get("additionalProperties", True)
        for pattern, part in node.get("patternProperties", {}).items():
            keys, values = keys | {"pattern": pattern}, part
        keys = {"type": "string"} | resolved(keys, self._root)
        size = self._size(node.get("minProperties", 0), node.get("maxProperties"), depth)
        return {str(self.value(keys)): self.value(values, "", depth) for _ in range(size)}
