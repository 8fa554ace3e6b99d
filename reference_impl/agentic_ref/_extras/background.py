"""Firing in the background, with threads and a queue for each agent."""

import logging
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from agentic_ref._api.records import WorkflowRecord
from agentic_ref._coroutines import Outcome, run_now
from agentic_ref._extras.limits import Limits, Pool
from agentic_ref._extras.loops import BackgroundLoop
from agentic_ref._planning.plan import Receiver
from agentic_ref._process import ProcessPart, exiting
from agentic_ref._running.calling import DirectCaller
from agentic_ref._running.delivery import Delivery
from agentic_ref._running.gate import Visit
from agentic_ref._threads import Promise, Workers

_log = logging.getLogger("agentic_ref")


class QueueFull(Exception):
    """An agent has no room for a submitted event, so no agent got it."""


class _Submission:
    """An event on its way to all of its receivers, or to none."""

    def __init__(self, event: object, receivers: Sequence[Receiver]) -> None:
        self.event, self.is_accepted = event, False
        self.future: Promise[list[WorkflowRecord]] = Promise()
        self._outcomes: dict[Receiver, Outcome | None] = dict.fromkeys(receivers)
        self._lock = threading.Lock()
        if not receivers:
            self.future.set_result([])

    def settle(self, receiver: Receiver, outcome: Outcome) -> None:
        with self._lock:
            self._outcomes[receiver] = outcome
            outcomes = [it for it in self._outcomes.values() if it is not None]
        if len(outcomes) < len(self._outcomes):
            return
        errors = list({id(it.error): it.error for it in outcomes if it.error is not None}.values())
        for error in errors[1:]:
            _log.error("another agent failed on the same event", exc_info=error)
        if not errors:
            self.future.set_result([it.result for it in outcomes if it.result])
            return
        if exiting.is_set():  # so nobody may be left to ask the future
            _log.error("a submitted event failed as the process exits", exc_info=errors[0])
        self.future.set_exception(errors[0])


class Job(Visit):
    __slots__ = ("receiver", "submission")

    def __init__(self, receiver: Receiver, submission: _Submission) -> None:
        super().__init__(None, receiver.name)
        self.receiver, self.submission = receiver, submission


class _Crew(Workers):
    def __init__(self, name: str, pool: Pool, limits: Limits) -> None:
        super().__init__(name)
        self._most = limits.workers if pool.workers is None else pool.workers
        self._queue = limits.queue if pool.queue is None else pool.queue
        self.unfinished: set[Job] = set()

    def make_room(self) -> None:
        if len(self.unfinished) >= self._most + self._queue:
            raise QueueFull(
                f"{self._name} has {self._most} events running and {self._queue} waiting. "
                "Submit later, or raise `workers` or `queue` in its Pool or in Limits."
            )
        if len(self.threads) < min(self._most, len(self.unfinished) + 1):
            self.hire()


class Background(ProcessPart):
    def __init__(self, delivery: Delivery, limits: Limits, pools: Mapping[Any, Pool]) -> None:
        super().__init__()
        self._delivery, self._gate = delivery, delivery.gate
        self._limits, self._pools = limits, dict(pools)
        self.after_fork()

    def after_fork(self) -> None:
        """A child begins afresh. What was queued is the parent's to run."""
        self._lock = threading.Lock()
        self._crews: dict[Receiver, _Crew] = {}
        self._loop: BackgroundLoop | None = None
        self.is_given_up = False
        """Whether a `close` has run out of time, after which nothing waits unasked."""

    def submit(self, event: object) -> Future[list[WorkflowRecord]]:
        receivers, admission = self._delivery.receivers_of(event), Visit(threading.get_ident())
        submission = _Submission(event, receivers)
        try:
            self._gate.enter(admission)
            with self._lock:
                crews = [self._crew_with_room(receiver) for receiver in receivers]
                for receiver, crew in zip(receivers, crews, strict=True):
                    job, context = Job(receiver, submission), self._delivery.outside_context()
                    crew.put(partial(context.run, self._work, job, crew))
                    crew.unfinished.add(job)
                    self._gate.enter(job, even_if_closed=True)
                submission.is_accepted = True  # after an earlier interrupt, the jobs do nothing
        finally:
            self._gate.leave(admission, None)
        return submission.future

    def _crew_with_room(self, receiver: Receiver) -> _Crew:
        if receiver not in self._crews:
            pool = self._pools.get(receiver.bean.make, Pool())
            self._crews[receiver] = _Crew(receiver.name, pool, self._limits)
        self._crews[receiver].make_room()
        if _needs_loop(receiver) and self._loop is None:
            self._loop = BackgroundLoop()
        return self._crews[receiver]

    def _work(self, job: Job, crew: _Crew) -> None:
        with self._lock:
            is_due = job.submission.is_accepted and job in crew.unfinished
            job.owner = threading.get_ident()
        try:
            outcome = Outcome.of(self._deliver, job) if is_due else None
            crew.unfinished.discard(job)  # first, so that whoever has the result finds room
            if outcome is not None:
                # A callback of the future may raise `SystemExit`, which must not end this thread.
                Outcome.of(job.submission.settle, job.receiver, outcome)
        finally:
            self._gate.leave(job, None)

    def _deliver(self, job: Job) -> Any:
        delivery, receiver = self._delivery, job.receiver
        deliver = partial(delivery.to_one, receiver, job.submission.event)
        if _needs_loop(receiver) and self._loop:
            caller = delivery.loop_caller(receiver)
            return self._loop.run(deliver(caller, delivery.contexts.outside))
        return run_now(deliver(DirectCaller(), delivery.contexts.outside))

    def _jobs(self) -> list[Job]:
        return [visit for visit in self._gate.visits() if isinstance(visit, Job)]

    def take_back(self) -> list[Job]:
        """Those that have not started, which now never will."""
        with self._lock:
            self.is_given_up = True
            jobs = [job for job in self._jobs() if job.owner is None]
            for job in jobs:
                self._crews[job.receiver].unfinished.discard(job)
                self._gate.leave(job, None)
        return [job for job in jobs if job.submission.is_accepted]

    def before_exit(self) -> None:
        """Accepted events still run. After a Ctrl-C here, `at_exit` reports the rest."""
        try:
            run_now(DirectCaller().wait_until(lambda: self.is_given_up or not self._jobs()))
        except BaseException:
            self.is_given_up = True
            raise

    def at_exit(self) -> None:
        if names := [job.name for job in self._jobs()]:
            _log.error("the process exits with submitted events unfinished: %s", counted(names))

    def stop_workers(self) -> None:
        """Once nothing runs."""
        for crew in self._crews.values():
            crew.stop()
            while crew.threads:
                crew.threads.pop().join()

    def stop_loop(self) -> None:
        if self._loop is not None:
            self._loop.stop()


def counted(names: Sequence[str]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in Counter(names).items())


def _needs_loop(receiver: Receiver) -> bool:
    return bool(receiver.async_phase or receiver.async_beans)
