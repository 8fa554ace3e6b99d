"""A scripted provider on 127.0.0.1, and the bodies that it answers with."""

import json
import selectors
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from pydantic import BaseModel

KEY = "sk-otter/heron+0123456789abcdef"
PATIENCE = 10


class Crate(BaseModel):
    count: int


def openai_body(text, reason="stop", **message):
    return {
        "model": "small-2031",
        "choices": [{"message": {"content": text, **message}, "finish_reason": reason}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 3},
    }


def anthropic_body(content, reason="end_turn", **fields):
    return {
        "model": "small-2031",
        "content": [{"type": "text", "text": content}] if isinstance(content, str) else content,
        "stop_reason": reason,
        "usage": {"input_tokens": 4, "cache_read_input_tokens": 7, "output_tokens": 3},
        **fields,
    }


@dataclass
class Answer:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    phrase: str | None = None

    def __call__(self, handler):
        body = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        handler.send_response(self.status, self.phrase)
        for name, value in {"Content-Length": len(body), **self.headers}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body)


@dataclass
class Stream:
    """Server-sent events, a chunk for each step.

    A step is an event's JSON, bytes to send as they are, a `threading.Event` that holds the stream
    until it is set, or `hang_up`.
    """

    steps: list
    headers: dict = field(default_factory=dict)

    def __call__(self, handler):
        handler.send_response(200)
        usual = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        for name, value in (usual | self.headers).items():
            handler.send_header(name, value)
        handler.end_headers()
        for step in self.steps:
            if step is hang_up or (isinstance(step, threading.Event) and not held(handler, step)):
                hang_up(handler)
                return
            if isinstance(step, dict | bytes):
                chunk = encoded(step)
                handler.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        handler.wfile.write(b"0\r\n\r\n")


def held(handler, until):
    """Whether the event is set before the client leaves or patience runs out."""
    with selectors.DefaultSelector() as selector:
        selector.register(handler.connection, selectors.EVENT_READ)
        for seconds in (0.05, 0.2, 0.75, *[2] * PATIENCE):  # seldom, since hundreds may wait
            if until.wait(seconds):
                return True
            if selector.select(0) or handler.server.ended.is_set():
                break
    return False


def encoded(event):
    if isinstance(event, bytes):
        return event
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def openai_event(reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return {"object": "chat.completion.chunk", "model": "small-2031", "choices": [choice]}


def openai_stream(pieces, reason="stop"):
    """A piece that is no `str` is a step of `Stream`."""
    steps = [openai_event(content=it) if isinstance(it, str) else it for it in pieces]
    usage = {"choices": [], "usage": openai_body("")["usage"]}
    start = openai_event(role="assistant", content="")
    return Stream([start, *steps, openai_event(reason), usage, b"data: [DONE]\n\n"])


def anthropic_event(**delta):
    return {"type": "content_block_delta", "index": 0, "delta": delta}


def anthropic_stream(pieces, reason="end_turn"):
    """A piece that is no `str` is a step of `Stream`."""
    usage = {"input_tokens": 4, "cache_read_input_tokens": 7, "output_tokens": 1}
    return Stream(
        [
            {"type": "message_start", "message": anthropic_body([], None, usage=usage)},
            {"type": "content_block_start", "content_block": {"type": "text", "text": ""}},
            *[
                anthropic_event(type="text_delta", text=it) if isinstance(it, str) else it
                for it in pieces
            ],
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": reason},
                "usage": {"output_tokens": 3},
            },
            {"type": "message_stop"},
        ]
    )


def error(status, message="no luck", headers=None, **fields):
    return Answer({"error": {"message": message, **fields}}, status, headers or {})


def hang_up(handler):
    handler.close_connection = True


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = PATIENCE * 3

    def handle(self):
        with suppress(ConnectionError):
            super().handle()
        self.server.disconnections.release()

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        seen = {"path": self.path, "headers": self.headers, "port": self.client_address[1]}
        self.server.requests.append(SimpleNamespace(**seen, raw=raw, body=json.loads(raw)))
        answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        (answer if callable(answer) else Answer(answer))(self)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answers = [], []
        self.disconnections = threading.Semaphore(0)
        self.ended = threading.Event()

    def will(self, *answers):
        """The last answer repeats."""
        self.answers = list(answers)

    def sees_a_disconnection(self):
        return self.disconnections.acquire(timeout=PATIENCE)


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
