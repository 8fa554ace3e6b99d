"""Runs jobs in forked processes, which start with the kit already imported."""

import multiprocessing
import os
import resource
from multiprocessing.connection import wait

_FORKING = multiprocessing.get_context("fork")
_MEMORY_BYTES = 2**30
# One more than the cores, since a check often waits.
WORKERS = (os.cpu_count() or 1) + 1


def in_children(jobs):
    """For each `(key, function)`, yield the key and the result: `None` if the process died.

    A job is drawn only when a worker is free, so it can build on the results so far.
    """
    jobs, running = iter(jobs), {}
    while True:
        while len(running) < WORKERS and (job := next(jobs, None)):
            reader, writer = _FORKING.Pipe(duplex=False)
            child = _FORKING.Process(target=_work, args=(job[1], writer), daemon=True)
            child.start()
            writer.close()
            running[reader] = job[0], child
        if not running:
            return
        for reader in wait(running):
            key, child = running.pop(reader)
            try:
                result = reader.recv()
            except EOFError:
                result = None
            reader.close()
            child.join()
            yield key, result


def _work(function, writer):
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    writer.send(function())
    os._exit(0)  # without waiting for threads that a mutant left hanging
