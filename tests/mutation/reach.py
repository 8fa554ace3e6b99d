"""Which engine lines each check runs, and from that, which checks to try on a mutant."""

import importlib
import threading
from collections import Counter, defaultdict
from functools import cache, partial

from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from mutation.processes import WORKERS, in_children


class Reach:
    def __init__(self, checks, folder):
        """Measure on the unmutated engine in `folder`, which must pass."""
        self._checks, self._lines = checks, {}
        shares = [checks[start::WORKERS] for start in range(WORKERS)]
        for _, result in in_children((None, partial(_trace, it, folder)) for it in shares):
            if not isinstance(result, dict):
                raise SystemExit(
                    f"The unmutated engine must pass first.\n{result or 'It crashed.'}"
                )
            self._lines |= result
        self.checks_for = cache(self._checks_for)

    def _checks_for(self, module, statement):
        """Those that run the statement: one for each way through the module, then the repeats."""
        ways, bodies, ranked = Counter(), Counter(), []
        for check in self._checks:
            lines = self._lines[check.id].get(module, frozenset())
            if statement is None or not lines.isdisjoint(statement):
                ways[lines] += 1
                bodies[check.body] += 1
                repeats = min(ways[lines], 2 * bodies[check.body])
                ranked.append(((check.is_wide, repeats, -len(lines)), check))
        return [check for _, check in sorted(ranked, key=lambda it: it[0])]


def _trace(checks, folder):
    engine = importlib.import_module("agentic_ref")
    modules = {str(path): module_at(path, folder) for path in folder.glob("_*/[!_]*.py")}
    loaded = [importlib.import_module(dotted(module)) for module in modules.values()]
    members = [member for module in loaded for member in vars(module).values()]
    caches = [member for member in members if hasattr(member, "cache_clear")]
    lines, reached = defaultdict(set), {}

    def on_line(frame, event, argument):
        lines[frame.f_code.co_filename].add(frame.f_lineno)
        return on_line

    threading.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in modules else None)
    for check in checks:
        for cached in caches:  # a hit would hide the lines behind it
            cached.cache_clear()
        lines.clear()
        if findings := run_check(check, engine, Settings()):
            return f"{check.id}\n{findings[0].message}"
        reached[check.id] = {modules[path]: frozenset(it) for path, it in lines.copy().items()}
    return reached


def module_at(path, folder):
    return path.relative_to(folder).with_suffix("").as_posix()


def dotted(module):
    return f"agentic_ref.{module.replace('/', '.')}"
