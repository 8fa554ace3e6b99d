"""The `openai` suite judges any HTTP client: urllib, httpx and the official SDK."""

import asyncio
import json
import os
import runpy
import threading
import urllib.request
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest

import agentic_ref
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from agentic_tck.suites.openai import _provider_answers as answers
from agentic_tck.suites.openai._provider_server import Provider, serving, without_proxies
from engines import plain

CHECKS = {check.id: check for check in checks_of(["openai", "async"]) if "OAI" in check.rule}
POSTED = "OAI-01/query_is_posted_as_json[query]"
DROPPED = "OAI-02/failed_request_raises[query,dropped-connection]"
RETRIED = "OAI-06/temporary_failures_are_retried"


def failure(check_id, implementation, **settings):
    findings = run_check(CHECKS[check_id], implementation, Settings(**settings))
    return "".join(found.message for found in findings)


def failures(implementation):
    return {it: message for it in CHECKS if (message := failure(it, implementation))}


def altered(**methods):
    """The urllib engine, with some of its methods replaced."""
    return type("Altered", (type(plain.binding),), methods)()


@pytest.fixture(scope="module")
def sdk(root):
    return SimpleNamespace(**runpy.run_path(str(root / "examples/adapters/openai_sdk.py")))


@pytest.mark.sweep
def test_a_urllib_client_passes():
    assert failures(plain.binding) == {}


def test_the_sdk_fails_exactly_these_checks(sdk):
    """The tests below show each cause without a check."""
    failed = failures(sdk)
    assert set(failed) == {
        "OAI-03/status_200_with_no_reply_raises[query,error-beside-choices]",
        "OAI-03/status_200_with_no_reply_raises[query,refusal]",
        "OAI-03/status_200_with_no_reply_raises[aquery,all]",
        "OAI-03/typed_query_with_no_reply_raises[query]",
        "OAI-03/typed_query_with_no_reply_raises[aquery]",
        "OAI-04/cut_off_reply_raises[query,text]",
        "OAI-04/cut_off_reply_raises[query,truncated-output]",
        "OAI-04/cut_off_reply_raises[aquery,all]",
        "OAI-07/permanent_failure_is_not_retried[query,quota-429]",
        "OAI-07/permanent_failure_is_not_retried[aquery,all]",
        "OAI-07/permanent_failure_of_a_retry_ends_the_query",
        "OAI-08/text_holds_the_providers_message[query,http-200-error-body]",
        "OAI-08/text_holds_the_providers_message[aquery,all]",
        "OAI-08/each_model_hides_its_own_key",
        "OAI-08/text_never_holds_the_key[query]",
        "OAI-08/text_never_holds_the_key[aquery]",
    }
    passed = {check.rule for check in CHECKS.values()} - {CHECKS[it].rule for it in failed}
    assert passed == {"OAI-01", "OAI-02", "OAI-05", "OAI-06"}


@pytest.fixture(params=["query", "aquery"])
def ask_sdk(request, sdk):
    """One query through the SDK: its reply or its `LLMException`, and the number of requests."""

    async def awaited(llm, model):
        try:
            return await llm.aquery("Hello")
        finally:
            await model.aclose()

    def ask(*script):
        with without_proxies(), serving("/v1") as provider:
            provider.answers(*script)
            url = f"http://127.0.0.1:{provider.port}/v1"
            model = sdk.openai_model(
                base_url=url, api_key="sk-made-up", model="m", timeout=30, max_retries=1
            )
            with sdk.deploy(model=model) as runtime, closing(model):
                try:
                    if request.param == "query":
                        result = runtime.llm.query("Hello")
                    else:
                        result = asyncio.run(awaited(runtime.llm, model))
                except sdk.LLMException as error:
                    result = error
            return result, len(provider.arrivals)

    return ask


@pytest.mark.parametrize(
    "answer",
    [
        answers.response(choices=[answers.choice("Six")], error={"message": "napping"}),
        answers.completion("Six", refusal="Not this one."),
        answers.completion("Six", "length"),
    ],
    ids=["OAI-03-error", "OAI-03-refusal", "OAI-04"],
)
def test_the_sdk_hands_over_content_whatever_stands_beside_it(ask_sdk, answer):
    assert ask_sdk(answer) == ("Six", 1)


def test_the_sdk_retries_an_exhausted_quota(ask_sdk):
    quota = answers.error(429, type="insufficient_quota", retry_after="0.001")
    assert ask_sdk(quota, answers.SUCCESS) == (answers.REPLY, 2)


def test_the_sdk_raises_no_error_of_its_own_for_one_with_status_200(ask_sdk):
    error, _ = ask_sdk(answers.error(200, "napping"))
    assert isinstance(error.__cause__, TypeError)  # from the adapter's `choices[0]`
    assert "napping" not in str(error)


