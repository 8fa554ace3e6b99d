"""What a constructor is given."""

from agentic_tck._checking.samples import Note, Ping, Receipt, UrgentNote
from agentic_tck._checking.toolkit import (
    InstanceOf,
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._scopes import SCOPES, decorator


@check("SCO-06", scope=SCOPES)
def agent_gets_facade_events_and_beans(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @impl.application_scoped
    class Vault: ...

    @impl.agent
    @scoped
    class Sample:
        def __init__(
            self, vault: Vault, events: impl.Events, note: Note, llm: impl.LargeLanguageModel
        ) -> None:
            self.vault, self.events, self.note, self.llm = vault, events, note, llm

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(vault=self.vault, events=self.events, note=self.note, reply=self.llm.query("Hi"))

    fire(Sample, Vault, UrgentNote("bean"), model=RecordingModel("Hello"))
    vault, events = InstanceOf(Vault), InstanceOf(impl.Events)
    trace.expect(call("start", vault=vault, events=events, note=UrgentNote("bean"), reply="Hello"))


@check("SCO-06", scope=SCOPES)
def bean_gets_facade_events_and_beans(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @scoped
    class Drawer:
        def __init__(self, note: Note) -> None:
            self.note = note

    @scoped
    class Clerk:
        def __init__(
            self, llm: impl.LargeLanguageModel, drawer: Drawer, events: impl.Events
        ) -> None:
            self.llm, self.drawer, self.events = llm, drawer, events

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, clerk: Clerk) -> None:
            trace(note=clerk.drawer.note, events=clerk.events, reply=clerk.llm.query("Hi"))

    # Each is deployed before what it needs.
    fire(Sample, Clerk, Drawer, Note("bean"), model=RecordingModel("Hello"))
    trace.expect(call("start", note=Note("bean"), events=InstanceOf(impl.Events), reply="Hello"))


@check("SCO-06")
def event_and_state_are_no_source() -> None:
    trace = Trace()

    class Clerk:
        def __init__(self, event: Ping | None, note: Note, receipt: Receipt | None) -> None:
            self.given = [event, note, receipt]

    @impl.agent
    class Sample:
        def __init__(self, event: Ping | None) -> None:
            self.event = event

        @impl.trigger
        def start(self, event: Ping) -> Note:
            return Note("state")

        @impl.action
        def act(self) -> Receipt:
            return Receipt("state")

        @impl.outcome
        def finish(self, clerk: Clerk) -> None:
            trace(agent_got=self.event, clerk_got=clerk.given)

    fire(Sample, Clerk, Note("bean"))
    trace.expect(call("finish", agent_got=None, clerk_got=[None, Note("bean"), None]))


_TAKES_A_NOTE = """
    {header}
    @impl.agent
    class Sample:
        def __init__(self, note: {annotation}) -> None:
            self.note = note
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(note=self.note)
    {footer}
"""


def _takes_a_note(annotation: str, header: str = "", footer: str = "") -> str:
    return _TAKES_A_NOTE.format(annotation=annotation, header=header, footer=footer)


@check(
    "SCO-06",
    parameter={
        "default": ('Note = Note("default")', Note("default")),
        "or-none": ("Note | None", None),
        "optional": ("Optional[Note]", None),
        "optional-with-default": ('Note | None = Note("default")', Note("default")),
    },
)
def bean_wins_over_default_and_none(parameter: tuple[str, object]) -> None:
    trace = Trace()
    annotation, fallback = parameter
    with program(_takes_a_note(annotation, "from typing import Optional"), trace=trace) as module:
        fire(module.Sample)
        fire(module.Sample, Note("bean"))
    trace.expect(
        call("start", note=fallback),
        call("start", note=Note("bean")),
        about='deployed alone, then with Note("bean")',
    )


@check("SCO-06")
def exact_class_wins_over_subclasses() -> None:
    trace = Trace()
    exact, subclass = Note("exact"), UrgentNote("subclass")
    with program(_takes_a_note("Note"), trace=trace) as module:
        fire(module.Sample, exact, subclass)
        fire(module.Sample, subclass, exact)
    about = f"deployed with {exact} and {subclass}, in both orders"
    trace.expect(call("start", note=exact), call("start", note=exact), about=about)


@check("SCO-06", annotation={"required": "Note", "optional": "Note | None = None"})
def none_is_picked_between_equal_beans(annotation: str) -> None:
    trace = Trace()
    with program(_takes_a_note(annotation), trace=trace) as module:
        fire(module.Sample, Note("one"))
        with raises((impl.DeploymentException, impl.ResolutionException), "with two Note beans"):
            fire(module.Sample, Note("one"), Note("two"))
    trace.expect(call("start", note=Note("one")))


@check(
    "SCO-06",
    source={
        "string": _takes_a_note('"Memo"', footer="Memo = Note"),
        "postponed": _takes_a_note("Memo", "from __future__ import annotations", "Memo = Note"),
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
        Memo = Note

        class Base:
            def __init__(self, note: "Memo") -> None:
                self.note = note
    """
    source = """
        # Base, from a module where Memo is Note, has __init__(self, note: "Memo").
        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping) -> None:
                trace(note=self.note)
    """
    with program(base) as library, program(source, trace=trace, Base=library.Base) as module:
        fire(module.Sample, Note("bean"))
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
            log: list = field(default_factory=list)
            receipt: Receipt | None = field(default=None, init=False)
            @impl.trigger
            def start(self, event: Ping) -> None:
                reply = self.llm.query("Hi")
                trace(fields=[self.clerk.note, reply, self.limit, list(self.log), self.receipt])
                self.log.append("used")
    """
    with program(source, trace=trace) as module:
        components = module.Sample, module.Clerk, Note("bean"), Receipt("bean")
        with deployed(*components, model=RecordingModel("Hello")) as runtime:
            runtime.fire(Ping())
            runtime.fire(Ping())
    each_time = call("start", fields=[Note("bean"), "Hello", 3, [], None])
    trace.expect(each_time, each_time)
