"""A scripted provider on 127.0.0.1, and the bodies that it answers with."""

import json
import threading
from contextlib import suppress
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
    request_queue_size = 64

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
