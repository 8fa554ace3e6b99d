"""Annotations that only Python can write: forward references, typed lists and protocols."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Annotated, Optional, Protocol, TypedDict, runtime_checkable

from agentic_tck._cases import sizes
from agentic_tck._checking import samples
from agentic_tck._checking.oddities import ODD_TRAITS, odd
from agentic_tck._checking.samples import Note, Receipt
from agentic_tck._checking.toolkit import (
    InstanceOf,
    Trace,
    call,
    check,
    expect_same,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites.resolution._sources import expect_given


class Row(TypedDict):
    count: int


@check("RES-02")
def a_typed_dict_is_a_dict() -> None:
    row = Row(count=6)
    expect_given("value: dict", {"value": row}, made=row, declared="Row", Row=Row)


@check("RES-02")
def a_result_matches_an_abstract_base_class() -> None:
    row = {"tea": 3}
    expect_given("value: Mapping", {"value": row}, made=row, declared="dict", Mapping=Mapping)


@check(
    "RES-12",
    style={
        "quoted": ("", "'Parcel'"),
        "postponed": ("from __future__ import annotations", "Parcel"),
    },
)
def hints_postponed(style: tuple[str, str]) -> None:
    source = f"""
        {style[0]}

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> {style[1]}:
                return Parcel("made")

            @impl.action
            def act(self, parcel: {style[1]}) -> None:
                trace()

        class Parcel(Value): ...
    """
    # The second module has another class of the same name, which no cache may confuse.
    for trace in Trace(), Trace():
        with program(source, trace=trace) as module:
            fire(module.Sample)
            trace.expect(call("act", parcel=module.Parcel("made")))


@check("RES-12")
def only_the_module_gives_a_name_its_meaning() -> None:
    source = """
        {0} = Receipt

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): return Note("made")
            @impl.action
            def act(self, value: "{0}"): trace()
            def method(self): ...
            attribute = Pong

        {0} = Note
    """
    members = "method", "attribute", "act", "value", "self"
    for name in *members, "Bystander", "Result", "Events", "Any", "Counter", "date", "Warning":
        trace, bystander = Trace(), type("Bystander", (), {})
        with program(source.format(name), trace=trace) as module:
            fire(module.Sample, bystander)
        trace.expect(call("act", value=Note("made")))


@check("RES-12", needs="lifecycle")
def an_inherited_phase_uses_the_names_of_its_own_module() -> None:
    trace = Trace()
    base = """
        class Base:
            @impl.action
            def act(self, value: "Wanted") -> None:
                trace()

        Wanted = Note
    """
    derived = """
        # Base.act(self, value: "Wanted") is in another module, where Wanted = Note.
        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: "Wanted") -> Note:
                return Note("made")

        Wanted = Ping
    """
    with program(base, trace=trace) as library, program(derived, Base=library.Base) as module:
        fire(module.Sample)
    trace.expect(call("act", value=Note("made")))


# No case: `typing` keeps what a nested string once meant, and each case has classes of its own.
@check(
    "RES-12",
    wanted={
        "hints-annotated": "Annotated[Receipt | None, 1]",
        "annotated-inside-optional": "Optional[Annotated[Receipt, 'a remark']]",
        "unhashable-metadata": "Annotated[Receipt | None, {'doc': []}]",
        "class-as-metadata": "Annotated[Receipt | None, Ping]",
        "annotated-twice": "Annotated[Annotated[Receipt, 1] | None, 2]",
        "text-as-metadata": "Annotated[Receipt | None, 'Ping', None]",
        "dotted": "'samples.Receipt | None'",
        "quoted-inside-optional": "Optional['Receipt']",
        "quoted-inside-annotated": "Annotated['Receipt | None', 1]",
    },
)
def nested_forms_resolve_as_their_type(wanted: str) -> None:
    names = {"Annotated": Annotated, "Optional": Optional, "samples": samples}
    for kind, first in ("action", ""), ("handler", "error: Trouble, "):
        for made in Receipt("made"), None:
            expect_given(f"{first}value: {wanted}", {"value": made}, kind=kind, made=made, **names)


_LENGTHS = {"filled": (2, sizes.ITEMS), "empty": (0,)}


@check(
    "RES-14",
    declared={"declared": "list[Note]", "undeclared": ""},
    lengths=_LENGTHS,
    only=lambda declared, lengths: declared or any(lengths),
)
def a_list_parameter_gets_a_list(declared: str, lengths: tuple[int, ...]) -> None:
    for notes in ([Note()] * length for length in lengths):
        expect_given("value: list[Note]", {"value": notes}, made=notes, declared=declared)


@check(
    "RES-14",
    producer=["action", "decision"],
    lengths=_LENGTHS,
    only=lambda producer, lengths: producer == "action" or any(lengths),
)
def lists_of_unrelated_classes_are_told_apart(producer: str, lengths: tuple[int, ...]) -> None:
    start = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> list[Note]: return notes
            @impl.outcome
            def finish(self, notes: list[Note], others: list[Other]): trace()"""
    step = """
            @impl.{}
            def make_{}(self) -> list[Other]: return others"""
    for other, count in (Receipt, 1), (type("Note", (), {}), 1), (Receipt, sizes.STEPS - 1):
        trace, notes, others = Trace(), [Note()] * lengths[0], [other()] * lengths[0]
        source = start + "".join(step.format(producer, number) for number in range(count))
        with program(source, trace=trace, notes=notes, others=others, Other=other) as module:
            fire(module.Sample)
        expect_same(trace.only("finish", "notes"), notes, "what finish() gets for `notes`")
        expect_same(trace.only("finish", "others"), others, "what finish() gets for `others`")


