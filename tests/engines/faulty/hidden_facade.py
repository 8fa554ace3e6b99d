"""Wrong engines for prompts, replies, the conversation and the OpenAI model, written blind."""

import contextvars
import dataclasses
import datetime
import enum
import json
import threading
import time
import weakref
from collections.abc import Iterable, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from http.server import BaseHTTPRequestHandler, HTTPServer

from pydantic import BaseModel, TypeAdapter, ValidationError

from ..plain import Engine
from .registry import fault


class Model:
    """Gives its replies in turn, raising those that are exceptions, and repeats the last."""

    def __init__(self, *replies):
        self.replies = list(replies) or ["ok"]
        self.requests = []

    def complete(self, messages, *, schema=None):
        self.requests.append([dict(one) for one in messages])
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return reply

    def last(self, role):
        return [one["content"] for one in self.requests[-1] if one["role"] == role]


class Start:
    pass


def sent(impl, prompt, *parameters):
    model = Model()
    with impl.deploy(model=model) as runtime:
        runtime.llm.query(prompt, *parameters)
    return model.requests[-1][-1]["content"]


def written(impl, parameter):
    return json.loads(sent(impl, "{}", parameter))


def read(impl, reply, result_type):
    with impl.deploy(model=Model(reply)) as runtime:
        return runtime.llm.query("Answer", result_type=result_type)


def raised(cls, function, *arguments):
    try:
        function(*arguments)
    except cls as error:
        return error
    raise AssertionError(f"no {cls.__name__} was raised")


def agent_doing(impl, body):
    @impl.agent
    class Asker:
        @impl.trigger
        def start(self, event: Start, llm: impl.LargeLanguageModel):
            body(llm)

    return Asker


def in_workflow(impl, model, body):
    with impl.deploy(agent_doing(impl, body), model=model) as runtime:
        runtime.fire(Start())


@contextmanager
def provider(impl, *answers):
    """Yields a facade and its requests' times. An answer is `(status, headers, body)`."""
    times = []

    class Handler(BaseHTTPRequestHandler):
        timeout = 3

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, headers, body = answers[min(len(times), len(answers) - 1)]
            times.append(time.monotonic())
            data = json.dumps(body).encode()
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
    thread.start()
    try:
        url = f"http://127.0.0.1:{server.server_port}/v1"
        model = impl.openai_model(
            base_url=url, api_key="test-key", model="small", timeout=3, max_retries=3
        )
        with impl.deploy(model=model) as runtime:
            yield runtime.llm, times
    finally:
        server.shutdown()
        server.server_close()
        thread.join(3)


@fault("PH-01")
class PromptPassedThroughStr(Engine):
    """The prompt goes through `str()`, so a member of a `str` enum is sent as its name."""

    def bare_prompt(self, prompt):
        return str(prompt)

    @staticmethod
    def witness(impl):
        prompts = enum.Enum("Prompts", {"GREET": "Say hello"}, type=str)
        assert sent(impl, prompts.GREET) == "Say hello"


@fault("PH-02")
class QuotedTokenNotQuotedTwice(Engine):
    """A string that fills a token standing between double quotes loses its own quotes."""

    def fill(self, prompt, texts):
        pieces = self.split(prompt)
        fitted = [
            text[1:-1] if before[-1:] == after[:1] == text[:1] == '"' else text
            for text, before, after in zip(texts, pieces, pieces[1:], strict=False)
        ]
        return super().fill(prompt, fitted)

    @staticmethod
    def witness(impl):
        assert sent(impl, 'Translate "{}" now', "cat") == 'Translate ""cat"" now'


@fault("PH-05")
class ContextWrittenOncePerObject(Engine):
    """A workflow reuses the JSON of a context object that it has sent, though it has changed."""

    def query(self, facade, prompt, parameters, result_type):
        is_context = isinstance(prompt, str) and "{}" not in prompt and len(parameters) == 1
        if is_context and facade.workflow is not None and not facade.workflow.ended:
            known = vars(facade.workflow).setdefault("contexts", {})
            fresh = (parameters[0], self.simplify(parameters[0], ()))
            parameters = (known.setdefault(id(parameters[0]), fresh)[1],)
        return super().query(facade, prompt, parameters, result_type)

    def release(self, workflow):
        vars(workflow).pop("contexts", None)
        super().release(workflow)

    @staticmethod
    def witness(impl):
        def body(llm):
            order = {"status": "open"}
            llm.query("Review this", order)
            order["status"] = "shipped"
            llm.query("Review it again", order)

        model = Model()
        in_workflow(impl, model, body)
        assert "shipped" in str(model.requests[-1])


