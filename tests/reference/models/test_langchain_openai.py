"""LangChain's own OpenAI client behind the bridge: an answer means what it means to ours."""

import asyncio
import traceback
from functools import partial

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI

from agentic_ref import LargeLanguageModel, LLMException, langchain_model, openai_model
from reference.models import stub
from reference.models.stub import KEY, error, openai_stream

openai_body = partial(stub.openai_body, role="assistant")
CALL = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": "{}"}}
CUT = "Refund is approved unless"


@pytest.fixture
def chat(server, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    return lambda **options: ChatOpenAI(
        model="small", base_url=server.url, api_key=KEY, max_retries=0, timeout=10, **options
    )


@pytest.fixture(params=["sync", "async"])
def streamed(request):
    """The pieces, and then the failure if there is one."""

    def streamed(model):
        async def awaited():
            async for piece in llm.astream("Hello"):
                got.append(piece)

        llm, got = LargeLanguageModel(model), []
        try:
            got.extend(llm.stream("Hello")) if request.param == "sync" else asyncio.run(awaited())
        except LLMException as failure:
            got.append(failure)
        return got

    return streamed


@pytest.mark.parametrize(
    "answer",
    [
        openai_body(None),
        openai_body(None, "tool_calls", tool_calls=[CALL]),
        openai_body("Paying", tool_calls=[CALL]),
        openai_body(None, refusal="No"),
        *(openai_body(CUT, it) for it in ("length", "repetition", "content_filter: RECITATION")),
        openai_body(CUT, "insufficient_system_resource"),
        error(429, code="project_spend_limit_exceeded"),
        error(429),
        error(500, type="insufficient_quota"),
        error(400, code="content_filter"),
        error(200, type="server_error"),
    ],
)
def test_a_failure_is_the_same_as_through_our_own_client(answer, chat, server, failure):
    server.will(answer)
    with openai_model(model="small", base_url=server.url, max_retries=0) as own:
        ours, theirs = failure(own), failure(langchain_model(chat()))
    assert (theirs.kind, theirs.retryable) == (ours.kind, ours.retryable)


def test_a_length_error_of_the_sdk_is_a_truncation_that_was_paid_for(chat, server, failure):
    server.will(openai_body(CUT, "length"))
    error = failure(langchain_model(chat().bind(response_format=stub.Crate)))
    assert (error.kind, error.raw, error.raw.input_tokens) == ("truncation", CUT, 11)


@pytest.mark.parametrize("reason", [None, "max_output_tokens", "content_filter"])
def test_the_responses_api(chat, server, reason):
    part = {"type": "output_text", "text": CUT, "annotations": []}
    message = {"type": "message", "id": "m", "role": "assistant", "content": [part]}
    ending = {"status": "incomplete", "incomplete_details": {"reason": reason}}
    body = {"id": "r", "model": "small", "output": [message], "status": "completed"}
    server.will(body | (ending if reason else {}))
    llm = LargeLanguageModel(langchain_model(chat(use_responses_api=True)))
    if reason:
        with pytest.raises(LLMException, match=reason):
            llm.query("Hello")
    else:
        assert llm.query("Hello") == CUT


def test_thinking_that_only_the_total_counts_is_counted(chat, server):
    usage = {"prompt_tokens": 200, "completion_tokens": 100, "total_tokens": 50_300}
    server.will(openai_body("Yes") | {"usage": usage})
    reply = langchain_model(chat()).complete([{"role": "user", "content": "Hello"}])
    assert (reply.input_tokens, reply.output_tokens) == (200, 50_100)


def test_a_chain_keeps_its_models_key_name_provider_and_address(chat, server, failure):
    server.will(error(401, f"{KEY} or {KEY.replace('+', '&#43;')} is wrong"))
    prompt = ChatPromptTemplate([("placeholder", "{turns}")])
    model = langchain_model((lambda turns: {"turns": turns}) | prompt | chat())
    shown = "".join(traceback.format_exception(failure(model)))
    assert ("[redacted] or [redacted]" in shown, "heron" in shown) == (True, False)
    assert (model.provider, model.name) == ("openai", "small")
    assert model.address == ("127.0.0.1", server.server_port)


@pytest.mark.parametrize(
    ("reason", "kinds"), [("stop", []), ("length", ["truncation"]), (None, ["transport"])]
)
def test_a_stream_is_judged_after_its_pieces(chat, server, streamed, reason, kinds):
    server.will(openai_stream(["Approved ", "until noon"], reason))
    first, second, *failures = streamed(langchain_model(chat()))
    assert (first, second, [it.kind for it in failures]) == ("Approved ", "until noon", kinds)


@pytest.mark.parametrize("spelling", [KEY, KEY.replace("+", "&#x2B;").replace("/", "%2F")])
def test_a_key_is_hidden_however_it_is_split(chat, server, streamed, spelling):
    server.will(openai_stream([*f"Use {spelling}, not sk-ot"]))
    assert "".join(streamed(langchain_model(chat()))) == "Use [redacted], not sk-ot"


def test_a_fake_needs_no_finish_reason(streamed):
    fake = GenericFakeChatModel(messages=iter(["Two words"]))
    assert streamed(langchain_model(fake)) == ["Two", " ", "words"]
