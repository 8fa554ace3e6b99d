import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentic_ref import Reply, ScriptedModel
from reference.models.stub import PATIENCE, Crate


def test_the_script_plays_in_order_and_then_says_it_has_run_out(ask, failure):
    down = OSError("down")
    model = ScriptedModel("One", down, KeyError)
    model.queue("Two")
    assert ask(model) == "One"
    assert failure(model).__cause__ is down
    assert type(failure(model).__cause__) is KeyError
    assert ask(model) == "Two"
    assert "no reply left for request 5" in str(failure(model))


def test_a_function_answers_every_later_request(ask):
    model = ScriptedModel("One", lambda messages: messages[-1]["content"].upper())
    assert [ask(model, prompt) for prompt in "abc"] == ["One", "B", "C"]
    with pytest.raises(ValueError, match="nothing can follow"):
        model.queue("Unreachable")


def test_what_is_no_reply_is_refused():
    with pytest.raises(TypeError, match="an argument of its own"):
        ScriptedModel(["One", "Two"])
    with pytest.raises(TypeError, match="returned a NoneType"):
        ScriptedModel(lambda messages: None).complete([])


def test_every_answer_is_a_reply():
    counted = Reply("One", input_tokens=3)
    model = ScriptedModel(counted, "Two")
    assert model.complete([]) is counted
    assert model.complete([]).input_tokens is None


def test_requests_suit_a_snapshot(ask, snapshot):
    model = ScriptedModel("Fine", '{"count": 6}')
    ask(model, "Describe {}", "teapot")
    ask(model, "Count", result_type=Crate)
    assert model.requests == snapshot


def test_a_record_is_not_changed_afterwards():
    messages = [{"role": "user", "content": "Hello"}]
    model = ScriptedModel("Fine")
    model.complete(messages)
    messages[0].clear()
    model.requests[0].clear()
    assert model.requests == [{"messages": [{"role": "user", "content": "Hello"}]}]


def test_threads_get_one_reply_each_and_overlap_in_a_function():
    barrier = threading.Barrier(4, timeout=PATIENCE)
    model = ScriptedModel(*map(str, range(200)), lambda messages: str(200 + barrier.wait()))
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(model.complete, [[]] * 204))
    assert sorted(map(int, replies)) == list(range(204))
    assert len(model.requests) == 204
