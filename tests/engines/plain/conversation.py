"""Asking the model, with the workflow's history."""

import traceback

from .prompts import message
from .records import Query


class Conversation:
    def query(self, facade, prompt, parameters, result_type):
        query = self.compose(prompt, parameters, result_type)
        history = self.history(facade)
        try:
            text = self.ask(facade.runtime, self.request(history, query), query)
            return self.conclude(history, query, text)
        except self.LLMException:
            self.query_failed(history, query)
            raise

    async def aquery(self, facade, prompt, parameters, result_type):
        query = self.compose(prompt, parameters, result_type)
        history = self.history(facade)
        try:
            text = await self.aask(facade.runtime, self.request(history, query), query)
            return self.conclude(history, query, text)
        except self.LLMException:
            self.query_failed(history, query)
            raise

    def compose(self, prompt, parameters, result_type):
        self.check_result_type(result_type)
        messages = self.prompt_messages(prompt, parameters)
        return Query(messages, result_type, self.schema(result_type))

    def history(self, facade):
        for workflow in (facade.workflow, facade.runtime.current.get()):
            if workflow is not None and not workflow.ended:
                return workflow.history
        return self.history_outside(facade)

    def history_outside(self, facade):
        return []

    def request(self, history, query):
        # Copies, because a model may keep or change what it is given.
        return [dict(one) for one in (*self.replay(history), *query.messages)]

    def replay(self, history):
        return [one for exchange in list(history) for one in exchange]

    def conclude(self, history, query, text):
        value = self.read_reply(text, query.result_type)
        self.record(history, query, text)
        return value

    def record(self, history, query, text):
        # One append, so that threads can't come between a prompt and its reply.
        history.append([*query.messages, message("assistant", text)])

    def query_failed(self, history, query):
        """A failed query leaves nothing behind."""

    def model_of(self, runtime):
        if runtime.model is None:
            raise self.error(self.LLMException, "no model was deployed")
        return runtime.model

    def model_options(self, query):
        return {} if query.schema is None else {"schema": query.schema}

    def ask(self, runtime, messages, query):
        model = self.model_of(runtime)
        try:
            return self.checked_text(model.complete(messages, **self.model_options(query)))
        except Exception as error:
            failure = error
        return self.model_failed(failure)

    async def aask(self, runtime, messages, query):
        model = self.model_of(runtime)
        try:
            return self.checked_text(await model.acomplete(messages, **self.model_options(query)))
        except Exception as error:
            failure = error
        return self.model_failed(failure)

    def checked_text(self, reply):
        if not isinstance(reply, str):
            raise TypeError(f"the model returned {type(reply).__name__}, not str")
        return reply

    def model_failed(self, error):
        said = "".join(traceback.format_exception_only(error)).strip()  # even if `str` fails
        raise self.error(self.LLMException, f"the model failed: {said}") from error
