"""Each reason in the adapters' known-failures files, shown on the library alone, with no kit."""

import json
import math
import runpy
import threading
import tomllib
from dataclasses import dataclass
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from typing import Protocol

import openai
import pytest
from langchain_core.exceptions import LangChainException, OutputParserException
from langchain_core.output_parsers import PydanticOutputParser
from langchain_core.prompts import PromptTemplate
from pydantic import BaseModel, RootModel

EXAMPLES = Path(__file__).parents[2] / "examples/adapters"
sw = SimpleNamespace(**runpy.run_path(str(EXAMPLES / "stepwise.py")))
CONFIRMED = {"langchain_facade": set(), "openai_sdk": set(), "stepwise_adapter": set()}


def confirms(adapter, rules):
    CONFIRMED[adapter].update(rules.split())
    return lambda test: test


@pytest.mark.parametrize("adapter", CONFIRMED)
def test_every_known_failure_is_confirmed_here(adapter):
    entries = tomllib.loads((EXAMPLES / f"{adapter}.toml").read_text("utf-8"))["known-failures"]
    assert {entry.partition("/")[0] for entry in entries} == CONFIRMED[adapter]


@dataclass
class Crate:
    count: int


def fill(template, **values):
    return PromptTemplate.from_template(template).format(**values)


def parse(reply, kind):
    return PydanticOutputParser(pydantic_object=RootModel[kind]).parse(reply).root


@confirms("langchain_facade", "PH-07 PH-08 PH-10 PH-12 PH-14 RPL-03")
@pytest.mark.parametrize("value", ["plum", True, Crate(6), object(), [None], math.nan])
def test_langchain_writes_any_value_with_str(value):
    assert fill("Rate {it}.", it=value) == f"Rate {value!s}."


@pytest.mark.parametrize("text", ["{}", "{b}", r"\1 $1", "crème"])
def test_langchain_leaves_a_values_text_alone(text):
    """So PH-09 and PH-13 are not among its known failures."""
    assert fill("{a} {b}", a=text, b=6) == f"{text} 6"


@confirms("langchain_facade", "PH-03 RPL-03")
def test_langchain_templates_have_format_syntax():
    assert fill("{{ {name}", name=6) == "{ 6"
    with pytest.raises(ValueError, match="Single"):
        fill("Rate {")


@confirms("langchain_facade", "PH-04 PH-05 PH-06 RPL-03")
def test_langchain_does_not_count_values():
    assert fill("Rate {a}.", a=1, b=2) == "Rate 1."
    assert fill("Rate this.", a=1) == fill("Rate this.", a=1, b=2) == "Rate this."
    with pytest.raises(KeyError):
        fill("Rate {a}.")


@confirms("langchain_facade", "PH-10")
def test_langchain_raises_type_error_for_a_template_that_is_not_text():
    with pytest.raises(TypeError):
        fill(6)


@confirms("langchain_facade", "RPL-02")
def test_langchain_refuses_the_json_of_a_strict_model():
    class Visit(BaseModel, strict=True):
        day: date

    assert Visit.model_validate_json('{"day": "2031-02-03"}').day == date(2031, 2, 3)
    with pytest.raises(OutputParserException):
        parse('{"day": "2031-02-03"}', Visit)


@confirms("langchain_facade", "RPL-04")
def test_langchain_completes_cut_off_json():
    assert parse("[10, 20, 3", list[int]) == [10, 20, 3]


@confirms("langchain_facade", "RPL-05 RPL-08")
def test_langchain_does_not_wrap_the_models_exception():
    def model(prompt):
        raise ConnectionError("down")

    parser = PydanticOutputParser(pydantic_object=RootModel[int])
    with pytest.raises(ConnectionError) as raised:
        (PromptTemplate.from_template("Hello") | model | parser).invoke({})
    assert not isinstance(raised.value, LangChainException)


@confirms("langchain_facade", "RPL-06")
def test_langchain_takes_none_as_a_type():
    assert parse("null", None) is None


@confirms("langchain_facade", "RPL-07")
@confirms("stepwise_adapter", "RPL-07")
def test_neither_library_has_unwrap():
    classes = (PromptTemplate, PydanticOutputParser, sw.Chat)
    assert [cls for cls in classes if hasattr(cls, "unwrap")] == []


@confirms("langchain_facade", "RPL-09 RPL-10")
@pytest.mark.parametrize(
    "reply", ['```JSON\n{"count": 6}\n```', '<think>{"count": 1}?</think>{"count": 6}']
)
def test_langchain_refuses_some_wrappings(reply):
    assert parse('```json\n{"count": 6}\n```', Crate) == Crate(6)
    with pytest.raises(OutputParserException):
        parse(reply, Crate)