def test_the_sdk_quotes_an_echoed_key(ask_sdk):
    error, _ = ask_sdk(answers.error(401, "Incorrect key sk-made-up"))
    assert "sk-made-up" in str(error.__cause__)
    assert "sk-made-up" in str(error)


@pytest.fixture
def proxy(monkeypatch):
    """Sets the environment's proxy to a server that records each request and refuses it."""
    seen = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append(self.path)
            self.send_error(502)

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{server.server_port}")
        yield seen
        server.shutdown()


class BareModel:
    """Takes its way of posting from the test."""

    def __init__(self, post, *, base_url, api_key, model, **ignored):
        self.post, self.url, self.name = post, f"{base_url}/chat/completions", model
        self.headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json"}
        self.closings = 0

    def complete(self, messages, *, schema=None):
        body = json.dumps({"model": self.name, "messages": messages}).encode()
        return self.post(self.url, body, self.headers)["choices"][0]["message"]["content"]

    def close(self):
        self.closings += 1


def posting_with(post):
    def openai_model(**options):
        engine.models.append(BareModel(post, **options))
        return engine.models[-1]

    engine = SimpleNamespace(**vars(agentic_ref) | {"openai_model": openai_model}, models=[])
    return engine


def urllib_post(url, body, headers):
    with urllib.request.build_opener().open(urllib.request.Request(url, body, headers)) as answer:
        return json.load(answer)


def httpx_post(url, body, headers):
    return httpx.post(url, content=body, headers=headers).json()


@pytest.mark.parametrize("exempt", [{}, {"NO_PROXY": "a.invalid"}, {"no_proxy": "a.invalid"}])
def test_clients_that_trust_the_environment_bypass_its_proxy(proxy, sdk, monkeypatch, exempt):
    for name, value in exempt.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    for engine in (sdk, posting_with(urllib_post), posting_with(httpx_post)):
        assert failure(POSTED, engine) == ""
    assert failure("OAI-05/retries_end_at_the_limit", sdk) == ""  # side by side
    assert (proxy, dict(os.environ)) == ([], before)

    with serving("") as provider:  # the same request does go to the proxy outside a check
        url = f"http://127.0.0.1:{provider.port}/chat/completions"
        assert httpx.post(url).status_code == 502
    assert proxy == [url]


def test_a_chunked_request_is_read():
    def in_chunks(url, body, headers):
        return urllib_post(url, iter([body[:20], body[20:]]), headers)

    assert failure(POSTED, posting_with(in_chunks)) == ""


def test_a_model_is_closed_even_when_its_check_fails():
    for post, fails in ((urllib_post, False), (lambda *request: {}, True)):
        engine = posting_with(post)
        assert bool(failure(POSTED, engine)) is fails
        assert [model.closings for model in engine.models] == [1]


@pytest.mark.parametrize(("method", "ending"), [("POST", "/again"), ("GET", "")])
def test_an_unmatched_request_fails_a_check_that_expects_failures(method, ending):
    def with_a_second_try(url, body, headers):
        try:
            return urllib_post(url, body, headers)
        except Exception:
            return httpx.request(method, url + ending).json()

    assert failure(DROPPED, posting_with(urllib_post)) == ""
    message = failure(DROPPED, posting_with(with_a_second_try))
    assert f"got       {method} /v1/chat/completions{ending}" in message


def test_the_kits_own_error_is_not_taken_for_a_dropped_connection(monkeypatch):
    next_answer = Provider._next_answer

    def broken(self, request):
        response = next_answer(self, request)
        if response.extensions["delivery"] is answers.Delivery.DROPPED:
            raise KeyError("oops")
        return response

    monkeypatch.setattr(Provider, "_next_answer", broken)
    assert "the kit's server failed: KeyError('oops')" in failure(DROPPED, plain.binding)


def test_aquery_is_checked_only_where_async_applies():
    async def aquery(self, *arguments):
        raise RuntimeError("no aquery")

    engine, limit = altered(aquery=aquery), "OAI-05/retries_end_at_the_limit"
    assert "no aquery" in failure(limit, engine)
    assert failure(limit, engine, suites=("openai",)) == ""
    assert [check.id for check in checks_of(["openai"]) if "aquery" in check.id] == []


def test_a_long_retry_after_may_not_be_ignored():
    def seconds_asked(self, header):
        return 0 if header == "61" else plain.binding.seconds_asked(header)

    message = failure(RETRIED, altered(seconds_asked=seconds_asked))
    assert "(Retry-After: 61)" in message
    assert "expected  no retry within the 61 s asked for" in message


def test_a_request_may_hold_one_system_message_twice():
    def payload(self, model, messages, schema):
        reminder = {"role": "system", "content": "Be brief."}
        return plain.binding.payload(model, [reminder, reminder, *messages], schema)

    def retry_payload(self, payload):
        note = {"role": "system", "content": "This is a second try."}
        return payload | {"messages": [note, *payload["messages"]]}

    assert failure(RETRIED, altered(payload=payload, retry_payload=retry_payload)) == ""
