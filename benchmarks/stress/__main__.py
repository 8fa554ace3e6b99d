"""`python -m benchmarks.stress [engine] [kit]`"""

import platform
import sys

from benchmarks.stress import engine, interrupts, kit

PARTS = {
    "engine": [
        (engine.flat_memory, 1_000_000),
        (engine.many_threads, 64, 1000),
        (engine.many_tasks, 10_000),
        (interrupts.no_clean_up_lost, 2000),
    ],
    "kit": [(kit.same_statuses, 30)],
}

has_lock = getattr(sys, "_is_gil_enabled", lambda: True)()
print(f"Python {platform.python_version()}, {'with' if has_lock else 'without'} the GIL")
for part in sys.argv[1:] or PARTS:
    for function, *size in PARTS[part]:
        print(function(*size), flush=True)
