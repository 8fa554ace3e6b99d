"""`make stress`, in small. Each run is also shown an engine that it must fail."""

import signal
import subprocess
import sys

import pytest
from benchmarks.stress import engine, kit, streams

from agentic_ref._llm.conversation import Conversation


@pytest.mark.parametrize("leak", ["", "kept = []; Conversation.end = lambda it: kept.append(it)"])
def test_memory_stays_flat_unless_something_is_kept(root, leak):
    """In a process of its own, where no other test's threads allocate."""
    imports = "from benchmarks.stress.engine import *; from agentic_ref._llm.conversation import *"
    command = [sys.executable, "-c", f"{imports}\n{leak}\nflat_memory(5000)"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "AssertionError: [" in done.stderr) == (bool(leak), bool(leak))


@pytest.mark.parametrize(
    "run", [lambda: engine.many_threads(64, 5), lambda: engine.many_tasks(1000)]
)
def test_nothing_crosses_between_workflows_unless_they_share(run, monkeypatch):
    assert "nothing crossed" in run()
    shared = []
    monkeypatch.setattr(Conversation, "_exchanges", property(lambda it: shared, lambda *_: None))
    with pytest.raises((AssertionError, ExceptionGroup), match=r"Ticket|TaskGroup"):
        run()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="no timer signals here")
@pytest.mark.parametrize("loss", ["", "Life.has_endings = False"])
def test_interrupts_lose_no_clean_up_unless_the_engine_does(root, loss):
    """In a process of its own, since only the main thread gets signals."""
    imports = "from benchmarks.stress.interrupts import *; from agentic_ref._running.lives import *"
    command = [sys.executable, "-c", f"{imports}\n{loss}\nno_clean_up_lost(60)"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120)
    has_lost = "AssertionError: (" in done.stderr
    assert (done.returncode, has_lost) == (bool(loss), bool(loss)), done.stderr


def test_streams_at_once_leave_nothing_behind():
    assert "nothing is left" in streams.many_streams(60)


@pytest.mark.sweep
def test_shuffled_runs_of_the_kit_agree():
    assert kit.same_statuses(2, "core").endswith("all conformant")
