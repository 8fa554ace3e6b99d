"""Histories when workflows, or the queries of one workflow, overlap."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import (
    Meeting,
    RecordingModel,
    Request,
    check,
    current_scene,
    deployed,
    expect,
    fire,
    impl,
    in_parallel,
)
from agentic_tck.suites._history import (
    echo,
    echoed,
    expect_echoes,
    expect_history,
    expect_no_mention,
    request_for,
)

ANIMALS = ["otter", "heron", "badger", "stoat", "marten", "plover", "gecko", "walrus"]


def fire_at_once(runtime: Any, labels: list[str]) -> None:
    in_parallel(*(partial(runtime.fire, Ping(label)) for label in labels))


def expect_each_on_its_own(model: RecordingModel, labels: list[str]) -> None:
    for label in labels:
        others = [other for other in labels if other != label]
        for prompt in (f"{label} one", f"{label} two"):
            expect_no_mention(request_for(model, prompt), *others)
        expect_echoes(model, f"{label} one", f"{label} two")


@check(
    "CONV-03",
    scope=["workflow_scoped", "application_scoped"],
    way=["parameter", "constructor", "runtime"],
)
def history_leak_concurrent(scope: str, way: str) -> None:
    model, everyone = RecordingModel(echo), Meeting(len(ANIMALS))

    @impl.agent
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            chosen = {"parameter": llm, "constructor": self.llm, "runtime": runtime.llm}[way]
            everyone.wait()
            chosen.query(f"{event.label} one")
            everyone.wait()
            chosen.query(f"{event.label} two")

    with deployed(getattr(impl, scope)(Sample), model=model) as runtime:
        fire_at_once(runtime, ANIMALS)
    expect_each_on_its_own(model, ANIMALS)


@check("CONV-03")
def workflows_inside_the_model_at_once_stay_apart() -> None:
    both = Meeting(2)

    def slow_echo(request: Request) -> str:
        both.linger()
        return echo(request)

    model = RecordingModel(slow_echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            runtime.llm.query(f"{event.label} one")

        @impl.outcome
        def finish(self, event: Ping) -> None:
            runtime.llm.query(f"{event.label} two")

    with deployed(Sample, model=model) as runtime:
        fire_at_once(runtime, ["otter", "heron"])
    expect_each_on_its_own(model, ["otter", "heron"])


@check("CONV-03", way=["parameter", "runtime"])
def whole_workflow_passes_in_the_middle_of_another(way: str) -> None:
    model, both = RecordingModel(echo), Meeting(2)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            chosen = llm if way == "parameter" else runtime.llm
            chosen.query(f"{event.label} one")
            if event.label == "otter":
                both.wait()  # the heron's workflow starts here
                both.wait()  # and has ended here
            chosen.query(f"{event.label} two")

    def pass_by() -> None:
        both.wait()
        runtime.fire(Ping("heron"))
        both.wait()

    with deployed(Sample, model=model) as runtime:
        in_parallel(partial(runtime.fire, Ping("otter")), pass_by)
    expect_each_on_its_own(model, ["otter", "heron"])


@check("CONV-03")
def workflows_for_one_event_object_stay_apart() -> None:
    model, both = RecordingModel(echo), Meeting(2)
    labels = ["otter", "heron"]

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            label = labels.pop()
            llm.query(f"{label} one")
            both.wait()
            llm.query(f"{label} two")

    with deployed(Sample, model=model) as runtime:
        in_parallel(*[partial(runtime.fire, Ping())] * 2)
    expect_each_on_its_own(model, ["otter", "heron"])


@check("CONV-04")
def facade_keeps_its_workflow_on_a_new_thread() -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("before")
            in_parallel(lambda: llm.query("on a thread"))

        @impl.outcome
        def finish(self, llm: impl.LargeLanguageModel) -> None:
            in_parallel(lambda: llm.query("on another thread"))
            llm.query("after")

    fire(Sample, model=model)
    expect_echoes(model, "before", "on a thread")
    expect_echoes(model, "before", "on a thread", "on another thread", "after")


@check("CONV-04")
def facades_keep_their_workflows_on_one_shared_thread() -> None:
    model, both = RecordingModel(echo), Meeting(2)
    pool, patience = ThreadPoolExecutor(max_workers=1), current_scene().patience

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            pool.submit(llm.query, f"{event.label} one").result(patience)
            both.wait()
            pool.submit(llm.query, f"{event.label} two").result(patience)

    try:
        with deployed(Sample, model=model) as runtime:
            fire_at_once(runtime, ["otter", "heron"])
    finally:
        pool.shutdown(wait=False)
    expect_each_on_its_own(model, ["otter", "heron"])


@check("CONV-04")
def facade_keeps_its_workflow_on_the_thread_of_another() -> None:
    model, both = RecordingModel(echo), Meeting(2)
    facades: dict[str, Any] = {}

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            facades[event.label] = llm
            llm.query(f"{event.label} one")
            both.wait()
            other = "heron" if event.label == "otter" else "otter"
            facades[other].query(f"{other} two")
            both.wait()

    with deployed(Sample, model=model) as runtime:
        fire_at_once(runtime, ["otter", "heron"])
    expect_each_on_its_own(model, ["otter", "heron"])


@check("CONV-04")
def queries_at_once_lose_no_exchange() -> None:
    animals = ANIMALS[:4]
    model, everyone = RecordingModel(echo), Meeting(len(animals))
    replies: list[str] = []

    def slow_echo(request: Request) -> str:
        everyone.linger()
        return echo(request)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            model.reply = slow_echo
            replies.extend(in_parallel(*(partial(llm.query, animal) for animal in animals)))
            model.reply = echo
            llm.query("after")

    fire(Sample, model=model)
    expect(replies, [f"re: {animal}" for animal in animals], about="what each thread got")
    for prompt in ("after", *animals):
        request = request_for(model, prompt)
        # The order among the threads is free, so it is taken from the request.
        asked = [content for role, content in request[:-1] if role == "user"]
        earlier = [animal for text in asked for animal in animals if text.startswith(animal)]
        if prompt == "after":
            earlier += [animal for animal in animals if animal not in earlier]
        expect_history(request, echoed(*dict.fromkeys(earlier), prompt))


@check("CONV-05")
def facade_is_outside_while_a_workflow_runs_elsewhere() -> None:
    model, both = RecordingModel(echo), Meeting(2)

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
    expect_no_mention(request_for(model, "heron"), "otter")
    expect_no_mention(request_for(model, "badger"), "otter", "heron")
    expect_no_mention(request_for(model, "otter two"), "heron", "badger")
