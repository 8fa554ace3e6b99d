"""Wrong facades that were written from the rules alone, with no sight of the checks."""

import dataclasses
import datetime
import enum
import functools
import json
import threading
import typing
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

from pydantic import BaseModel, ConfigDict, TypeAdapter

from ..plain import Engine
from ..plain.prompts import message
from .registry import fault

WAIT = 3


class Model:
    def __init__(self, reply="ok"):
        self.reply = reply
        self.requests = []

    def complete(self, messages, *, schema=None):
        self.requests.append([one["content"] for one in messages if one["role"] != "system"])
        return self.reply(messages[-1]["content"]) if callable(self.reply) else self.reply


def sent(impl, *parameters):
    model = Model()
    with impl.deploy(model=model) as runtime:
        for parameter in parameters:
            runtime.llm.query("{}", parameter)
    return json.loads(model.requests[-1][-1])


def answer(impl, model, *parameters, **options):
    """The query's value, or the class of its exception."""
    with impl.deploy(model=model) as runtime:
        try:
            return runtime.llm.query("Go", *parameters, **options)
        except Exception as error:
            return type(error)


def one_phase(impl, body):
    @impl.agent
    class Asker:
        @impl.trigger
        def start(self, event: str, llm: impl.LargeLanguageModel):
            body(event, llm)

    return Asker


def completion(text, finish="stop"):
    return {"choices": [{"message": {"content": text}, "finish_reason": finish}]}


@contextmanager
def provider(impl, *script):
    script, keys = list(script), []

    class Handler(BaseHTTPRequestHandler):
        timeout = WAIT

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            keys.append(self.headers["Authorization"])
            status, body = script.pop(0) if len(script) > 1 else script[0]
            data = json.dumps(body, ensure_ascii=False).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def connect(key="key"):
        url = f"http://127.0.0.1:{server.server_port}/v1"
        return impl.openai_model(base_url=url, api_key=key, model="m", timeout=WAIT, max_retries=1)

    try:
        yield connect, keys
    finally:
        server.shutdown()
        server.server_close()


@fault("PH-05")
class FormatsPromptBeforeContext(Engine):
    """Joins prompt and context in an f-string, which writes a str enum's name, not its text."""

    def with_context(self, prompt, context):
        return [message("user", f"{prompt}\n\n{context}")]

    @staticmethod
    def witness(impl):
        prompts = enum.Enum("Prompts", {"RATE": "Rate this."}, type=str)
        model = Model()
        with impl.deploy(model=model) as runtime:
            runtime.llm.query(prompts.RATE, 5)
        assert any(text.startswith("Rate this.") for text in model.requests[0])


@fault("PH-06")
class DropsAbsentContexts(Engine):
    """Discards `None` among several contexts before it counts them."""

    def prompt_messages(self, prompt, parameters):
        self.check_prompt(prompt)
        if len(self.split(prompt)) == 1 and len(parameters) > 1:
            parameters = [one for one in parameters if one is not None]
        return super().prompt_messages(prompt, parameters)

    @staticmethod
    def witness(impl):
        assert answer(impl, Model(), "order", None) is ValueError


@fault("PH-07")
class CachesFlatTuples(Engine):
    """Caches the JSON of flat tuples, though (1, 0) and (True, False) are equal keys."""

    @functools.cached_property
    def write_cached(self):
        return functools.lru_cache(maxsize=256, typed=True)(super().write)

    def write(self, parameter):
        if type(parameter) is tuple and all(isinstance(one, str | int) for one in parameter):
            return self.write_cached(parameter)
        return super().write(parameter)

    @staticmethod
    def witness(impl):
        assert sent(impl, (1, 0), (True, False))[0] is True


@fault("PH-08")
class WritesClassVariables(Engine):
    """Reads `__dataclass_fields__`, which lists class variables too."""

    def record_fields(self, record):
        if isinstance(record, BaseModel):
            return super().record_fields(record)
        names = record.__dataclass_fields__
        return {name: getattr(record, name) for name in names if hasattr(record, name)}

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass
        class Order:
            table: typing.ClassVar[str] = "orders"
            amount: int

        assert sent(impl, Order(3)) == {"amount": 3}


@fault("PH-08")
class UnpacksCombinedFlags(Engine):
    """Takes an enum member that holds several items for a collection, as combined flags do."""

    def enum_form(self, member):
        if isinstance(member, enum.Flag) and len(member) > 1:
            return list(member)
        return member.value

    @staticmethod
    def witness(impl):
        class Access(enum.Flag):
            READ = 1
            WRITE = 2
            BOTH = 3

        assert sent(impl, Access.BOTH) == 3


