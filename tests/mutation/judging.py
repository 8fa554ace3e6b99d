"""Runs checks on one mutant, in a process of its own, until one finds something."""

import importlib.util
import os
import signal
import sys
import time
from importlib.machinery import SourceFileLoader
from typing import NamedTuple

from cosmic_ray.exceptions import CosmicRayTestingException

from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings, current_scene
from mutation.reach import dotted

KILLED = "killed by a check"
BROKEN = "killed on import"
TIMED_OUT = "killed by a time-out"
SURVIVED = "survived"


class Verdict(NamedTuple):
    outcome: str
    check_id: str | None = None


def judge(mutant, checks, folder, timeout):
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    sys.meta_path.insert(0, _MutantImporter(mutant, folder))
    # The alarm ends a process whose loop never lets the runner's own limit take its turn.
    signal.alarm(4 * timeout)
    try:
        engine = importlib.import_module("agentic_ref")
    except Exception:
        return Verdict(BROKEN)
    for check in checks:
        signal.alarm((20 if check.is_wide else 4) * timeout)
        if run_check(check, engine, Settings(timeout=timeout)):
            scene = current_scene()
            may_have_waited = time.monotonic() - scene.started >= scene.patience
            return Verdict(TIMED_OUT if may_have_waited else KILLED, check.id)
    return Verdict(SURVIVED)


class _MutantImporter(SourceFileLoader):
    def __init__(self, mutant, folder):
        super().__init__(dotted(mutant.module), str(folder / f"{mutant.module}.py"))
        self._source = mutant.source

    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_loader(name, self) if name == self.name else None

    def exec_module(self, module):
        # cosmic-ray writes this name into `except` clauses, and does not import it.
        module.CosmicRayTestingException = CosmicRayTestingException
        exec(compile(self._source, self.path, "exec"), vars(module))
