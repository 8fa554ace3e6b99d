"""The ways in which Python spells a constructor, and a tie between beans."""

from typing import Any

from agentic_tck._checking.oddities import ODD_TRAITS, odd
from agentic_tck._checking.samples import Note, Ping, Receipt, Value
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect_same,
    fire,
    impl,
    program,
    raises,
)


def _takes_a_note(annotation: str, header: str = "") -> str:
    return f"""
        {header}
        @impl.agent
        class Sample:
            def __init__(self, note: {annotation}) -> None:
                self.note = note
            @impl.trigger
            def start(self, event: Ping) -> None:
                trace(note=self.note)
        Memo = Note
    """


@check("SCO-06", annotation={"required": "Note", "optional": "Note | None = None"})
def none_is_picked_between_equal_beans(annotation: str) -> None:
    trace, errors = Trace(), (impl.DeploymentException, impl.ResolutionException)
    with program(_takes_a_note(annotation), trace=trace) as module:
        fire(module.Sample, Note("one"))
        for other in (Note("two"), Note("one")):
            with raises(errors, f"with the beans Note('one') and {other}"):
                fire(module.Sample, Note("one"), other)
    trace.expect(call("start", note=Note("one")))


@check(
    "SCO-06",
    source={
        "string": _takes_a_note('"Memo"'),
        "postponed": _takes_a_note("Memo", "from __future__ import annotations"),
        "annotated": _takes_a_note('Annotated[Note, "remark"]', "from typing import Annotated"),
    },
)
def annotation_is_evaluated(source: str) -> None:
    trace = Trace()
    with program(source, trace=trace) as module:
        fire(module.Sample, Note("bean"))
    trace.expect(call("start", note=Note("bean")))


@check("SCO-06")
def inherited_constructor_is_read_in_its_own_module() -> None:
    trace = Trace()
    base = """
        class Base:
            def __init__(self, note: "Memo") -> None:
                self.note = note
    """
    source = """
        # Base, from a module where Memo is Note, has __init__(self, note: "Memo").
        Memo = Receipt

        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping) -> None:
                trace(note=self.note)
    """
    with program(base, Memo=Note) as other, program(source, trace=trace, Base=other.Base) as module:
        fire(module.Sample, Note("bean"), Receipt("bean"))
    trace.expect(call("start", note=Note("bean")))


@check(
    "SCO-06",
    decorators={
        "below-agent": ("@impl.agent", "@dataclass"),
        "above-agent": ("@dataclass", "@impl.agent"),
        "frozen": ("@impl.agent", "@dataclass(frozen=True)"),
        "slots": ("@impl.agent", "@dataclass(slots=True)"),
    },
    header={"evaluated": "", "postponed": "from __future__ import annotations"},
)
def dataclass_fields_are_injected(decorators: tuple[str, str], header: str) -> None:
    trace = Trace()
    source = f"""
        {header}
        from dataclasses import dataclass, field

        @dataclass
        class Clerk:
            note: Note

        {decorators[0]}
        {decorators[1]}
        class Sample:
            clerk: Clerk
            llm: impl.LargeLanguageModel
            limit: int = 3
            memo: Note = field(default_factory=Note)
            log: list[str] = field(default_factory=list)
            receipt: Receipt | None = field(default=None, init=False)
            @impl.trigger
            def start(self, event: Ping) -> None:
                reply = self.llm.query("Hi")
                notes = [self.clerk.note, self.memo]
                trace(fields=[*notes, reply, self.limit, list(self.log), self.receipt])
                self.log.append("used")
    """
    with program(source, trace=trace) as module:
        components = module.Sample, module.Clerk, Note("bean"), Receipt("bean")
        with deployed(*components, model=RecordingModel("Hello")) as runtime:
            runtime.fire(Ping())
            runtime.fire(Ping())
    each_time = call("start", fields=[Note("bean"), Note("bean"), "Hello", 3, [], None])
    trace.expect(each_time, each_time)


class _ComparedByItem(Value):
    """Like an array, whose comparison gives another array."""

    def __eq__(self, other: object) -> Any:
        return odd(Value, "untestable")()


@check("SCO-06")
def a_default_that_cannot_be_compared() -> None:
    for cls in [odd(Value, it) for it in ODD_TRAITS] + [_ComparedByItem]:
        trace, default = Trace(), object.__new__(cls)
        vars(default)["label"] = "default"
        with program(_takes_a_note("Value = default"), trace=trace, default=default) as module:
            fire(module.Sample)
        expect_same(trace.only("start", "note"), default, "what the constructor gets for `note`")
