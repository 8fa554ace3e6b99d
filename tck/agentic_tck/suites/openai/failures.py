"""Answers that hold no reply, and what the exception says of them."""

from dataclasses import replace
from functools import partial

from agentic_tck._cases.sizes import ITEMS
from agentic_tck._checking.toolkit import check, expect, expect_that, impl, raises
from agentic_tck.suites.openai._provider import (
    API_KEY,
    Client,
    Crate,
    check_both_ways,
    connected,
    side_by_side,
    ways,
    while_quick,
)
from agentic_tck.suites.openai._provider_answers import (
    AT_ONCE,
    BUSY,
    REPLY,
    SUCCESS,
    Answer,
    Delivery,
    choice,
    completion,
    error,
    page,
    response,
)

ERROR_STATUSES = (400, 401, 403, 404, 408, 409, 422, 429, 500, 502, 503, 529)
SHORT_TIMEOUT = 0.1
NAPPING = {"code": 502, "message": "upstream napping"}
ERROR_WITH_200 = Answer(200, '{"error": {"code": 502, "message": "upstream napping"}}')


def on_a_retry(
    client: Client, answers: list[Answer], first: Answer = BUSY, result_type: object = str
) -> list[Exception]:
    """The failures when each answer is the second. A client that never retries fails too."""
    with connected(client.via, beside=client, max_retries=1) as patient:
        return [patient.fails(first, it, result_type=result_type) for it in while_quick(answers)]


def expect_each_to_fail(via: str, answers: list[Answer]) -> None:
    with connected(via) as client:
        client.succeeds()
        for answer in answers:
            client.fails(answer)
        on_a_retry(client, answers)
        client.succeeds()


@check_both_ways(
    "OAI-02",
    answers={
        "error-status": [
            *map(error, ERROR_STATUSES),
            page(502),
            Answer(500, ""),
            # Only the status tells these from a success.
            *(replace(SUCCESS, status=status) for status in (400, 429, 500)),
        ],
        "dropped-connection": [
            replace(SUCCESS, delivery=Delivery.DROPPED),
            replace(SUCCESS, delivery=Delivery.BROKEN_OFF),
        ],
    },
)
def failed_request_raises(via: str, answers: list[Answer]) -> None:
    expect_each_to_fail(via, answers)


@check("OAI-02")
def every_error_status_raises() -> None:
    """With the body of a success, so that only the status tells."""
    with connected("query") as client:
        client.succeeds()
        for status in while_quick(range(400, 600)):
            client.fails(replace(SUCCESS, status=status))


@check("OAI-02")
def no_answer_within_the_timeout_raises() -> None:
    def too_late(via: str, delivery: Delivery) -> None:
        with connected(via, timeout=SHORT_TIMEOUT) as client:
            client.provider.answers(replace(SUCCESS, delivery=delivery))
            # Not `fails`: on a busy machine the time can run out before the request is sent.
            with raises(impl.LLMException):
                client.query()

    def too_late_on_a_retry(via: str) -> None:
        """Beside a model that has time."""
        with connected(via, max_retries=1) as first:
            first.succeeds()
            with connected(via, beside=first, timeout=SHORT_TIMEOUT, max_retries=1) as client:
                client.provider.answers(BUSY, replace(SUCCESS, delivery=Delivery.SILENT))
                with raises(impl.LLMException):
                    client.query()

    def in_time(via: str) -> None:
        with connected(via) as client:
            client.provider.answers(replace(SUCCESS, delivery=Delivery.SLOW))
            expect(client.query(), REPLY)

    late = (Delivery.SILENT, Delivery.STALLED)
    side_by_side(
        *(partial(it, via) for via in ways() for it in (in_time, too_late_on_a_retry)),
        *(partial(too_late, via, delivery) for via in ways() for delivery in late),
    )


@check_both_ways(
    "OAI-03",
    answers={
        "http-200-error-body": [ERROR_WITH_200, page(200)],
        "error-beside-choices": [
            response(choices=[choice(REPLY)], error=it)
            for it in (NAPPING, {"code": 502}, {"message": ""})
        ],
        "not-json": [
            Answer(200, ""),
            Answer(200, REPLY),
            Answer(200, REPLY, "text/plain"),
            Answer(200, SUCCESS.body[:-2]),
            Answer(200, SUCCESS.body + "<html>"),
        ],
        "empty-choices": [
            response(choices=[]),
            response(choices=None),
            response(),
            Answer(200, "[]"),
            Answer(200, "null"),
        ],
        "null-content": [
            completion(None, "content_filter"),
            completion(None),
            completion(None, "tool_calls", tool_calls=[]),
            response(choices=[{}]),
            response(choices=[{"message": None}]),
            response(choices=[{"message": {}}]),
            completion(None, reasoning_content="Five?"),
            response(choices=[choice(None), choice(REPLY, index=1)]),
        ],
        "refusal": [completion(text, refusal="Not this one.") for text in (None, "", REPLY)],
    },
)
def status_200_with_no_reply_raises(via: str, answers: list[Answer]) -> None:
    expect_each_to_fail(via, answers)


