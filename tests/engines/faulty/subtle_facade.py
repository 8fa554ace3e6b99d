"""Wrong engines whose facade is right on ordinary prompts, replies and conversations."""

import dataclasses
import datetime
import functools
import json
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

from ..plain import Engine, public
from .registry import fault

WAIT = 5
BRIEF_WAIT = 0.5


class Model:
    def __init__(self, reply="ok"):
        self.reply = reply
        self.requests = []

    def complete(self, messages, *, schema=None):
        self.requests.append([dict(one) for one in messages])
        return self.reply(messages[-1]["content"]) if callable(self.reply) else self.reply


class Go:
    def __init__(self, body):
        self.body = body


def driven(impl, model):
    @impl.agent
    class Driven:
        @impl.trigger
        def start(self, event: Go, llm: impl.LargeLanguageModel):
            event.body(llm)

    return impl.deploy(Driven, model=model)


def said(request, role):
    return [one["content"] for one in request if one["role"] == role]


def whole(request):
    return "\n".join(one["content"] for one in request)


def sent(impl, prompt, *parameters):
    model = Model()
    with driven(impl, model) as runtime:
        runtime.llm.query(prompt, *parameters)
    return model.requests[-1]


def written(impl, value):
    return json.loads(sent(impl, "{}", value)[-1]["content"])


def read(impl, reply, result_type):
    with driven(impl, Model(reply)) as runtime:
        return runtime.llm.query("Answer", result_type=result_type)


def raises(cls, function, *arguments):
    try:
        function(*arguments)
    except cls:
        return True
    return False


@fault("PH-03")
class FencedCodeHoldsNoToken(Engine):
    """A `{}` inside a fenced code block of the prompt is taken for code, not for a token."""

    def split(self, prompt):
        pieces, start = [], 0
        for found in re.finditer(r"(?ms)^```\w*\n.*?\n```$|\{\}", prompt):
            if found[0] == "{}":
                pieces.append(prompt[start : found.start()])
                start = found.end()
        return [*pieces, prompt[start:]]

    @staticmethod
    def witness(impl):
        request = sent(impl, "Check {}:\n```json\n{}\n```", 1, 2)
        assert request[-1]["content"] == "Check 1:\n```json\n2\n```"


@fault("PH-05")
class ContextAlreadyInPromptIsLeftOut(Engine):
    """The context is not added when its JSON happens to occur in the prompt's own text."""

    def with_context(self, prompt, context):
        if context in prompt:
            return [{"role": "user", "content": prompt}]
        return super().with_context(prompt, context)

    @staticmethod
    def witness(impl):
        prompt = "Is this amount over 1750?"
        assert "75" in whole(sent(impl, prompt, 75)).replace(prompt, "")


@fault("PH-06")
class SurplusNoneIsNoParameter(Engine):
    """A trailing `None` after a context counts as an argument that was not given."""

    def prompt_messages(self, prompt, parameters):
        self.check_prompt(prompt)
        if len(self.split(prompt)) == 1:
            while len(parameters) > 1 and parameters[-1] is None:
                parameters = parameters[:-1]
        return super().prompt_messages(prompt, parameters)

    @staticmethod
    def witness(impl):
        assert raises(ValueError, sent, impl, "Judge this", {"a": 1}, None)


@fault("PH-07")
class DirectionControlsAreScrubbed(Engine):
    """Unicode's direction controls are removed from a parameter's strings, as a safeguard."""

    def dump(self, data):
        return re.sub("[\u202a-\u202e\u2066-\u2069]", "", super().dump(data))

    @staticmethod
    def witness(impl):
        text = "Sent by \u2067\u05d3\u05e0\u05d4\u2069 today"
        assert written(impl, text) == text


