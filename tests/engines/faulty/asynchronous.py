import asyncio
import contextlib
import contextvars
import functools
import inspect
import threading

from ..plain import Engine
from .registry import fault


@fault("ASY-01")
class DoesNotAwaitHandlers(Engine):
    """Calls an async handler and never awaits it."""

    async def ainvoke(self, workflow, call, body):
        if call.phase.kind == "handler" and inspect.iscoroutinefunction(call.phase.function):
            return body().close()
        return await super().ainvoke(workflow, call, body)


@fault("ASY-01")
class AsyncDecisionsUseTruthiness(Engine):
    """Stops on a falsy object from a decision under afire."""

    async def ainvoke(self, workflow, call, body):
        value = await super().ainvoke(workflow, call, body)
        return value or None if call.phase.kind == "decision" else value


@fault("ASY-01")
class NoCleanupUnderAfireAfterFailure(Engine):
    """Skips pre_destroy when an exception ends a workflow under afire."""

    async def arun(self, workflow):
        workflow.is_async = True
        await super().arun(workflow)

    def finish(self, workflow, error):
        if not (hasattr(workflow, "is_async") and isinstance(error, Exception)):
            super().finish(workflow, error)


@fault("ASY-01")
class ThreadReplacesExceptions(Engine):
    """Lets asyncio replace a plain phase's TimeoutError on its way out of the thread."""

    async def off_loop(self, workflow, body):
        return await asyncio.to_thread(body)


@fault("ASY-01")
class CallersContextHoldsWorkflow(Engine):
    """Leaves the event of the latest workflow in the context of the task that fired."""

    latest = contextvars.ContextVar("latest")

    async def arun(self, workflow):
        self.latest.set(workflow.event)
        await super().arun(workflow)


@fault("ASY-02")
class AqueryCallsComplete(Engine):
    """Serves aquery by the model's blocking `complete`, on a thread."""

    async def aask(self, runtime, messages, query):
        return await asyncio.to_thread(self.ask, runtime, messages, query)


@fault("ASY-02")
class AqueryLeavesNoHistory(Engine):
    """Sends the history with an aquery and does not add to it."""

    async def aquery(self, facade, prompt, parameters, result_type):
        query = self.compose(prompt, parameters, result_type)
        text = await self.aask(facade.runtime, self.request(self.history(facade), query), query)
        return self.read_reply(text, result_type)


@fault("ASY-02")
class AqueryLeaksModelsException(Engine):
    """Does not turn the exception of `acomplete` into LLMException."""

    async def aask(self, runtime, messages, query):
        return await self.model_of(runtime).acomplete(messages, **self.model_options(query))


@fault("ASY-03")
class CurrentWorkflowIsPerThread(Engine):
    """Tracks the workflow per thread, which tasks on one event loop share."""

    def start(self, runtime):
        runtime.per_thread = threading.local()

    def stack(self, runtime):
        return vars(runtime.per_thread).setdefault("stack", [])

    def enter(self, workflow):
        self.stack(workflow.runtime).append(workflow)
        return super().enter(workflow)

    def release(self, workflow):
        self.stack(workflow.runtime).remove(workflow)
        super().release(workflow)

    def history(self, facade):
        stack = self.stack(facade.runtime)
        return stack[-1].history if stack and not facade.workflow else super().history(facade)


@fault("ASY-03")
class NestedAfireSharesHistory(Engine):
    """Gives a workflow started by `events.afire` the outer one's history."""

    async def arun(self, workflow):
        outer = workflow.runtime.current.get()
        if outer is not None:
            workflow.history = outer.history
        await super().arun(workflow)


@fault("ASY-04")
class CancellationGoesToHandler(Engine):
    """Turns a cancellation into an Exception when a handler would take one."""

    def recover(self, workflow, call, error):
        if isinstance(error, asyncio.CancelledError):
            error = RuntimeError("the phase was cancelled")
        return super().recover(workflow, call, error)


@fault("ASY-04")
class NoCleanupAfterCancellation(Engine):
    """Skips pre_destroy when afire is cancelled."""

    def finish(self, workflow, error):
        if not isinstance(error, asyncio.CancelledError):
            super().finish(workflow, error)


