"""A reply in pieces, through both protocols, sync and async."""

import asyncio
import gzip
import threading
import time

import pytest

from agentic_ref import LLMException, Reply
from agentic_ref._api.deadline import request_deadline
from agentic_ref._models import _bodies, _relay
from reference.models import stub
from reference.models.stub import KEY, PATIENCE, Stream, encoded, error, hang_up

only_openai = pytest.mark.parametrize("provider", ["openai"])


@pytest.fixture(params=["sync", "async"])
def pieces_of(request):
    with asyncio.Runner() as runner:

        async def step(stream):
            return await anext(stream, None)

        def driven(model):
            stream = model.astream([])
            try:
                while (piece := runner.run(step(stream))) is not None:
                    yield piece
            finally:
                runner.run(stream.aclose())

        yield driven if request.param == "async" else lambda model: model.stream([])


def until_failure(stream):
    pieces = []
    with pytest.raises(LLMException) as raised:
        pieces.extend(stream)
    return pieces, raised.value


def test_pieces_come_as_they_arrive_and_then_the_usage(server, streams, make, pieces_of):
    gate = threading.Event()
    server.will(streams(["Tea", gate, "pot"]))
    model = make()
    stream = pieces_of(model)
    assert next(stream) == "Tea"
    gate.set()
    piece, last = stream
    assert (type(piece), piece, type(last), last) == (str, "pot", Reply, "")
    assert (last.input_tokens, last.output_tokens, last.model) == (11, 3, "small-2031")
    assert last.finish_reason in ("stop", "end_turn")
    assert list(pieces_of(model)) == ["Tea", "pot", ""]
    first, second = server.requests
    assert (first.body["stream"], first.port) == (True, second.port)


@only_openai
@pytest.mark.parametrize("options", [..., None, {"include_usage": False}])
def test_stream_options_go_with_a_stream_only(server, says, make, options):
    server.will(says("Fine"))
    model = make(extra_body={} if options is ... else {"stream_options": options})
    assert (list(model.stream([])), model.complete([])) == (["Fine", ""], "Fine")
    sent = [request.body.get("stream_options", "none") for request in server.requests]
    assert sent == [{"include_usage": True} if options is ... else options or "none", "none"]


@pytest.mark.parametrize(
    ("step", "reason", "kind"),
    [
        (b":\n", "max_tokens", "truncation"),
        (b":\n", "content_filter", "refusal"),
        (b":\n", None, "transport"),
        (hang_up, None, "transport"),
        ({"error": {"type": "overloaded_error", "message": KEY}}, None, "status"),
        (b"event: error\ndata: out of tea\n\n", None, "status"),
        (b"data: <html>\n\n", None, "model"),
    ],
)
def test_a_failure_follows_the_pieces(server, streams, make, pieces_of, step, reason, kind):
    server.will(streams(["So ", "it s", step], reason))
    pieces, raised = until_failure(pieces_of(make()))
    assert ("".join(pieces), raised.raw, type(raised.raw)) == ("So it s", "So it s", Reply)
    assert (raised.kind, len(server.requests), raised.__context__) == (kind, 1, None)
    assert "otter" not in str(raised)


@pytest.mark.parametrize(
    ("provider", "event", "kind"),
    [
        ("openai", stub.openai_event(refusal="No"), "refusal"),
        ("openai", stub.openai_event("length"), "truncation"),
        ("openai", stub.openai_event(tool_calls=[{"index": 0}]), "model"),
        ("openai", {"choices": [{"error": {"code": 502}}]}, "status"),
        (
            "anthropic",
            {"type": "content_block_start", "content_block": {"type": "tool_use"}},
            "model",
        ),
    ],
)
def test_a_normal_end_does_not_undo_a_fault(server, streams, make, event, kind):
    server.will(streams(["So", event]))
    pieces, raised = until_failure(make().stream([]))
    assert (pieces, raised.kind, raised.raw) == (["So"], kind, "So")


def test_failures_before_the_first_piece_are_retried(server, streams, make, pieces_of):
    server.will(error(503), streams([KEY[:3], hang_up]), streams(["Fine"]))
    assert list(pieces_of(make())) == ["Fine", ""]


