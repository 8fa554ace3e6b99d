"""Ctrl-C at random moments, in tight loops of `fire` and of `submit`."""

import faulthandler
import signal
import warnings
from contextlib import suppress
from itertools import cycle, islice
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
    repeats = 0
    for number in range(interrupts):
        tally, way = Tally(), _submit if number % 4 == 3 else lambda it, event: it.fire(event)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        with suppress(KeyboardInterrupt), deploy(*COMPONENTS, tally) as runtime:
            # Python may drop an interrupt, as in a finalizer. A user would press the keys again.
            while True:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, LATEST_SECONDS))
                for event in islice(events, 5000):
                    with suppress(LookupError):
                        way(runtime, event)
                repeats += 1
        assert tally.is_even(), (number, tally.open)
    faulthandler.cancel_dump_traceback_later()
    return f"{interrupts:,} interrupts at random moments, {repeats} repeated: no clean-up was lost"
