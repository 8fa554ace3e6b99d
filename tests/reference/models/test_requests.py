"""What is sent, and what comes back from a good answer."""

import copy
import pickle
from datetime import date
from operator import attrgetter
from typing import Annotated, Any, Generic, Literal, TypeVar

import pytest
from pydantic import BaseModel, Field, TypeAdapter, create_model

from agentic_ref import Reply
from reference.models.stub import KEY, Crate

HELLO = [{"role": "user", "content": "Hello"}]
T = TypeVar("T")


class Shipment(BaseModel):
    crates: Annotated[list[Crate], Field(min_length=2)]
    spare: Crate | None
    main: Annotated[Crate, Field(description="The largest")]
    by: Literal["sea", "air"]
    due: date
    title: Annotated[str, Field(max_length=9)]


class Tree(BaseModel):
    branches: list["Tree"]


class Box(BaseModel, Generic[T]):
    item: T
    label: str = ""


def test_a_conversation_is_sent_with_nothing_that_was_not_set(server, says, make, snapshot):
    server.will(says("Fine"))
    roles = ("system", "user", "assistant", "user")
    make().complete([{"role": role, "content": f"Turn {n}"} for n, role in enumerate(roles)])
    (request,) = server.requests
    version = request.headers["anthropic-version"]
    assert {"path": request.path, "version": version, "body": request.body} == snapshot
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.headers["Content-Type"] == "application/json"


def test_a_schema_is_closed_and_loses_its_limits(server, says, make, snapshot):
    server.will(says("{}"))
    schema = Shipment.model_json_schema()
    make().complete(HELLO, schema=schema)
    assert server.requests[0].body == snapshot
    assert schema == Shipment.model_json_schema()


@pytest.mark.parametrize(
    "result_type",
    [
        int,
        list[int],
        dict[str, int],
        Tree,
        Box[dict[str, int]],
        Box[Any],
        Box[Tree],
        Box[tuple[int, str]],
    ],
)
def test_a_schema_that_a_provider_cannot_enforce_is_not_sent(server, says, make, result_type):
    server.will(says("{}"))
    make().complete(HELLO, schema=TypeAdapter(result_type).json_schema())
    assert set(server.requests[0].body) <= {"model", "messages", "max_tokens"}


def test_structured_output_can_be_turned_off(server, says, make, ask):
    server.will(says('{"count": 6}'))
    assert ask(make(structured_output=False), result_type=Crate) == Crate(count=6)
    assert set(server.requests[0].body) <= {"model", "messages", "max_tokens"}


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize(
    ("result_type", "name", "strict"),
    [(Box[int], "Box_int_", False), (create_model("é" + "x" * 70, n=int), "_" + "x" * 63, True)],
)
def test_the_schemas_name_and_strictness(server, says, make, result_type, name, strict):
    server.will(says("{}"))
    make().complete(HELLO, schema=result_type.model_json_schema())
    sent = server.requests[0].body["response_format"]["json_schema"]
    assert (sent["name"], sent["strict"]) == (name, strict)


@pytest.mark.parametrize(
    ("provider", "options"),
    [
        ("openai", {"max_tokens": 5, "temperature": 0, "extra_body": {"seed": 1}}),
        ("openai", {"max_tokens": 5, "max_tokens_field": "max_tokens"}),
        ("anthropic", {"max_tokens": 5, "extra_body": {"output_config": {"effort": "low"}}}),
    ],
)
def test_settings_are_sent(server, says, make, options, snapshot):
    server.will(says("{}"))
    make(**options).complete(HELLO, schema=Crate.model_json_schema())
    assert server.requests[0].body == snapshot


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize(("base", "query"), [("/v1", ""), ("/v1/", ""), ("/v1/", "?version=2")])
def test_the_path_follows_the_base_url(server, says, make, base, query):
    server.will(says("Fine"))
    make(base_url=server.url + base + query).complete(HELLO)
    assert server.requests[0].path == f"/v1/chat/completions{query}"


def test_a_lone_surrogate_is_sent_as_a_replacement_character(server, says, make, ask):
    server.will(says("Fine"))
    assert ask(make(), "a\ud800b 🦦 \udc80") == "Fine"
    assert server.requests[0].body["messages"][0]["content"] == "a\ufffdb 🦦 \ufffd"


def test_a_reply_carries_its_usage(server, provider, says, make):
    server.will(says("Fine"), says("Fine") | {"usage": {"output_tokens": "3"}, "model": None})
    model = make()
    assert (model.provider, model.name) == (provider, "small")
    counted, uncounted = model.complete(HELLO), model.complete(HELLO)
    facts = attrgetter("input_tokens", "output_tokens", "model")
    assert (facts(counted), facts(uncounted)) == ((11, 3, "small-2031"), (None, None, None))
    assert counted.finish_reason == {"openai": "stop", "anthropic": "end_turn"}[provider]
    assert model.address == ("127.0.0.1", server.server_port)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_reply_survives_copying(clone):
    reply = clone(Reply("Fine", input_tokens=1, output_tokens=2, model="small"))
    assert (type(reply), reply) == (Reply, "Fine")
    assert (reply.input_tokens, reply.output_tokens, reply.model) == (1, 2, "small")


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("model", ""),
        ("timeout", 0),
        ("timeout", float("nan")),
        ("max_retries", -1),
        ("base_url", "127.0.0.1:8080"),
        ("base_url", "http://127.0.0.1:99999"),
        ("base_url", ""),
        ("extra_body", {"seed": object()}),
    ],
)
def test_a_bad_setting_is_named(make, setting, value):
    with pytest.raises(ValueError, match=setting):
        make(**{setting: value})
