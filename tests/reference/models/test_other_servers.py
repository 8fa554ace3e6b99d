"""Compatible servers' own ways, and the providers' limits."""

import gzip
import zlib

import pytest

from agentic_ref import LLMException
from reference.models.stub import KEY, Answer, anthropic_body, encoded, error, openai_body

only_openai = pytest.mark.parametrize("provider", ["openai"])
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(params=["complete", "stream"])
def reply_of(request):
    def streamed(model):
        *pieces, last = model.stream(HELLO)
        return "".join(pieces), last

    return streamed if request.param == "stream" else lambda model: (model.complete(HELLO),) * 2


@only_openai
def test_chunks_of_content_and_thinking_in_the_total(server, make, reply_of):
    chunks = [{"type": "thinking", "thinking": []}, *[{"type": "text", "text": it} for it in "ab"]]
    usage = {"prompt_tokens": 200, "completion_tokens": 100, "total_tokens": 50_300}
    server.will(openai_body(chunks, tool_calls=[]) | {"usage": usage})
    text, reply = reply_of(make())
    assert (text, reply.input_tokens, reply.output_tokens) == ("ab", 200, 50_100)


UPSTREAM = {"message": {"content": "So"}, "error": {"code": 502, "message": "upstream"}}
TOOL_USE = [{"type": "text", "text": "So"}, {"type": "tool_use"}]


@pytest.mark.parametrize(
    ("provider", "body", "kind"),
    [
        ("openai", openai_body("So", "repetition"), "model"),
        ("openai", openai_body("So", "content_filter: RECITATION"), "refusal"),
        ("openai", openai_body("So", tool_calls=[{"id": "1"}]), "model"),
        ("openai", openai_body("So", function_call={"name": "pour"}), "model"),
        ("openai", openai_body("So") | {"choices": [UPSTREAM]}, "status"),
        ("anthropic", anthropic_body(TOOL_USE), "model"),
    ],
)
def test_an_unfinished_reply_keeps_its_text_and_tokens(server, make, reply_of, body, kind):
    server.will(body)
    with pytest.raises(LLMException) as raised:
        reply_of(make())
    assert (raised.value.kind, raised.value.raw, raised.value.raw.input_tokens) == (kind, "So", 11)


@only_openai
def test_azures_header_and_filter(server, make, failure):
    server.will(error(400, KEY.replace("+", "&#43;"), code="content_filter"))
    raised = failure(make(api_key_header="api-key"))
    (request,) = server.requests
    assert (request.headers["api-key"], request.headers["Authorization"]) == (KEY, None)
    assert raised.kind == "refusal"
    assert "otter" not in str(raised) + raised.raw


def record(properties, is_required=True):
    required = list(properties) if is_required else []
    return {"type": "object", "properties": properties, "required": required}


def wide(count, node=None, is_required=True):
    return record({f"p{n}": node or {"type": "integer"} for n in range(count)}, is_required)


def deep(levels):
    return record({"inner": deep(levels - 1)}) if levels else {"type": "integer"}


def choice(values):
    return record({"choice": {"type": "string", "enum": list(map(str, values))}})


def unions(count):
    maybe = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    return wide(count, {"$ref": "#/$defs/Maybe"}) | {"$defs": {"Maybe": maybe}}


@pytest.mark.parametrize(
    ("provider", "within", "past"),
    [
        ("anthropic", unions(16), unions(17)),
        ("anthropic", wide(24, is_required=False), wide(25, is_required=False)),
        ("openai", choice(range(1000)), choice(range(1001))),
        ("openai", deep(10), deep(11)),
        ("openai", wide(5000), wide(5001)),
        ("openai", choice(["5 in"]), choice(['5"'])),
        ("openai", choice(["a b"]), choice(["a\nb"])),
    ],
)
def test_a_schema_past_a_limit_is_not_enforced(server, says, make, within, past):
    server.will(says("{}"))
    for schema in (within, past):
        make().complete(HELLO, schema=schema)
    enforced = [b'"strict": true' in it.raw or "output_config" in it.body for it in server.requests]
    assert enforced == [True, False]


@only_openai
def test_a_request_that_cannot_fit_is_not_sent(server, says, make, ask, failure):
    server.will(says("Fine"))
    model = make(context_window=50)
    assert ask(model, "tea " * 50) == "Fine"
    assert (failure(model, "tea " * 51).kind, len(server.requests)) == ("truncation", 1)


@only_openai
@pytest.mark.parametrize("setting", [{"context_window": 0}, {"api_key_header": "api key"}])
def test_a_bad_setting_is_named(make, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        make(**setting)


@pytest.mark.parametrize("field", ["messages", "stream"])
def test_extra_body_may_not_hold_the_clients_own_fields(make, field):
    with pytest.raises(ValueError, match=field):
        make(extra_body={field: []})


BLOCKS = [{"type": "text", "text": text} for text in ("Be brief", "Be kind")]


@pytest.mark.parametrize("provider", ["anthropic"])
@pytest.mark.parametrize(
    ("standing", "joined"), [("Be brief", "Be brief\n\nBe kind"), (BLOCKS[:1], BLOCKS)]
)
def test_a_system_in_extra_body_is_joined(server, says, make, standing, joined):
    server.will(says("Fine"))
    model = make(extra_body={"system": standing})
    model.complete([{"role": "system", "content": "Be kind"}, *HELLO])
    model.complete(HELLO)
    assert [request.body["system"] for request in server.requests] == [joined, standing]


def test_an_escape_in_the_base_url_is_kept(server, says, make):
    server.will(says("Fine"))
    make(base_url=f"{server.url}/team%2Ftea/").complete(HELLO)
    assert server.requests[0].path.startswith(("/team%2Ftea/chat/", "/team%2Ftea/v1/"))


@only_openai
@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_body_is_read_within_the_limit(server, says, make, failure, coding, pack):
    good = encoded(says("tea" * 99_999)).removeprefix(b"data: ")
    bodies = pack(good), pack(b" " * 33 * 2**20, 1), b"not packed"
    server.will(*[Answer(body, headers={"Content-Encoding": coding}) for body in bodies])
    model = make(max_retries=0)
    assert model.complete(HELLO) == "tea" * 99_999
    assert "past the limit" in str(failure(model))
    assert failure(model).kind == "transport"