@pytest.fixture
def ask_sdk():
    """One call of the SDK, to a server that gives these pairs of status and body in turn."""
    script = []

    class Provider(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, body = script.pop(0)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0.001")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def ask(*answers):
        script.extend(answers)
        url = f"http://127.0.0.1:{server.server_port}"
        direct = openai.DefaultHttpxClient(trust_env=False)
        with openai.OpenAI(base_url=url, api_key="sk-made-up", http_client=direct) as client:
            return client.chat.completions.create(model="m", messages=[], timeout=30)

    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield ask
        server.shutdown()


def six(finish_reason="stop", **message):
    return {"choices": [{"finish_reason": finish_reason, "message": {"content": "Six", **message}}]}


@confirms("openai_sdk", "OAI-03 OAI-04")
@pytest.mark.parametrize(
    "body", [six() | {"error": {"message": "napping"}}, six(refusal="No."), six("length")]
)
def test_the_sdk_hands_over_content_whatever_stands_beside_it(ask_sdk, body):
    assert ask_sdk((200, body)).choices[0].message.content == "Six"


@confirms("openai_sdk", "OAI-07")
def test_the_sdk_retries_an_exhausted_quota(ask_sdk):
    quota = {"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}
    assert ask_sdk((429, quota), (200, six())).choices[0].message.content == "Six"


@confirms("openai_sdk", "OAI-08")
def test_the_sdk_quotes_a_key_and_raises_no_error_with_status_200(ask_sdk):
    error = {"error": {"message": "Incorrect key sk-made-up"}}
    with pytest.raises(openai.AuthenticationError, match="sk-made-up"):
        ask_sdk((401, error))
    assert ask_sdk((200, error)).choices is None


def started(*components):
    app = sw.App(sw.Chat(None))
    app.register(*components)
    app.start()
    return app


def received(kind, made=None, gate_says=True):
    """What the last method of a flow gets for a parameter of that type. The event is "event"."""
    seen = []

    @sw.flow
    class Flow:
        @sw.on_event
        def start(self, event: str):
            return made

        @sw.gate
        def check(self) -> bool:
            return gate_says

        @sw.finish
        def end(self, value: kind):
            seen.append(value)

    started(Flow).emit("event")
    return seen


@confirms("stepwise_adapter", "PH-14")
def test_stepwise_writes_nan():
    assert sw.Chat(lambda messages: messages[0]["content"]).ask("{}", math.nan) == "NaN"


@confirms("stepwise_adapter", "RPL-04")
def test_stepwise_reads_nan():
    assert math.isnan(sw.Chat(lambda messages: "NaN").ask("Count.", into=float))


@confirms("stepwise_adapter", "RPL-09 RPL-10")
@pytest.mark.parametrize("reply", ["```json\n6\n```", "<think>5?</think>6"])
def test_stepwise_reads_only_bare_json(reply):
    assert sw.Chat(lambda messages: "6").ask("Count.", into=int) == 6
    with pytest.raises(sw.ChatError):
        sw.Chat(lambda messages: reply).ask("Count.", into=int)


@confirms("stepwise_adapter", "RES-14 RES-15")
def test_stepwise_matches_only_what_isinstance_takes():
    class Counted(Protocol):
        count: int

    with pytest.raises(TypeError, match="parameterized generic"):
        received(list[int], made=[6])
    with pytest.raises(TypeError, match="runtime_checkable"):
        received(Counted, made=Crate(6))


@confirms("stepwise_adapter", "DEC-08 DEC-12")
def test_stepwise_gates_go_by_truthiness_whatever_their_annotation():
    assert (received(str, gate_says=0), received(str, gate_says=1)) == ([], ["event"])


@confirms("stepwise_adapter", "DEC-11")
def test_stepwise_keeps_a_gates_true():
    assert received(int, made=7) == [True]


def rescued(kind):
    """The methods that run when a gate can't be called, with a rescuer for that type."""
    ran = []

    @sw.flow
    class Flow:
        @sw.on_event
        def start(self, event: str): ...

        @sw.gate
        def check(self, absent: Crate): ...

        @sw.step
        def pay(self):
            ran.append("pay")

        @sw.rescue
        def recover(self, error: kind):
            ran.append("recover")

    started(Flow).emit("event")
    return ran


@confirms("stepwise_adapter", "EXC-12 EXC-14")
def test_stepwise_passes_a_rescued_gate_and_ignores_a_rescuer_for_a_union():
    assert rescued(sw.WiringError) == ["recover", "pay"]
    with pytest.raises(sw.WiringError):
        rescued(sw.WiringError | KeyError)


@confirms("stepwise_adapter", "SCO-06")
def test_stepwise_wires_a_constructor_like_a_step():
    @dataclass
    class Shelf:
        crate: Crate

    @dataclass
    class Rack:
        crates: list[Crate] = ()

    container = sw.Container(started(Crate(1)))
    assert container.get(Shelf).crate == Crate(1)
    with pytest.raises(TypeError, match="parameterized generic"):
        container.get(Rack)


@confirms("stepwise_adapter", "SCO-06")
def test_stepwise_reads_an_inherited_field_in_the_subclasses_module():
    @dataclass
    class Shelf:
        crate: "Crate"

    elsewhere = dataclass(type("Elsewhere", (Shelf,), {"__module__": "json"}))
    container = sw.Container(started(Crate(1)))
    assert container.get(Shelf).crate == Crate(1)
    with pytest.raises(NameError, match="Crate"):
        container.get(elsewhere)


@confirms("stepwise_adapter", "SCO-12")
def test_stepwise_stops_at_a_teardown_that_raises():
    closed = []

    class Drawer:
        @sw.teardown
        def close(self):
            closed.append(type(self).__name__)
            raise OSError("stuck")

    container = sw.Container(started())
    container.get(Drawer)
    container.get(type("Later", (Drawer,), {}))
    with pytest.raises(OSError, match="stuck"):
        container.close()
    assert closed == ["Later"]


@confirms("stepwise_adapter", "SCO-14")
def test_stepwise_runs_flows_after_stop():
    seen = []

    @sw.flow
    class Flow:
        @sw.on_event
        def start(self, event: str):
            seen.append(event)

    app = started(Flow)
    app.stop()
    app.emit("late")
    assert seen == ["late"]
