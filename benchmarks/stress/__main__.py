"""`python -m benchmarks.stress [engine] [kit]`"""

import platform
import sys

from benchmarks.stress import engine, interrupts, kit, streams

PARTS = {
    "engine": [
        (engine.flat_memory, 1_000_000),
        (engine.many_threads, 64, 1000),
        (engine.many_tasks, 10_000),
        (interrupts.no_clean_up_lost, 2000),
        (streams.many_streams, 500),
    ],
    "kit": [(kit.same_statuses, 30)],
}

if __name__ == "__main__":  # the stub's process imports this module too
    has_lock = getattr(sys, "_is_gil_enabled", lambda: True)()
    print(f"Python {platform.python_version()}, {'with' if has_lock else 'without'} the GIL")
    for part in sys.argv[1:] or PARTS:
        for function, *size in PARTS[part]:
            print(function(*size), flush=True)
