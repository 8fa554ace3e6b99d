"""Histories when workflows, or the queries of one workflow, overlap."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import FACADE, Effect, Parameter, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import agent, outcome, pings, trigger, workflow
from agentic_tck._checking.cases import case
from agentic_tck._checking.echoing import EchoingModel, echo, expect_no_mention
from agentic_tck._checking.oddities import odd
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import (
    Meeting,
    Request,
    check,
    current_scene,
    deployed,
    expect,
    fire,
    impl,
    in_parallel,
)
from agentic_tck._checking.waiting import waited

PAIR = ["otter", "heron"]
CROWD = [f"otter {number:02}" for number in range(sizes.WORKFLOWS)]
ASK, MEET = Effect("query"), Effect("meet")


def fire_at_once(agent: type, model: EchoingModel, labels: list[str]) -> None:
    with deployed(agent, model=model) as runtime:
        in_parallel(*(partial(runtime.fire, Ping(label)) for label in labels))
    expect_each_on_its_own(model, labels)


def expect_each_on_its_own(model: EchoingModel, labels: list[str]) -> None:
    for label in labels:
        model.expect_history(f"{label} one")
        model.expect_history(f"{label} one", f"{label} two")


def slow_echo(inside: Meeting, request: Request) -> str:
    inside.linger()
    return echo(request)


@case(
    "CONV-03",
    scope={"workflow_scoped": "workflow", "application_scoped": "application"},
    way={
        "parameter": ASK,
        "constructor": Effect("query", via="field"),
        "runtime": Effect("query", via="runtime"),
    },
)
def history_leak_concurrent(scope: Scope, way: Effect) -> list[WorkflowCase]:
    needs = (Parameter(FACADE),) * (way.via == "field")
    events = pings(*PAIR, "badger")
    return [
        workflow(agent(start, outcome(way), scope=scope, needs=needs), *events, overlap=True)
        for start in (trigger(way, MEET), trigger(MEET, way))
    ]


@check("CONV-03")
def workflows_inside_the_model_at_once_stay_apart() -> None:
    model = EchoingModel()
    model.reply = partial(slow_echo, Meeting(len(CROWD)))

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            runtime.llm.query(f"{event.label} one")

        @impl.outcome
        def finish(self, event: Ping) -> None:
            runtime.llm.query(f"{event.label} two")

    with deployed(Sample, model=model) as runtime:
        in_parallel(*(partial(runtime.fire, Ping(label)) for label in CROWD))
    expect_each_on_its_own(model, CROWD)


@check("CONV-03", way=["parameter", "runtime"])
def whole_workflow_passes_in_the_middle_of_another(way: str) -> None:
    model, both = EchoingModel(), Meeting(2)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            chosen = llm if way == "parameter" else runtime.llm
            chosen.query(f"{event.label} one")
            if event.label == "heron":
                both.wait()  # the otters' workflows start here
                both.wait()  # and have ended here
            chosen.query(f"{event.label} two")

    def pass_by() -> None:
        both.wait()
        for label in passing:
            runtime.fire(Ping(label))
        both.wait()

    passing = CROWD[1:]
    with deployed(Sample, model=model) as runtime:
        in_parallel(partial(runtime.fire, Ping("heron")), pass_by)
    expect_each_on_its_own(model, ["heron", *passing])


@check("CONV-03")
def workflows_for_one_event_object_stay_apart() -> None:
    model, both, labels = EchoingModel(), Meeting(2), list[str]()

    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            label = labels.pop()
            llm.query(f"{label} one")
            both.wait()
            llm.query(f"{label} two")

    # Nor can they be told apart by comparing their agents.
    for cls in (odd(Sample, "equal"), Sample):
        labels += PAIR
        with deployed(impl.agent(cls), model=model) as runtime:
            in_parallel(*[partial(runtime.fire, Ping())] * 2)
        expect_each_on_its_own(model, PAIR)


@check("CONV-03")
def workflows_of_two_runtimes_stay_apart() -> None:
    """They share a class and a model, and one runtime closes in the middle of the other's work."""
    model, both = EchoingModel(), Meeting(2)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query(f"{event.label} one")
            both.wait()
            if event.label == "heron":
                both.wait()  # the otter's runtime has closed
            llm.query(f"{event.label} two")

    def run(label: str, runtime: Any) -> None:
        runtime.fire(Ping(label))
        if label == "otter":
            early.close()
            both.wait()

    with ExitStack() as early, deployed(Sample, model=model) as second:
        first = early.enter_context(deployed(Sample, model=model))
        in_parallel(partial(run, "otter", first), partial(run, "heron", second))
    expect_each_on_its_own(model, PAIR)


@case("CONV-04")
def facade_keeps_its_workflow_on_a_new_thread() -> WorkflowCase:
    elsewhere = Effect("query", via="thread")
    return workflow(trigger(ASK, elsewhere), outcome(elsewhere, ASK))


@check("CONV-04")
def facades_keep_their_workflows_on_one_shared_thread() -> None:
    everyone = Meeting(len(CROWD))
    pool = ThreadPoolExecutor(max_workers=1)

    def ask(llm: Any, prompt: str) -> None:
        asking = pool.submit(llm.query, prompt)
        waited(lambda seconds: wait([asking], seconds).done, current_scene().patience)
        asking.result(0)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            ask(llm, f"{event.label} one")
            everyone.wait()
            ask(llm, f"{event.label} two")

    try:
        fire_at_once(Sample, EchoingModel(), CROWD)
    finally:
        pool.shutdown(wait=False)


@check("CONV-04")
def facade_keeps_its_workflow_on_the_thread_of_another() -> None:
    both, facades = Meeting(2), dict[str, Any]()

    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            facades[event.label] = llm
            llm.query(f"{event.label} one")
            both.wait()
            other = "heron" if event.label == "otter" else "otter"
            facades[other].query(f"{other} two")
            both.wait()

    @impl.application_scoped
    class Shared(Sample): ...

    for cls in (Shared, Sample):
        fire_at_once(impl.agent(cls), EchoingModel(), PAIR)


@check("CONV-04")
def queries_at_once_lose_no_exchange() -> None:
    model, replies = EchoingModel(), list[str]()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("heron one")
            model.reply = partial(slow_echo, Meeting(len(CROWD)))
            replies.extend(in_parallel(*(partial(llm.query, prompt) for prompt in CROWD)))
            model.reply = echo
            llm.query("heron two")

    fire(Sample, model=model)
    expect(replies, [f"re: {prompt}" for prompt in CROWD], about="what each thread got")
    for prompt in CROWD:
        model.expect_history("heron one", *model.asked_before(prompt, CROWD), prompt)
    everyone = dict.fromkeys([*model.asked_before("heron two", CROWD), *CROWD])
    model.expect_history("heron one", *everyone, "heron two")


@check("CONV-05")
def facade_is_outside_while_a_workflow_runs_elsewhere() -> None:
    model, both = EchoingModel(), Meeting(2)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("otter one")
            both.wait()  # the queries from outside start here
            both.wait()  # and have ended here
            llm.query("otter two")

    def from_outside() -> None:
        both.wait()
        runtime.llm.query("heron")
        runtime.llm.query("badger")
        both.wait()

    with deployed(Sample, model=model) as runtime:
        in_parallel(partial(runtime.fire, Ping()), from_outside)
    model.expect_history("heron")
    model.expect_history("badger")
    expect_no_mention(model.request_for("otter two"), "heron", "badger")
