"""Contrary choices while a workflow runs."""

import asyncio
import contextvars
import inspect
from dataclasses import dataclass

from pydantic import BaseModel, RootModel, ValidationError

from ..plain.records import MISSING, Call
from ..plain.signatures import alternatives, class_of
from ..plain.workflows import start_thread, value_of


@dataclass
class Receipt:
    """Falsy, and it keeps the event alive for as long as the caller keeps it."""

    event: object

    def __bool__(self):
        return False


def run_to_end(function, context):
    def whole():
        value = function()
        while inspect.iscoroutine(value):
            value = asyncio.run(value)
        return value

    thread, future = start_thread(whole, context)
    return value_of(thread, future.result())


class ContraryRunning:
    # Left open: what fire returns.
    def fire(self, runtime, event):
        super().fire(runtime, event)
        return Receipt(event)

    async def afire(self, runtime, event):
        await super().afire(runtime, event)
        return Receipt(event)

    # No rule says whether an agent observes an event before or after its own workflow.
    def deliver(self, runtime, definition, event):
        if self.is_triggered(definition, event):
            self.run(self.new_workflow(runtime, definition, event))
        for observer in self.observers(definition, event):
            self.notify(runtime, definition, observer, event)

    async def adeliver(self, runtime, definition, event):
        if self.is_triggered(definition, event):
            await self.arun(self.new_workflow(runtime, definition, event))
        for observer in self.observers(definition, event):
            body = self.bind_observer(runtime, definition, observer, event)
            await self.ainvoke(None, Call(observer), body)

    # Left open: which thread runs a phase. Each gets a new one, without the caller's context.
    # ASY-05: fire runs async phases, each on a loop of its own.
    def invoke(self, workflow, call, body):
        context = contextvars.Context()
        if workflow is not None:
            context.run(workflow.runtime.current.set, workflow)
        return run_to_end(body, context)

    # Left open: cancellation during a plain phase waits for that phase.
    async def off_loop(self, workflow, body):
        thread, future = start_thread(body, self.thread_context(workflow))
        finished = asyncio.wrap_future(future)
        try:
            return value_of(thread, await asyncio.shield(finished))
        except asyncio.CancelledError:
            await finished
            raise

    # Left open: arguments arrive by keyword.
    def by_keyword(self, parameter):
        return parameter.kind is not inspect.Parameter.POSITIONAL_ONLY

    # Left open: a handler's later parameters can get the exception.
    def sources(self, call):
        def from_error(workflow, parameter):
            found = call.error is not None and self.matches(call.error, parameter)
            return call.error if found else MISSING

        return [self.from_event, self.from_state, self.from_facade, from_error, self.from_beans]

    # Left open: a decision's Result enters the state.
    def remember_details(self, workflow, result):
        self.remember(workflow, result)
        super().remember_details(workflow, result)

    # Left open: so do a trigger's or action's Result and its details.
    def accept_product(self, workflow, phase, value):
        if isinstance(value, self.Result):
            self.remember_details(workflow, value)
        else:
            super().accept_product(workflow, phase, value)

    # Left open: beans that nothing asks for are created, and one that fails fails the fire.
    def begin(self, workflow):
        for bean in reversed(workflow.runtime.beans):
            self.instance(workflow.runtime, workflow, bean)
        super().begin(workflow)

    # Left open: a post_construct that fires an event needing its own instance fails.
    def instance(self, runtime, workflow, bean):
        instance = super().instance(runtime, workflow, bean)
        if bean.scope == "application" and all(instance is not i for i in runtime.store.created):
            raise self.error(self.ResolutionException, f"{bean.cls.__name__} is not ready")
        return instance

    # Left open: async lifecycle callbacks.
    def run_callback(self, callback, instance):
        value = callback(instance)
        if inspect.iscoroutine(value):
            run_to_end(lambda: value, contextvars.copy_context())

    # Left open: a pre_destroy failure after a successful workflow is raised.
    def finish(self, workflow, error):
        store = workflow.store
        store.failures = []
        super().finish(workflow, error)
        if store.failures and error is None:
            raise store.failures[0]

    def destruction_failed(self, store, failure, error):
        getattr(store, "failures", []).append(failure)
        super().destruction_failed(store, failure, error)

    # Left open: close() while workflows run is an error.
    def close(self, runtime):
        if runtime.running:
            raise RuntimeError("workflows are still running")
        super().close(runtime)

    def enter(self, workflow):
        workflow.runtime.running.add(workflow)
        return super().enter(workflow)

    def release(self, workflow):
        workflow.runtime.running.discard(workflow)
        super().release(workflow)

    # Left open: Valid also checks field types and runs custom validators.
    def check_fields(self, path, record):
        super().check_fields(path, record)
        for name, annotation in self.field_annotations(type(record)).items():
            if not self.has_type(getattr(record, name, None), annotation):
                raise self.violation(f"{path}.{name}", "its type")
        if isinstance(record, BaseModel) and not isinstance(record, RootModel):
            try:
                type(record).model_validate(dict(record), by_name=True)
            except ValidationError as error:
                raise self.violation(path, "a validator") from error

    def has_type(self, value, annotation):
        classes = [class_of(one) for one in alternatives(annotation)]
        if float in classes:
            classes.append(int)
        if not classes or not all(map(inspect.isclass, classes)):
            return True
        return any(self.is_instance(value, cls) for cls in classes)
