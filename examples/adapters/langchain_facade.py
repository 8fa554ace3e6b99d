"""A facade made of LangChain's prompt template and pydantic output parser.

It only translates calls: how a value is written and how a reply is read is left to LangChain,
which never claimed to follow these rules. From this folder:

    pytest --impl=langchain_facade --tck-profile=facade --tck-known-failures=langchain_facade.toml
"""

import re
from itertools import count
from types import SimpleNamespace

from langchain_core.exceptions import LangChainException
from langchain_core.output_parsers import PydanticOutputParser
from langchain_core.prompts import PromptTemplate
from pydantic import RootModel

LLMException = LangChainException


class Facade:
    def __init__(self, model):
        self._model = model

    def query(self, prompt, *parameters, result_type=str):
        # LangChain's variables have names, so the tokens are numbered.
        numbers = count()
        template = re.sub(r"\{\}", lambda _: f"{{p{next(numbers)}}}", prompt)
        values = {f"p{number}": value for number, value in enumerate(parameters)}
        text = PromptTemplate.from_template(template).format(**values)
        if result_type is str:
            return self._ask(text)
        # The parser takes only a model class; RootModel makes one of any type.
        parser = PydanticOutputParser(pydantic_object=RootModel[result_type])
        return parser.parse(self._ask(f"{text}\n\n{parser.get_format_instructions()}")).root

    def _ask(self, text):
        return self._model.complete([{"role": "user", "content": text}])


def deploy(model=None):
    return SimpleNamespace(llm=Facade(model), close=lambda: None)
