"""Constraints on a phase's parameters."""

import functools
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any

from annotated_types import Gt, MaxLen, Predicate

from agentic_tck._checking.samples import DeepTrouble, Note, Ping, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, fire, impl, raises
from agentic_tck.suites._one_phase import PHASES, POSTPONED, agent_with
from agentic_tck.suites._validation import ANNOTATED_TYPES, FIELDS, Boundary, guarding, running


def expect_boundary(boundary: Boundary, *definitions: str, phase: str = "action") -> None:
    with guarding(boundary.cls, boundary.annotation, *definitions, phase=phase) as guard:
        guard.expect_arrives(*boundary.valid)
        guard.expect_violation(*boundary.invalid)


@check("VAL-01", boundary=ANNOTATED_TYPES | FIELDS)
def both_sides_of_a_constraint(boundary: Boundary) -> None:
    expect_boundary(boundary)


@check(
    "VAL-01",
    phase=[phase for phase in PHASES if phase != "action"],
    boundary={
        "gt": ANNOTATED_TYPES["gt"],
        "field-pattern": FIELDS["field-pattern"],
    },
)
def in_every_kind_of_phase(phase: str, boundary: Boundary) -> None:
    expect_boundary(boundary, phase=phase)


@check(
    "VAL-01",
    boundary={
        "float": Boundary("float", "Gt(0.5)", (0.75,), (0.5, 0.25)),
        "float-multiple": Boundary("float", "MultipleOf(0.5)", (1.5, 0.0, -2.0), (1.25, 0.125)),
        "float-step": Boundary("int", "MultipleOf(2.0)", (4, 0, -6), (3, -1)),
        "nan": Boundary("float", "Ge(0)", (0.0,), (float("nan"),)),
        "decimal": Boundary(
            "Decimal", 'Le(Decimal("7.1"))', (Decimal("7.10"),), (Decimal("7.11"),)
        ),
        "list": Boundary("list", "MinLen(1)", ([0],), ([],)),
        "field-on-a-list": Boundary("list", "Field(max_length=0)", ([],), ([0],)),
        "plain-class": Boundary(
            "Ping", "Predicate(lambda ping: ping != Ping())", (Ping("a"),), (Ping(),)
        ),
        "truthy-predicate": Boundary("str", "Predicate(len)", ("ab",), ("",)),
    },
)
def on_other_types(boundary: Boundary) -> None:
    expect_boundary(boundary)


@check(
    "VAL-01",
    constraints={
        "annotated-types": "Ge(1), Le(3)",
        "one-field": "Field(ge=1, le=3)",
        "mixed": "Field(ge=1), Le(3)",
        "two-predicates": "Predicate(lambda n: n >= 1), Predicate(lambda n: n <= 3)",
        "among-other-metadata": '"doc", Ge(1), 7, Le(3), Field(description="doc")',
    },
)
def each_of_several_constraints(constraints: str) -> None:
    expect_boundary(Boundary("int", constraints, (1, 3), (0, 4)))


@check(
    "VAL-01",
    annotation={
        "alias-annotated-again": 'Annotated[Positive, "doc"]',
        "or-none-outside": "Annotated[int, Gt(0)] | None",
        "or-none-inside": "Annotated[int | None, Gt(0)]",
        "equal-to-its-default": "Annotated[int, Gt(0)] = 0",
    },
)
def however_it_is_spelled(annotation: str) -> None:
    with guarding("int", annotation, "Positive = Annotated[int, Gt(0)]") as guard:
        guard.expect_arrives(1)
        guard.expect_violation(0)


@check("VAL-01")
def under_postponed_annotations() -> None:
    expect_boundary(FIELDS["field-gt"], POSTPONED)


@check(
    "VAL-01",
    fallback={
        "none-outside": ("Annotated[int, Gt(0)] | None", None),
        "none-inside": ("Annotated[int | None, Predicate(bool)]", None),
        "default": ("Annotated[int, Gt(0)] = -1", -1),
        "default-none": ("Annotated[str, MinLen(1)] = None", None),
    },
)
def a_fallback_is_not_checked(fallback: tuple[str, object]) -> None:
    annotation, value = fallback
    with guarding("Ping", annotation) as guard:
        fire(guard.module.Sample)
        guard.trace.expect(call("subject", value=value))


