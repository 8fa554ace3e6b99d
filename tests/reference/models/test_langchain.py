import sys
import traceback
from typing import Any

import pytest
from langchain_core.exceptions import ModelRefusalError, ModelTimeoutError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import SecretStr

from agentic_ref import deploy, langchain_model
from reference.models.stub import KEY, Crate


class Chat(BaseChatModel):
    answer: Any
    seen: list = []  # noqa: RUF012
    model_name: str = "small"
    api_key: SecretStr = SecretStr(KEY)
    _llm_type = "chat"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.seen.append([(message.type, message.content) for message in messages])
        if isinstance(self.answer, Exception):
            raise self.answer
        return ChatResult(generations=[ChatGeneration(message=self.answer)])


class Overloaded(Exception):
    status_code = 529


def test_a_typed_query_reads_only_the_text_blocks(ask):
    blocks = [{"type": "reasoning", "reasoning": "1?"}, {"type": "text", "text": '{"count": 6}'}]
    assert ask(langchain_model(Chat(answer=AIMessage(blocks))), result_type=Crate) == Crate(count=6)


def test_roles_go_in_and_usage_comes_out():
    usage = {"input_tokens": 4, "output_tokens": 1, "total_tokens": 5}
    chat = Chat(answer=AIMessage("Fine", usage_metadata=usage, response_metadata={"model": "s-1"}))
    model = langchain_model(chat.bind(seed=1))
    turns = [("system", "S"), ("user", "{a}"), ("assistant", "B"), ("assistant", ""), ("user", "C")]
    reply = model.complete([{"role": role, "content": text} for role, text in turns])
    assert chat.seen == [[("system", "S"), ("human", "{a}"), ("ai", "B"), ("human", "C")]]
    assert (reply, reply.input_tokens, reply.output_tokens, reply.model) == ("Fine", 4, 1, "s-1")
    assert (model.provider, model.name) == ("langchain", "small")


def test_unwrap_reaches_the_chat_model():
    chat = Chat(answer=None)
    with deploy(model=langchain_model(chat)) as runtime:
        assert runtime.llm.unwrap(Chat) is chat


@pytest.mark.parametrize(
    ("answer", "kind", "retryable"),
    [
        (AIMessage("12", response_metadata={"finish_reason": "length"}), "truncation", False),
        (AIMessage("12", response_metadata={"finish_reason": "MAX_TOKENS"}), "truncation", False),
        (AIMessage("", response_metadata={"stop_reason": "refusal"}), "refusal", False),
        (AIMessage("", additional_kwargs={"refusal": "No."}), "refusal", False),
        (AIMessage([{"type": "refusal", "refusal": "No."}]), "refusal", False),
        (ModelRefusalError(), "refusal", False),
        (ModelTimeoutError(), "transport", True),
        (ConnectionResetError(), "transport", True),
        (Overloaded(), "status", True),
        (KeyError(), "model", False),
    ],
)
def test_failures_are_told_apart(failure, answer, kind, retryable):
    raised = failure(langchain_model(Chat(answer=answer)))
    assert (raised.kind, raised.retryable) == (kind, retryable)
    assert raised.__cause__ is (answer if isinstance(answer, Exception) else None)


def test_a_cause_that_shows_the_key_is_dropped(failure):
    raised = failure(langchain_model(Chat(answer=Overloaded(f"Wrong key: {KEY}"))))
    assert (raised.status, raised.__cause__, raised.__context__) == (529, None, None)
    assert "Wrong key: [redacted]" in "".join(traceback.format_exception(raised))


def test_a_wrong_argument_or_a_missing_extra_is_named(monkeypatch):
    with pytest.raises(TypeError, match="not a str"):
        langchain_model("small")
    monkeypatch.setitem(sys.modules, "langchain_core.runnables", None)
    with pytest.raises(ImportError, match=r"agentic-tck\[langchain\]"):
        langchain_model(Chat(answer=None))
