"""What happens while the model is busy with a query. An engine may make the others wait."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from threading import Event
from typing import Any

from agentic_tck._checking.echoing import EchoingModel, echo, expect_exchanges, expect_no_mention
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.threads import wait_for
from agentic_tck._checking.toolkit import (
    Meeting,
    RecordingModel,
    Request,
    check,
    current_scene,
    deployed,
    expect,
    impl,
    in_parallel,
)

ENDINGS = "answered", "failed", "unreadable"
HOLD_SECONDS = 0.2
"""It runs out only where an engine makes the others wait."""


def ask(llm: Any, prompt: str, ending: str) -> None:
    if ending == "answered":
        expect(llm.query(f"{prompt} answered"), f"re: {prompt} answered")
        return
    with suppress(impl.LLMException):
        llm.query(f"{prompt} {ending}", result_type=int)


class SlowModel(EchoingModel):
    """It holds a query about the sloth from `begin` until `end`, or for a moment."""

    def __init__(self) -> None:
        super().__init__()
        self.reply, self._entered, self._release = self._reply, Event(), Event()
        self._pool = ThreadPoolExecutor(1)

    def _reply(self, request: Request) -> str:
        prompt = next(text for role, text in reversed(request) if role == "user")
        if prompt.startswith("sloth") and not self._entered.is_set():
            self._entered.set()
            self._release.wait(HOLD_SECONDS)
        if "failed" in prompt:
            raise Trouble
        return echo(request) if "answered" in prompt else "Several."

    def begin(self, llm: Any, ending: str) -> None:
        self._slow = self._pool.submit(ask, llm, "sloth", ending)
        self._pool.shutdown(wait=False)
        self._slow.add_done_callback(lambda _: self._entered.set())
        wait_for(self._entered, "the query reaches the model")

    def end(self) -> BaseException | None:
        self._release.set()
        return self._slow.exception(current_scene().patience)


@contextmanager
def running(body: Callable[[str, Any], object], model: object) -> Iterator[Any]:
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            body(event.label, llm)

    with deployed(Sample, model=model) as runtime:
        yield runtime


def request_after_overtaking(slow: str, quick: str) -> Request:
    model = SlowModel()

    def body(label: str, llm: Any) -> None:
        ask(llm, "heron", "answered")
        model.begin(llm, slow)
        ask(llm, "swift", quick)
        if failure := model.end():
            raise failure
        ask(llm, "stoat", "answered")

    with running(body, model) as runtime:
        runtime.fire(Ping())
    return model.request_for("stoat answered")


@check("CONV-04", slow=ENDINGS, quick=ENDINGS, only=lambda slow, quick: "answered" in (slow, quick))
def query_that_overtakes_another_loses_nothing(slow: str, quick: str) -> None:
    asked = "heron answered", f"sloth {slow}", f"swift {quick}"
    expect_exchanges(
        request_after_overtaking(slow, quick), *(it for it in asked if "answered" in it)
    )


@check("CONV-08", ending=ENDINGS[1:])
def failed_query_leaves_nothing_though_another_overlaps_it(ending: str) -> None:
    expect_no_mention(request_after_overtaking(ending, "answered"), "sloth")
    expect_no_mention(request_after_overtaking("answered", ending), "swift")


def outlived(slow: str, then: Callable[[SlowModel, Any, Any], None]) -> None:
    """The otter's workflow ends in the middle of its query."""
    model, kept = SlowModel(), list[Any]()

    def body(label: str, llm: Any) -> None:
        ask(llm, label, "answered")
        if kept:
            model.end()
            ask(llm, "stoat", "answered")
        else:
            kept.append(llm)
            model.begin(llm, slow)

    with running(body, model) as runtime:
        runtime.fire(Ping("otter"))
        then(model, runtime, kept[0])


@check("CONV-06", slow=ENDINGS)
def late_reply_revives_no_history(slow: str) -> None:
    def then(model: SlowModel, runtime: Any, kept: Any) -> None:
        model.end()
        before = len(model.requests)
        with suppress(Exception):
            kept.query("heron")
        for request in model.requests[before:]:
            expect_no_mention(request, "otter", "sloth")

    outlived(slow, then)


@check("CONV-02", slow=ENDINGS)
def late_reply_stays_out_of_the_next_workflow(slow: str) -> None:
    def then(model: SlowModel, runtime: Any, kept: Any) -> None:
        runtime.fire(Ping("heron"))
        model.expect_history("heron answered", "stoat answered")

    outlived(slow, then)


def expect_own_replies(
    query_twice: Callable[[RecordingModel, Callable[[Any], None]], None],
) -> None:
    """Two ask the same at once, and the model never repeats a reply."""
    both, numbers, replies = Meeting(2), count(), list[str]()

    def reply(request: Request) -> str:
        both.linger()
        return str(next(numbers))

    def pick(llm: Any) -> None:
        replies.extend(llm.query("Pick a number.") for _ in range(2))

    query_twice(RecordingModel(reply), pick)
    expect(len(set(replies)), 4, "the number of different replies")


@check("CONV-03")
def workflows_that_ask_the_same_get_their_own_replies() -> None:
    def query_twice(model: RecordingModel, pick: Callable[[Any], None]) -> None:
        with running(lambda label, llm: pick(llm), model) as runtime:
            in_parallel(*[partial(runtime.fire, Ping())] * 2)

    expect_own_replies(query_twice)


@check("CONV-04")
def threads_that_ask_the_same_get_their_own_replies() -> None:
    def query_twice(model: RecordingModel, pick: Callable[[Any], None]) -> None:
        with running(lambda label, llm: in_parallel(*[partial(pick, llm)] * 2), model) as runtime:
            runtime.fire(Ping())

    expect_own_replies(query_twice)


@check("CONV-05")
def queries_at_once_outside_stay_apart() -> None:
    model = SlowModel()
    with deployed(model=model) as runtime:
        model.begin(runtime.llm, "answered")
        ask(runtime.llm, "swift", "unreadable")
        ask(runtime.llm, "heron", "answered")
        if failure := model.end():
            raise failure
    model.expect_history("heron answered")
