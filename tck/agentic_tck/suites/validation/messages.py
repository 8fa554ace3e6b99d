"""What a violation says."""

from agentic_tck._cases import sizes
from agentic_tck._checking.toolkit import check, deployed, expect_that, impl, program, raises
from agentic_tck.suites.validation._guards import NAMES

SOURCE = """
    @dataclass
    class Order:
        amount: Annotated[int, Gt(0)]

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, {trigger}) -> None: ...
        @impl.action
        def act(self, {action}) -> None: raise Trouble()
        @impl.handle_exception
        def recover(self, error: Trouble, {handler}) -> None: ...

    valid, invalid = {valid}, {invalid}
"""


def expect_named(kind: str, cls: str, parameters: str, valid: str, **invalid: str) -> None:
    """Each of the `invalid` events breaks the parameter that it is named for."""
    signatures = dict.fromkeys(("trigger", "action", "handler"), f"event: {cls}")
    signatures[kind] = parameters if kind == "trigger" else f"event: {cls}, {parameters}"
    source = SOURCE.format(**signatures, valid=valid, invalid=f"[{', '.join(invalid.values())}]")
    with program(source, **NAMES) as module, deployed(module.Sample) as runtime:
        runtime.fire(module.valid)
        for name, event in zip(invalid, module.invalid, strict=True):
            with raises(impl.ConstraintViolationException) as violation:
                runtime.fire(event)
            message = str(violation.error)
            expect_that(name in message, f"a message that names {name}", message)


@check("VAL-06", kind=("trigger", "action", "handler"))
def names_the_parameter(kind: str) -> None:
    expect_named(kind, "int", "disputed_claim: Annotated[int, Gt(0)]", "1", disputed_claim="0")


@check("VAL-06", constraint={"field": "Field(max_length=1)", "predicate": "Predicate(str.isupper)"})
def names_the_parameter_of_any_constraint(constraint: str) -> None:
    for size in (2, sizes.TEXT):  # a long value must not crowd the name out
        parameter = f"disputed_claim: Annotated[str, {constraint}]"
        expect_named("action", "str", parameter, '"A"', disputed_claim=f'"a" * {size}')


@check("VAL-06")
def names_the_parameter_under_valid() -> None:
    parameter = "disputed_claim: Annotated[Order, impl.Valid]"
    expect_named("action", "Order", parameter, "Order(1)", disputed_claim="Order(0)")


@check("VAL-06")
def names_the_broken_one_of_many() -> None:
    names = [f"claim_{at:03}" for at in range(sizes.STEPS - 2)]
    parameters = (
        f"{it}: Annotated[int, Predicate(lambda n: n != {at})]" for at, it in enumerate(names)
    )
    broken = {names[at]: str(at) for at in (len(names) - 1, 0, len(names) // 2)}
    expect_named("action", "int", ", ".join(parameters), "-1", **broken)
