"""Contrary choices in asking the model and reading its reply."""

import asyncio
import contextlib
import contextvars
import math
import threading

from pydantic import TypeAdapter

from ..plain import public
from ..plain.records import MISSING

# The workflow, if any, whose instances are being created or destroyed.
between_phases = contextvars.ContextVar("between_phases", default=MISSING)


class UnreadableReply(public.LLMException):
    pass


class ProviderFailure(public.LLMException):
    """The provider's client has already made the retries that OAI-05 allows."""


@contextlib.contextmanager
def without_history(runtime):
    token = between_phases.set(runtime.current.get())
    try:
        yield
    finally:
        between_phases.reset(token)


class ContraryAsking:
    def new_workflow(self, runtime, definition, event):
        workflow = super().new_workflow(runtime, definition, event)
        # Two locks, or a query on the event loop's thread would wait for an aquery that it stalls.
        workflow.query_turn, workflow.aquery_turn = threading.RLock(), threading.Lock()
        return workflow

    def workflow_of(self, facade):
        return facade.workflow or facade.runtime.current.get()

    # CONV-04: a workflow's queries are served one at a time.
    # Left open: the model is asked again after a failure.
    def query(self, facade, prompt, parameters, result_type):
        workflow, failures = self.workflow_of(facade), []
        with workflow.query_turn if workflow else contextlib.nullcontext():
            while self.tries_again(failures):
                try:
                    return super().query(facade, prompt, parameters, result_type)
                except self.LLMException as failure:
                    failures.append(failure)
        raise self.most_telling(failures)

    async def aquery(self, facade, prompt, parameters, result_type):
        workflow, failures = self.workflow_of(facade), []
        turn = workflow.aquery_turn if workflow else threading.Lock()
        while not turn.acquire(blocking=False):
            await asyncio.sleep(0.001)
        try:
            while self.tries_again(failures):
                try:
                    return await super().aquery(facade, prompt, parameters, result_type)
                except self.LLMException as failure:
                    failures.append(failure)
        finally:
            turn.release()
        raise self.most_telling(failures)

    def tries_again(self, failures):
        return len(failures) < 2 and not any(isinstance(f, ProviderFailure) for f in failures)

    # RPL-08: the first attempt's exception, not the last's.
    def most_telling(self, failures):
        return min(failures, key=lambda failure: isinstance(failure, UnreadableReply))

    # RPL-08: the model's exception is the LLMException itself, or else two causes down.
    def model_failed(self, error):
        if isinstance(error, self.LLMException):
            raise error
        attempt = RuntimeError("an attempt failed")
        attempt.__cause__ = error
        raise self.error(self.LLMException, "the query failed") from attempt

    # CONV-06: a facade kept past the end raises.
    # Left open: a query in a constructor or a lifecycle callback joins no history.
    def history(self, facade):
        if facade.workflow is not None and facade.workflow.ended:
            raise RuntimeError("this facade's workflow has ended")
        if between_phases.get() is self.workflow_of(facade):
            return []
        return super().history(facade)

    def constructor_facade(self, runtime, workflow):
        return self.LargeLanguageModel(runtime, workflow)

    def create(self, runtime, workflow, bean, store):
        with without_history(runtime):
            super().create(runtime, workflow, bean, store)

    def finish(self, workflow, error):
        with without_history(workflow.runtime):
            super().finish(workflow, error)

    # Left open: nor does one in an observer.
    def thread_context(self, workflow):
        return contextvars.Context() if workflow is None else super().thread_context(workflow)

    # Left open: no prose around a typed reply.
    def find_in_prose(self, text):
        raise ValueError("it is not JSON alone")

    # Left open: no unknown fields and no lenient conversions.
    def convert(self, text, result_type):
        return TypeAdapter(result_type).validate_json(text, strict=True, extra="forbid")

    def unreadable(self, text, result_type, error):
        raise UnreadableReply("the reply is unreadable") from error

    # RPL-07: a class of the implementation can be unwrapped too.
    def unwrap(self, runtime, cls):
        return runtime.llm if cls is self.LargeLanguageModel else super().unwrap(runtime, cls)

    def provider_error(self, model, text):
        return ProviderFailure(self.redact(model, str(text)))

    # OAI-01 names what a request must hold, and forbids nothing else.
    def payload(self, model, messages, schema):
        return {"stream": False, "temperature": 0, **super().payload(model, messages, schema)}

    # OAI-06 and OAI-07 are silent on these: 408 and 409 are retried, a lost connection is not.
    def is_temporary(self, response):
        if response.status is None:
            return False
        return response.status in (408, 409) or super().is_temporary(response)

    # OAI-06: a Retry-After over 60 s is waited for.
    def longest_wait(self):
        return math.inf
