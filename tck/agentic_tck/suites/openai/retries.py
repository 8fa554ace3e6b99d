"""Which failures are tried again, how often and how soon.

Cases that sit through a back-off share one check for each rule, so that their waits overlap.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from email.utils import formatdate
from functools import partial
from itertools import pairwise, product

from agentic_tck._cases.queries.comparing import transcript
from agentic_tck._checking.toolkit import (
    check,
    current_scene,
    expect,
    expect_that,
    fail,
    in_parallel,
)
from agentic_tck.suites.openai._provider import (
    PROMPT,
    Client,
    Crate,
    check_both_ways,
    connected,
    expect_conversation,
    messages_of,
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
    error,
    page,
)
from agentic_tck.suites.openai._provider_server import Arrival

# Longer than the usual first back-off, so that a client which ignores the header comes early.
PAST_BACK_OFF = 0.8
CLOCK_SLACK = 0.03
HTTP_DATES: tuple[Callable[[int], str], ...] = (
    partial(formatdate, usegmt=True),
    lambda moment: time.asctime(time.gmtime(moment)),  # an older form, which HTTP still has
    lambda moment: time.strftime("%A, %d-%b-%y %H:%M:%S GMT", time.gmtime(moment)),  # and another
)


def expect_one_request_each(client: Client, answers: list[Answer]) -> None:
    client.succeeds()
    for answer in answers:
        client.gives_up(answer, within=1)
    # A typed query tempts a client to ask again, without its schema or with a hint.
    client.gives_up(answers[0], within=1, result_type=Crate)


@check_both_ways("OAI-05")
def no_retries_means_one_request(via: str) -> None:
    answers = [*map(error, (400, 401, 408, 429, 500, 503)), error(429, retry_after="0"), page(502)]
    with connected(via, max_retries=0) as client:
        expect_one_request_each(client, answers)


@check("OAI-05")
def retries_end_at_the_limit() -> None:
    def case(via: str, status: int, max_retries: int, result_type: type) -> None:
        with connected(via, max_retries=max_retries) as client:
            client.succeeds(result_type)
            answer = error(status, retry_after=AT_ONCE)
            client.gives_up(answer, within=1 + max_retries, result_type=result_type)

    def unused_retries_are_not_saved(via: str) -> None:
        with connected(via, max_retries=1) as client:
            client.tries(error(503, retry_after=AT_ONCE), SUCCESS)
            for answer in (error(429), page(502)):
                client.gives_up(replace(answer, retry_after=AT_ONCE), within=2)

    def two_at_once() -> None:
        """Neither a count nor a request is kept on the model."""
        prompts = "Count the otters.", "Count the herons."
        with connected("query", max_retries=1) as client:
            client.provider.answers(*[replace(BUSY, delivery=Delivery.SLOW)] * 4, SUCCESS)

            def ask(prompt: str) -> None:
                with suppress(Exception):
                    client.query(prompt)

            in_parallel(*(partial(ask, it) for it in prompts))
            sent = Counter(messages_of(it)[-1].content for it in client.provider.arrivals)
            for it in prompts:
                expect_that(1 <= sent[it] <= 2, "1 or 2", sent[it], f"requests for {it!r}")

    def beside_a_more_patient_model() -> None:
        with connected("query", max_retries=2) as first, connected("query", beside=first) as second:
            first.succeeds()
            second.gives_up(error(503, retry_after=AT_ONCE), within=1)

    cases = [(429, 1, Crate), (503, 2, str)]
    side_by_side(
        *(partial(case, via, *values) for via in ways() for values in cases),
        *(partial(unused_retries_are_not_saved, via) for via in ways()),
        two_at_once,
        beside_a_more_patient_model,
    )


def retried(client: Client, answer: Answer) -> tuple[Arrival, Arrival]:
    """The request that got `answer`, and the one after it."""
    client.provider.answers(answer, SUCCESS)
    try:
        reply = client.query()
    except Exception:
        expect(len(client.provider.arrivals), 2, "requests")
        raise
    arrivals = client.provider.arrivals
    expect_that(len(arrivals) >= 2, "2", len(arrivals), "requests")
    expect(reply, REPLY)
    expect_no_repeat(arrivals[0], arrivals[1], PROMPT)
    return arrivals[0], arrivals[1]


def expect_no_repeat(failed: Arrival, retry: Arrival, *texts: str) -> None:
    """Extra system messages are free, so one is a repeat only if the failed request had fewer."""
    before, request = Counter(messages_of(failed)), messages_of(retry)
    expect_conversation(retry, *texts)
    if any(message in before for message in Counter(request) - before):
        expected = "no message more often than in the request that failed"
        fail(expected, transcript(request), "the request after a failure")


def is_retried(via: str, answer: Answer, statuses: Iterable[int]) -> None:
    """Each later query has its retry too."""
    with connected(via, max_retries=1) as client:
        retried(client, answer)
        for status in while_quick(statuses):
            retried(client, error(status, retry_after=AT_ONCE))


def is_retried_whatever_the_body(via: str) -> None:
    bodies = "", "[]", '{"error": "Busy"}', '{"error": null}', error(429, "Over quota").body
    # Only the error's type, and only with 429, says that the quota is used up.
    misleading = error(429, "Not insufficient_quota").body, error(400, code=400).body
    quota = 503, error(503, type="insufficient_quota").body
    with connected(via, max_retries=1) as client:
        for status, body in while_quick([*product((429, 503), bodies + misleading), quota]):
            retried(client, Answer(status, body, retry_after=AT_ONCE))


def is_retried_after_giving_up(via: str) -> None:
    with connected(via, max_retries=1) as client:
        client.tries(*[error(503, retry_after=AT_ONCE)] * 2, SUCCESS)
        retried(client, error(503, retry_after=AT_ONCE))


def waits_as_the_latest_answer_asks() -> None:
    with connected("query", max_retries=2) as client:
        script = error(503, retry_after=AT_ONCE), error(503, retry_after="1"), SUCCESS
        for failed, retry in pairwise(client.tries(*script)[1:3]):  # no rule demands a second retry
            expect_a_second_between(failed, retry)


def expect_a_second_between(failed: Arrival, retry: Arrival) -> None:
    if (waited := retry.monotonic - failed.monotonic) < 1 - CLOCK_SLACK:
        fail("a retry after 1 s or more", f"one after {waited:.2f} s")


def waits_for_seconds(via: str, answer: Answer) -> None:
    with connected(via, max_retries=1) as client:
        expect_a_second_between(*retried(client, replace(answer, retry_after="1")))


def waits_for_a_date(via: str, status: int, spelt: Callable[[int], str]) -> None:
    moments: list[int] = []

    def soon() -> str:
        moments.append(math.ceil(time.time() + PAST_BACK_OFF))
        return spelt(moments[0])

    with connected(via, max_retries=1) as client:
        _, second = retried(client, error(status, retry_after=soon))
        if (early := moments[0] - second.wall_clock) > CLOCK_SLACK:
            fail("a retry at that date or later", f"one {early:.2f} s before it")


def repeats_no_history(via: str) -> None:
    with connected(via, in_workflow=True, max_retries=1) as client:
        client.provider.answers(error(500), SUCCESS, error(429, retry_after=AT_ONCE), SUCCESS)
        client.converse("Count.", "Again.")
        expect(len(client.provider.arrivals), 4, "requests")
        failed, retry = client.provider.arrivals[2:]
        expect_no_repeat(failed, retry, "Count.", REPLY, "Again.")


def long_wait_is_not_cut_short() -> None:
    """The client may fail at once or wait it out, so the query is watched and then left behind.

    Only `query`: a waiting `aquery` may hold an executor's thread, which would delay the exit.
    """
    asked = threading.Event()
    ending: Future[None] = Future()

    def ask() -> None:
        try:
            with connected("query", max_retries=1) as client:
                client.provider.asked = asked
                arrivals = client.tries(error(429, retry_after="61"), SUCCESS)
                first, *later = arrivals or fail("a request", "none")
                if later and (waited := later[0].monotonic - first.monotonic) < 60:
                    fail("no retry within the 61 s asked for", f"one after {waited:.2f} s")
            ending.set_result(None)
        except BaseException as failure:
            ending.set_exception(failure)
        finally:
            asked.set()

    threading.Thread(target=ask, daemon=True).start()
    asked.wait(current_scene().patience)
    if wait([ending], timeout=1).done:
        ending.result()


@check("OAI-06")
def temporary_failures_are_retried() -> None:
    answers = [
        *map(error, (429, 500, 504, 529)),
        page(502),
        *(error(503, retry_after=unreadable) for unreadable in ("soon", "-1", "nan")),
        error(429, retry_after=formatdate(0, usegmt=True)),
    ]
    firsts = list(product(ways(), answers))
    side_by_side(
        # The clients share out all of 5xx, and go through it while the others wait.
        *(
            partial(is_retried, via, answer, range(500 + place, 600, len(firsts)))
            for place, (via, answer) in enumerate(firsts)
        ),
        *(partial(is_retried_after_giving_up, via) for via in ways()),
        *(partial(is_retried_whatever_the_body, via) for via in ways()),
        *(partial(repeats_no_history, via) for via in ways()),
        *(
            partial(waits_for_seconds, via, it)
            for via in ways()
            for it in (error(429), page(502), error(503))
        ),
        *(
            partial(waits_for_a_date, via, *it)
            for via in ways()
            for it in zip((429, 503, 500), HTTP_DATES, strict=True)
        ),
        waits_as_the_latest_answer_asks,
        long_wait_is_not_cut_short,
    )


@check_both_ways(
    "OAI-07",
    answers={
        "client-error": [
            *map(error, (400, 401, 403, 404)),
            page(404, "Not found"),
            error(403, retry_after="0"),
            *(replace(error(it, "Please try again"), status=400) for it in (429, 500)),
            Answer(401, ""),
        ],
        "quota-429": [
            error(429, type="insufficient_quota", code="insufficient_quota"),
            error(429, type="insufficient_quota"),
            error(429, type="insufficient_quota", retry_after="0"),
        ],
    },
)
def permanent_failure_is_not_retried(via: str, answers: list[Answer]) -> None:
    with connected(via, max_retries=2) as client:
        expect_one_request_each(client, answers)


@check("OAI-07")
def permanent_failure_of_a_retry_ends_the_query() -> None:
    answers = [error(429, type="insufficient_quota"), *map(error, (400, 401, 403, 404))]
    for via in ways():
        with connected(via, max_retries=2) as client:
            client.succeeds()
            for answer in while_quick(answers):
                made = len(client.tries(error(503, retry_after=AT_ONCE), answer, SUCCESS))
                expect_that(1 <= made <= 2, "1 or 2", made, "requests")
