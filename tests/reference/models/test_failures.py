"""Failures, retries and limits."""

import socket
from email.utils import formatdate

import pytest

from reference.models.stub import Answer, anthropic_body, error, hang_up, openai_body

LIMIT = 32 * 2**20


@pytest.mark.parametrize("status", [408, 409, 429, 500, 529])
def test_a_temporary_status_is_retried_with_the_same_body(server, make, failure, status):
    server.will(error(status, code=status))
    raised = failure(make())
    assert (raised.kind, raised.retryable, raised.status) == ("status", True, status)
    assert "no luck" in str(raised)
    assert raised.raw.startswith('{"error"')
    assert [request.raw for request in server.requests] == [server.requests[0].raw] * 3


@pytest.mark.parametrize("status", [307, 400, 401, 403, 404, 422])
def test_another_status_is_final(server, make, failure, status):
    server.will(error(status, headers={"Location": server.url}))
    raised = failure(make())
    assert (raised.retryable, raised.status, len(server.requests)) == (False, status, 1)


@pytest.mark.parametrize(
    ("status", "advice", "requests"), [(500, "false", 1), (422, "true", 3), (401, "true", 1)]
)
def test_the_providers_advice_on_retrying(server, make, failure, status, advice, requests):
    server.will(error(status, headers={"x-should-retry": advice}))
    failure(make())
    assert len(server.requests) == requests


def test_pauses_double_up_to_eight_seconds(server, make, failure, waits):
    server.will(error(503))
    failure(make(max_retries=6))
    assert [wait // 0.5 * 0.5 for wait in waits] == [0.5, 1, 2, 4, 8, 8]


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        ({"Retry-After": 60}, 60, 60),
        ({"Retry-After": 7, "retry-after-ms": 1500}, 1.5, 1.5),
        ({"Retry-After": formatdate(1030, usegmt=True)}, 30, 30),
        ({"Retry-After": "Thu Jan  1 00:17:10 1970"}, 30, 30),
        ({"Retry-After": formatdate(5, usegmt=True)}, 0, 0),
        *[({"Retry-After": value}, 0.5, 0.75) for value in ("inf", "nan", "-1", "soon")],
    ],
)
def test_retry_after(server, says, make, waits, monkeypatch, headers, least, most):
    monkeypatch.setattr(
        "agentic_ref._models._calls.time", type("Clock", (), {"time": lambda: 1000})
    )
    server.will(error(429, headers=headers), says("Fine"))
    assert make().complete([]) == "Fine"
    (wait,) = waits
    assert least <= wait <= most


def test_a_long_retry_after_fails_at_once(server, make, failure, waits):
    server.will(error(429, headers={"Retry-After": 61}))
    assert (failure(make()).retryable, len(server.requests), waits) == (True, 1, [])


def test_a_dropped_connection_is_retried(server, says, make, ask):
    server.will(hang_up, says("Fine"))
    assert ask(make()) == "Fine"


def test_a_refused_connection_is_a_transport_failure(make, failure, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        raised = failure(make(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}"))
    assert (raised.kind, raised.retryable, raised.status, len(waits)) == (
        "transport",
        True,
        None,
        2,
    )


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n", b"HTTP/1.1 200 OK\r\nSlow: "],
    ids=["body", "headers"],
)
def test_the_timeout_bounds_a_dripping_response(server, make, failure, start):
    def drip(handler):
        handler.wfile.write(start)
        for _ in range(1000):
            if not server.ended.wait(0.01):
                handler.wfile.write(b"x")
        hang_up(handler)

    server.will(drip)
    raised = failure(make(timeout=0.1, max_retries=0))
    assert (raised.kind, raised.retryable) == ("transport", True)
    assert "within 0.1 s" in str(raised)


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(33):
        handler.wfile.write(b" " * 2**20)
    handler.server.ended.wait(30)


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("answer", [endless, Answer(b"", headers={"Content-Length": LIMIT + 1})])
def test_a_body_past_the_limit_is_refused_before_its_end(server, make, failure, answer):
    server.will(answer)
    raised = failure(make())
    assert str(raised) == f"the response is past the limit of {LIMIT:,} bytes"
    assert (raised.retryable, len(server.requests)) == (False, 1)


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"{}", b"\xff", b"[" * 100_000, b'{"choices": "x", "content": [1]}'],
    ids=lambda body: repr(body[:12]),
)
def test_a_body_of_the_wrong_shape_is_kept_raw(server, make, failure, body):
    server.will(Answer(body))
    raised = failure(make())
    assert (raised.kind, raised.status, raised.raw) == ("model", 200, body.decode(errors="replace"))
    assert len(str(raised)) <= 501


@pytest.mark.parametrize(
    ("provider", "body", "kind"),
    [
        ("openai", openai_body("So", "tool_calls"), "model"),
        ("openai", openai_body("So", "content_filter"), "refusal"),
        ("anthropic", anthropic_body("So", "model_context_window_exceeded"), "truncation"),
        ("anthropic", anthropic_body("So", "schema_enforcement_failed"), "conversion"),
        ("anthropic", anthropic_body("So", "pause_turn"), "model"),
        ("anthropic", anthropic_body("So", "newly_invented"), "model"),
    ],
)
def test_an_unfinished_reply_is_no_answer(server, make, failure, body, kind):
    server.will(body)
    raised = failure(make())
    assert (raised.kind, raised.raw) == (kind, "So")


@pytest.mark.parametrize(
    ("provider", "reason"), [("openai", None), ("openai", "eos"), ("anthropic", "stop_sequence")]
)
def test_other_normal_ends(server, says, make, ask, reason):
    server.will(says("Fine", reason))
    assert ask(make()) == "Fine"
