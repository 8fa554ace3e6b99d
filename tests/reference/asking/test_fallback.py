import pytest

from agentic_ref import LargeLanguageModel, LLMException, ScriptedModel, fallback_model


def down(**more):
    return LLMException("down", kind="transport", retryable=True, **more)


def named(name, *script):
    model = ScriptedModel(*script)
    model.provider, model.name = f"{name}'s", name
    return model


def test_a_retryable_failure_turns_to_the_next_model_which_is_recorded(ask, read, in_a_workflow):
    model = fallback_model(named("first", "1", down(), down()), named("second", "2", "3 4"))

    def body(llm):
        got.extend([ask(llm, "a"), ask(llm, "b")])
        read(llm, got, "c")

    got = []
    calls = in_a_workflow(body, model=model).model_calls
    assert got == ["1", "2", "3 ", "4"]
    assert [(it.provider, it.model) for it in calls] == [
        ("first's", "first"),
        *[("second's", "second")] * 2,
    ]


@pytest.mark.parametrize("failure", [LLMException("refused", kind="refusal"), KeyError()])
def test_any_other_failure_comes_out(ask, failure):
    spare = ScriptedModel("spare")
    with pytest.raises(LLMException):
        ask(LargeLanguageModel(fallback_model(ScriptedModel(failure), spare)), "a")
    assert spare.requests == []


def test_the_last_failure_comes_out(ask):
    model = fallback_model(ScriptedModel(down()), ScriptedModel(last := down()))
    with pytest.raises(LLMException) as failure:
        ask(LargeLanguageModel(model), "a")
    assert failure.value is last


def test_nothing_is_asked_again_once_a_piece_is_out(read):
    model = fallback_model(ScriptedModel(down(raw="half")), spare := ScriptedModel("spare"))
    with pytest.raises(LLMException):
        read(LargeLanguageModel(model), pieces := [], "a")
    assert (pieces, spare.requests) == (["half"], [])


def test_what_is_no_model_is_refused():
    with pytest.raises(TypeError, match="list"):
        fallback_model([ScriptedModel()])
