"""The command line."""

import argparse
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DatabaseError

from agentic_ref import Limits, Model, ScriptedModel, model_from_env

from .assistant import LIMITS, open_assistant
from .fleet import Fleet
from .script import read_key_words


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m examples.ops_assistant", description="Looks after a simulated fleet."
    )
    parser.add_argument("request", nargs="?", default="checkout is failing, please fix it")
    parser.add_argument("--memory", type=Path, help="a SQLite file that keeps the memory")
    parser.add_argument("--depth", type=int, default=LIMITS.depth, help="the most nested workflows")
    parser.add_argument("--seconds", type=float, default=LIMITS.seconds, help="the time budget")
    options = parser.parse_args()

    with ExitStack() as stack:
        database = options.memory or Path(stack.enter_context(TemporaryDirectory()), "memory.db")
        model: Model = ScriptedModel(read_key_words)
        try:
            limits = Limits(depth=options.depth, seconds=options.seconds)
            if os.environ.get("AGENTIC_MODEL") or os.environ.get("AGENTIC_PROVIDER"):
                model = stack.enter_context(model_from_env())
            assistant = stack.enter_context(open_assistant(model, Fleet(), database, limits=limits))
        except ValueError as error:
            parser.error(str(error))
        except DatabaseError as error:
            parser.error(f"{database}: {error.orig}")
        report = assistant.ask(options.request)

    print(report)
    return 0 if report.code == "OK" else 130 if report.code.endswith("_INTERRUPTED") else 1


if __name__ == "__main__":
    sys.exit(main())
