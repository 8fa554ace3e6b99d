"""Faults that were reported against other projects' clients."""

import pytest

from agentic_ref import LargeLanguageModel, LLMException, agent, deploy, trigger
from reference.models.stub import Answer, Crate, anthropic_body, error, openai_body

only_anthropic = pytest.mark.parametrize("provider", ["anthropic"])


def converse(model, *prompts):
    """The replies, or the errors, of one workflow."""
    results = []

    @agent
    class Talker:
        @trigger
        def talk(self, event: int, llm: LargeLanguageModel) -> None:
            for prompt in prompts:
                try:
                    results.append(llm.query(prompt))
                except LLMException as error:
                    results.append(error)

    with deploy(Talker, model=model) as runtime:
        runtime.fire(1)
    return results


@pytest.mark.parametrize(("text", "result_type"), [("[10, 20, 3", list[int]), ("12", int)])
def test_truncated_output(server, provider, says, make, failure, text, result_type):
    server.will(says(text, {"openai": "length", "anthropic": "max_tokens"}[provider]))
    raised = failure(make(), result_type=result_type, reask=1)
    assert (raised.kind, raised.retryable, raised.raw) == ("truncation", False, text)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "body", "kind", "named"),
    [
        ("openai", openai_body(None, "content_filter"), "refusal", "content_filter"),
        ("openai", openai_body(None), "model", "stop"),
        ("anthropic", anthropic_body(None), "model", "no content"),
        ("anthropic", anthropic_body([{"type": "text", "text": None}]), "model", "no text"),
    ],
)
def test_null_content(server, make, failure, body, kind, named):
    server.will(body)
    raised = failure(make())
    assert (raised.kind, raised.status) == (kind, 200)
    assert named in str(raised)


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai", openai_body(None, refusal="Not this one.")),
        ("anthropic", anthropic_body("Not this one.", "refusal")),
        ("anthropic", anthropic_body([], "refusal", stop_details={"explanation": "Not this one."})),
    ],
)
def test_refusal(server, make, failure, body):
    server.will(body)
    raised = failure(make(), result_type=Crate)
    assert (raised.kind, raised.retryable, len(server.requests)) == ("refusal", False, 1)
    assert "Not this one." in str(raised)


@pytest.mark.parametrize("provider", ["openai"])
def test_empty_choices(server, make):
    server.will(openai_body("") | {"choices": []}, openai_body("Fine"))
    raised, reply = converse(make(), "First", "Second")
    assert (str(raised), raised.kind, reply) == ("the response has no choices", "model", "Fine")
    assert server.requests[1].body["messages"] == [{"role": "user", "content": "Second"}]


def test_http_200_error_body(server, make, failure):
    server.will(error(200, "upstream napping", code=502))
    raised = failure(make())
    assert (raised.kind, raised.retryable, raised.status) == ("status", True, 200)
    assert "upstream napping" in str(raised)


def test_http_200_error_body_in_html(server, make, failure):
    server.will(Answer(b"<html>Sign in</html>"))
    raised = failure(make())
    assert (raised.kind, raised.status, raised.raw) == ("model", 200, "<html>Sign in</html>")


@only_anthropic
def test_anthropic_block_order(server, make, ask):
    texts = [{"type": "text", "text": text} for text in ("sky ", "blue")]
    server.will(anthropic_body([{"type": "thinking", "thinking": "grey?"}, *texts]))
    assert ask(make()) == "sky blue"


def test_schema_not_enforced(server, says, make, failure):
    server.will(says('{"count": "several"}'))
    raised = failure(make(), result_type=Crate)
    assert (raised.kind, raised.raw) == ("conversion", '{"count": "several"}')
    assert b'"type": "json_schema"' in server.requests[0].raw


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openai", {"type": "insufficient_quota"}),
        ("openai", {"code": "credit_balance_exhausted"}),
        ("openai", {"code": "organization_usage_limit_exceeded"}),
        ("openai", {"code": "organization_spend_limit_exceeded"}),
        ("openai", {"code": "project_spend_limit_exceeded"}),
        ("anthropic", {"details": {"error_code": "enforced_spend_limit_reached"}}),
    ],
)
def test_quota_429(server, make, failure, waits, fields):
    server.will(error(429, headers={"Retry-After": 1, "x-should-retry": "true"}, **fields))
    raised = failure(make())
    assert (raised.kind, raised.retryable, raised.status) == ("status", False, 429)
    assert (len(server.requests), waits) == (1, [])


@only_anthropic
@pytest.mark.parametrize(("content", "reply"), [([], ""), (" \n", " \n")])
def test_history_empty_reply(server, make, content, reply):
    server.will(anthropic_body(content), anthropic_body("Fine"))
    assert converse(make(), "First", "Second") == [reply, "Fine"]
    assert server.requests[1].body["messages"] == [
        {"role": "user", "content": "First"},
        {"role": "user", "content": "Second"},
    ]


def test_non_ascii_escaped(server, says, make, ask):
    server.will(says("美味しい"))
    assert ask(make(), "Describe {}", {"dish": "crème brûlée", "tea": "緑茶"}) == "美味しい"
    prompt = server.requests[0].body["messages"][0]["content"]
    assert "crème brûlée" in prompt
    assert "緑茶" in prompt
    assert "\\u" not in prompt
