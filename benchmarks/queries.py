"""A typed query with three parameters on an instant model, against LangChain."""

from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import PydanticOutputParser
from langchain_core.prompts import ChatPromptTemplate
from pydantic import BaseModel

from agentic_ref import deploy
from benchmarks.timing import Row, median_seconds, shown

REPLY = '{"level": "low", "score": 0.25, "urgent": false}'
VALUES = {"order": "A-17", "amount": 40, "items": ["teapot", "cup"]}


class Risk(BaseModel):
    level: str
    score: float
    urgent: bool


class Instant:
    def complete(self, messages, *, schema=None):
        return REPLY


def rows():
    llm = deploy(model=Instant()).llm
    parser = PydanticOutputParser(pydantic_object=Risk)
    template = ChatPromptTemplate.from_template("Rate {order} of {amount} for {items}\n{format}")
    template = template.partial(format=parser.get_format_instructions())
    chain = template | FakeListChatModel(responses=[REPLY]) | parser
    runs = {
        "ours": lambda: llm.query("Rate {} of {} for {}", *VALUES.values(), result_type=Risk),
        "theirs": lambda: chain.invoke(VALUES),
    }
    assert runs["ours"]() == runs["theirs"]() == Risk.model_validate_json(REPLY)
    ours, theirs = median_seconds(runs).values()
    figures = f"**{theirs / ours:.0f}× faster**: {shown(ours)}; LangChain {shown(theirs)}"
    yield Row("A typed query", figures, "10×", theirs / ours >= 10)