@fault("PH-08")
class WesternOffsetIsFloored(Engine):
    """An offset is split with `divmod`, so a negative one with minutes is an hour out."""

    def time_form(self, value):
        offset = value.utcoffset() if isinstance(value, datetime.datetime) else None
        if offset is None or offset.seconds % 60:
            return super().time_form(value)
        hours, minutes = divmod(int(offset.total_seconds()) // 60, 60)
        return f"{value.replace(tzinfo=None).isoformat()}{hours:+03}:{minutes:02}"

    @staticmethod
    def witness(impl):
        newfoundland = datetime.timezone(-datetime.timedelta(hours=3, minutes=30))
        moment = datetime.datetime(2025, 1, 5, 9, 15, tzinfo=newfoundland)
        assert datetime.datetime.fromisoformat(written(impl, moment)) == moment


@fault("PH-08")
class FrozenRecordIsWrittenOnce(Engine):
    """The last frozen dataclass's JSON is reused, though a list inside it may have changed."""

    last = (None, None)

    def write(self, parameter):
        options = getattr(type(parameter), "__dataclass_params__", None)
        if options is None or not options.frozen:
            return super().write(parameter)
        record, text = self.last
        if record is not parameter:
            text = super().write(parameter)
            self.last = (parameter, text)
        return text

    @staticmethod
    def witness(impl):
        @dataclass(frozen=True)
        class Cart:
            items: list

        cart = Cart(["tea"])
        assert written(impl, cart) == {"items": ["tea"]}
        cart.items.append("milk")
        assert written(impl, cart) == {"items": ["tea", "milk"]}


@fault("PH-08")
class CallableRecordIsRefused(Engine):
    """Functions and classes are refused with `callable`, which also hits a callable dataclass."""

    def record_fields(self, record):
        if callable(record):
            return self.unknown_form(record)
        return super().record_fields(record)

    @staticmethod
    def witness(impl):
        @dataclass
        class Threshold:
            limit: int

            def __call__(self, amount):
                return amount > self.limit

        assert written(impl, Threshold(3)) == {"limit": 3}


@fault("PH-10")
class LongListIsJudgedByItsHead(Engine):
    """A long list that starts with scalars skips the check, and odd items become their text."""

    def simplify(self, value, parents):
        is_long = isinstance(value, list) and len(value) > 128
        if not is_long or not all(type(one) in (str, int) for one in value[:32]):
            return super().simplify(value, parents)
        return [self.item_or_text(one, (*parents, value)) for one in value]

    def item_or_text(self, item, parents):
        try:
            return self.simplify(item, parents)
        except ValueError:
            return str(item)

    @staticmethod
    def witness(impl):
        assert raises(ValueError, written, impl, [*range(400), object()])


@fault("RPL-01")
class EndOfTurnMarkerIsTrimmed(Engine):
    """A reply's last characters are dropped when they look like a leaked end-of-turn marker."""

    def read_text(self, text):
        return re.sub(r"(</s>|<\|\w+\|>)\Z", "", text)

    @staticmethod
    def witness(impl):
        reply = "The old price: <s>40</s>"
        assert read(impl, reply, str) == reply


@fault("RPL-02")
class ReplyIsTakenForEchoedSchema(Engine):
    """An object with `type` and `properties` is taken for the schema with the answer inside."""

    def convert(self, text, result_type):
        data = json.loads(text)
        if isinstance(data, dict) and "type" in data and isinstance(data.get("properties"), dict):
            text = json.dumps(data["properties"])
        return super().convert(text, result_type)

    @staticmethod
    def witness(impl):
        @dataclass
        class Feature:
            type: str
            properties: dict[str, int]

        reply = '{"type": "Feature", "properties": {"floors": 3}}'
        assert read(impl, reply, Feature) == Feature("Feature", {"floors": 3})


@fault("RPL-04")
class NullListBecomesEmpty(Engine):
    """A `null` in a field that must hold a list is repaired into the empty list."""

    def convert(self, text, result_type):
        try:
            return super().convert(text, result_type)
        except ValueError as error:
            data = json.loads(text)
            for problem in error.errors():
                is_null_list = problem["type"] == "list_type" and problem["input"] is None
                if not is_null_list or not problem["loc"]:
                    raise
                *path, name = problem["loc"]
                functools.reduce(lambda inside, key: inside[key], path, data)[name] = []
            return super().convert(json.dumps(data), result_type)

    @staticmethod
    def witness(impl):
        @dataclass
        class Review:
            score: int
            flags: list[str]

        assert raises(impl.LLMException, read, impl, '{"score": 1, "flags": null}', Review)


@fault("RPL-07")
class UnwrapGoesPastTheModel(Engine):
    """`unwrap` prefers what the deployed model wraps to the model, when both are instances."""

    def unwrap(self, runtime, cls):
        inner = getattr(runtime.model, "__wrapped__", None)
        if inner is not None and self.is_instance(inner, cls):
            return inner
        return super().unwrap(runtime, cls)

    @staticmethod
    def witness(impl):
        class Metered(Model):
            def __init__(self, inner):
                super().__init__()
                self.__wrapped__ = inner

        model = Metered(Model())
        with driven(impl, model) as runtime:
            assert runtime.llm.unwrap(Model) is model


@fault("RPL-09")
class FenceIsSplitAtUnicodeLineEnds(Engine):
    """A fenced reply is taken apart with `splitlines`, which also splits inside JSON strings."""

    def strip_fence(self, text):
        if text.startswith(("```", "~~~")):
            text = "\n".join(text.splitlines())
        return super().strip_fence(text)

    @staticmethod
    def witness(impl):
        @dataclass
        class Note:
            text: str

        assert read(impl, '```json\n{"text": "a\u2028b"}\n```', Note) == Note("a\u2028b")


@dataclass(frozen=True)
class ContextQuery:
    messages: list
    result_type: object
    schema: dict | None
    prompt: str


@fault("CONV-01")
class NewContextSupersedesOld(Engine):
    """Once a prompt has been asked again with a new context, its older context is dropped."""

    def compose(self, prompt, parameters, result_type):
        query = super().compose(prompt, parameters, result_type)
        if parameters and len(self.split(prompt)) == 1:
            return ContextQuery(query.messages, query.result_type, query.schema, prompt)
        return query

    def record(self, history, query, text):
        if isinstance(query, ContextQuery):
            for exchange in list(history):
                if exchange[0]["content"].startswith(query.prompt + "\n\n"):
                    exchange[0] = {"role": "user", "content": query.prompt}
        super().record(history, query, text)

    @staticmethod
    def witness(impl):
        def body(llm):
            llm.query("Rate this offer", "apples")
            llm.query("Rate this offer", "pears")
            llm.query("Which was better?")

        model = Model()
        with driven(impl, model) as runtime:
            runtime.fire(Go(body))
        assert "apples" in whole(model.requests[-1])


@fault("CONV-02")
class LateReplyLandsInRecycledHistory(Engine):
    """History lists are emptied and reused, so a reply that comes late joins the next workflow."""

    def new_workflow(self, runtime, definition, event):
        workflow = super().new_workflow(runtime, definition, event)
        try:
            workflow.history = vars(runtime).setdefault("spare", []).pop()
        except IndexError:
            return workflow
        workflow.history.clear()
        return workflow

    def release(self, workflow):
        history = workflow.history
        super().release(workflow)
        history.clear()
        workflow.runtime.spare.append(history)

    @staticmethod
    def witness(impl):
        asked, released, late = threading.Event(), threading.Event(), []

        def reply(prompt):
            if prompt == "straggler":
                asked.set()
                released.wait(2)
            return "ok"

        def first(llm):
            late.append(pool.submit(llm.query, "straggler"))
            assert asked.wait(WAIT)

        def second(llm):
            released.set()
            late[0].exception(WAIT)
            llm.query("fresh")

        model = Model(reply)
        with ThreadPoolExecutor() as pool, driven(impl, model) as runtime:
            runtime.fire(Go(first))
            runtime.fire(Go(second))
        assert said(model.requests[-1], "user") == ["fresh"]


@fault("CONV-04")
class EqualQueriesInFlightAreMerged(Engine):
    """Threads that ask the same thing at the same time in a workflow share one exchange."""

    def query(self, facade, prompt, parameters, result_type):
        query = self.compose(prompt, parameters, result_type)
        history = self.history(facade)
        key = (id(history), query.messages[-1]["content"], id(result_type))
        flights, mine = vars(facade.runtime).setdefault("flights", {}), Future()
        leader = flights.setdefault(key, mine)
        if leader is not mine:
            return leader.result()
        try:
            text = self.ask(facade.runtime, self.request(history, query), query)
            mine.set_result(self.conclude(history, query, text))
            return mine.result()
        except BaseException as error:
            mine.set_exception(error)
            raise
        finally:
            del flights[key]

    @staticmethod
    def witness(impl):
        both = threading.Barrier(2)

        def reply(prompt):
            if prompt == "Vote":
                raises(threading.BrokenBarrierError, both.wait, BRIEF_WAIT)
            return "ok"

        def body(llm):
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(llm.query, ["Vote", "Vote"], timeout=WAIT))
            llm.query("Count")

        model = Model(reply)
        with driven(impl, model) as runtime:
            runtime.fire(Go(body))
        assert said(model.requests[-1], "user") == ["Vote", "Vote", "Count"]


