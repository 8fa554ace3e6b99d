"""Judges every mutant, prints the counts, and fails on a survivor that nobody has classed."""

import argparse
import gc
import importlib
import logging
import shutil
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of
from mutation.judging import BROKEN, KILLED, SURVIVED, TIMED_OUT, Verdict, judge
from mutation.mutants import RULE_KEEPING_PACKAGES, mutants_of
from mutation.processes import in_children
from mutation.reach import Reach, dotted, module_at
from mutation.survivors import PATH, load_entries

ENGINE = Path(__file__).parents[2] / "reference_impl" / "agentic_ref"
SHORT_TIMEOUT, LONG_TIMEOUT = 1, 6
CHECKS_FOR_A_KNOWN_SURVIVOR = 60


def main():
    parser = argparse.ArgumentParser(prog="mutation", description=__doc__)
    paths = (path for name in RULE_KEEPING_PACKAGES for path in ENGINE.glob(f"{name}/[!_]*.py"))
    everything = sorted(module_at(path, ENGINE) for path in paths)
    parser.add_argument("modules", nargs="*", default=everything, help="such as _running/scopes")
    parser.add_argument("--full", action="store_true", help="run every check on known survivors")
    options = parser.parse_args()
    if unknown := [name for name in options.modules if not (ENGINE / f"{name}.py").is_file()]:
        parser.error(f"the engine has no module {', '.join(unknown)}")
    entries = load_entries()

    def most_checks(mutant):
        is_known = not options.full and any(entry.names(mutant) for entry in entries)
        return CHECKS_FOR_A_KNOWN_SURVIVOR if is_known else None

    with tempfile.TemporaryDirectory() as temporary:
        folder = shutil.copytree(ENGINE, Path(temporary, ENGINE.name))
        outcomes = outcomes_of(options.modules, folder, most_checks)
    return report(outcomes, entries, options.modules)


def outcomes_of(modules, folder, most_checks):
    logging.disable()
    warnings.simplefilter("ignore")
    preload_dependencies(folder)
    # The openai suite tests a model adapter, and load alone could make it fail.
    checks = checks_of([suite for suite in SUITES if suite != "openai"])
    reach = Reach(checks, folder)
    sources = {name: (folder / f"{name}.py").read_text(encoding="utf-8") for name in modules}
    mutants = [mutant for name, source in sources.items() for mutant in mutants_of(name, source)]
    print(f"{len(mutants)} mutants of {len(modules)} modules, {len(checks)} checks", flush=True)
    gc.freeze()  # so that a child's collections don't copy the parent's memory
    outcomes, killers = {}, defaultdict(Counter)

    def job(mutant, timeout):
        near, far = killers[mutant.where], killers[mutant.module]
        promising = sorted(
            reach.checks_for(mutant.module, mutant.statement),
            key=lambda check: (check.is_wide, -near.get(check.id, 0), -far.get(check.id, 0)),
        )
        return mutant, partial(judge, mutant, promising[: most_checks(mutant)], folder, timeout)

    for timeout in (SHORT_TIMEOUT, LONG_TIMEOUT):  # load alone can cause a short time-out
        undecided = [mutant for mutant in mutants if outcomes.get(mutant) in (None, TIMED_OUT)]
        for mutant, verdict in in_children(job(mutant, timeout) for mutant in undecided):
            outcomes[mutant], check_id = verdict or Verdict(TIMED_OUT)
            killers[mutant.where][check_id] += 1
            killers[mutant.module][check_id] += 1
    return {mutant: outcomes[mutant] for mutant in mutants}


def preload_dependencies(folder):
    """Leave a child nothing to import but the copy of the engine, from its bytecode."""
    sys.dont_write_bytecode = False
    sys.path.insert(0, str(folder.parent))
    for path in folder.glob("_*/[!_]*.py"):  # some are loaded only on first use
        importlib.import_module(dotted(module_at(path, folder)))
    for name in [name for name in sys.modules if name.partition(".")[0] == folder.name]:
        del sys.modules[name]


def report(outcomes, entries, modules):
    kinds, used = Counter(), set()
    for mutant in (mutant for mutant, outcome in outcomes.items() if outcome == SURVIVED):
        entry = next((entry for entry in entries if entry.covers(mutant)), None)
        used.add(entry)
        kinds[entry.kind if entry else "unclassed"] += 1
        if entry is None:
            print(
                f"{mutant.where}, line {mutant.line}\n  - {mutant.original}\n  + {mutant.mutated}"
            )
    for entry in entries:
        if entry not in used and entry.where.partition(":")[0] in modules:
            print(f"No survivor needs the entry for {entry.where}: {entry.why}")
    counts = Counter(outcomes.values())
    for outcome in (KILLED, BROKEN, TIMED_OUT, SURVIVED):
        print(f"{counts[outcome]:5}  {outcome}")
    for kind, count in kinds.most_common():
        print(f"{count:10}  {kind}")
    if kinds["unclassed"]:
        print(f"Add a check for each survivor above that breaks a rule; class the rest in {PATH}.")
    return 1 if kinds["unclassed"] else 0


if __name__ == "__main__":
    sys.exit(main())