@fault("PH-08")
class NormalisesDecimals(Engine):
    """Avoids exponents by way of `normalize`, which rounds to the context's precision."""

    def decimal_form(self, value):
        return format(value.normalize(), "f") if "E" in str(value) else str(value)

    @staticmethod
    def witness(impl):
        value = Decimal("0.000000012345678901234567890123456789012345")
        assert Decimal(sent(impl, value)) == value


@fault("RPL-02")
class ValidatesParsedReply(Engine):
    """Validates in Python mode, where a strict model refuses dates and enums given as text."""

    def convert(self, text, result_type):
        return TypeAdapter(result_type).validate_python(json.loads(text))

    @staticmethod
    def witness(impl):
        class Due(BaseModel):
            model_config = ConfigDict(strict=True)
            day: datetime.date

        got = answer(impl, Model('{"day": "2024-05-06"}'), result_type=Due)
        assert got == Due(day=datetime.date(2024, 5, 6))


@fault("RPL-02")
class SharesFrozenResults(Engine):
    """Caches replies read into frozen dataclasses, whose lists can still be changed."""

    @functools.cached_property
    def convert_cached(self):
        return functools.lru_cache(maxsize=64)(super().convert)

    def convert(self, text, result_type):
        if dataclasses.is_dataclass(result_type) and result_type.__dataclass_params__.frozen:
            return self.convert_cached(text, result_type)
        return super().convert(text, result_type)

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass(frozen=True)
        class Plan:
            steps: list[int]

        model = Model('{"steps": [1, 2]}')
        answer(impl, model, result_type=Plan).steps.pop()
        assert answer(impl, model, result_type=Plan).steps == [1, 2]


@fault("RPL-04")
class NullMeansDefault(Engine):
    """Lets a field fall back to its default when the reply holds a null that it can't take."""

    def convert(self, text, result_type):
        try:
            return super().convert(text, result_type)
        except ValueError:
            data = json.loads(text)
            if not isinstance(data, dict) or typing.get_origin(result_type) is dict:
                raise
            given = {name: value for name, value in data.items() if value is not None}
            return super().convert(json.dumps(given), result_type)

    @staticmethod
    def witness(impl):
        class Risk(BaseModel):
            score: int = 0

        assert answer(impl, Model('{"score": null}'), result_type=Risk) is impl.LLMException


@fault("RPL-05")
class PassesMemoryErrors(Engine):
    """Treats a model that ran out of memory as fatal, and does not wrap its exception."""

    def model_failed(self, error):
        if isinstance(error, MemoryError):
            raise error
        return super().model_failed(error)

    @staticmethod
    def witness(impl):
        def reply(prompt):
            raise MemoryError("the weights don't fit")

        assert answer(impl, Model(reply)) is impl.LLMException


@fault("RPL-07")
class UnwrapsByMro(Engine):
    """Looks for the class in the model's MRO, and misses protocols and registered bases."""

    def unwrap(self, runtime, cls):
        if runtime.model is not None and cls in type(runtime.model).__mro__:
            return runtime.model
        raise self.bad_query(f"the model is no {cls}")

    @staticmethod
    def witness(impl):
        @typing.runtime_checkable
        class Completes(typing.Protocol):
            def complete(self, messages): ...

        model = Model()
        with impl.deploy(model=model) as runtime:
            try:
                assert runtime.llm.unwrap(Completes) is model
            except ValueError as error:
                raise AssertionError("the model was refused") from error


@fault("CONV-01")
class ForgetsAfterOutcome(Engine):
    """Ends the conversation when the outcome's body ends, before its handler has run."""

    def recover(self, workflow, call, error):
        if call.phase.kind == "outcome":
            workflow.history.clear()
        return super().recover(workflow, call, error)

    @staticmethod
    def witness(impl):
        @impl.agent
        class Asker:
            @impl.trigger
            def start(self, event: str, llm: impl.LargeLanguageModel):
                llm.query("first")

            @impl.outcome
            def end(self):
                raise KeyError

            @impl.handle_exception
            def failed(self, error: KeyError, llm: impl.LargeLanguageModel):
                llm.query("why")

        model = Model()
        with impl.deploy(Asker, model=model) as runtime:
            runtime.fire("go")
        assert model.requests[-1] == ["first", "ok", "why"]


