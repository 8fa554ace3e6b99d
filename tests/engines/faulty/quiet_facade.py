"""Wrong engines whose facade is right on ordinary prompts, replies and servers."""

import dataclasses
import datetime
import json
import re
import threading
import time
from contextlib import contextmanager
from enum import Enum
from http.server import BaseHTTPRequestHandler, HTTPServer

from pydantic import BaseModel

from ..plain import Engine
from .registry import fault


class Model:
    def __init__(self, answer="ok"):
        self.answer = answer
        self.requests = []

    def complete(self, messages, *, schema=None):
        self.requests.append([dict(one) for one in messages])
        return self.answer(messages) if callable(self.answer) else self.answer


class Start:
    pass


def sent(impl, prompt, *parameters):
    model = Model()
    with impl.deploy(model=model) as runtime:
        runtime.llm.query(prompt, *parameters)
    return model.requests[-1][-1]["content"]


def read(impl, reply, result_type):
    with impl.deploy(model=Model(reply)) as runtime:
        return runtime.llm.query("Answer", result_type=result_type)


def raised(cls, function, *arguments):
    try:
        function(*arguments)
    except cls as error:
        return error
    raise AssertionError(f"no {cls.__name__}")


def in_workflow(impl, model, body):
    @impl.agent
    class Asker:
        @impl.trigger
        def start(self, event: Start, llm: impl.LargeLanguageModel):
            body(llm)

    with impl.deploy(Asker, model=model) as runtime:
        runtime.fire(Start())


def completion(text):
    reply = {"role": "assistant", "content": text}
    return json.dumps({"choices": [{"index": 0, "message": reply, "finish_reason": "stop"}]})


def failure(text, kind="server_error"):
    return json.dumps({"error": {"message": text, "type": kind}})


@contextmanager
def served(impl, answers, max_retries=0):
    """Yields a facade and the times of its requests. The last answer repeats."""
    times = []

    class Handler(BaseHTTPRequestHandler):
        timeout = 3

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, text, headers = answers[min(len(times), len(answers) - 1)]
            times.append(time.monotonic())
            data = text.encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
    thread.start()
    try:
        model = impl.openai_model(
            base_url=f"http://127.0.0.1:{server.server_port}/v1",
            api_key="sk-test-0123456789",
            model="small",
            timeout=3,
            max_retries=max_retries,
        )
        with impl.deploy(model=model) as runtime:
            yield runtime.llm, times
    finally:
        server.shutdown()
        server.server_close()
        thread.join(3)


@fault("PH-02")
class QuotedTokenLosesItsQuotes(Engine):
    """A string that fills a token in double quotes is not quoted a second time."""

    def fill(self, prompt, texts):
        pieces = self.split(prompt)
        trimmed = [
            text[1:-1] if text[0] == before[-1:] == after[:1] == '"' else text
            for text, before, after in zip(texts, pieces, pieces[1:], strict=False)
        ]
        return super().fill(prompt, trimmed)

    @staticmethod
    def witness(impl):
        assert sent(impl, 'Translate "{}" now', "cat") == 'Translate ""cat"" now'


@fault("PH-04")
class TemplateIsCountedOnce(Engine):
    """A template that was once filled is cached as checked, and takes spare parameters after."""

    def prompt_messages(self, prompt, parameters):
        self.check_prompt(prompt)
        checked = vars(self).setdefault("checked_templates", {})
        messages = super().prompt_messages(prompt, parameters[: checked.get(prompt)])
        if "{}" in prompt:
            checked[prompt] = len(parameters)
        return messages

    @staticmethod
    def witness(impl):
        with impl.deploy(model=Model()) as runtime:
            runtime.llm.query("Rate {}", 1)
            raised(ValueError, runtime.llm.query, "Rate {}", 1, 2)