@pytest.mark.parametrize("is_dropped", [False, True])
def test_leaving_closes_the_connection(server, streams, make, pieces_of, is_dropped):
    server.will(streams(["Tea", threading.Event()]))
    stream = pieces_of(make(timeout=60))
    assert next(stream) == "Tea"
    if is_dropped:
        del stream
    else:
        stream.close()
    assert server.sees_a_disconnection()


def test_cancelling_closes_the_connection(server, streams, make):
    server.will(streams(["Tea", threading.Event()]))

    async def read(model):
        async for _ in model.astream([]):
            asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(read(make(timeout=60)))
    assert server.sees_a_disconnection()


def test_a_key_split_between_pieces_is_redacted(server, streams, make):
    server.will(streams(["Use ", *KEY, " or sk-"], "max_tokens"))
    pieces, raised = until_failure(make().stream([]))
    assert "".join(pieces) == raised.raw == "Use [redacted] or sk-"


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("coding", ["identity", "gzip"])
def test_events_are_decoded_byte_by_byte(server, streams, make, line_end, coding):
    thinking = stub.anthropic_event(type="thinking_delta", thinking="Hm")
    chunks = stub.openai_event(content=[{"type": "thinking", "text": "Hm"}], reasoning_content="Hm")
    steps = streams(["A", b": wait\n\n", thinking, chunks, "\ud83e", "\udda6", "@"]).steps
    body = b"".join(map(encoded, steps[1:]))
    body = b"\xef\xbb\xbf" + body.replace(b"@", "é\u2028".encode()).replace(b"\n", line_end)
    body = gzip.compress(body) if coding == "gzip" else body
    server.will(Stream([bytes([byte]) for byte in body], {"Content-Encoding": coding}))
    assert list(make().stream([])) == ["A", "🦦", "é\u2028", ""]


@pytest.mark.parametrize("pieces", [[b"data: ", *[b"x" * 999] * 9], ["x" * 999] * 9])
def test_a_line_or_a_text_past_the_limit(server, streams, make, monkeypatch, pieces):
    monkeypatch.setattr(_bodies, "MAX_BODY_BYTES", 5000)
    server.will(streams(["x"] * 100), streams([*pieces, threading.Event()]))
    assert "".join(make().stream([])) == "x" * 100
    _, raised = until_failure(make().stream([]))
    assert (raised.kind, raised.retryable, "5,000" in str(raised)) == ("transport", False, True)


def test_a_slow_reader_holds_the_stream_back(server, streams, make, pieces_of, monkeypatch):
    monkeypatch.setattr(_relay, "MOST_UNREAD_PIECES", 5)
    server.will(streams(["x"] * 50))
    assert "".join(pieces_of(make())) == "x" * 50
    model = make()
    token = request_deadline.set(time.monotonic() + 0.3)
    stream = model.stream([])
    next(stream)
    request_deadline.reset(token)
    assert server.sees_a_disconnection()
    pieces, raised = until_failure(stream)
    assert (len(pieces), raised.kind, raised.raw) == (4, "transport", "x" * 5)


@only_openai
def test_the_timeout_limits_each_silence(server, streams, make):
    gates = [threading.Event() for _ in range(5)]
    server.will(streams([step for gate in gates for step in ("x", gate)]))
    stream = make(timeout=0.5).stream([])
    for gate in gates[:-1]:
        assert next(stream) == "x"
        threading.Timer(0.15, gate.set).start()
    pieces, raised = until_failure(stream)
    assert (pieces, raised.kind, raised.raw) == (["x"], "transport", "x" * 5)


def test_a_server_that_lingers_after_the_last_event(server, streams, make):
    server.will(Stream([*streams(["Fine"]).steps, threading.Event()]))
    assert list(make().stream([])) == ["Fine", ""]


@only_openai
def test_500_streams_at_once_take_no_threads(server, streams, make):
    gate = threading.Event()
    server.will(streams(["Tea", gate]))
    model = make(timeout=PATIENCE * 3, max_retries=0)

    def threads():
        return {it for it in threading.enumerate() if "process_request" not in it.name}

    async def read():
        before, opened = threads(), [model.astream([]) for _ in range(500)]
        assert await asyncio.gather(*map(anext, opened)) == ["Tea"] * 500
        assert len(threads() - before) <= 1
        gate.set()
        return await asyncio.gather(*map(anext, opened))

    assert asyncio.run(read()) == [""] * 500
