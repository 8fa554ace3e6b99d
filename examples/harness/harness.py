"""A harness for any Python engine: `python harness.py MODULE`. See docs/implementers/protocol.md.

The protocol is all here. Running a case is left to the kit's Python drivers, which a harness in
another language replaces with its own.
"""

import gc
import json
import os
import pkgutil
import platform
import sys
import traceback
from typing import Any

from pydantic import TypeAdapter

from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._cases.workflows.form import WorkflowCase
from agentic_tck._cases.workflows.trace import Observation
from agentic_tck._checking.scene import Scene, Settings, enter_scene
from agentic_tck._drivers.python import queries, workflows

Json = dict[str, Any]
WORKFLOW_CASE, QUERY_CASE = TypeAdapter(WorkflowCase), TypeAdapter(QueryCase)
OBSERVATION = TypeAdapter(Observation)


def described(name: str, engine: object) -> Json:
    return {
        "name": name,
        "version": getattr(engine, "__version__", None),
        "language": "python",
        "capabilities": list(getattr(engine, "__tck_capabilities__", ())),
        "details": {"interpreter": platform.python_implementation()},
    }


def observed(request: Json, engine: object) -> Any:
    enter_scene(Scene(engine, Settings()))  # the drivers find the engine there
    if request["family"] == "queries":
        return queries.observe(QUERY_CASE.validate_python(request["case"]))
    observation = workflows.observe(WORKFLOW_CASE.validate_python(request["case"]))
    return OBSERVATION.dump_python(observation, exclude_defaults=True)


def answer_to(request: Json, name: str, engine: object) -> Json:
    if request["command"] == "start":
        return {"version": 1, "implementation": described(name, engine)}
    try:
        return {"number": request["number"], "observation": observed(request, engine)}
    except Exception:  # what the engine raises is in the observation, so this is the harness's
        return {"number": request["number"], "error": traceback.format_exc()}


def serve(name: str) -> None:
    # Keep stdout for the answers, and send whatever the engine prints to stderr.
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    engine = pkgutil.resolve_name(name)
    gc.freeze()  # some cases collect garbage, and need not walk all that is imported
    for request in map(json.loads, sys.stdin.buffer):
        if request["command"] == "stop":
            break
        answers.write(json.dumps(answer_to(request, name, engine)) + "\n")
        answers.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
