"""Ctrl-C at random moments, in tight loops of `fire` and of `submit`."""

import faulthandler
import signal
import sys
import warnings
from contextlib import suppress
from itertools import cycle
from random import Random

from agentic_ref import QueueFull, deploy
from benchmarks.stress.tally import COMPONENTS, Tally

PATIENCE = 20
LATEST_SECONDS = 0.003


def _submit(runtime, event):
    with suppress(QueueFull):
        runtime.submit(event).done()


def no_clean_up_lost(interrupts):
    random, events = Random(0), cycle(["completes", "fails", "nests"])
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")
    # Python drops an interrupt that lands in a finalizer, and a user would press the keys again.
    sys.unraisablehook = lambda _: signal.setitimer(signal.ITIMER_REAL, LATEST_SECONDS)
    for number in range(interrupts):
        tally, way = Tally(), _submit if number % 4 == 3 else lambda it, event: it.fire(event)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        with suppress(KeyboardInterrupt), deploy(*COMPONENTS, tally) as runtime:
            signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, LATEST_SECONDS))
            while True:
                with suppress(LookupError):
                    way(runtime, next(events))
        assert tally.is_even(), (number, tally.open)
    faulthandler.cancel_dump_traceback_later()
    return f"{interrupts:,} interrupts at random moments: each came out, after every clean-up"
