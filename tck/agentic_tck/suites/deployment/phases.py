"""Which phases an agent may have: how many of each kind, and in what order."""

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import Trace, check, fire, impl
from agentic_tck.suites._deployment import CIRCUMSTANCES, expect_refused, expect_refused_when, run
from agentic_tck.suites._one_phase import DECORATOR_OF, PHASES

BASES = {"plain-base": "", "agent-base": "@impl.agent"}


@check("DEP-01", instead={"no-phase": "", "action": "@impl.action"})
def no_trigger(instead: str) -> None:
    source = """
        @impl.agent
        class Sample:
            <?>
            def start(self, event: Ping) -> None: trace()
    """
    expect_refused(source, flawed=instead, valid="@impl.trigger", runs="start")


@check("DEP-01")
def an_observer_is_no_trigger() -> None:
    source = """
        @impl.application_scoped
        @impl.agent
        class Sample:
            <?>
            def start(self, event: Ping) -> None: trace()
    """
    expect_refused(source, flawed="@impl.observes", valid="@impl.trigger", runs="start")


@check("DEP-01", base=BASES)
def trigger_removed_by_an_override(base: str) -> None:
    source = f"""
        {base}
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: ...

        @impl.agent
        class Sample(Base):
            <?>
            def start(self, event: Ping) -> None: trace()
    """
    expect_refused(source, flawed="", valid="@impl.trigger", runs="start")


@check("DEP-01", event={"same-event": "Ping", "other-event": "Pong"})
def two_triggers(event: str) -> None:
    source = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()
            <?>
            def restart(self, event: {event}) -> None: trace()
    """
    expect_refused(source, flawed="@impl.trigger", valid="", runs="start")


@check("DEP-01", base=BASES)
def a_trigger_beside_an_inherited_one(base: str) -> None:
    source = f"""
        {base}
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: ...

        @impl.agent
        class Sample(Base):
            @impl.trigger
            def <?>(self, event: Ping) -> None: trace()
    """
    expect_refused(source, flawed="restart", valid="start", runs="start")


@check("DEP-01")
def a_trigger_from_each_of_two_bases() -> None:
    source = """
        class Left:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()

        class Right:
            <?>
            def restart(self, event: Pong) -> None: trace()

        @impl.agent
        class Sample(Left, Right): ...
    """
    expect_refused(source, flawed="@impl.trigger", valid="", runs="start")


@check("DEP-01")
def a_trigger_inherited_along_two_paths_is_one() -> None:
    trace = Trace()

    class Root:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    class Left(Root): ...

    class Right(Root): ...

    @impl.agent
    class Sample(Left, Right): ...

    fire(Sample)
    trace.expect("start")


@check("DEP-01", circumstance=CIRCUMSTANCES)
def no_trigger_however_deployed(circumstance: str) -> None:
    source = """
        @impl.agent
        class Sample:
            <?>
            def start(self, event: Ping) -> None: trace()
    """
    expect_refused_when(circumstance, source, flawed="", valid="@impl.trigger", runs="start")


@check("DEP-02", name={"public": "wrap_up", "private": "_wrap_up"})
def two_outcomes(name: str) -> None:
    source = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @impl.outcome
            def finish(self) -> None: trace()
            <?>
            def {name}(self) -> None: trace()
    """
    expect_refused(source, flawed="@impl.outcome", valid="", runs="finish")


@check("DEP-02", base=BASES)
def an_outcome_beside_an_inherited_one(base: str) -> None:
    source = f"""
        {base}
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @impl.outcome
            def finish(self) -> None: ...

        @impl.agent
        class Sample(Base):
            @impl.outcome
            def <?>(self) -> None: trace()
    """
    expect_refused(source, flawed="wrap_up", valid="finish", runs="finish")


@check("DEP-03", upper=PHASES, lower=PHASES, only=lambda upper, lower: upper != lower)
def two_phase_decorators(upper: str, lower: str) -> None:
    # The method suits either decorator, so that having both is the only reason to refuse it.
    pair = (upper, lower)
    kept = min(pair, key=PHASES.index)
    event = Trouble() if "handler" in pair else Ping()
    parameter = f"event: {type(event).__name__}"
    source = f"""
        @impl.agent
        class Sample:
            {"" if kept == "trigger" else "@impl.trigger"}
            def start(self, {parameter}) -> None: ...
            {DECORATOR_OF[upper] if upper == kept else "<?>"}
            {DECORATOR_OF[lower] if lower == kept else "<?>"}
            def both(self, {parameter}): trace()
    """
    extra = DECORATOR_OF[max(pair, key=PHASES.index)]
    expect_refused(source, flawed=extra, valid="", runs="both", event=event)


