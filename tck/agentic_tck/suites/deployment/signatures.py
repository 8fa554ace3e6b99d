"""What a phase's parameters and return annotation may be."""

from agentic_tck._checking.samples import Note, OtherTrouble, Ping
from agentic_tck._checking.toolkit import Trace, call, check, deployed, impl, raises
from agentic_tck.suites._deployment import (
    expect_refused,
    expect_refused_when,
    run,
)
from agentic_tck.suites._one_phase import PHASES, POSTPONED, agent_with, first_parameter, joined


@check("DEP-05", parameters={"none": "", "args": "*args, **kwargs"})
def no_event_parameter(parameters: str) -> None:
    source = agent_with("trigger", f"<?>{parameters}")
    expect_refused(source, flawed="", valid="event: Ping, ", runs="subject")


@check(
    "DEP-05",
    service={"facade": "impl.LargeLanguageModel", "events": "impl.Events"},
    spelling={"plain": "{}", "annotated": 'Annotated[{}, "doc"]'},
)
def a_service_as_the_event(service: str, spelling: str) -> None:
    source = agent_with("trigger", f"<?>service: {spelling.format(service)}")
    expect_refused(source, flawed="", valid="event: Ping, ", runs="subject")


@check(
    "DEP-05",
    second={"other-class": "Pong", "same-class": "Ping"},
    optional={"default": "{} = None", "or-none": "{} | None", "optional": "Optional[{}]"},
    only=lambda second, optional: second == "Pong" or "=" in optional,
)
def a_second_event(second: str, optional: str) -> None:
    source = agent_with("trigger", "event: Ping, second: <?>")
    expect_refused(source, flawed=second, valid=optional.format(second), runs="subject")


@check("DEP-05")
def a_second_event_after_the_services() -> None:
    services = "llm: impl.LargeLanguageModel, events: impl.Events"
    source = agent_with("trigger", f"event: Ping, {services}<?>")
    expect_refused(source, flawed=", second: Pong", valid="", runs="subject")


@check("DEP-05", bean={"class": "Ledger", "subclass": "PaperLedger", "instance": "ledger"})
def a_later_parameter_needs_its_bean(bean: str) -> None:
    beans = """
        class Book: ...
        class Ledger(Book): ...
        class PaperLedger(Ledger): ...
        ledger = Ledger()
    """
    source = joined(beans, agent_with("trigger", "event: Ping, ledger: Ledger"))
    expect_refused(source, components="Sample, <?>", flawed="Book", valid=bean, runs="subject")


@check("DEP-05")
def a_bean_of_another_runtime_does_not_count() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, note: Note) -> None:
            trace()

    with deployed(Sample, Note()) as runtime:
        runtime.fire(Ping())
        trace.expect("start")
        with raises(impl.DeploymentException, about="deployed with no Note"), deployed(Sample):
            pass


SILENT_PHASES = ("outcome", "handler")


@check(
    "DEP-06",
    phase=SILENT_PHASES,
    annotation={
        "class": "Note",
        "bool": "bool",
        "or-none": "Note | None",
    },
)
def a_return_annotation(phase: str, annotation: str) -> None:
    source = agent_with(phase, first_parameter(phase), returns="<?>")
    expect_refused(source, flawed=annotation, valid="None", runs="subject")


@check("DEP-06", phase=SILENT_PHASES)
def a_postponed_return_annotation(phase: str) -> None:
    source = joined(POSTPONED, agent_with(phase, first_parameter(phase), returns="<?>"))
    expect_refused(source, flawed="Note", valid="None", runs="subject")


@check(
    "DEP-06",
    phase=SILENT_PHASES,
    annotation={"no-return": "NoReturn", "never": "Never"},
)
def never_returning_is_accepted(phase: str, annotation: str) -> None:
    body = "raise OtherTrouble()"
    source = agent_with(phase, first_parameter(phase), returns=annotation, body=body)
    with raises(OtherTrouble):
        run(source)


@check("DEP-06", phase=PHASES)
def no_return_annotation_is_accepted(phase: str) -> None:
    run(agent_with(phase, first_parameter(phase))).expect("subject")


@check("DEP-07", parameters={"none": "", "args": "*args, **kwargs"})
def no_exception_parameter(parameters: str) -> None:
    source = agent_with("handler", f"<?>{parameters}")
    expect_refused(source, flawed="", valid="error: Trouble, ", runs="subject")


@check(
    "DEP-07",
    annotation={
        "plain-class": "Note",
        "object": "object",
        "list": "list[Trouble]",
        "union-ending-badly": "Trouble | Note",
        "union-starting-badly": "Note | Trouble",
    },
)
def not_an_exception_class(annotation: str) -> None:
    source = agent_with("handler", "error: <?>")
    expect_refused(source, flawed=annotation, valid="Trouble", runs="subject")


@check("DEP-07", spelling={"string": '"<?>"', "annotated": 'Annotated[<?>, "doc"]'})
def not_an_exception_class_however_spelled(spelling: str) -> None:
    source = agent_with("handler", f"error: {spelling}")
    expect_refused(source, flawed="Note", valid="Exception", runs="subject")


