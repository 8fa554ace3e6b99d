"""The process exits or forks while a runtime is open."""

import os
import subprocess
import sys
import textwrap

import pytest

APPLICATION = """
import asyncio, atexit, os, sys, threading
from agentic_ref import *

ending = threading.Event()

def say(word):
    os.write(1, f"{word} ".encode())

@application_scoped
class Plain:
    @pre_destroy
    def close(self):
        say("plain")

@agent
@application_scoped
class Clerk:
    def __init__(self, plain: Plain): ...

    @trigger
    async def start(self, event: int):
        await asyncio.to_thread(ending.wait, 30)

    @action
    def work(self, event: int):
        if event < 0:
            raise LookupError("not on file")
        say("done")

    @pre_destroy
    async def close(self):
        say("async")

runtime = deploy(Clerk, Plain)
"""
QUEUED = """
for number in range(50):
    runtime.submit(number)
ending.set()
"""


def output_of(*parts):
    source = "".join(map(textwrap.dedent, [APPLICATION, *parts]))
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", source]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=20, check=True)
    return ended.stdout.split(), ended.stderr


@pytest.mark.parametrize("closing", ["atexit.register(runtime.close)", "", "sys.exit()"])
def test_queued_events_and_every_callback_run_at_exit(closing):
    assert output_of(QUEUED, closing) == (["done"] * 50 + ["async", "plain"], "")


def test_a_failure_that_nobody_can_ask_for_any_more_is_logged():
    words, errors = output_of("""
        from agentic_ref._process import exiting as ending
        runtime.submit(-1)
    """)
    assert (words, "not on file" in errors) == (["async", "plain"], True)


def test_after_a_close_has_given_up_the_exit_reports_and_does_not_wait():
    words, errors = output_of("""
        ending.wait = lambda seconds: (entered.set(), threading.Event().wait())
        entered = threading.Event()
        runtime.submit(1)
        assert entered.wait(30)
        try:
            runtime.close(timeout=0)
        except CloseTimeout as error:
            say(*error.running)
    """)
    assert (words, "clerk (1)" in errors) == (["clerk"], True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
@pytest.mark.parametrize("leaving", ["runtime.close(); os._exit(0)", "sys.exit()"])
def test_a_child_runs_its_own_events_and_leaves_the_parents_work_to_it(leaving):
    words, errors = output_of(f"""
        ending.set()
        runtime.submit(0).result(30)
        ending = threading.Event()
        queued = [runtime.submit(number) for number in range(6)]
        if not (child := os.fork()):
            ending = threading.Event()
            ending.set()
            runtime.submit(0).result(30)
            {leaving}
        say(os.waitpid(child, 0)[1])
        ending.set()
        runtime.close()
    """)
    assert (words, errors) == (["done", "done", "0", *["done"] * 6, "async", "plain"], "")
