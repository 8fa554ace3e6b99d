"""Times several functions in interleaved batches, so that drift meets them all alike."""

import asyncio
import inspect
import random
import statistics
from dataclasses import dataclass
from time import perf_counter

BATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    target: str
    is_met: bool

    def __str__(self):
        cells = (self.measure, self.figures, self.target, "yes" if self.is_met else "NO")
        return f"| {' | '.join(cells)} |"


def median_seconds(functions, rounds=31):
    """For each name, the median time of one call. A function may be async."""
    with asyncio.Runner() as runner:

        def batch(name, count):
            function = functions[name]
            if inspect.iscoroutinefunction(function):
                return runner.run(_async_batch(function, count))
            start = perf_counter()
            for _ in range(count):
                function()
            return (perf_counter() - start) / count

        counts = {}
        for name in functions:
            batch(name, 1)  # fills caches
            counts[name] = max(1, int(BATCH_SECONDS / batch(name, 1)))
        samples = {name: [] for name in functions}
        order = random.Random(0)
        for _ in range(rounds):
            for name in order.sample(list(functions), len(functions)):
                samples[name].append(batch(name, counts[name]))
    return {name: statistics.median(times) for name, times in samples.items()}


async def _async_batch(function, count):
    start = perf_counter()
    for _ in range(count):
        await function()
    return (perf_counter() - start) / count


def shown(seconds):
    return f"{seconds:.2f} s" if seconds > 0.1 else f"{seconds * 1e6:,.{int(seconds < 1e-4)}f} µs"
