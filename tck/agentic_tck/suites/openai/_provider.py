"""An implementation's `openai_model`, deployed and pointed at a scripted provider."""

import asyncio
import inspect
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile, zip_longest
from typing import Any, TypeVar

from agentic_tck._cases.queries.comparing import transcript
from agentic_tck._cases.queries.history import History
from agentic_tck._cases.queries.model import Turn
from agentic_tck._checking.toolkit import (
    Message,
    Request,
    check,
    current_scene,
    describe,
    expect,
    expect_that,
    fail,
    impl,
    in_parallel,
    raises,
    shortened,
    show,
)
from agentic_tck.suites.openai._provider_answers import REPLY, SUCCESS, Answer, completion
from agentic_tck.suites.openai._provider_server import (
    HOST,
    Arrival,
    Provider,
    serving,
    without_proxies,
)

Body = TypeVar("Body", bound=Callable[..., object])
T = TypeVar("T")

API_KEY = "sk-tck.made+up_0123456789abcdef"
MODEL = "tck-model"
PROMPT = "How many crates?"


@dataclass
class Crate:
    """The result of typed queries: an object, since a client may wrap any other root type."""

    count: int


@dataclass
class Client:
    """Queries through the facade's method `via`, which is `query` or `aquery`."""

    provider: Provider
    runtime: Any
    via: str
    loop: asyncio.Runner
    last_call: str = ""

    def query(self, prompt: str = PROMPT, result_type: Any = str) -> Any:
        options = {} if result_type is str else {"result_type": result_type}
        name = result_type.__name__ if isinstance(result_type, type) else result_type
        typed = f", result_type={name}" if options else ""
        self.last_call = f"llm.{self.via}({shortened(describe(prompt))}{typed})"
        if self.via == "query":
            return self.runtime.llm.query(prompt, **options)
        return self.loop.run(_awaited(lambda: self.runtime.llm.aquery(prompt, **options)))

    def converse(self, *prompts: str) -> None:
        """Ask each prompt in turn, in one workflow."""
        calls = [f"llm.{self.via}({prompt!r})" for prompt in prompts]
        if len(calls) > 5:
            calls[2:-1] = [f"# {len(calls) - 3} more"]
        self.last_call = "\n".join(["# in one workflow", *calls])
        if self.via == "query":
            self.runtime.fire(Interview(prompts))
        else:
            self.loop.run(_awaited(lambda: self.runtime.afire(Interview(prompts))))

    def succeeds(self, result_type: Any = str) -> None:
        """The valid twin of a failure."""
        text, result = (REPLY, REPLY) if result_type is str else ('{"count": 6}', Crate(6))
        self.provider.answers(completion(text))
        expect(self.query(result_type=result_type), result)

    def fails(self, *script: Answer, result_type: Any = str) -> Exception:
        """Expect `LLMException` from a query that the provider answered with this script."""
        self.provider.answers(*script)
        with raises(impl.LLMException) as raised:
            result = self.query(result_type=result_type)
            fail("raises LLMException", f"returns {describe(result)}")
        expect_that(bool(self.provider.arrivals), "a request, then the failure", raised.error)
        error: Exception = raised.error
        return error

    def tries(self, *script: Answer, result_type: Any = str) -> list[Arrival]:
        """The requests of one query. What it raises is for OAI-02."""
        self.provider.answers(*script)
        with suppress(Exception):
            self.query(result_type=result_type)
        return self.provider.arrivals

    def gives_up(self, answer: Answer, *, within: int, result_type: Any = str) -> None:
        """One request more would succeed, which also ends a client that never gives up."""
        # Servers number their errors, and a new text is no new status.
        bodies = (answer.body.replace("wrong", f"wrong {n}") for n in range(within))
        alike = (replace(answer, body=it) for it in bodies)
        made = len(self.tries(*alike, SUCCESS, result_type=result_type))
        expect_that(1 <= made <= within, "1" if within == 1 else f"1 to {within}", made, "requests")


@dataclass
class Interview:
    prompts: Sequence[str]


def _interviewer(via: str) -> type:
    @impl.agent
    class Interviewer:
        @impl.trigger
        def start(self, event: Interview, llm: impl.LargeLanguageModel) -> None:
            for prompt in event.prompts:
                llm.query(prompt)

    if via == "query":
        return Interviewer

    @impl.agent
    class AsyncInterviewer:
        @impl.trigger
        async def start(self, event: Interview, llm: impl.LargeLanguageModel) -> None:
            for prompt in event.prompts:
                await llm.aquery(prompt)

    return AsyncInterviewer