@check("DEP-03", between={"interceptor": "@intercepted", "priority": "@impl.priority(1)"})
def two_phase_decorators_set_apart(between: str) -> None:
    source = f"""
        import functools

        def intercepted(method):
            @functools.wraps(method)
            def wrapper(*args, **kwargs): return method(*args, **kwargs)
            return wrapper

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            <?>
            {between}
            @impl.decision
            def both(self): trace()
    """
    expect_refused(source, flawed="@impl.action", valid="", runs="both")


def step(name: str, kind: str, mark: str, number: int) -> str:
    """The source of a step, with `order`, `priority` or no mark at all."""
    decorators = {
        "order": [f"@impl.{kind}(order={number})"],
        "priority": [f"@impl.priority({number})", f"@impl.{kind}"],
        "none": [f"@impl.{kind}"],
    }[mark]
    return "\n    ".join([*decorators, f"def {name}(self) -> bool: trace(); return True"])


def agent_with_steps(*steps: str) -> str:
    """The trigger, outcome and handler carry no order, and must need none."""
    members = [
        "@impl.trigger",
        "def start(self, event: Ping) -> None: ...",
        *steps,
        "@impl.outcome",
        "def finish(self) -> None: ...",
        "@impl.handle_exception",
        "def recover(self, error: Trouble) -> None: ...",
    ]
    return "\n    ".join(["@impl.agent\nclass Sample:", *members])


MARKS = ("order", "priority")
STEPS = ("decision", "action")


@check(
    "DEP-04",
    mark=MARKS,
    marked=STEPS,
    unmarked=STEPS,
    only=lambda mark, marked, unmarked: marked != unmarked,
)
def one_step_of_two_is_ordered(mark: str, marked: str, unmarked: str) -> None:
    expect_refused(
        agent_with_steps(step("first", marked, mark, 1), "<?>"),
        flawed=step("second", unmarked, "none", 2),
        valid=step("second", unmarked, mark, 2),
        runs="first second",
    )


@check("DEP-04", mark=MARKS)
def zero_is_an_order(mark: str) -> None:
    expect_refused(
        agent_with_steps(step("first", "action", mark, 0), "<?>"),
        flawed=step("second", "action", "none", 2),
        valid=step("second", "action", mark, 2),
        runs="first second",
    )


@check("DEP-04", unmarked={"first": 0, "middle": 1, "last": 2})
def one_step_of_three_is_not_ordered(unmarked: int) -> None:
    # The valid twin mixes `order` and `priority`.
    names, marks = ("first", "middle", "last"), ("order", "priority", "order")
    steps = [step(names[place], "action", marks[place], place + 1) for place in range(3)]
    valid, steps[unmarked] = steps[unmarked], "<?>"
    flawed = step(names[unmarked], "action", "none", 0)
    expect_refused(agent_with_steps(*steps), flawed=flawed, valid=valid, runs=" ".join(names))


@check("DEP-04")
def two_marks_on_one_step_do_not_cover_another() -> None:
    doubly_marked = "@impl.priority(1)\n    " + step("first", "action", "order", 1)
    expect_refused(
        agent_with_steps(doubly_marked, "<?>"),
        flawed=step("second", "action", "none", 2),
        valid=step("second", "action", "order", 2),
        runs="first second",
    )


@check("DEP-04", unmarked=("inherited", "own"))
def ordered_on_one_side_of_inheritance(unmarked: str) -> None:
    source = f"""
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @impl.action{"<?>" if unmarked == "inherited" else "(order=1)"}
            def inherited(self) -> None: trace()

        @impl.agent
        class Sample(Base):
            @impl.action{"<?>" if unmarked == "own" else "(order=2)"}
            def own(self) -> None: trace()
    """
    valid = "(order=1)" if unmarked == "inherited" else "(order=2)"
    expect_refused(source, flawed="", valid=valid, runs="inherited own")


@check("DEP-04")
def a_replaced_step_does_not_count() -> None:
    source = """
        class Base:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @impl.action
            def work(self) -> None: ...

        @impl.agent
        class Sample(Base):
            @impl.action(order=1)
            def work(self) -> None: trace()
    """
    run(source).expect("work")