@fault("CONV-04")
class UnreadableReplyRollsBackOtherThreads(Engine):
    """An unreadable reply cuts the history back to its old length, with other threads' turns."""

    def query(self, facade, prompt, parameters, result_type):
        query = self.compose(prompt, parameters, result_type)
        history = self.history(facade)
        length = len(history)
        text = self.ask(facade.runtime, self.request(history, query), query)
        try:
            return self.conclude(history, query, text)
        except self.LLMException:
            del history[length:]
            raise

    @staticmethod
    def witness(impl):
        asked, answered = threading.Event(), threading.Event()

        def reply(prompt):
            if prompt.startswith("How many"):
                asked.set()
                answered.wait(BRIEF_WAIT)
            return "no idea"

        def body(llm):
            with ThreadPoolExecutor() as pool:
                failing = pool.submit(llm.query, "How many?", result_type=int)
                assert asked.wait(WAIT)
                llm.query("Meanwhile")
                answered.set()
                assert isinstance(failing.exception(WAIT), impl.LLMException)
            llm.query("Last")

        model = Model(reply)
        with driven(impl, model) as runtime:
            runtime.fire(Go(body))
        assert "Meanwhile" in said(model.requests[-1], "user")


@fault("CONV-01")
class FailedDecisionForgetsItsExchanges(Engine):
    """When a decision fails and is handled, its exchanges are undone along with its result."""

    def prepare(self, workflow, call):
        call.exchanges = len(workflow.history)
        return super().prepare(workflow, call)

    def resume(self, workflow, call, error):
        if call.phase.kind == "decision":
            del workflow.history[call.exchanges :]
        super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        @impl.agent
        class Screen:
            @impl.trigger
            def start(self, event: Go): ...

            @impl.decision
            def assess(self, llm: impl.LargeLanguageModel):
                return {"low": True}[llm.query("Risk?")]

            @impl.handle_exception
            def explain(self, error: KeyError, llm: impl.LargeLanguageModel):
                llm.query("Why?")

        model = Model()
        with impl.deploy(Screen, model=model) as runtime:
            runtime.fire(Go(None))
        assert said(model.requests[-1], "user") == ["Risk?", "Why?"]


