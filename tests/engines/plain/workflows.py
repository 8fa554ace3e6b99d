"""Running one workflow.

A workflow holds a queue of pending calls, which decisions and failures edit. That leaves only two
short loops to differ between `fire` and `afire`.
"""

import asyncio
import contextvars
import inspect
import threading
from concurrent.futures import Future

from .records import MISSING, Call, Produced, Store, Workflow


def start_thread(function, context):
    """The future holds `(value, error)`, since asyncio rebuilds some exceptions that it passes."""
    future = Future()
    future.set_running_or_notify_cancel()

    def work():
        try:
            future.set_result((context.run(function), None))
        except BaseException as error:
            future.set_result((None, error))

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread, future


def value_of(thread, outcome):
    thread.join()  # until it ends, the thread holds the phase's arguments
    value, error = outcome
    if error is not None:
        raise error
    return value


class Running:
    """Not `contextmanager`, which assigns to the exceptions that pass through it."""

    def __init__(self, engine, workflow):
        self.engine = engine
        self.workflow = workflow

    def __enter__(self):
        self.token = self.engine.enter(self.workflow)

    def __exit__(self, error_class, error, traceback):
        try:
            self.engine.finish(self.workflow, error)
        finally:
            self.engine.exit(self.workflow, self.token)
            self.engine.release(self.workflow)


class Workflows:
    def new_workflow(self, runtime, definition, event):
        return Workflow(runtime, definition, event)

    def enter(self, workflow):
        return workflow.runtime.current.set(workflow)

    def exit(self, workflow, token):
        workflow.runtime.current.reset(token)

    def begin(self, workflow):
        workflow.agent = self.instance(workflow.runtime, workflow, workflow.definition.bean)
        workflow.pending = [Call(phase) for phase in self.plan(workflow.definition)]

    def plan(self, definition):
        return [definition.trigger, *definition.steps, *definition.outcomes]

    def finish(self, workflow, error):
        self.destroy(workflow.store, error)

    def release(self, workflow):
        """A facade or a copied context may outlive the workflow, and must hold nothing of it."""
        workflow.ended = True
        workflow.event = workflow.agent = None
        workflow.pending, workflow.state, workflow.history = [], [], []
        workflow.store = Store()

    def run(self, workflow):
        with Running(self, workflow):
            self.begin(workflow)
            while workflow.pending:
                call = workflow.pending.pop(0)
                try:
                    body = self.prepare(workflow, call)
                    self.accept(workflow, call, self.invoke(workflow, call, body))
                except BaseException as error:
                    if not self.recover(workflow, call, error):
                        raise

    async def arun(self, workflow):
        with Running(self, workflow):
            self.begin(workflow)
            while workflow.pending:
                call = workflow.pending.pop(0)
                try:
                    body = self.prepare(workflow, call)
                    self.accept(workflow, call, await self.ainvoke(workflow, call, body))
                except BaseException as error:
                    if not self.recover(workflow, call, error):
                        raise

    def prepare(self, workflow, call):
        values = self.phase_arguments(workflow, call)
        call.stage = "body"
        return self.bind(workflow.agent, call.phase, values)

    def bind(self, agent, phase, values):
        method = phase.function.__get__(agent, type(agent))
        return lambda: self.apply(method, phase.parameters, values)

    def invoke(self, workflow, call, body):
        value = body()
        return self.coroutine_under_fire(call, value) if inspect.iscoroutine(value) else value

    def coroutine_under_fire(self, call, coroutine):
        coroutine.close()
        call.fatal = True
        raise TypeError(f"{call.phase.name} is async: use afire")

    async def ainvoke(self, workflow, call, body):
        is_async = inspect.iscoroutinefunction(call.phase.function)
        value = body() if is_async else await self.off_loop(workflow, body)
        while inspect.iscoroutine(value):
            value = await value
        return value

    async def off_loop(self, workflow, body):
        thread, future = start_thread(body, self.thread_context(workflow))
        return value_of(thread, await asyncio.wrap_future(future))

    def thread_context(self, workflow):
        return contextvars.copy_context()

    def accept(self, workflow, call, value):
        call.stage = "result"
        if call.phase.kind == "decision":
            self.accept_decision(workflow, call.phase, value)
        elif call.phase.kind == "handler":
            self.accept_handler(workflow, call, value)
        elif call.phase.kind != "outcome":
            self.accept_product(workflow, call.phase, value)

    def accept_product(self, workflow, phase, value):
        if value is not None and not isinstance(value, self.Result):
            self.remember(workflow, value, phase.returns)

    def accept_handler(self, workflow, call, value):
        """What a handler returns is ignored."""

    def accept_decision(self, workflow, phase, value):
        self.check_boolean(phase, value)
        if not self.proceeds(value):
            self.stop(workflow, phase)
        elif isinstance(value, self.Result):
            self.remember_details(workflow, value)
        elif not isinstance(value, bool):
            self.remember_verdict(workflow, phase, value)

    def check_boolean(self, phase, value):
        if phase.returns is bool and value is not None and not isinstance(value, bool):
            raise TypeError(f"{phase.name} returned {type(value).__name__}, not bool")

    def proceeds(self, value):
        if isinstance(value, self.Result):
            return bool(value.success)
        return value is not None and value is not False

    def remember_details(self, workflow, result):
        if result.details is not None:
            self.remember(workflow, result.details)

    def remember_verdict(self, workflow, phase, value):
        self.remember(workflow, value, phase.returns)

    def remember(self, workflow, value, declared=MISSING):
        workflow.state.append(Produced(value, declared))

    def stop(self, workflow, phase):
        workflow.pending.clear()

    def recover(self, workflow, call, error):
        """Queues a handler and says whether there was one."""
        if not self.is_dispatched(call, error):
            return False
        handler = self.choose_handler(workflow, error)
        if handler is None:
            return False
        self.resume(workflow, call, error)
        workflow.pending.insert(0, Call(handler, error))
        return True

    def is_dispatched(self, call, error):
        return self.is_catchable(error) and call.phase.kind != "handler" and not call.fatal

    def is_catchable(self, error):
        return isinstance(error, Exception)

    def handled_classes(self, handler):
        return handler.parameters[0].types

    def matching_handlers(self, workflow, error):
        handlers = workflow.definition.handlers
        return [one for one in handlers if isinstance(error, self.handled_classes(one))]

    def choose_handler(self, workflow, error):
        matching = self.matching_handlers(workflow, error)
        return min(matching, key=lambda handler: self.distance(handler, error), default=None)

    def distance(self, handler, error):
        mro = type(error).__mro__
        places = [mro.index(cls) for cls in self.handled_classes(handler) if cls in mro]
        return min(places, default=len(mro))

    def resume(self, workflow, call, error):
        """Leaves in the queue what is to run once the handler has returned."""
        if self.is_invalid_gate(call, error):
            self.end_after_violation(workflow)
        elif self.is_undecided(call, error):
            workflow.pending.clear()

    def is_invalid_gate(self, call, error):
        return (
            call.phase.kind in ("trigger", "decision")
            and call.stage == "arguments"
            and isinstance(error, self.ConstraintViolationException)
        )

    def end_after_violation(self, workflow):
        workflow.pending.clear()

    def is_undecided(self, call, error):
        unresolved = call.stage == "arguments" and isinstance(error, self.ResolutionException)
        return call.phase.kind == "decision" and (unresolved or call.stage == "result")
