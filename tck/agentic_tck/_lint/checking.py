"""`agentic-tck check`: every finding in a program."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agentic_tck._lint.application import Application
from agentic_tck._lint.failures import recovery_findings
from agentic_tck._lint.findings import Finding
from agentic_tck._lint.flow import flow_findings
from agentic_tck._lint.queries import query_findings
from agentic_tck._lint.refusals import refusals_in, refusals_of
from agentic_tck._lint.results import result_findings
from agentic_tck._lint.sources import Program
from agentic_tck._lint.traps import traps_in, traps_of

_FRAMES = 5000


@contextmanager
def application_in(paths: Iterable[Path]) -> Iterator[Application]:
    frames, collects = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(frames, _FRAMES))  # generated source nests deeply
    gc.disable()  # it would take half of the time, and find nothing to free
    try:
        yield Application(Program(paths))
    except RecursionError:
        raise ValueError(
            "the definitions in these files are chained too deeply to follow"
        ) from None
    finally:
        sys.setrecursionlimit(frames)
        gc.freeze()  # or the next collections, and the exit, would go through every node
        if collects:
            gc.enable()


def findings_in(application: Application) -> list[Finding]:
    found = [it for it in _all_in(application) if not it.is_silenced]
    return sorted({*found, *unreadable_in(application)})


def unreadable_in(application: Application) -> Iterator[Finding]:
    for it in application.program.unreadable:
        problem, remedy = f"it can't be read: {it.reason}", "Mend it, or leave it out"
        yield Finding(str(it.path), it.line, it.column, "unreadable", problem, None, remedy)


def _all_in(application: Application) -> Iterator[Finding]:
    for call in application.queries:
        yield from query_findings(call)
    deployed = (it for deployment in application.deployments for it in deployment.components)
    for component in dict.fromkeys([*application.components, *deployed]):
        yield from refusals_of(component, application)
        yield from traps_in(component, application)
    for agent in application.agents:
        yield from flow_findings(agent, application)
        yield from result_findings(agent)
        yield from recovery_findings(agent, application)
    for deployment in application.deployments:
        yield from refusals_in(deployment)
        yield from traps_of(deployment)