@fault("ASY-04")
class ShieldsWorkflow(Engine):
    """Lets the workflow run on when afire is cancelled."""

    async def arun(self, workflow):
        await asyncio.shield(super().arun(workflow))


@fault("ASY-04")
class CleansUpOnlyAfterFirstCancellation(Engine):
    """Skips pre_destroy when a runtime's afire is cancelled for the second time."""

    def finish(self, workflow, error):
        if isinstance(error, asyncio.CancelledError):
            if hasattr(workflow.runtime, "was_cancelled"):
                return
            workflow.runtime.was_cancelled = True
        super().finish(workflow, error)


@fault("ASY-05")
class TakesWrappedCoroutineForResult(Engine):
    """Awaits only the phases that are themselves coroutine functions."""

    async def ainvoke(self, workflow, call, body):
        if inspect.iscoroutinefunction(call.phase.function):
            return await body()
        value = await self.off_loop(workflow, body)
        if inspect.iscoroutine(value):
            value.close()  # spares the process a "never awaited" warning
        return value


@fault("ASY-05")
class FireTakesCoroutineForResult(Engine):
    """Under fire, takes an async phase's coroutine for its result."""

    def coroutine_under_fire(self, call, coroutine):
        coroutine.close()
        return coroutine


@fault("ASY-05")
class AsyncRefusalGoesToHandler(Engine):
    """Under fire, fails an async phase with an exception that a handler can take."""

    def is_dispatched(self, call, error):
        return self.is_catchable(error) and call.phase.kind != "handler"


@fault("ASY-05")
class AsyncWrapperRefusalGoesToHandler(Engine):
    """Under fire, an async wrapper over a plain decision raises into a handler, which opens it."""

    def coroutine_under_fire(self, call, coroutine):
        is_plain = not inspect.iscoroutinefunction(inspect.unwrap(call.phase.function))
        if is_plain and call.phase.kind == "decision":
            coroutine.close()
            raise TypeError("a decision returned a coroutine")
        return super().coroutine_under_fire(call, coroutine)

    @staticmethod
    def witness(impl):
        ran = []

        def wrapped(method):
            @functools.wraps(method)
            async def wrapper(self):
                return method(self)

            return wrapper

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: str): ...

            @impl.decision
            @wrapped
            def guard(self):
                return False

            @impl.action
            def pay(self):
                ran.append("pay")

            @impl.handle_exception
            def log(self, error: Exception): ...

        with contextlib.suppress(Exception):  # the rule lets `fire` refuse
            impl.deploy(Sample).fire("go")
        assert ran == []


@fault("ASY-05")
class FireLooksAtTheEndsOfAStack(Engine):
    """Under fire, misses an async wrapper that has plain functions above and below it."""

    def coroutine_under_fire(self, call, coroutine):
        ends = call.phase.function, inspect.unwrap(call.phase.function)
        if any(map(inspect.iscoroutinefunction, ends)):
            return super().coroutine_under_fire(call, coroutine)
        coroutine.close()
        return coroutine


@fault("ASY-06")
class FullPoolRunsOnLoop(Engine):
    """Runs a plain phase on the event loop's thread when sixteen others are running."""

    running = 0

    async def off_loop(self, workflow, body):
        self.running += 1
        try:
            return body() if self.running > 16 else await super().off_loop(workflow, body)
        finally:
            self.running -= 1


@fault("ASY-06")
class WrappedPhaseBlocksLoop(Engine):
    """Calls a wrapped phase on the event loop's thread, in case it gives a coroutine."""

    async def ainvoke(self, workflow, call, body):
        if not hasattr(call.phase.function, "__wrapped__"):
            return await super().ainvoke(workflow, call, body)
        value = body()
        return await value if inspect.iscoroutine(value) else value


@fault("ASY-06")
class PlainPhaseBlocksLoop(Engine):
    """Runs plain phases on the event loop's thread."""

    async def off_loop(self, workflow, body):
        return body()


@fault("ASY-06")
class PlainPhaseLosesContext(Engine):
    """Carries only its own context variable to a plain phase's thread."""

    def thread_context(self, workflow):
        context = contextvars.Context()
        if workflow is not None:
            context.run(workflow.runtime.current.set, workflow)
        return context
