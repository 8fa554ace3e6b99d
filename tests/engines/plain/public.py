"""The classes that an agent's author sees. They hand every call to the engine."""

import threading
from contextvars import ContextVar
from dataclasses import dataclass

from .records import Store


class LLMException(Exception):
    pass


class DeploymentException(Exception):
    pass


class ResolutionException(Exception):
    pass


class ConstraintViolationException(Exception):
    pass


class Valid:
    pass


@dataclass(frozen=True)
class Result:
    success: bool
    details: object = None


class LargeLanguageModel:
    """Tied to one workflow, or with `workflow=None` following the current one."""

    def __init__(self, runtime, workflow=None):
        self.runtime = runtime
        self.workflow = workflow

    def query(self, prompt, *parameters, result_type=str):
        return self.runtime.engine.query(self, prompt, parameters, result_type)

    async def aquery(self, prompt, *parameters, result_type=str):
        return await self.runtime.engine.aquery(self, prompt, parameters, result_type)

    def unwrap(self, cls):
        return self.runtime.engine.unwrap(self.runtime, cls)


class Events:
    def __init__(self, runtime):
        self.runtime = runtime

    def fire(self, event):
        return self.runtime.engine.fire_nested(self.runtime, event)

    async def afire(self, event):
        return await self.runtime.engine.afire_nested(self.runtime, event)


class Runtime:
    def __init__(self, engine, definitions, beans, model):
        self.engine = engine
        self.definitions = definitions
        self.beans = beans
        self.model = model
        self.store = Store()
        self.current = ContextVar("workflow", default=None)
        self.llm = engine.LargeLanguageModel(self)
        self.events = engine.Events(self)
        self.closed = False
        self.closing = threading.Lock()

    @property
    def agents(self):
        return self.engine.list_agents(self)

    def fire(self, event):
        return self.engine.fire(self, event)

    async def afire(self, event):
        return await self.engine.afire(self, event)

    def close(self):
        self.engine.close(self)

    def __enter__(self):
        return self

    def __exit__(self, error_class, error, traceback):
        self.engine.leave(self, error)