@check("VAL-01", place={"first": 0, "last": 2})
def on_each_parameter(place: int) -> None:
    names = ("first", "middle", "last")
    limits = [5 if index == place else 0 for index in range(3)]
    parameters = map("{}: Annotated[int, Gt({})]".format, names, limits)
    with running(agent_with("action", ", ".join(parameters), event="int")) as guard:
        guard.expect_arrives(6)
        guard.expect_violation(5)


@check("VAL-01", producer=("action", "decision"))
def on_the_latest_value_in_the_state(producer: str) -> None:
    result = "int(event)" if producer == "action" else "impl.Result(True, int(event))"
    # The earlier value is valid, and a constraint must not make the engine fall back on it.
    source = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: str) -> int: return 1
            @impl.{producer}
            def parse(self, event: str): return {result}
            @impl.action
            def subject(self, value: Annotated[int, Gt(0)]) -> None: trace()
    """
    with running(source) as guard:
        guard.expect_arrives("2")
        guard.expect_violation("0")


@check("VAL-01", phase=("trigger", "action"))
def on_a_bean(phase: str) -> None:
    parameters = "event: Ping, note: Annotated[Note, Predicate(lambda note: note.label != '')]"
    with running(agent_with(phase, parameters)) as guard:
        fire(guard.module.Sample, Note("signed"))
        with raises(impl.ConstraintViolationException, about="deployed with Note('')"):
            fire(guard.module.Sample, Note(""))
        guard.trace.expect(call("subject", note=Note("signed")))


@check("VAL-01")
def on_the_exception_of_a_handler() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: str) -> None:
            raise DeepTrouble(event)

        @impl.handle_exception
        def recover(self, error: Annotated[Trouble, Predicate(lambda e: str(e) == "mild")]) -> None:
            trace()

    fire(Sample, event="mild")
    with raises(impl.ConstraintViolationException):
        fire(Sample, event="grave")
    trace.expect("recover")


@check("VAL-01")
def afresh_at_each_phase() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, text: Annotated[bytearray, MaxLen(2)]) -> None: ...

        @impl.action
        def grow(self, text: Annotated[bytearray, MaxLen(2)]) -> None:
            trace()
            text.extend(b"!")

        @impl.action
        def use(self, text: Annotated[bytearray, MaxLen(2)]) -> None:
            trace()

    fire(Sample, event=bytearray(b"a"))
    with raises(impl.ConstraintViolationException):
        fire(Sample, event=bytearray(b"ab"))
    trace.expect("grow", "use", "grow")


@check("VAL-01")
def afresh_in_each_workflow() -> None:
    trace = Trace()

    @impl.application_scoped
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, amount: Annotated[int, Gt(0)]) -> None:
            trace()

    with deployed(Sample) as runtime:
        for amount in (1, 2):
            runtime.fire(amount)
            with raises(impl.ConstraintViolationException, about=f"fire(0) after fire({amount})"):
                runtime.fire(0)
    trace.expect(call("start", amount=1), call("start", amount=2))


@check("VAL-01")
def only_in_the_phase_that_declares_it() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, amount: Annotated[int, Gt(0)]) -> None:
            trace()

        @impl.action
        def free(self, amount: int) -> None:
            trace()

        @impl.action
        def strict(self, amount: Annotated[int, Gt(5)]) -> None:
            trace()

    fire(Sample, event=6)
    with raises(impl.ConstraintViolationException):
        fire(Sample, event=5)
    trace.expect("start", "free", "strict", "start", "free")


@check("VAL-01")
def in_an_inherited_and_intercepted_phase() -> None:
    trace = Trace()

    def intercepted(method: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(method)
        def wrapper(*args: Any, **kwargs: Any) -> None:
            method(*args, **kwargs)

        return wrapper

    class Base:
        @impl.trigger
        @intercepted
        def start(self, amount: Annotated[int, Gt(0)]) -> None:
            trace()

    @impl.agent
    class Sample(Base): ...

    fire(Sample, event=1)
    with raises(impl.ConstraintViolationException):
        fire(Sample, event=0)
    trace.expect(call("start", amount=1))
