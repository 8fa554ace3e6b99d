"""The values and types of a query case as Java, in forms that every JSON-B provider handles."""

import re
from collections.abc import Iterator
from contextlib import suppress

from agentic_tck._cases.family import Undecided
from agentic_tck._cases.queries.form import Field, QueryCase, Type, Value
from agentic_tck._cases.queries.model import repeats_of
from agentic_tck._cases.queries.reading import Unreadable, read
from agentic_tck._cases.queries.values import PARSERS, core_of, parts_of, value_of
from agentic_tck._drivers.driver import Unstateable
from agentic_tck._drivers.query_values import Holding, runs_of

_LONGEST_CONSTANT = 10_000
"""In characters. A constant has 65,535 bytes, and a character takes six at most."""
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_INTEGERS = "Integer", "Long", "BigInteger"
_CLASSES = {
    "string": "String",
    "number": "Double",
    "boolean": "Boolean",
    "decimal": "BigDecimal",
    "date": "LocalDate",
    "uuid": "UUID",
    "any": "Object",
}
_HOLDERS = {"list": "List", "set": "Set", "map": "Map", "tuple": "Object[]", "opaque": "Object"}
_NOT_FINITE = {"nan": "NaN", "inf": "POSITIVE_INFINITY", "-inf": "NEGATIVE_INFINITY"}
_MEMBERS = {
    "wordy": ['public String toString() { return "words"; }'],
    "dumping": ['public String toJson() { return "{}"; }', "public Map toMap() { return map(); }"],
    "equal": [
        "public boolean equals(Object other) { return true; }",
        "public int hashCode() { return 0; }",
    ],
    "cluttered": [
        'public static String crateUnit = "crate";',
        "public transient int crateOunces = 2;",
        "private transient boolean crateIsSeen = true;",
    ],
}


def text_source(text: str) -> str:
    runs = list(runs_of(text))
    parts = [
        _quoted(unit[at : at + _LONGEST_CONSTANT]) + f".repeat({times:_})" * (times > 1)
        for unit, times in runs
        for at in range(0, len(unit), _LONGEST_CONSTANT)
    ]
    # The compiler would fold `"a" + "b"` into one constant.
    return f'String.join("", {", ".join(parts)})' if len(parts) > 1 else "".join(parts) or '""'


def _quoted(text: str) -> str:
    return '"' + re.sub(r'[^ -~]|["\\]', lambda it: _escaped(it[0]), text) + '"'


def _escaped(letter: str) -> str:
    """javac reads `\\u` first, so it must not spell a line break, a quote or a backslash."""
    units = letter.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return _ESCAPES.get(letter) or "".join(f"\\u{it}" for it in units)


def arguments(items: list[str]) -> str:
    """For a method that takes `Object...`, where a lone array or null would be taken for all."""
    is_taken_for_all = len(items) == 1 and re.match(r"null|new Object\[\]|Held\.\w+Array", items[0])
    return "(Object) " * bool(is_taken_for_all) + ", ".join(items)


def _width_of(value: Value) -> int:
    bits = max(number := int(value.text), -number - 1).bit_length()
    return (bits > 31) + (bits > 63)


def _time_class_of(value: Value) -> str:
    return "OffsetDateTime" if PARSERS["datetime"](value.text).tzinfo else "LocalDateTime"