@check("DEP-07")
def a_default_is_no_exception_class() -> None:
    source = agent_with("handler", "error<?>")
    expect_refused(source, flawed="=Trouble()", valid=": Trouble", runs="subject")


@check("DEP-07")
def the_exception_in_second_place() -> None:
    expect_refused(
        agent_with("handler", "<?>"),
        flawed="event: Ping, error: Trouble",
        valid="error: Trouble, event: Ping",
        runs="subject",
    )


@check("DEP-07")
def one_handler_of_three_is_flawed() -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: raise Trouble()
            @impl.handle_exception
            def first(self, error: OtherTrouble) -> None: ...
            @impl.handle_exception
            def second(self, error: <?>) -> None: trace()
            @impl.handle_exception
            def third(self, error: DeepTrouble) -> None: ...
    """
    expect_refused(source, flawed="Note", valid="Trouble", runs="second")


@check("DEP-11", phase=PHASES)
def no_annotation_and_no_default(phase: str) -> None:
    source = agent_with(phase, f"{first_parameter(phase)}, extra<?>")
    expect_refused(source, flawed="", valid="=None", runs="subject")


@check("DEP-11", phase=("trigger", "action"))
def a_name_is_no_annotation(phase: str) -> None:
    expect_refused(agent_with(phase, "event<?>"), flawed="", valid=": Ping", runs="subject")


@check("DEP-11")
def a_keyword_only_parameter_with_no_annotation() -> None:
    # The twin does without it, since resolving keyword-only parameters is a SHOULD.
    source = agent_with("action", "event: Ping<?>")
    expect_refused(source, flawed=", *, extra", valid="", runs="subject")


@check("DEP-11", phase=PHASES)
def an_undefined_name(phase: str) -> None:
    parameters = 'error: Trouble, event: "<?>"' if phase == "handler" else 'event: "<?>"'
    expect_refused(agent_with(phase, parameters), flawed="Missing", valid="Ping", runs="subject")


@check(
    "DEP-11",
    annotation={
        "with-a-default": '"<?>" = None',
        "inside-optional": 'Optional["<?>"]',
    },
)
def an_undefined_name_however_spelled(annotation: str) -> None:
    source = agent_with("action", f"event: {annotation}")
    expect_refused(source, flawed="Missing", valid="Ping", runs="subject")


@check("DEP-11")
def an_undefined_attribute() -> None:
    source = joined("import decimal", agent_with("action", 'amount: "decimal.<?>" = None'))
    expect_refused(source, flawed="Missing", valid="Decimal", runs="subject")


@check("DEP-11")
def a_name_for_type_checkers_only() -> None:
    imports = """
        if <?>typing.TYPE_CHECKING:
            from decimal import Decimal
    """
    source = joined(POSTPONED, imports, agent_with("action", "amount: Decimal | None"))
    expect_refused(source, flawed="", valid="not ", runs="subject")


@check("DEP-11", circumstance=("inherited", "second-attempt"))
def an_undefined_name_however_deployed(circumstance: str) -> None:
    source = agent_with("action", 'event: "<?>"')
    expect_refused_when(circumstance, source, flawed="Missing", valid="Ping", runs="subject")


@check("DEP-11")
def other_methods_need_no_annotations() -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()
            def assist(self, bare, unknown: "Missing"): ...
    """
    run(source).expect("start")


@check("DEP-11", phase=PHASES)
def args_and_kwargs_are_ignored(phase: str) -> None:
    parameters = f"{first_parameter(phase)}, *args, **kwargs"
    trace = run(agent_with(phase, parameters, body="trace(args=args, kwargs=kwargs)"))
    trace.expect(call("subject", args=(), kwargs={}))


@check("DEP-11", annotation={"with-a-source": "Ping", "with-no-source": "Pong"})
def annotated_args_and_kwargs_are_ignored(annotation: str) -> None:
    parameters = f"*args: {annotation}, **kwargs: {annotation}"
    trace = run(agent_with("action", parameters, body="trace(args=args, kwargs=kwargs)"))
    trace.expect(call("subject", args=(), kwargs={}))


@check("DEP-14", spelling={"plain": "<?>", "string": '"<?>"'})
def two_handlers_for_one_class(spelling: str) -> None:
    source = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: raise Trouble()
            @impl.handle_exception
            def first(self, error: Trouble) -> None: trace()
            @impl.handle_exception
            def between(self, error: OtherTrouble) -> None: trace()
            @impl.handle_exception
            def last(self, error: {spelling}, event: Ping) -> None: trace()
    """
    expect_refused(source, flawed="Trouble", valid="DeepTrouble", runs="first")


@check("DEP-14")
def a_handler_beside_an_inherited_one() -> None:
    source = """
        class Base:
            @impl.handle_exception
            def recover(self, error: Trouble) -> None: ...

        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping) -> None: raise Trouble()
            @impl.handle_exception
            def <?>(self, error: Trouble) -> None: trace()
    """
    expect_refused(source, flawed="retry", valid="recover", runs="recover")


@check("DEP-14", spelling={"plain": "<?>", "string": '"<?>"'})
def a_decision_that_returns_none(spelling: str) -> None:
    source = agent_with("decision", "event: Ping", returns=spelling)
    expect_refused(source, flawed="None", valid="bool | None", runs="subject")
