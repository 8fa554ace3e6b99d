"""Annotations and values as Python source."""

from agentic_tck._cases.workflows.form import (
    FACADE,
    UNANNOTATED,
    UNDEFINED,
    Constant,
    Constraint,
    Field,
    Parameter,
    Slot,
)
from agentic_tck._cases.workflows.wording import of_constant
from agentic_tck._cases.workflows.world import World

_ANNOTATED_TYPES = {
    **{kind: kind.title() for kind in ("gt", "ge", "lt", "le")},
    "multiple_of": "MultipleOf",
    "min_length": "MinLen",
    "max_length": "MaxLen",
}
# Each looks like a refusal, to an engine that reads more into a value than the rules do.
_SHAPES = {
    "tuple": 'tuple([False, "details"])',
    "list": "[False]",
    "dict": '{"success": False}',
    "set": "set()",
    "GeneratorType": "(it for it in [False])",
    "FunctionType": "lambda: False",
    "type": 'type("Made", (), {})',
}
_HOLDERS = {
    "itself": "{}",
    "list": "list[{}]",
    "map": "dict[str, {}]",
    "lists-in-map": "dict[str, list[{}]]",
}


def constant(value: Constant) -> str:
    return of_constant(value)


def annotation(parameter: Parameter, holder: str = "itself") -> str:
    if parameter.written:
        return parameter.written
    text = _HOLDERS[holder].format(" | ".join(parameter.types))
    notes = [*map(_constraint, parameter.constraints)]
    notes += ['"a note"'] * (parameter.spelling == "annotated")
    is_none_inside = parameter.spelling in ("none-inside", "annotated")
    if parameter.optional and is_none_inside:
        text += " | None"
    if notes:
        text = f"Annotated[{', '.join([text, *notes])}]"
    if parameter.optional and not is_none_inside:
        text = f"Optional[{text}]" if parameter.spelling == "typing" else f"{text} | None"
    return repr(text) if parameter.spelling == "quoted" or UNDEFINED in parameter.types else text


def declaration(name: str, parameter: Parameter, form: str = "{}") -> str:
    text = (
        name if parameter.type == UNANNOTATED else f"{name}: {form.format(annotation(parameter))}"
    )
    return text + ' = "default"' * parameter.has_default


def _constraint(constraint: Constraint) -> str:
    kind, limit = constraint.kind, constant(constraint.limit)
    if kind == "valid":
        return "Valid"
    if kind in ("differs", "not_labelled"):
        return f"Predicate(lambda it: {'it' if kind == 'differs' else 'label(it)'} != {limit})"
    if constraint.by_field or kind == "pattern":
        return f"Field({kind}={limit})"
    return f"{_ANNOTATED_TYPES[kind]}({limit})"


def variable(label: str, world: World) -> str:
    """The name of one of the case's `objects`."""
    return f"object_{world.places[label]}"


def made(type: str, label: str, world: World, slots: tuple[Slot, ...] = ()) -> str:
    """A new object. `label` is source."""
    if type == FACADE:
        return "foreign"
    cls = f"fleeting({type})" if world.has_trait(type, "fleeting") else type
    if kind := world.record_kind(type):
        fields = world.fields_of(type)
        values = ", ".join(f"{it.field}={held(fields[it.field], it, world)}" for it in slots)
        text = f"{cls}{'.model_construct' * (kind == 'model')}({values})"
    elif world.is_a(type, "BaseExceptionGroup"):
        interruption = "" if world.is_a(type, "Exception") else ", BaseException()"
        text = f'{cls}("several", [KeyError(){interruption}])'
    elif world.constructor_of(type):
        text = f"object.__new__({cls})"  # its constructor is for the engine to call
    else:
        text = _SHAPES.get(type, f"{cls}()")
    return f"new({text}, {label})"


def held(field: Field, slot: Slot, world: World) -> str:
    names = [variable(label, world) for label in slot.objects]
    if field.holder == "itself":
        return names[0] if names else constant(slot.literal)
    listed = f"[{', '.join(names)}]"
    keyed = "{" + ", ".join(f'"{place}": {name}' for place, name in enumerate(names)) + "}"
    return {"list": listed, "map": keyed, "lists-in-map": f'{{"all": {listed}}}'}[field.holder]
