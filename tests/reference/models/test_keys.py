"""The key goes to the provider, and nowhere else."""

import json
import logging
import traceback
from urllib.parse import quote

import pytest

from reference.models.stub import KEY, Answer, Crate, error, hang_up

FRAGMENT = "otter"


def everything_in(raised):
    shown = []
    while raised is not None:
        shown += [*traceback.format_exception(raised), repr(raised), repr(vars(raised))]
        raised = raised.__cause__ or raised.__context__
    return "".join(shown)


def broken_status_line(handler):
    handler.wfile.write(f"{KEY}\r\n\r\n".encode())
    hang_up(handler)


ECHOES = {
    "message": error(401, f"Wrong key: {KEY}"),
    "status-200": error(200, f"Wrong key: {KEY}"),
    "escaped": Answer(
        json.dumps({"error": KEY}).replace("/", r"\/").replace("+", r"\u002B").encode(), 401
    ),
    "in-a-url": Answer(f"<a href='?key={quote(KEY, safe='')}'>".encode()),
    "headers": Answer(KEY.encode(), 401, {"X-Key": KEY}, phrase=KEY),
    "status-line": broken_status_line,
}


@pytest.mark.parametrize("echo", ECHOES)
def test_an_echoed_key_shows_nowhere(server, make, failure, caplog, echo):
    caplog.set_level(logging.DEBUG)
    server.will(ECHOES[echo])
    model = make(max_retries=0)
    raised = failure(model)
    assert "[redacted]" in str(raised)
    assert "receive_response_headers" in caplog.text
    assert FRAGMENT not in everything_in(raised) + caplog.text + repr(model) + repr(vars(model))


def test_shortening_a_message_leaves_no_part_of_the_key(server, make, failure):
    server.will(error(401, "." * 444 + KEY * 3))
    assert "sk-" not in everything_in(failure(make()))


def test_a_key_in_a_reply_does_not_reach_a_conversion_error(server, says, make, failure):
    server.will(says(json.dumps({"count": KEY})))
    raised = failure(make(), result_type=Crate)
    assert raised.raw == '{"count": "[redacted]"}'
    assert FRAGMENT not in everything_in(raised)


def test_a_placeholder_key_mangles_no_text(server, says, make, ask, failure):
    server.will(says("x marks it"), error(401, "expired key x"))
    model = make(api_key="x")
    assert ask(model) == "x marks it"
    assert str(failure(model)).endswith("expired key [redacted]")


@pytest.mark.parametrize("key", [f"{KEY}\n", f"\ufeff{KEY}\r\n", f" {KEY} "])
def test_a_key_read_from_a_file_works(server, says, make, key):
    server.will(says("Fine"))
    make(api_key=key).complete([])
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("api_key", f"{KEY}\nX-More: 1"),
        ("api_key", f"{KEY}é"),
        ("base_url", KEY),
        ("base_url", f"http://me:{FRAGMENT}@127.0.0.1"),
        ("base_url", f"http://127.0.0.1:{FRAGMENT}"),
    ],
)
def test_a_refused_setting_is_not_quoted(make, setting, value):
    with pytest.raises(ValueError, match=setting) as raised:
        make(**{setting: value})
    assert FRAGMENT not in everything_in(raised.value)


@pytest.mark.parametrize("key", [None, ""])
def test_only_a_server_of_ones_own_needs_no_key(server, says, make, key):
    server.will(says("Fine"))
    make(api_key=key).complete([])
    assert "Authorization" not in server.requests[0].headers
    with pytest.raises(ValueError, match="api_key is missing"):
        make(api_key=key, base_url=None)