@fault("PH-07")
class NonFiniteWordsAreReplacedInText(Engine):
    """NaN is turned to null in the finished JSON, which also hits JSON-like text in a string."""

    def non_finite_form(self, value):
        return float("nan")

    def dump(self, data):
        pattern = r"(^|\[|, |: )(?:NaN|-?Infinity)(?=$|[,\]}])"
        return re.sub(pattern, r"\1null", super().dump(data))

    @staticmethod
    def witness(impl):
        line = "loss: NaN, step: 4"
        assert json.loads(sent(impl, "{}", line)) == line


@fault("PH-08")
class NegativeOffsetIsFlooredToo(Engine):
    """The UTC offset is split with divmod, so that -03:30 is written -04:30."""

    def time_form(self, value):
        offset = value.utcoffset() if isinstance(value, datetime.datetime) else None
        if offset is None or offset.seconds % 60:
            return super().time_form(value)
        hours, minutes = divmod(int(offset.total_seconds()) // 60, 60)
        return f"{value.replace(tzinfo=None).isoformat()}{hours:+03d}:{minutes:02d}"

    @staticmethod
    def witness(impl):
        zone = datetime.timezone(-datetime.timedelta(hours=3, minutes=30))
        moment = datetime.datetime(2024, 1, 5, 9, 0, tzinfo=zone)
        assert datetime.datetime.fromisoformat(json.loads(sent(impl, "{}", moment))) == moment


@fault("PH-08")
class FrozenRecordIsWrittenOnceToo(Engine):
    """The JSON of the last frozen dataclass is reused, though a list inside it can change."""

    def write(self, parameter):
        options = getattr(type(parameter), "__dataclass_params__", None)
        if options is None or not options.frozen:
            return super().write(parameter)
        last = vars(self).get("last_frozen")
        if last is None or last[0] is not parameter:
            last = self.last_frozen = (parameter, super().write(parameter))
        return last[1]

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass(frozen=True)
        class Basket:
            items: list

        basket = Basket([1])
        sent(impl, "{}", basket)
        basket.items.append(2)
        assert json.loads(sent(impl, "{}", basket)) == {"items": [1, 2]}


@fault("PH-08")
class CallableRecordIsRefusedToo(Engine):
    """Functions and classes are told by `callable`, which refuses a record with `__call__`."""

    def simplify(self, value, parents):
        if callable(value):
            return self.unknown_form(value)
        return super().simplify(value, parents)

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass
        class Discount:
            percent: int

            def __call__(self, price):
                return price * (100 - self.percent) / 100

        assert json.loads(sent(impl, "{}", Discount(5))) == {"percent": 5}


@fault("PH-10")
class EnumClassIsWrittenAsArray(Engine):
    """Whatever has a length and can be iterated is an array, an enum's class included."""

    def unknown_form(self, value):
        kind = type(value)
        if hasattr(kind, "__len__") and hasattr(kind, "__iter__") and kind is not bytes:
            return [self.simplify(one, (value,)) for one in value]
        return super().unknown_form(value)

    @staticmethod
    def witness(impl):
        raised(ValueError, sent, impl, "Pick from {}", Enum("Colour", "RED GREEN"))


@fault("PH-12")
class NoneOverADefaultIsLeftOut(Engine):
    """A model's field that holds None is left out where its default is some other value."""

    def record_fields(self, record):
        fields = super().record_fields(record)
        if isinstance(record, BaseModel):
            for name, field in type(record).model_fields.items():
                has_default = not field.is_required() and field.default is not None
                if has_default and fields.get(name) is None:
                    fields.pop(name, None)
        return fields

    @staticmethod
    def witness(impl):
        class Limits(BaseModel):
            most: int | None = 10

        assert json.loads(sent(impl, "{}", Limits(most=None))) == {"most": None}


@fault("RPL-02")
class EnumIsMatchedWithoutCase(Engine):
    """An enum reply takes the first member whose value matches when case is ignored."""

    def convert(self, text, result_type):
        if isinstance(result_type, type) and issubclass(result_type, Enum):
            data = json.loads(text)
            for member in result_type:
                texts = isinstance(data, str) and isinstance(member.value, str)
                if texts and member.value.casefold() == data.casefold():
                    return member
        return super().convert(text, result_type)

    @staticmethod
    def witness(impl):
        unit = Enum("Unit", {"MILLIWATT": "mW", "MEGAWATT": "MW"})
        assert read(impl, '"MW"', unit) is unit.MEGAWATT


@fault("RPL-02")
class KeyNamedLikeTheClassIsAnEnvelope(Engine):
    """An object whose only key is the class's name is unwrapped, even if that is a field."""

    def convert(self, text, result_type):
        data = json.loads(text)
        if isinstance(data, dict) and len(data) == 1 and isinstance(result_type, type):
            ((key, inside),) = data.items()
            if key.lower() == result_type.__name__.lower() and isinstance(inside, dict):
                text = json.dumps(inside)
        return super().convert(text, result_type)

    @staticmethod
    def witness(impl):
        class Scores(BaseModel):
            scores: dict[str, int]

        assert read(impl, '{"scores": {"ann": 3}}', Scores).scores == {"ann": 3}


@fault("RPL-04")
class NullEntriesOfAMapAreDropped(Engine):
    """Null members are taken as absent in a `dict[str, ...]` reply, which repairs it."""

    def convert(self, text, result_type):
        data = json.loads(text)
        if getattr(result_type, "__origin__", None) is dict and isinstance(data, dict):
            try:
                return super().convert(text, result_type)
            except ValueError:
                text = json.dumps({key: one for key, one in data.items() if one is not None})
        return super().convert(text, result_type)

    @staticmethod
    def witness(impl):
        raised(impl.LLMException, read, impl, '{"a": 1, "b": null}', dict[str, int])


@fault("RPL-08")
class GroupOfOneIsUnwrapped(Engine):
    """An exception group with a single member is replaced by that member as the cause."""

    def model_failed(self, error):
        while isinstance(error, ExceptionGroup) and len(error.exceptions) == 1:
            error = error.exceptions[0]
        return super().model_failed(error)

    @staticmethod
    def witness(impl):
        group = ExceptionGroup("tasks failed", [OSError("down")])

        def answer(messages):
            raise group

        error = raised(impl.LLMException, read, impl, answer, str)
        while error is not None and error is not group:
            error = error.__cause__
        assert error is group


@fault("RPL-10")
class ThinkTagsAreBalanced(Engine):
    """Think tags are counted like brackets, so a block that mentions its opening never ends."""

    def skip_thinking(self, text):
        if not text.startswith("<think>"):
            return text
        depth = 0
        for tag in re.finditer(r"<(/?)think>", text):
            depth += -1 if tag[1] else 1
            if not depth:
                return text[tag.end() :]
        return ""

    @staticmethod
    def witness(impl):
        assert read(impl, "<think>I am in a <think> block.</think>[2]", list[int]) == [2]


@fault("CONV-01")
class RepeatedContextIsKeptOnce(Engine):
    """A context that the exchange before already carries is left out of the history."""

    def with_context(self, prompt, context):
        (one,) = super().with_context(prompt, context)
        return [{**one, "context": context}]

    def request(self, history, query):
        messages = super().request(history, query)
        before = None
        for place, one in enumerate(messages):
            if one["role"] == "user":
                context = one.pop("context", None)
                if context and context == before and place < len(messages) - 1:
                    one["content"] = one["content"].removesuffix("\n\n" + context)
                before = context
        return messages

    @staticmethod
    def witness(impl):
        def body(llm):
            llm.query("Summarise", {"order": "A-17"})
            llm.query("Classify", {"order": "A-17"})
            llm.query("Conclude")

        model = Model()
        in_workflow(impl, model, body)
        assert sum(one["content"].count("A-17") for one in model.requests[-1]) == 2


@fault("CONV-04")
class FailureRollsTheHistoryBack(Engine):
    """A failed query cuts the history to its earlier length, losing other threads' exchanges."""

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

        def answer(messages):
            if messages[-1]["content"] != "slow":
                return "ok"
            entered.set()
            answered.wait(1)
            raise OSError("down")

        def body(llm):
            thread = threading.Thread(target=raised, args=(impl.LLMException, llm.query, "slow"))
            thread.start()
            assert entered.wait(3)
            llm.query("quick")
            answered.set()
            thread.join(3)
            llm.query("last")

        model = Model(answer)
        in_workflow(impl, model, body)
        assert "quick" in [one["content"] for one in model.requests[-1]]


@fault("CONV-08")
class RejectedByTheClassStaysInHistory(Engine):
    """A reply that fits the schema is recorded even when the class's own check rejects it."""

    def conclude(self, history, query, text):
        try:
            return super().conclude(history, query, text)
        except self.LLMException as error:
            problems = getattr(error.__cause__, "errors", list)()
            if problems and all(one["type"] == "value_error" for one in problems):
                self.record(history, query, text)
            raise

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass
        class Span:
            low: int
            high: int

            def __post_init__(self):
                if self.low > self.high:
                    raise ValueError("low is above high")

        def body(llm):
            raised(impl.LLMException, lambda: llm.query("first", result_type=Span))
            llm.query("second")

        model = Model('{"low": 2, "high": 1}')
        in_workflow(impl, model, body)
        assert all(one["role"] != "assistant" for one in model.requests[-1])


@fault("OAI-01")
class BodyMustStartWithABrace(Engine):
    """JSON is told by the body's first character, which refuses leading keep-alive lines."""

    def read_completion(self, model, response):
        if not response.text.startswith("{"):
            raise self.provider_error(model, f"not JSON: {response.text}")
        return super().read_completion(model, response)

    @staticmethod
    def witness(impl):
        with served(impl, [(200, "\n\n" + completion("hello"), {})]) as (llm, _):
            assert llm.query("Hi") == "hello"


@fault("OAI-05")
class NewErrorTextRenewsTheBudget(Engine):
    """Retries are counted for each error text, so one status with changing text gets more."""

    def chat(self, model, messages, schema):
        payload = self.payload(model, messages, schema)
        seen = []
        while (response := self.post(model, payload)).status != 200:
            seen.append((response.status, response.error.get("message")))
            same_status = [one for one in seen if one[0] == response.status]
            spent = seen.count(seen[-1]) > self.retries(model)
            if spent or len(same_status) > 2 * self.retries(model):
                return self.request_failed(model, response)
            if not self.is_temporary(response) or not self.wait_for_retry(response):
                return self.request_failed(model, response)
        return self.read_completion(model, response)

    @staticmethod
    def witness(impl):
        answers = [(503, failure(f"busy, request {n}"), {"Retry-After": "0"}) for n in range(3)]
        with served(impl, answers, max_retries=1) as (llm, times):
            raised(impl.LLMException, llm.query, "Hi")
        assert len(times) <= 2


@fault("OAI-06")
class OnlyTheFirstRetryAfterIsRead(Engine):
    """The wait is worked out from the first failure and reused for every later retry."""

    def chat(self, model, messages, schema):
        payload = self.payload(model, messages, schema)
        first = response = self.post(model, payload)
        for _ in range(self.retries(model)):
            if not self.is_temporary(response) or not self.wait_for_retry(first):
                break
            response = self.post(model, payload)
        if response.status != 200:
            return self.request_failed(model, response)
        return self.read_completion(model, response)

    @staticmethod
    def witness(impl):
        answers = [(429, failure("slow down"), {"Retry-After": wait}) for wait in ("0", "1")]
        with served(impl, [*answers, (200, completion("ok"), {})], 2) as (llm, times):
            assert llm.query("Hi") == "ok"
        assert times[2] - times[1] >= 0.95


@fault("OAI-07")
class RetryAfterMakesQuotaTemporary(Engine):
    """A 429 that carries Retry-After is retried without a look at its error type."""

    def is_temporary(self, response):
        if response.status == 429 and response.retry_after is not None:
            return True
        return super().is_temporary(response)

    @staticmethod
    def witness(impl):
        answer = (429, failure("no credit", "insufficient_quota"), {"Retry-After": "0"})
        with served(impl, [answer], max_retries=2) as (llm, times):
            raised(impl.LLMException, llm.query, "Hi")
        assert len(times) == 1