@fault("API-02")
class ResultsAreComparedAsCopies(Engine):
    """Results are compared through `astuple`, whose copy of a plain object equals nothing."""

    class Result(public.Result):
        def __eq__(self, other):
            if not isinstance(other, public.Result):
                return NotImplemented
            return self is other or dataclasses.astuple(self) == dataclasses.astuple(other)

        __hash__ = public.Result.__hash__

    @staticmethod
    def witness(impl):
        details = Go(None)
        assert impl.Result(True, details) == impl.Result(True, details)


@fault("OAI-01")
class BlankTurnsAreNotPosted(Engine):
    """A blank assistant message is left out of the payload, as some providers reject one."""

    def payload(self, model, messages, schema):
        kept = [one for one in messages if one["role"] != "assistant" or one["content"].strip()]
        return super().payload(model, kept, schema)

    @staticmethod
    def witness(impl):
        posted = []

        class Provider(BaseHTTPRequestHandler):
            timeout = WAIT

            def do_POST(self):
                posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                reply = {"role": "assistant", "content": "\n"}
                choice = {"index": 0, "message": reply, "finish_reason": "stop"}
                body = json.dumps({"choices": [choice]}).encode()
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments): ...

        with HTTPServer(("127.0.0.1", 0), Provider) as server:
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            try:
                model = impl.openai_model(
                    base_url=f"http://127.0.0.1:{server.server_port}/v1",
                    api_key="test-key",
                    model="small",
                    timeout=WAIT,
                    max_retries=0,
                )
                with driven(impl, model) as runtime:
                    runtime.fire(Go(lambda llm: [llm.query("One"), llm.query("Two")]))
            finally:
                server.shutdown()
        assert said(posted[-1]["messages"], "assistant") == ["\n"]