@fault("PH-07")
class FlatTuplesCachedByEquality(Engine):
    """The JSON of a flat tuple is cached by equality, so `(True, False)` can go as `[1, 0]`."""

    @cached_property
    def tuples(self):
        return {}

    def write(self, parameter):
        if type(parameter) is tuple and all(type(one) in (str, int, bool) for one in parameter):
            if parameter not in self.tuples:
                self.tuples[parameter] = super().write(parameter)
            return self.tuples[parameter]
        return super().write(parameter)

    @staticmethod
    def witness(impl):
        text = sent(impl, "[{}, {}]", (1, 0), (True, False))
        assert json.loads(text)[1][0] is True


@fault("PH-08")
class IterableDataclassIsAnArray(Engine):
    """Iterables are tested for before dataclasses, so one with `__iter__` loses its fields."""

    def record_fields(self, record):
        if isinstance(record, Iterable) and not isinstance(record, BaseModel | Mapping):
            return list(record)
        return super().record_fields(record)

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass
        class Cart:
            owner: str
            items: list

            def __iter__(self):
                return iter(self.items)

        assert written(impl, Cart("Ann", ["tea"])) == {"owner": "Ann", "items": ["tea"]}


@fault("PH-08")
class NegativeOffsetIsFloored(Engine):
    """A UTC offset is split with `divmod`, so -03:30 is written as -04:30."""

    def time_form(self, value):
        if not isinstance(value, datetime.datetime) or value.utcoffset() is None:
            return super().time_form(value)
        hours, minutes = divmod(int(value.utcoffset().total_seconds()) // 60, 60)
        return f"{value.replace(tzinfo=None).isoformat()}{hours:+03d}:{minutes:02d}"

    @staticmethod
    def witness(impl):
        zone = datetime.timezone(-datetime.timedelta(hours=3, minutes=30))
        moment = datetime.datetime(2025, 1, 2, 3, 4, tzinfo=zone)
        assert datetime.datetime.fromisoformat(written(impl, moment)) == moment


@fault("PH-10")
class FunctionWrittenAsItsAttributes(Engine):
    """An unknown object falls back on `vars()`, so a function or a method arrives as `{}`."""

    def unknown_form(self, value):
        if not hasattr(value, "__dict__") or isinstance(value, type):
            return super().unknown_form(value)
        try:
            return json.loads(json.dumps(vars(value), allow_nan=False))
        except (TypeError, ValueError):
            return super().unknown_form(value)

    @staticmethod
    def witness(impl):
        raised(ValueError, written, impl, {"total": lambda: 3})


@fault("RPL-02")
class SoleNestedFieldTakenForAnEnvelope(Engine):
    """An object whose only value also fits the type is taken for a wrapper, and is unwrapped."""

    def convert(self, text, result_type):
        data = json.loads(text)
        if isinstance(data, dict) and len(data) == 1:
            (inner,) = data.values()
            if isinstance(inner, dict) and inner:
                whole = super().convert(text, result_type)
                with suppress(ValidationError):
                    return super().convert(json.dumps(inner), result_type)
                return whole
        return super().convert(text, result_type)

    @staticmethod
    def witness(impl):
        class Address(BaseModel):
            city: str

        class Changes(BaseModel):
            name: str | None = None
            address: Address | None = None

        changes = read(impl, '{"address": {"city": "Oslo"}}', Changes)
        assert changes.address == Address(city="Oslo")


@fault("RPL-02")
class GenericAdaptersCachedByRepr(Engine):
    """Readers of `list[...]` and `dict[...]` are cached by `repr`, which two classes can share."""

    @cached_property
    def adapters(self):
        return {}

    def convert(self, text, result_type):
        if not hasattr(result_type, "__origin__"):
            return super().convert(text, result_type)
        runtime_key = (self.asking.get(), repr(result_type))
        if runtime_key not in self.adapters:
            self.adapters[runtime_key] = TypeAdapter(result_type)
        return self.adapters[runtime_key].validate_json(text)

    asking = contextvars.ContextVar("asking", default=None)

    def history(self, facade):
        self.asking.set(vars(facade.runtime).setdefault("key", object()))
        return super().history(facade)

    @staticmethod
    def witness(impl):
        def row_class():
            @dataclasses.dataclass
            class Row:
                size: int

            return Row

        with impl.deploy(model=Model('[{"size": 1}]')) as runtime:
            for cls in (row_class(), row_class()):
                assert runtime.llm.query("Rows", result_type=list[cls]) == [cls(1)]


@fault("RPL-04")
class NullItemsAreDropped(Engine):
    """A list that can't be read is tried again without its `null` items."""

    def convert(self, text, result_type):
        try:
            return super().convert(text, result_type)
        except ValidationError:
            data = json.loads(text)
            if not isinstance(data, list) or all(one is None for one in data):
                raise
        return super().convert(json.dumps([one for one in data if one is not None]), result_type)

    @staticmethod
    def witness(impl):
        raised(impl.LLMException, read, impl, "[1, null, 3]", list[int])


@fault("RPL-05")
class OnlyFirstClassOfGroupIsWrapped(Engine):
    """A group from the model has its first class of error wrapped, and the others escape."""

    def model_failed(self, error):
        if isinstance(error, ExceptionGroup):
            _, rest = error.split(type(error.exceptions[0]))
            if rest is not None:
                raise rest
        return super().model_failed(error)

    @staticmethod
    def witness(impl):
        group = ExceptionGroup("every endpoint failed", [TimeoutError(), ConnectionError()])
        raised(impl.LLMException, read, impl, group, str)


@fault("RPL-07")
class UnwrapWalksTheMro(Engine):
    """`unwrap` looks in the model's MRO, so it misses an ABC that the model is registered with."""

    def unwrap(self, runtime, cls):
        if cls not in type(runtime.model).__mro__:
            raise self.bad_query(f"the model is no {cls}")
        return super().unwrap(runtime, cls)

    @staticmethod
    def witness(impl):
        class Listing(Model):
            def __iter__(self):
                return iter(self.requests)

        model = Listing()
        with impl.deploy(model=model) as runtime:
            assert runtime.llm.unwrap(Iterable) is model


@fault("RPL-10")
class ThinkingIsTheLastResort(Engine):
    """When only prose follows the think block, the JSON inside the block becomes the result."""

    def find_json(self, text):
        try:
            return super().find_json(text)
        except ValueError:
            thought, _, answer = text.strip().partition("</think>")
            is_prose = answer.strip() and not set(answer) & set('{["')
            if not thought.startswith("<think>") or not is_prose:
                raise
        return self.find_in_prose(thought)

    @staticmethod
    def witness(impl):
        reply = '<think>Perhaps {"risk": 1}</think>Sorry, I cannot rate this.'
        raised(impl.LLMException, read, impl, reply, dict[str, int])


@fault("CONV-01")
class UnreadableReplyErasesItsTwin(Engine):
    """Cleaning up after a failed query also removes earlier, good exchanges of the same prompt."""

    def query_failed(self, history, query):
        for exchange in [one for one in history if one[:-1] == query.messages]:
            history.remove(exchange)

    @staticmethod
    def witness(impl):
        def body(llm):
            llm.query("Next number", result_type=int)
            with suppress(impl.LLMException):
                llm.query("Next number", result_type=int)
            model.replies = ["done"]
            llm.query("Sum up")

        model = Model("41", "no more")
        in_workflow(impl, model, body)
        assert "41" in model.last("assistant")


@fault("CONV-03")
class OverlappingRunsOfOneEventShareHistory(Engine):
    """Live histories are keyed by agent and event, so an object fired twice at once shares one."""

    @cached_property
    def live(self):
        return weakref.WeakSet(), threading.Lock()

    def new_workflow(self, runtime, definition, event):
        workflow = super().new_workflow(runtime, definition, event)
        workflows, lock = self.live
        with lock:
            for other in workflows:
                if other.definition is definition and other.event is event and not other.ended:
                    workflow.history = other.history
            workflows.add(workflow)
        return workflow

    @staticmethod
    def witness(impl):
        barrier, model, event = threading.Barrier(2, timeout=3), Model(), Start()

        def body(llm):
            llm.query("first")
            barrier.wait()
            llm.query("second")

        with impl.deploy(agent_doing(impl, body), model=model) as runtime:
            other = threading.Thread(target=runtime.fire, args=(event,), daemon=True)
            other.start()
            runtime.fire(event)
            other.join(3)
        assert model.last("user") == ["first", "second"]


@fault("CONV-04")
class FailedQueryRollsBackOtherThreads(Engine):
    """A failed query cuts the history to its earlier length, with what other threads added."""

    def query(self, facade, prompt, parameters, result_type):
        history = self.history(facade)
        length = len(history)
        try:
            return super().query(facade, prompt, parameters, result_type)
        except self.LLMException:
            del history[length:]
            raise

    @staticmethod
    def witness(impl):
        entered, answered = threading.Event(), threading.Event()

        class Flaky(Model):
            def complete(self, messages, *, schema=None):
                if messages[-1]["content"] == "slow":
                    entered.set()
                    answered.wait(1)
                    raise ConnectionError("down")
                return super().complete(messages)

        def body(llm):
            arguments = (impl.LLMException, llm.query, "slow")
            other = threading.Thread(target=raised, args=arguments, daemon=True)
            other.start()
            assert entered.wait(3)
            llm.query("quick")
            answered.set()
            other.join(3)
            llm.query("last")

        model = Flaky()
        in_workflow(impl, model, body)
        assert "quick" in model.last("user")


@fault("CONV-05")
class CopiedContextGrowsANewHistory(Engine):
    """In a context copied from an ended workflow, `runtime.llm` keeps history in its empty list."""

    def history_outside(self, facade):
        ended = facade.runtime.current.get()
        return [] if ended is None else ended.history

    @staticmethod
    def witness(impl):
        model, contexts = Model(), []
        asker = agent_doing(impl, lambda llm: contexts.append(contextvars.copy_context()))
        with impl.deploy(asker, model=model) as runtime:
            runtime.fire(Start())
            contexts[0].run(runtime.llm.query, "first")
            contexts[0].run(runtime.llm.query, "second")
        assert model.last("user") == ["second"]


@fault("CONV-06")
class InnerHistoryLastsAsLongAsTheOuter(Engine):
    """A nested workflow's history is only let go when the workflow around it ends."""

    def enter(self, workflow):
        workflow.outer = workflow.runtime.current.get()
        return super().enter(workflow)

    def release(self, workflow):
        history, outer = workflow.history, vars(workflow).pop("outer", None)
        super().release(workflow)
        for inner in vars(workflow).pop("inner", ()):
            inner.history = []
        if outer is not None and not outer.ended:
            workflow.history = history
            vars(outer).setdefault("inner", []).append(workflow)

    def history(self, facade):
        if facade.workflow is not None and facade.workflow.history:
            return facade.workflow.history
        return super().history(facade)

    @staticmethod
    def witness(impl):
        model, kept = Model(), []

        def body(llm):
            llm.query("inner secret")
            kept.append(llm)

        @impl.agent
        class Outer:
            @impl.trigger
            def start(self, event: int, events: impl.Events):
                events.fire(Start())
                with suppress(Exception):
                    kept[0].query("later")

        with impl.deploy(Outer, agent_doing(impl, body), model=model) as runtime:
            runtime.fire(1)
        assert "inner secret" not in str(model.requests[1:])


@fault("CONV-08")
class TypedReplyRecordedOnceItParses(Engine):
    """An exchange is recorded once its reply is JSON, before the result type is checked."""

    def conclude(self, history, query, text):
        try:
            return super().conclude(history, query, text)
        except self.LLMException:
            with suppress(ValueError):
                self.find_json(text)
                self.record(history, query, text)
            raise

    @staticmethod
    def witness(impl):
        def body(llm):
            with suppress(impl.LLMException):
                llm.query("Count", result_type=list[int])
            llm.query("Go on")

        model = Model('["many"]')
        in_workflow(impl, model, body)
        assert model.last("user") == ["Go on"]


@fault("OAI-07")
class OnlyTheFirstFailureIsClassified(Engine):
    """Once a temporary failure has begun the retries, a 401 or 400 after it is retried too."""

    def chat(self, model, messages, schema):
        payload = self.payload(model, messages, schema)
        response = self.post(model, payload)
        for _ in range(self.retries(model) if self.is_temporary(response) else 0):
            if response.status == 200 or not self.wait_for_retry(response):
                break
            response = self.post(model, payload)
        if response.status != 200:
            return self.request_failed(model, response)
        return self.read_completion(model, response)

    @staticmethod
    def witness(impl):
        busy = (503, {"Retry-After": "0"}, {"error": {"message": "busy"}})
        denied = (401, {}, {"error": {"message": "denied"}})
        with provider(impl, busy, denied) as (llm, times):
            raised(impl.LLMException, llm.query, "Hello")
        assert len(times) == 2