@check("RES-14", lengths=_LENGTHS)
def a_list_of_an_unrelated_class_is_no_source(lengths: tuple[int, ...]) -> None:
    plain, *others = "list[{}]", "'list[{}]'", "list['{}']", "Annotated[list[{}], 1]"
    pairs = [(plain, plain), *(pair for it in others for pair in ((plain, it), (it, plain)))]
    for made, (declared, asked) in product(([Receipt()] * it for it in lengths), pairs):
        names = {"made": made, "declared": declared.format("Receipt"), "Annotated": Annotated}
        own, other = (asked.format(it) for it in ("Receipt", "Note"))
        expect_given(f"own: {own}, other: {other} = None", {"own": made, "other": None}, **names)
        with raises(impl.ResolutionException):
            expect_given(f"value: {other}", {}, **names)


def _is_unresolved(wanted: str) -> None:
    names = {"Annotated": Annotated, "Callable": Callable, "OptionalOrNone": Note}
    with raises(impl.ResolutionException, f"a parameter annotated {wanted}"):
        expect_given(f"value: {wanted}", {}, **names)


@check("RES-10")
def only_none_as_an_alternative_makes_a_parameter_optional() -> None:
    expect_given("value: 'Note | None'", {"value": None})
    for wanted in "Annotated[Note, None]", "Annotated[Note, Note | None]", "'OptionalOrNone'":
        _is_unresolved(wanted)
    for form in "list[{}]", "'dict[str, {}]'", "tuple[int, {}]", "Callable[[], {}]", "Pong | {}":
        try:
            _is_unresolved(form.format("list[int]"))
        except Exception:
            continue  # no MUST rule demands that such a form works at all
        _is_unresolved(form.format("list[int | None]"))
        if "|" not in form:
            _is_unresolved(form.format("int | None"))


class Scale(Protocol):
    def weigh(self) -> int: ...


@runtime_checkable
class CheckableScale(Protocol):
    def weigh(self) -> int: ...


class BenchScale(Scale, CheckableScale):
    def weigh(self) -> int:
        return 5


@check(
    "RES-15",
    protocol={"hints-protocol": Scale, "runtime-checkable": CheckableScale},
    source=["event", "state", "bean", "bean-class", "nothing"],
    only=lambda protocol, source: protocol is Scale or source in ("state", "bean"),
)
def a_protocol_matches_classes_that_inherit_from_it(protocol: type, source: str) -> None:
    deep: type = BenchScale
    for _ in range(sizes.LEVELS - len(deep.__mro__)):
        deep = type("DeepScale", (deep,), {})
    for cls in BenchScale, deep, *(odd(BenchScale, trait) for trait in ODD_TRAITS):
        scale = cls()
        names = {"Wanted": protocol, "made": scale if source == "state" else Note("no scale")}
        names |= {"event": scale} if source == "event" else {}
        beans = Receipt("no scale"), *{"bean": [scale], "bean-class": [cls]}.get(source, [])
        expected = {"bean-class": InstanceOf(cls), "nothing": None}.get(source, scale)
        parameter = "value: Wanted" + " | None" * (source == "nothing")
        expect_given(parameter, {"value": expected}, *beans, **names)


@runtime_checkable
class Weighed(Protocol):
    """`issubclass` refuses a protocol with a data member."""

    grams: int


@check("RES-15")
def a_protocol_with_a_data_member_picks_its_bean_class() -> None:
    parcel = type("Parcel", (Weighed,), {"grams": 5})
    for count in 1, sizes.CLASSES - 3:
        beans = *(type(f"Bystander{it}", (), {}) for it in range(count)), parcel, Receipt()
        expect_given("value: Weighed", {"value": InstanceOf(parcel)}, *beans, Weighed=Weighed)