class Literals(Holding):
    """Collections are raw, since inference takes javac exponential time in their depth."""

    def __init__(self, case: QueryCase) -> None:
        super().__init__({it.name: it for it in case.types})
        self.variables: dict[str, str] = {}
        """The fields of `Held`, each with its class."""
        self._made: set[str] = set()
        typed = parts_of(*self._typed_values(case))
        self._width = max((_width_of(it) for it in typed if it.kind == "integer"), default=0)
        times = {_time_class_of(it) for it in typed if it.kind == "datetime"}
        if len(times) > 1:
            raise Unstateable("no class holds times both with and without an offset")
        self._classes = {
            **_CLASSES,
            "integer": _INTEGERS[self._width],
            "datetime": min(times, default="LocalDateTime"),
            **{it.name: self._path_of(it) for it in case.types},
        }

    def _typed_values(self, case: QueryCase) -> Iterator[Value]:
        """Those that a declared type must hold."""
        given = [it for query in case.queries for it in query.parameters]
        held = [(it, it.value) for type in case.types for it in type.fields if it.value]
        for part in parts_of(*given, *(value for _, value in held)):
            if part.kind == "record":
                held += zip(self.types[part.type].fields, part.items, strict=True)
        yield from (it for field, it in held if core_of(field.type) in ("integer", "datetime"))
        for query in (it for each in case.queries if each.is_read for it in repeats_of(each)):
            with suppress(Unreadable, Undecided):
                yield read(query.reply, query.result, self.types, case.assumes)

    def _path_of(self, type: Type) -> str:
        """A namesake is inside a class of its own, where it would hide the other."""
        if type.called not in ("", type.name):
            return f"{type.name}.{type.called}"
        is_hidden = any(it.called == type.name != it.name for it in self.types.values())
        return "Case." * is_hidden + type.name

    def result_class(self, type: str) -> str:
        if type == "null":
            return "(Class<?>) null"
        return f"{self._classes[core_of(type)]}{'[]' * type.count('[]')}.class"

    def _type_source(self, type: str) -> str:
        source = self._classes[core_of(type)]
        for mark in re.findall(r"\[\]|\{\}", type):
            source = f"List<{source}>" if mark == "[]" else f"Map<String, {source}>"
        return source

    def source(self, value: Value) -> str:
        is_constant = value.kind in PARSERS or value.kind == "enum"
        return self._constant(value) if is_constant else super().source(value)

    def _variable(self, value: Value) -> str:
        is_array = value.kind == "tuple" and not value.variety
        kind = "list" if value.kind == "tuple" and not is_array else value.kind
        name = value.name + ("Array" if is_array else value.type or kind.title())
        self.variables[name] = self._classes[value.type] if value.type else _HOLDERS[kind]
        return f"Held.{name}"

    def _adding(self, value: Value) -> str:
        return "putAll" if value.kind == "map" else "addAll"

    def _constant(self, value: Value) -> str:
        match value.kind:
            case "string":
                return text_source(value.text)
            case "null":
                return "null"
            case "boolean":
                return str(PARSERS["boolean"](value.text)).lower()
            case "integer":
                spelling = ("{}", "{}L", 'new BigInteger("{}")')[max(self._width, _width_of(value))]
                return spelling.format(int(value.text))
            case "number":
                text = repr(float(value.text))
                return f"Double.{_NOT_FINITE[text]}" if text in _NOT_FINITE else text
            case "decimal":
                return f"new BigDecimal({_quoted(value.text)})"
            case "uuid":
                return f"UUID.fromString({_quoted(value.text)})"
            case "enum":
                return f"{self._classes[value.type]}.{value.items[0].text}"
        owner = "LocalDate" if value.kind == "date" else _time_class_of(value)
        return f"{owner}.parse({_quoted(value.text)})"

    def _new(self, value: Value, items: list[str]) -> str:
        match value.kind:
            case "opaque":
                return "new Formless()"
            case "record":
                self._made.add(value.type)
                return f"new {self._classes[value.type]}({', '.join(items)})"
            case "map":
                pairs = zip(map(text_source, value.keys), items, strict=True)
                source = f"map({', '.join(it for pair in pairs for it in pair)})"
                return f"new TreeMap({source})" if value.variety else source
            case "tuple" if value.variety:
                return f"new LinkedList(list({arguments(items)}))"
            case "tuple":
                return f"new Object[] {{{', '.join(items)}}}"
        return f"{value.kind}({arguments(items)})"

    def declarations(self) -> list[str]:
        """Ask last, since only a class that the program makes gets a constructor."""
        fields = {it: self._fields(it) for it in self.types.values() if not it.is_enum}
        lines = []
        for type in self.types.values():
            own = self._enum(type) if type.is_enum else self._class(type, fields[type])
            if type.called not in ("", type.name):
                own = [f"public static class {type.name} {{", *indented(own), "}"]
            lines += own
        return lines

    def _enum(self, type: Type) -> list[str]:
        """Its constants are named for the members' values, which are their JSON."""
        constants = ", ".join(value_of(it.value).text for it in type.fields)
        return [f"public enum {type.called or type.name} {{ {constants} }}"]

    def _fields(self, type: Type) -> list[str]:
        inherited = {it for base in type.bases for it in self.types[base].fields}
        own = (it for it in type.fields if it not in inherited)
        return [line for it in own for line in self._field(it, type.style == "model")]

    def _field(self, field: Field, has_accessors: bool) -> Iterator[str]:
        """A pydantic model becomes a JavaBean, where an accessor's name leads back to the field."""
        name, type = field.name, self._type_source(field.type)
        default = f" = {self.source(field.value)}" if field.value else ""
        if not (has_accessors and re.fullmatch("[a-z]([a-z][a-zA-Z0-9_]*)?", name)):
            yield f"public {type} {name}{default};"
            return
        capital = name[0].upper() + name[1:]
        yield f"{type} {name}{default};"
        yield f"public {type} get{capital}() {{ return {name}; }}"
        yield f"public void set{capital}({type} {name}) {{ this.{name} = {name}; }}"

    def _class(self, type: Type, fields: list[str]) -> list[str]:
        name = type.called or type.name
        body = [*fields, *(it for trait in type.traits if not type.bases for it in _MEMBERS[trait])]
        if type.name in self._made and type.fields:
            parameters = ", ".join(f"{self._type_source(it.type)} {it.name}" for it in type.fields)
            setting = " ".join(f"this.{it.name} = {it.name};" for it in type.fields)
            body += f"public {name}() {{}}", f"{name}({parameters}) {{ {setting} }}"
        extending = "".join(f" extends {self._classes[it]}" for it in type.bases)
        return [f"public static class {name}{extending} {{", *indented(body), "}"]


def indented(lines: list[str]) -> list[str]:
    return [f"    {it}" for it in lines]
