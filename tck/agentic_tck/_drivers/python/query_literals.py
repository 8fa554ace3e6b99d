"""The values and types of a query case as Python source, with a text that repeats written short."""

import re

from agentic_tck._cases.queries.form import Field, Type, Value
from agentic_tck._cases.queries.values import PARSERS, core_of, value_of
from agentic_tck._drivers.query_values import Holding, runs_of

_CLASSES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "any": "object",
    "decimal": "Decimal",
    "uuid": "UUID",
    "map": "dict",
    "null": "None",
}
_CALLS = {
    "decimal": "Decimal({})",
    "date": "date.fromisoformat({})",
    "datetime": "datetime.fromisoformat({})",
    "uuid": "UUID({})",
    "bytes": "{}.encode()",
    "path": "PurePosixPath({})",
    "opaque": "object()",
}
_MEMBERS = {
    "falsy": ["def __bool__(self): return False", "def __len__(self): return 0"],
    "iterable": ["def __iter__(self): return iter([('not', 'a field')])"],
    "wordy": ["def __str__(self): return 'words'", "def __call__(self): return 'a call'"],
    "dumping": ["def dict(self, **options): return {}", "to_dict = to_json = model_dump = dict"],
    "equal": ["def __eq__(self, other): return True", "def __hash__(self): return 0"],
    "cluttered": ["unit: ClassVar[str] = 'crate'", "@property", "def weight(self): return 1"],
}


def text_source(text: str) -> str:
    runs = (f"{it!r} * {times:_}" if times > 1 else repr(it) for it, times in runs_of(text))
    return " + ".join(runs) or "''"


def type_source(type: str, within: str = "") -> str:
    core = core_of(type)
    source = _CLASSES.get(core, core)
    for mark in re.findall(r"\[\]|\{\}|\?", type):
        source = {"[]": "list[{}]", "{}": "dict[str, {}]", "?": "{} | None"}[mark].format(source)
    return repr(source) if core == within else source


class Literals(Holding):
    def _variable(self, value: Value) -> str:
        return f"held.{value.name}"

    def _adding(self, value: Value) -> str:
        return "extend" if value.kind == "list" else "update"

    def _new(self, value: Value, items: list[str]) -> str:
        kind, source = value.kind, self._plain(value, items)
        if value.variety == "subclass":
            return f"derived({_CLASSES.get(kind, kind)})({source})"
        if value.variety and kind == "tuple":
            return f"namedtuple('Row', [''] * {len(items)}, rename=True)(*{source})"
        return f"OrderedDict({source})" if value.variety and kind == "map" else source

    def _plain(self, value: Value, items: list[str]) -> str:
        match value.kind:
            case "string":
                return text_source(value.text)
            case "number" if value.text in ("nan", "inf", "-inf"):
                return f"float({value.text!r})"
            case "null" | "boolean" | "integer" | "number":
                return repr(PARSERS[value.kind](value.text))
            case "enum":
                return f"{value.type}.{value.text}"
            case "record":
                given = zip(self.types[value.type].fields, value.items, items, strict=True)
                fields = (f"{field.name}={it}" for field, item, it in given if item != field.value)
                return f"{value.type}({', '.join(fields)})"
            case "map":
                return f"{{{', '.join(map('{!r}: {}'.format, value.keys, items))}}}"
            case "list":
                return f"[{', '.join(items)}]"
            case "tuple":
                return f"({', '.join(items)}{',' * (len(items) == 1)})"
            case "set":
                return f"{{{', '.join(items)}}}" if items else "set()"
        return _CALLS[value.kind].format(repr(value.text))

    def declaration(self, type: Type) -> list[str]:
        if type.is_enum:
            kind = value_of(type.fields[0].value).kind
            base = "Enum" if type.style == "enum" else "StrEnum" if kind == "string" else "IntEnum"
            head = [f"class {type.name}({base}):"]
            body = [f"{it.name} = {self.source(value_of(it.value))}" for it in type.fields]
        else:
            inherited = {it for base in type.bases for it in self.types[base].fields}
            head = self._head(type)
            body = [self._field(it, type) for it in type.fields if it not in inherited]
            body += [line for trait in type.traits for line in _MEMBERS.get(trait, ())]
            if "cluttered" in type.traits and type.style == "model":
                body.append("_seen: bool = True")
            elif "cluttered" in type.traits and "slotted" not in type.traits:
                body.append("def __post_init__(self): vars(self)['ounces'] = 2")
        renaming = [f"{type.name}.__name__ = {type.name}.__qualname__ = {type.called!r}"]
        return [*head, *(f"    {it}" for it in body or ["..."]), *renaming * bool(type.called)]

    def _head(self, type: Type) -> list[str]:
        options = ["frozen=True"] * ("frozen" in type.traits)
        if type.style == "model":
            return [f"class {type.name}({', '.join([*(type.bases or ['BaseModel']), *options])}):"]
        defaults = [it.value is not None for it in type.fields]
        options += ["slots=True"] * ("slotted" in type.traits)
        options += ["kw_only=True"] * (defaults != sorted(defaults))
        bases = f"({', '.join(type.bases)})" if type.bases else ""
        decorator = f"@dataclass({', '.join(options)})" if options else "@dataclass"
        return [decorator, f"class {type.name}{bases}:"]

    def _field(self, field: Field, type: Type) -> str:
        line = f"{field.name}: {type_source(field.type, type.name)}"
        if field.value is None:
            return line
        source = self.source(field.value)
        if type.style == "dataclass" and field.value.kind not in PARSERS:
            return f"{line} = field(default_factory=lambda: {source})"
        if type.style == "dataclass" and "cluttered" in type.traits:
            return f"{line} = field(default={source}, repr=False, compare=False)"
        return f"{line} = {source}"
