"""Constraints as annotations: Jakarta Validation's own, or ones that the program declares."""

from agentic_tck._cases.workflows.form import Constraint
from agentic_tck._drivers.java.workflows.limits import refuse_if
from agentic_tck._drivers.java.workflows.words import constant, quoted

_OPERATORS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_DECLARATION = """\
@Retention(RetentionPolicy.RUNTIME) @Constraint(validatedBy = {name}.Check.class)
public @interface {name} {{
    String message() default "does not hold";
    Class<?>[] groups() default {{}};
    Class<? extends Payload>[] payload() default {{}};
    class Check implements ConstraintValidator<{name}, Object> {{
        public boolean isValid(Object it, ConstraintValidatorContext context) {{
            return it == null || {condition};
        }}
    }}
}}"""


class Constraints:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def declarations(self) -> list[str]:
        """For those that have been used so far."""
        named = self._names.items()
        return [_DECLARATION.format(name=name, condition=condition) for condition, name in named]

    def on(self, constraints: tuple[Constraint, ...], type: str) -> str:
        annotations = dict.fromkeys(self._annotation(it, type) for it in constraints)
        return "".join(f"@{it} " for it in annotations)

    def _annotation(self, constraint: Constraint, type: str) -> str:
        kind, limit = constraint.kind, constraint.limit
        if kind == "valid":
            return "Valid"
        if kind == "pattern":
            refuse_if(type != "str" or not isinstance(limit, str), "a pattern needs a String")
            return f"Pattern(regexp = {constant(limit)})"
        if kind in ("min_length", "max_length"):
            is_size = isinstance(limit, int) and not isinstance(limit, bool) and limit >= 0
            refuse_if(type not in ("str", "list") or not is_size, "its type has no size")
            return f"Size({kind[:3]} = {constant(limit)})"
        if kind == "not_labelled":
            return self._own(f"!label(it).equals({constant(limit)})")
        is_number = isinstance(limit, int | float) and not isinstance(limit, bool)
        number = "((Number) it).doubleValue()"
        if kind == "differs" and is_number:
            return self._own(f"!(it instanceof Number) || {number} != {constant(limit)}")
        if kind == "differs":
            return self._own(f"!it.equals({constant(limit)})")
        refuse_if(not is_number, "its limit is no number")
        if kind == "multiple_of":
            return self._own(f"{number} % {constant(limit)} == 0")
        if type != "int":  # a provider need not support its own for a Double
            return self._own(f"{number} {_OPERATORS[kind]} {constant(limit)}")
        name = "DecimalMin" if kind[0] == "g" else "DecimalMax"
        return (
            f"{name}(value = {quoted(constant(limit))}{', inclusive = false' * (kind[1] == 't')})"
        )

    def _own(self, condition: str) -> str:
        return self._names.setdefault(condition, f"Holds{len(self._names)}")
