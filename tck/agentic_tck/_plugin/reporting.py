"""Where the report goes, and the unfinished one that stands there until the run ends."""

from argparse import Namespace
from pathlib import Path

from agentic_tck._catalogue import PROFILES, is_jakarta
from agentic_tck._checking.explanation import printable
from agentic_tck._report.model import FORMAT, KIT_VERSION, Implementation, Report, Run
from agentic_tck._report.verdict import unfinished_report


def run_of(options: Namespace, implementation: Implementation, profile: str) -> Run:
    return Run(
        format=FORMAT if implementation.language or is_jakarta(profile) else 1,
        kit_version=KIT_VERSION,
        implementation=implementation,
        profile=profile,
        strict=options.tck_strict,
        seed=options.tck_seed,
        examples=options.tck_examples,
    )


def publish(report: Report, options: Namespace, folder: Path) -> None:
    if options.tck_report is not None:
        from agentic_tck._report.files import write_report  # its libraries are slow to import

        write_report(report, folder / Path(options.tck_report).expanduser())


def withdraw_earlier_report(options: Namespace, folder: Path) -> None:
    """Comes before all that can fail, so that no failure leaves a green report behind."""
    named = Implementation(name=printable(options.tck_impl))
    profile = (options.tck_profile or "").strip().casefold()
    run = run_of(options, named, profile if profile in PROFILES else "full")
    publish(unfinished_report(run), options, folder)
