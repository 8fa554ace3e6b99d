"""Which handler gets a failure, and with which arguments."""

from itertools import combinations, permutations

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import (
    Bean,
    Class,
    Effect,
    Event,
    Kind,
    Object,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    agent,
    asking,
    decision,
    handler,
    having,
    making,
    optional,
    outcome,
    phase,
    pings,
    producing,
    raising,
    reaching,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import Cases, case
from agentic_tck._checking.toolkit import check, expect, show
from agentic_tck._drivers.python.workflows import observe, source_of
from agentic_tck.suites.handlers._failing import (
    ACTION,
    AWKWARD_ERRORS,
    EVERY_PHASE,
    ONE_OF_EACH_KIND,
    failing_at,
    up_to,
)

_DEEP_FIRST = Class("DeepFirst", ("DeepTrouble", "OtherTrouble"))
_OTHER_FIRST = Class("OtherFirst", ("OtherTrouble", "DeepTrouble"))
_THREE_ERRORS = "KeyError", "IndexError", "ZeroDivisionError"


def _every_order(*classes: str) -> dict[str, list[Phase]]:
    return {"-".join(order): _handlers(*order) for order in permutations(classes)}


def _handlers(*classes: str) -> list[Phase]:
    return [handler(cls, name=f"on_{cls}") for cls in classes]


def _failures(*classes: str) -> list[Phase]:
    return [action(raising(cls), name=f"step_{at}") for at, cls in enumerate(classes)]


@case(
    "EXC-01",
    place=ONE_OF_EACH_KIND,
    handled={"own-class": "DeepTrouble", "base-class": "Trouble", "catch-all": "Exception"},
    only=lambda place, handled: place == ACTION or handled == "Trouble",
)
def a_matching_handler_gets_the_very_exception(place: int, handled: str) -> WorkflowCase:
    return workflow(*up_to(place, raising("DeepTrouble")), handler(handled))


@case("EXC-01", error=AWKWARD_ERRORS)
def no_class_of_exception_is_special(error: str) -> WorkflowCase:
    return reaching(action(raising(error)), handler(error))


@case("EXC-01", place={"first": 0, "between": 2})
def a_handler_may_stand_anywhere_in_the_class(place: int) -> WorkflowCase:
    phases = up_to(ACTION)
    return workflow(*phases[:place], handler(), *phases[place:])


@case("EXC-01", needs="events")
def a_handler_serves_only_its_own_agent() -> WorkflowCase:
    bystander = agent(trigger(name="watch"), handler(name="interfere"), name="Bystander")
    return workflow(bystander, trigger(raising()), handler("Exception"))


@case("EXC-01", needs="events", kind=KINDS)
def a_workflow_that_any_phase_fired_has_its_handlers(kind: Kind) -> WorkflowCase:
    phases = trigger(name="begin"), action(raising(), name="slip"), handler(name="mend")
    inner = agent(*phases, name="Inner", event="Pong")
    return reaching(asking(kind, Effect("fire", "Pong")), inner, *pings("go"))


@case("EXC-01")
def the_exception_is_dispatched_and_not_its_cause() -> WorkflowCase:
    return reaching(action(raising(cause="OtherTrouble")), *_handlers("OtherTrouble", "Trouble"))


@case("EXC-02", handlers=_every_order("Exception", "LookupError", "KeyError"))
def handler_specificity(handlers: list[Phase]) -> WorkflowCase:
    return reaching(*_failures(*_THREE_ERRORS), *handlers)


@case("EXC-02", handlers=_every_order("Exception", "Trouble", "OtherTrouble"))
def the_mro_decides_between_several_bases(handlers: list[Phase]) -> WorkflowCase:
    # In the first class, Trouble is further up than OtherTrouble and still earlier in the MRO.
    return reaching(*_failures("DeepFirst", "OtherFirst"), *handlers, _DEEP_FIRST, _OTHER_FIRST)


@case("EXC-02", handlers=_every_order("DeepTrouble", "OtherTrouble"))
def the_mro_decides_not_the_depth_of_the_class(handlers: list[Phase]) -> WorkflowCase:
    return workflow(trigger(raising("OtherFirst")), *handlers, _OTHER_FIRST)


@case("EXC-02", place=ONE_OF_EACH_KIND)
def the_nearest_handler_serves_every_phase(place: int) -> WorkflowCase:
    # The right one is neither first nor last, by declaration or by name.
    handlers = _handlers("Exception", "LookupError", "OtherTrouble", "KeyError")
    return workflow(*up_to(place, raising("IndexError")), *handlers)


@case("EXC-02", needs="lifecycle")
def an_inherited_handler_competes_like_any_other() -> WorkflowCase:
    base = agent(*_handlers("DeepTrouble", "Exception"), name="Base", is_agent=False)
    phases = trigger(raising("DeepTrouble")), action(raising()), handler()
    return workflow(base, agent(*phases, bases=("Base",)))


@case("EXC-02")
def exceptions_of_one_name_are_told_apart() -> WorkflowCase:
    namesake = Class("Namesake", ("Exception",), shown_as="Trouble")
    return reaching(*_failures("Trouble", "Namesake"), *_handlers("Trouble", "Exception"), namesake)


@case("EXC-08", place=EVERY_PHASE)
def a_handler_sees_the_state_as_it_stood(place: int) -> WorkflowCase:
    *earlier, failing = up_to(place)
    recover = handler("Trouble", "Note" if earlier else optional("Note"))
    return workflow(*(having(it, making("Note")) for it in earlier), failing, recover)


@case("EXC-08", place=ONE_OF_EACH_KIND)
def a_handler_has_every_other_source_whichever_phase_failed(place: int) -> WorkflowCase:
    parts = "Receipt", "Ping", Parameter("Note", has_default=True), Effect("query")
    return workflow(*up_to(place), handler("Trouble", *parts), Bean("Receipt"))


@case("EXC-08", kind=["decision", "action"])
def a_failed_step_takes_nothing_from_the_state(kind: Kind) -> WorkflowCase:
    revise = phase(kind, "revise", "Note", raising(), returns=Parameter("Note"))
    steps = revise, action(making("UrgentNote")), outcome(raising())
    return workflow(producing("trigger"), *steps, handler("Trouble", "Note"))


@case("EXC-08")
def a_handler_that_does_not_run_needs_no_arguments() -> WorkflowCase:
    return workflow(trigger(raising()), handler("OtherTrouble", "Note", name="idle"), handler())


@case("EXC-09", label={"distinct": None, "same-object": "kept"})
def one_handler_serves_a_failure_in_every_phase(label: str | None) -> WorkflowCase:
    phases = [make(raising(label=label)) for make in (trigger, decision, action, outcome)]
    return workflow(*phases, handler(), objects=(Object("Trouble", label),) if label else ())


@case("EXC-09")
def there_is_no_limit_to_the_failures_of_a_workflow() -> WorkflowCase:
    return reaching(*_failures(*["Trouble"] * 12), handler())


@case("EXC-09")
def with_no_failure_no_handler_runs() -> WorkflowCase:
    return workflow(*failing_at(ACTION, making("Trouble")), *_handlers("Trouble", "Exception"))


@case("EXC-02")
def the_nearest_handler_runs_after_a_wider_one_has() -> list[WorkflowCase]:
    handlers, wider = _handlers("KeyError", "Exception"), ("IndexError", "LookupError", "Exception")
    return [reaching(action(raising(it)), outcome(raising("KeyError")), *handlers) for it in wider]


@case("EXC-02")
def no_related_failure_sways_the_choice() -> Cases:
    deepest, both = Class("Deepest", ("DeepTrouble",)), Class("Both", ("OtherTrouble", "Deepest"))
    pairs = permutations(["Trouble", "DeepTrouble", "Deepest", "Both", "Exception"], 2)
    handlers = _handlers("Exception", "DeepTrouble", "OtherTrouble")
    return [reaching(*_failures(*it, it[0]), *handlers, deepest, both) for it in pairs]


@case("EXC-01")
def an_exception_may_have_been_a_value_before() -> Cases:
    fail, kept = action(raising(label="kept")), (Object("Trouble", "kept"),)
    earlier = Event("Trouble", "kept"), Bean("Trouble", label="kept")
    return [
        workflow(trigger(), fail, handler(), earlier[0], event="Trouble", objects=kept),
        workflow(trigger(), fail, handler(), earlier[1], objects=kept),
        workflow(trigger(making("Trouble", label="kept")), fail, handler(), objects=kept),
    ]


@check("EXC-09")
def earlier_failure_does_not_sway_the_choice() -> None:
    """Which of two matching handlers runs is EXC-02, so a failure on its own is the measure."""

    def last_handler(case: WorkflowCase) -> list[str]:
        show(source_of(case))
        return [it.name for it in observe(case).records if it.name.startswith("on_")][-1:]

    alone = last_handler(
        reaching(outcome(raising("KeyError")), *_handlers("KeyError", "Exception"))
    )
    for second in the_nearest_handler_runs_after_a_wider_one_has():
        expect(last_handler(second), alone, "the handler of the second failure")


@case("EXC-09")
def each_workflow_dispatches_its_own_failure_or_none() -> WorkflowCase:
    errors = {"first": "IndexError", "third": "KeyError", "fourth": "IndexError"}
    finish = outcome(*(raising(error, when=label) for label, error in errors.items()))
    shared = agent(trigger(), finish, *_handlers("KeyError", "IndexError"), scope="application")
    return workflow(shared, *pings("first", "second", "third", "fourth", "fifth"))


def _dispatched(error: str, phases: list[Phase]) -> Cases:
    """To its own handler, else to a catch-all, else out of `fire`."""
    choices = [error, "Exception"], ["Exception"], ["Trouble"]
    return [workflow(*phases, *_handlers(*classes)) for classes in choices]


@case(
    "EXC-10",
    failure={
        "model-fails": (Effect("failed-query"), "LLMException"),
        "query-refused": (Effect("miscounted-query"), "ValueError"),
    },
    place=ONE_OF_EACH_KIND,
)
def a_failed_query_is_dispatched_like_any_other(failure: tuple[Effect, str], place: int) -> Cases:
    return _dispatched(failure[1], failing_at(place, failure[0]))


@case("EXC-10", place={it: EVERY_PHASE[it] for it in ("action", "last-action", "outcome")})
def an_unresolved_parameter_is_dispatched_like_any_other(place: int) -> Cases:
    return _dispatched("ResolutionException", failing_at(place, "Note"))


@case("EXC-10")
def an_unresolved_parameter_of_a_decision_goes_to_a_handler() -> WorkflowCase:
    # Nothing follows the decision: what would happen to it is the business of EXC-14.
    return reaching(decision("Note"), handler("ResolutionException"))


@case("EXC-12", written={"bar": "", "union": "Union[Trouble, KeyError]"})
def a_union_handles_both_classes_and_no_other(written: str) -> Cases:
    recover = handler(first=Parameter("Trouble", also=("KeyError",), written=written))
    errors = "Trouble", "DeepTrouble", "KeyError", "OtherTrouble"
    return [reaching(action(raising(it)), recover, assumes=("EXC-12",)) for it in errors]


@case(
    "EXC-12",
    union={"narrow-first": ("KeyError", "Exception"), "wide-first": ("Exception", "KeyError")},
    place={"declared-first": 0, "declared-last": 1},
)
def each_class_of_a_union_has_its_own_place(union: tuple[str, str], place: int) -> WorkflowCase:
    handlers = _handlers("LookupError")
    handlers.insert(place, handler(union[0], first=Parameter(union[0], also=union[1:])))
    return reaching(*_failures(*_THREE_ERRORS), *handlers, assumes=("EXC-12",))


@case("EXC-12")
def only_the_classes_that_match_give_a_union_its_place() -> Cases:
    classes = "IndexError", "Exception", "KeyError", "LookupError"
    cases = []
    for union in *combinations(classes, 2), *combinations(classes, 3):
        rest = tuple(it for it in classes if it not in union)
        for groups in dict.fromkeys([(*zip(rest), union), (union, rest)]):
            firsts = (Parameter(it[0], also=it[1:]) for it in groups)
            handlers = (handler(it.type, first=it, name=f"on_{it.type}") for it in firsts)
            cases.append(reaching(*_failures(*classes), *handlers, assumes=("EXC-12",)))
    return cases


@case("EXC-12")
def a_union_of_many_classes() -> WorkflowCase:
    others = [Class(f"Other{number}", ("Exception",)) for number in range(sizes.CLASSES - 1)]
    first, *rest = (it.name for it in others)
    recover = handler(first, first=Parameter(first, also=(*rest, "Trouble")))
    return workflow(trigger(raising()), recover, *others, assumes=("EXC-12",))