@contextmanager
def connected(
    via: str,
    *,
    path: str = "/v1",
    in_workflow: bool = False,
    beside: Client | None = None,
    **given: object,
) -> Iterator[Client]:
    """A client with a provider of its own, or with that of the one that it is `beside`.

    Unless `given`, it has no retries, and no timeout in reach.
    """
    scene = current_scene()
    timeout = scene.settings.timeout
    options = {"api_key": API_KEY, "model": MODEL, "timeout": timeout, "max_retries": 0} | given
    client = None
    try:
        with (
            without_proxies(),
            nullcontext(beside.provider) if beside else serving(path.removesuffix("/")) as provider,
            closing(asyncio.Runner()) as loop,
        ):
            model = impl.openai_model(base_url=f"http://{HOST}:{provider.port}{path}", **options)
            try:
                agents = [_interviewer(via)] if in_workflow else []
                with closing(impl.deploy(*agents, model=model)) as runtime:
                    yield (client := Client(provider, runtime, via, loop))
            finally:
                _close(model, via, loop)
    except Exception as error:
        story = _story(path, options, client)
        error.add_note(story)  # for `side_by_side`, where several fail at once
        if current_scene() is scene:  # a query that was left waiting can outlive its check
            show(story)
        raise


def _close(model: Any, via: str, loop: asyncio.Runner) -> None:
    for name in ("close",) if via == "query" else ("aclose", "close"):
        with suppress(Exception):  # no rule asks for either method, or says how they behave
            if inspect.isawaitable(closed := getattr(model, name)()):
                loop.run(_awaited(lambda: closed))


async def _awaited(call: Callable[[], Any]) -> Any:
    return await call()


def _story(path: str, options: Mapping[str, object], client: Client | None) -> str:
    shown = "".join(f", {key}={options[key]!r}" for key in ("model", "timeout", "max_retries"))
    lines = [f"openai_model(base_url='http://{HOST}:…{path}', api_key=…{shown})"]
    if client:
        lines.append(client.last_call)
        lines += [f"# answer {n}: {it}" for n, it in enumerate(client.provider.script, 1)]
    return "\n".join(lines)


def json_body(arrival: Arrival) -> dict[str, Any]:
    body = None
    with suppress(ValueError):
        body = json.loads(arrival.request.content.decode())
    if not isinstance(body, dict):
        fail("a JSON object in UTF-8", describe(arrival.request.content), "the request's body")
    return body


def messages_of(arrival: Arrival) -> Request:
    """The protocol also lets content come in parts, and calls a system message `developer`."""
    body = json_body(arrival)
    try:
        return [
            Message("system" if it["role"] == "developer" else it["role"], _text(it["content"]))
            for it in body["messages"]
        ]
    except (KeyError, TypeError):
        fail("`messages`, each with a role and content", describe(body), "the request's body")


def expect_conversation(arrival: Arrival, *texts: str, is_typed: bool = False) -> None:
    """The texts are prompts and replies in turn, up to the new prompt."""
    *earlier, new = (
        Turn("returns", "OAI-01", pieces=(prompt,), reply=reply, is_typed=is_typed)
        for prompt, reply in zip_longest(texts[::2], texts[1::2], fillvalue="")
    )
    history, request = History(earlier), messages_of(arrival)
    if not history.is_in(request, new):
        fail(history.wording(new), transcript(request), "the request, system messages aside")


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def check_both_ways(rule: str, **axis: Mapping[str, Sequence[object]]) -> Callable[[Body], Body]:
    """Check `query` on each labelled list of cases, and `aquery` on them all at once.

    Cases come in lists because an HTTP client can take 50 ms to set up.
    """
    merged = {
        name: {"all": [case for cases in lists.values() for case in cases]}
        for name, lists in axis.items()
    }
    plain = check(rule, needs=None, only=None, via=["query"], **axis)
    awaited = check(rule, needs="async", only=None, via=["aquery"], **merged)
    return lambda body: awaited(plain(body))


def ways() -> list[str]:
    """For a check that waits: a twin with `needs="async"` would wait all over again."""
    return ["query", "aquery"] if "async" in current_scene().settings.suites else ["query"]


def while_quick(cases: Iterable[T]) -> Iterator[T]:
    """For a whole class of statuses: a client that is slow over each must not fail for that."""
    deadline = time.monotonic() + current_scene().patience / 2
    return takewhile(lambda _: time.monotonic() < deadline, cases)


def side_by_side(*cases: Callable[[], None]) -> None:
    """Let cases do their waiting at the same time, and report the first in line that fails."""

    def attempt(case: Callable[[], None]) -> Exception | None:
        try:
            case()
        except Exception as error:
            return error
        return None

    with without_proxies():
        endings = in_parallel(*(partial(attempt, case) for case in cases))
    for error in endings:
        if error is not None:
            for story in getattr(error, "__notes__", [])[-1:]:
                show(story)
            raise error
