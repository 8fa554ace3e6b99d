"""Firing in the background, with a pool and a queue for each agent."""

import logging
import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from threading import get_ident
from typing import Any

from agentic_ref._api.records import WorkflowRecord
from agentic_ref._coroutines import run_now
from agentic_ref._extras.limits import Limits
from agentic_ref._extras.loops import BackgroundLoop
from agentic_ref._planning.plan import Receiver
from agentic_ref._running.calling import DirectCaller, LoopCaller
from agentic_ref._running.delivery import Delivery

Job = Future[WorkflowRecord | None]

_NO_THREAD_YET = 0
_log = logging.getLogger("agentic_ref")


class QueueFull(Exception):
    """An agent has no room for a submitted event, so no agent got it."""


class Background:
    def __init__(self, delivery: Delivery, limits: Limits) -> None:
        self._delivery, self._gate, self._limits = delivery, delivery.gate, limits
        self._lock = threading.Lock()
        self._pools: dict[Receiver, ThreadPoolExecutor] = {}
        self._unfinished: Counter[Receiver] = Counter()
        self._loop: BackgroundLoop | None = None
        self._workers: set[threading.Thread] = set()

    def submit(self, event: object) -> Future[list[WorkflowRecord]]:
        receivers = self._delivery.receivers_of(event)
        admission = self._gate.enter(get_ident())
        try:
            with self._lock:
                for receiver in receivers:
                    self._require_room(receiver)
                jobs = [self._start(receiver, event) for receiver in receivers]
        finally:
            self._gate.leave(admission)
        return _all_of(jobs)

    def _require_room(self, receiver: Receiver) -> None:
        workers, queue = self._limits.workers, self._limits.queue
        if self._unfinished[receiver] >= workers + queue:
            raise QueueFull(
                f"{receiver.name} has {workers} events running and {queue} waiting. "
                "Submit later, or raise Limits(workers=..., queue=...)."
            )

    def _start(self, receiver: Receiver, event: object) -> Job:
        if receiver not in self._pools:
            self._pools[receiver] = ThreadPoolExecutor(self._limits.workers, receiver.name)
        if _needs_loop(receiver) and self._loop is None:
            self._loop = BackgroundLoop()
        ticket = self._gate.enter(_NO_THREAD_YET, even_if_closed=True)
        self._unfinished[receiver] += 1
        try:
            return self._pools[receiver].submit(
                self._delivery.outside_context().run, self._work, receiver, event, ticket
            )
        except BaseException:  # or `close` would wait for it
            self._gate.leave(ticket)
            raise

    def _work(self, receiver: Receiver, event: object, ticket: object) -> Any:
        self._gate.hand_over(ticket, get_ident())
        self._workers.add(threading.current_thread())
        outside = self._delivery.contexts.outside
        try:
            if _needs_loop(receiver) and self._loop:
                return self._loop.run(self._delivery.to_one(receiver, event, LoopCaller(), outside))
            return run_now(self._delivery.to_one(receiver, event, DirectCaller(), outside))
        finally:
            with self._lock:
                self._unfinished[receiver] -= 1
            self._gate.leave(ticket)

    def owns_this_thread(self) -> bool:
        """True in a future's callback too."""
        return threading.current_thread() in self._workers

    def join(self) -> None:
        """Once nothing runs. It waits until every future has its result."""
        for pool in self._pools.values():
            pool.shutdown()

    def stop_loop(self) -> None:
        if self._loop is not None:
            self._loop.stop()


def _needs_loop(receiver: Receiver) -> bool:
    return bool(receiver.async_phase or receiver.async_beans)


def _all_of(jobs: list[Job]) -> Future[list[WorkflowRecord]]:
    whole: Future[list[WorkflowRecord]] = Future()
    whole.set_running_or_notify_cancel()  # an event is delivered to all or none, so no cancelling
    waiting, lock = len(jobs) + 1, threading.Lock()

    def one_ended(_: object = None) -> None:
        nonlocal waiting
        with lock:
            waiting -= 1
            if waiting:
                return
        errors = [error for job in jobs if (error := job.exception()) is not None]
        for error in errors[1:]:
            _log.error("another agent failed on the same event", exc_info=error)
        if errors:
            whole.set_exception(errors[0])
        else:
            whole.set_result([record for job in jobs if (record := job.result())])

    for job in jobs:
        job.add_done_callback(one_ended)
    one_ended()
    return whole