@check_both_ways("OAI-03")
def typed_query_with_no_reply_raises(via: str) -> None:
    with connected(via) as client:
        client.succeeds(Crate)
        for text in (None, '{"count": 6}'):
            client.fails(completion(text, refusal="Not this one."), result_type=Crate)


@check_both_ways(
    "OAI-04",
    replies={
        "text": [("Six cra", str), (REPLY, str), ("", str)],
        "truncated-output": [("[10, 20, 3", list[int]), ("12", int), ('{"count": 6}', Crate)],
    },
)
def cut_off_reply_raises(via: str, replies: list[tuple[str, object]]) -> None:
    with connected(via) as client:
        client.succeeds()
        client.succeeds(Crate)
        for text, result_type in replies:
            client.fails(completion(text, "length"), result_type=result_type)
        client.fails(response(choices=[choice("Six cra", "length"), choice(REPLY, index=1)]))
        client.fails(response(choices=[choice(REPLY, "length")], usage=None))
        client.fails(completion(f"{REPLY}\n" * ITEMS, "length", reasoning_content="Five?"))
        text, result_type = replies[-1]
        on_a_retry(client, [completion(text, "length")], result_type=result_type)
        if result_type is not str:
            on_a_retry(client, [completion(REPLY, "length")])
        client.succeeds()


def expect_text(failure: Exception, *phrases: str) -> None:
    text = str(failure)
    shown, about = text.replace(API_KEY, "<the API key>"), "str() of the exception"
    expect_that(API_KEY not in text, "no API key", shown, about)
    for phrase in phrases:
        expect_that(phrase in text, f"holds {phrase!r}", shown, about)


@check_both_ways(
    "OAI-08",
    answers={
        "error-status": [
            *(error(status, "upstream napping") for status in (400, 401, 404, 429, 500, 503)),
            error(400, "upstream napping", code=400),
            error(429, "upstream napping", type="insufficient_quota"),
        ],
        "http-200-error-body": [ERROR_WITH_200],
    },
)
def text_holds_the_providers_message(via: str, answers: list[Answer]) -> None:
    with connected(via) as client:
        client.succeeds()
        for answer in answers:
            expect_text(client.fails(answer), "upstream napping")
        first = error(503, "upstream napping", retry_after=AT_ONCE)
        for failure in on_a_retry(client, answers, first):
            expect_text(failure, "upstream napping")


@check("OAI-08")
def text_holds_each_message_whole() -> None:
    """No rule gives a size for messages, so the longest is a paragraph of 400 characters."""
    messages = [
        "upstream napping",
        "Clé refusée 緑茶",
        "{0} {} %s",
        " ".join(f"w{n}" for n in range(102)),
    ]
    with connected("query") as client:
        for message in messages:
            expect_text(client.fails(error(400, message)), message)


@check("OAI-08")
def each_model_hides_its_own_key() -> None:
    with (
        connected("query", api_key="other-key") as first,
        connected("query", beside=first) as second,
    ):
        failure = first.fails(error(401, "Incorrect key other-key"))
        expect_that("other-key" not in str(failure), "no API key", failure)
        expect_text(second.fails(error(401, f"{'Incorrect key. ' * ITEMS}{API_KEY}")))


@check_both_ways("OAI-08")
def text_never_holds_the_key(via: str) -> None:
    echo = f"Incorrect key {API_KEY} (sent as Bearer {API_KEY}) is not on file"
    echoes = [error(status, echo) for status in (401, 429, 500)]
    # As some JSON writers spell it, so that the key appears only once the body is parsed.
    echoes.append(replace(echoes[0], body=echoes[0].body.replace("+", "\\u002B")))
    elsewhere = [
        error(401, param=API_KEY),
        error(200, echo),
        page(502, echo),
        page(200, echo),
        completion(None, refusal=echo),
        replace(SUCCESS, delivery=Delivery.DROPPED),
    ]
    with connected(via) as client:
        client.succeeds()
        for answer in echoes:
            expect_text(client.fails(answer), "Incorrect key", "is not on file")
        for answer in elsewhere:
            expect_text(client.fails(answer))
        expect_text(client.fails(completion(echo, "length")))
        expect_text(client.fails(echoes[0], result_type=Crate), "Incorrect key")
        for failure in on_a_retry(
            client, echoes + elsewhere, error(503, echo, retry_after=AT_ONCE)
        ):
            expect_text(failure)
