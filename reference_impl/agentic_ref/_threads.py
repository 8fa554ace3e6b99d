"""Threads that, unlike those of `ThreadPoolExecutor`, take work while the process exits."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from operator import attrgetter
from queue import SimpleQueue
from typing import Any, TypeVar

from agentic_ref._process import exiting

T = TypeVar("T")
Job = Callable[[], object]


class Workers:
    """Daemon threads that take jobs from one queue, until they are stopped or dropped."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._end = weakref.ref(self, self._jobs.put)  # it puts itself when they are dropped
        self.put: Callable[[Job], None] = self._jobs.put
        self.threads: list[threading.Thread] = []

    def stop(self) -> None:
        """Once the jobs that are queued have run."""
        self._jobs.put(self._end)

    def hire(self) -> None:
        thread = threading.Thread(None, _work, self._name, [self._jobs, self._end], daemon=True)
        try:
            thread.start()
        except RuntimeError as error:
            if isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None  # which `start` has tripped over
            raise
        self.threads.append(thread)

    def start(self, function: Callable[[], T]) -> Future[T]:
        """On the one thread of these workers."""
        promise: Promise[T] = Promise()
        try:
            if not self.threads:
                self.hire()
        except RuntimeError:
            if not exiting.is_set():
                raise
            promise.keep(function)  # Python 3.12 starts no thread once the main one has ended
        else:
            self.put(lambda: promise.keep(function))
        return promise


def _work(jobs: SimpleQueue[Job], end: Job) -> None:
    for job in iter(jobs.get, end):
        job()
        del job  # or its event would live until the next one comes (SCO-10)
    jobs.put(end)  # for the other threads


class ThreadForEach(ThreadPoolExecutor):
    """An event loop's executor. With asyncio's few threads, slow jobs would starve the others."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        return Workers("agentic").start(lambda: function(*arguments, **keywords))


class _Condition(threading.Condition):
    """Entered and left by C code alone, so that no interrupt can leave it locked."""

    __enter__ = property(attrgetter("_lock.__enter__"))
    __exit__ = property(attrgetter("_lock.__exit__"))


class Promise(Future[T]):
    """A future that can't be cancelled, and that outlasts a Ctrl-C in whoever waits for it."""

    def __init__(self) -> None:
        super().__init__()
        self._condition = _Condition()
        self.set_running_or_notify_cancel()

    def keep(self, function: Callable[[], T]) -> None:
        try:
            result = function()
        except BaseException as error:
            self.set_exception(error)
        else:
            self.set_result(result)
