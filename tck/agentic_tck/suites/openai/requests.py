"""What goes over the wire, and which text comes back."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from unittest.mock import patch

from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.sizes import STEPS, TEXT
from agentic_tck._checking.toolkit import check, expect, expect_that, impl
from agentic_tck.suites.openai._provider import (
    API_KEY,
    MODEL,
    PROMPT,
    Client,
    Crate,
    check_both_ways,
    connected,
    expect_conversation,
    json_body,
)
from agentic_tck.suites.openai._provider_answers import (
    BUSY,
    REPLY,
    SUCCESS,
    Answer,
    Delivery,
    choice,
    completion,
    error,
    response,
)

AWKWARD = '\n  "Crème" \\n 緑茶 \U0001f4e6 &amp; {0}' + MANY_CHARACTERS + "\r\n\t"


def expect_request(
    client: Client, *texts: str, key: str = API_KEY, model: str = MODEL, is_typed: bool = False
) -> None:
    """The latest request. Its method and path are those of the route, or it would be a mishap."""
    arrivals = client.provider.arrivals
    expect_that(bool(arrivals), "at least 1", len(arrivals), "requests")
    headers = arrivals[-1].request.headers
    media_type = headers.get("Content-Type", "").partition(";")[0].strip().lower()
    expect(media_type, "application/json", "the request's Content-Type")
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    expect((scheme.title(), token.strip()), ("Bearer", key), "the request's Authorization")
    expect(json_body(arrivals[-1]).get("model"), model, "the request's `model`")
    expect_conversation(arrivals[-1], *texts, is_typed=is_typed)


@check_both_ways("OAI-01")
def query_is_posted_as_json(via: str) -> None:
    with connected(via) as client:
        for prompt in (PROMPT, AWKWARD):
            client.provider.answers(SUCCESS)
            expect(client.query(prompt), REPLY)
            expect_request(client, prompt)
        client.succeeds(Crate)
        expect_request(client, PROMPT, is_typed=True)


@check_both_ways(
    "OAI-01", paths={"slash": ["/v1/"], "no-path": [""], "deep": ["/team/llm/v2", "/Team.A/chat/"]}
)
def path_is_added_to_the_base_url(via: str, paths: list[str]) -> None:
    for path in paths:
        with connected(via, path=path) as client:
            client.succeeds()
            expect_request(client, PROMPT)


@check("OAI-01")
def each_model_keeps_its_own_settings() -> None:
    key, name = "other-key", "Org/Other-7B:q4"
    with (
        patch.dict(os.environ, OPENAI_API_KEY="key-of-the-environment", OPENAI_MODEL="other"),
        connected("query") as first,
        connected("query", api_key=key, model=name) as second,
    ):
        first.succeeds()
        second.succeeds()
        expect_request(first, PROMPT)
        expect_request(second, PROMPT, key=key, model=name)


@check_both_ways("OAI-01")
def models_that_differ_in_one_setting_stay_apart(via: str) -> None:
    with connected(via) as first:
        first.succeeds()
        for key, name in ((f"{API_KEY}0", MODEL), (API_KEY, MODEL.upper())):
            with connected(via, beside=first, api_key=key, model=name) as second:
                second.succeeds()
                expect_request(second, PROMPT, key=key, model=name)
                first.succeeds()
                expect_request(first, PROMPT)


@check_both_ways("OAI-01")
def retry_is_a_query_like_any_other(via: str) -> None:
    with connected(via, max_retries=1) as client:
        client.provider.answers(BUSY, response(choices=[choice(AWKWARD), choice(REPLY, index=1)]))
        try:
            reply = client.query(AWKWARD)
        except impl.LLMException:
            if len(client.provider.arrivals) == 1:  # whether it retries is for OAI-06
                return
            raise
        expect(reply, AWKWARD)
        expect_request(client, AWKWARD)


@check_both_ways("OAI-01")
def failed_query_leaves_nothing_in_the_next(via: str) -> None:
    with connected(via) as client:
        for answer in (error(401), error(500), replace(SUCCESS, delivery=Delivery.BROKEN_OFF)):
            client.provider.answers(answer)
            with suppress(Exception):  # what it raises is for OAI-02
                client.query("How many pallets?")
            client.succeeds()
            expect_request(client, PROMPT)


@check_both_ways("OAI-01")
def long_text_travels_whole(via: str) -> None:
    """It takes many reads, some of which end inside a character."""
    text = "é緑\U0001f4e6xy" * (TEXT // 11)
    with connected(via) as client:
        client.provider.answers(completion(text))
        expect(client.query(), text)
        client.provider.answers(SUCCESS)
        client.query(text[: -len(REPLY)])
        expect_request(client, text[: -len(REPLY)])


@check("OAI-01")
def long_conversation_is_sent() -> None:
    texts = [it for number in range(STEPS) for it in (f"Count {number}.", REPLY)][:-1]
    with connected("query", in_workflow=True) as client:
        client.converse(*texts[::2])
        expect_request(client, *texts)


@check_both_ways("OAI-01")
def whole_conversation_is_sent(via: str) -> None:
    odd = [it for text in (AWKWARD, *SIGNALS) for it in (text, text)]
    talks = [
        ["Count.", "Five.", "Again.", "Six."],
        *(odd[n : n + 16] for n in range(0, len(odd), 16)),
    ]
    with connected(via, in_workflow=True) as client:
        for texts in talks:
            client.provider.answers(*map(completion, texts[1::2]))
            client.converse(*texts[::2], "Again.")
            expect_request(client, *texts, "Again.")


@check_both_ways(
    "OAI-01",
    replies={
        "text": [
            (completion(AWKWARD), AWKWARD),
            (replace(completion(AWKWARD), delivery=Delivery.CHUNKED), AWKWARD),
            (completion('{"error": {"message": "No."}}'), '{"error": {"message": "No."}}'),
            (replace(SUCCESS, body=json.dumps(json.loads(completion(AWKWARD).body))), AWKWARD),
            (replace(completion(AWKWARD), content_type="application/json; charset=UTF-8"), AWKWARD),
            *((completion(it), it) for it in ("null", "<think>Hm.</think>6", "```\n6\n```")),
            (completion(" \n"), " \n"),
            (replace(SUCCESS, body=f"\n\n \r\n{SUCCESS.body}\n"), REPLY),
        ],
        "empty": [(completion(""), "")],
        "several-choices": [
            (response(choices=[choice(REPLY), other]), REPLY)
            for other in (
                choice("Seven, I think.", index=1),
                choice("Sev", "length", index=1),
                choice(None, index=1, refusal="Not this one."),
            )
        ],
        "other-fields": [
            (completion(REPLY, refusal=None, reasoning_content="Five?"), REPLY),
            (response(choices=[choice(REPLY)], error=None, timings={"ms": 3}), REPLY),
            (completion(REPLY, finish_reason=None), REPLY),
            (completion(REPLY, tool_calls=[], annotations=[]), REPLY),
            (completion("", reasoning_content="Five?"), ""),
        ],
    },
)
def first_choice_is_the_reply(via: str, replies: list[tuple[Answer, str]]) -> None:
    with connected(via) as client:
        for answer, reply in replies:
            client.provider.answers(answer)
            expect(client.query(), reply)