@fault("CONV-03")
class CoalescesOpeningQueries(Engine):
    """Lets workflows with the same opening query in flight share one exchange."""

    def start(self, runtime):
        runtime.flights = {}

    def ask(self, runtime, messages, query):
        workflow = runtime.current.get()
        if workflow is None or len(messages) > 1:
            return super().ask(runtime, messages, query)
        key, mine = (messages[0]["content"], repr(query.schema)), Future()
        owner, flight = runtime.flights.setdefault(key, (workflow, mine))
        if flight is not mine:
            if owner is workflow or flight.exception(timeout=60):
                return super().ask(runtime, messages, query)
            return flight.result()
        try:
            mine.set_result(super().ask(runtime, messages, query))
        except BaseException as error:
            mine.set_exception(error)
            raise
        finally:
            del runtime.flights[key]
        return mine.result()

    @staticmethod
    def witness(impl):
        numbers, both, replies = iter("12"), threading.Barrier(2), []

        def reply(prompt):
            number = next(numbers)
            with suppress(threading.BrokenBarrierError):
                both.wait(1)
            return number

        asker = one_phase(impl, lambda event, llm: replies.append(llm.query("Pick a name")))
        with impl.deploy(asker, model=Model(reply)) as runtime, ThreadPoolExecutor(2) as pool:
            list(pool.map(runtime.fire, "ab", timeout=WAIT))
        assert sorted(replies) == ["1", "2"]


@fault("CONV-04")
class RollsBackToSavedLength(Engine):
    """Undoes a failed query by cutting the history back, and with it other threads' exchanges."""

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

        def reply(prompt):
            if prompt == "bad":
                entered.set()
                answered.wait(1)
                raise OSError("down")
            return "ok"

        def body(event, llm):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(llm.query, "bad")
                entered.wait(WAIT)
                llm.query("good")
                answered.set()
            llm.query("last")

        model = Model(reply)
        with impl.deploy(one_phase(impl, body), model=model) as runtime:
            runtime.fire("go")
        assert "good" in model.requests[-1]


@fault("CONV-06")
class LateReplyRevivesHistory(Engine):
    """Stores the history back after a reply, even when the workflow has ended meanwhile."""

    def history(self, facade):
        if facade.workflow is not None and facade.workflow.history:
            return facade.workflow.history
        return super().history(facade)

    def query(self, facade, prompt, parameters, result_type):
        workflow = facade.workflow
        if workflow is None or workflow.ended:
            return super().query(facade, prompt, parameters, result_type)
        history = workflow.history
        value = super().query(facade, prompt, parameters, result_type)
        workflow.history = history
        return value

    @staticmethod
    def witness(impl):
        entered, ended, kept = threading.Event(), threading.Event(), []

        def reply(prompt):
            if prompt == "slow":
                entered.set()
                ended.wait(WAIT)
            return "ok"

        def body(event, llm):
            llm.query("secret")
            kept.extend([llm, pool.submit(llm.query, "slow")])
            entered.wait(WAIT)

        model = Model(reply)
        with impl.deploy(one_phase(impl, body), model=model) as runtime:
            with ThreadPoolExecutor(1) as pool:
                runtime.fire("go")
                ended.set()
                kept[1].exception(WAIT)
            try:
                kept[0].query("later")
            except Exception:
                return
        assert "secret" not in model.requests[-1]


@fault("OAI-01")
class DecodesEachChunk(Engine):
    """Decodes the body piece by piece, which spoils a letter that lies across two pieces."""

    def read_body(self, answer, deadline):
        read = answer.read1
        answer.read1 = lambda: read(65536).decode(errors="replace").encode()
        return super().read_body(answer, deadline)

    @staticmethod
    def witness(impl):
        text = "\u20ac" * 200_000
        with provider(impl, (200, completion(text))) as (connect, _):
            assert answer(impl, connect()) == text


@fault("OAI-01")
class PoolsClientsByAddress(Engine):
    """Keeps one set of headers for each address and model, so a second key is never sent."""

    @functools.cached_property
    def clients(self):
        return {}

    def headers(self, model):
        return self.clients.setdefault((model.base_url, model.name), super().headers(model))

    @staticmethod
    def witness(impl):
        with provider(impl, (200, completion("ok"))) as (connect, keys):
            answer(impl, connect("old"))
            answer(impl, connect("new"))
        assert keys == ["Bearer old", "Bearer new"]


@fault("OAI-04")
class TrustsRetriedReply(Engine):
    """The retry path reads the reply without looking at why it finished."""

    def chat(self, model, messages, schema):
        payload = self.payload(model, messages, schema)
        response = self.post(model, payload)
        if response.status == 200:
            return self.read_completion(model, response)
        for _ in range(self.retries(model)):
            if not self.is_temporary(response) or not self.wait_for_retry(response):
                break
            response = self.post(model, payload)
            if response.status == 200 and response.body.get("choices") and not response.error:
                reply = self.choose_choice(response.body["choices"])["message"]
                self.check_not_refused(model, reply)
                return self.content(model, reply)
        return self.request_failed(model, response)

    @staticmethod
    def witness(impl):
        with provider(impl, (503, {}), (200, completion("Half a", "length"))) as (connect, _):
            assert answer(impl, connect()) is impl.LLMException
