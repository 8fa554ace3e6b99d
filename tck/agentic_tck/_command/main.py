"""Parses the command line. Exit status 1 is a failed run or a finding, and 2 is bad input."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from agentic_tck._catalogue import PROFILES, look_up
from agentic_tck._command.known_failures import write_known_failures
from agentic_tck._command.output import flush, print_file, say, warn
from agentic_tck._command.rules import explained, listed
from agentic_tck._command.starter import DEFAULT_PROFILES, write_starter
from agentic_tck._report.comparison import comparison_html, comparison_markdown
from agentic_tck._report.files import read_report
from agentic_tck._report.model import KIT_VERSION
from agentic_tck._report.verdict import objections_to, rules_left_out, rules_unknown_to
from agentic_tck._report.wording import remarks_on_size


def main(arguments: list[str] | None = None) -> int:
    try:
        options = _parser().parse_args(arguments)
        status: int = options.run(options)
    except ValueError as error:
        warn(str(error))
        return 2
    finally:
        flush()  # what argparse has printed
    return status


def _parser() -> ArgumentParser:
    parser = ArgumentParser("agentic-tck", epilog="Run the kit itself with: pytest --impl=mypkg")
    parser.add_argument("--version", action="version", version=KIT_VERSION)
    add = parser.add_subparsers(required=True, metavar="COMMAND").add_parser

    check = add("check", help="find an agent's bugs in its source, without importing it")
    check.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="file or folder")
    check.add_argument(
        "--format", type=str.lower, choices=("text", "json", "github"), default="text"
    )
    check.set_defaults(run=_check)

    draw = add("draw", help="print a Mermaid diagram of the agents in the source")
    draw.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="file or folder")
    draw.set_defaults(run=_draw)

    verify = add("verify", help="exit with 0 only for the report of a whole run that passed")
    verify.add_argument("folder", metavar="DIR", type=Path, help="as given to --tck-report")
    verify.set_defaults(run=_verify)

    known = add("known-failures", help="print a known-failures file with which a run passes")
    known.add_argument("report", metavar="REPORT", type=Path, help="file or folder")
    known.add_argument(
        "file", metavar="FILE", type=Path, nargs="?", help="the file so far, whose reasons are kept"
    )
    known.add_argument(
        "--update", action="store_true", help="write to FILE, which `> FILE` would empty first"
    )
    known.set_defaults(run=_known_failures)

    rules = add("rules", help="list the rules, or explain one")
    rules.add_argument("id", metavar="ID", nargs="?", help="a rule, or a suite to list")
    rules.set_defaults(run=_rules)

    init = add("init", help="write a starter and a CI workflow, overwriting nothing")
    init.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path())
    init.add_argument("--language", default="python", help="python (the default) or java")
    init.add_argument(
        "--profile",
        help="facade, core or full (the default); in Java, jakarta-facade or jakarta (the default)",
    )
    init.set_defaults(run=_init)

    compare = add("compare", help="print a table of several reports")
    compare.add_argument("reports", metavar="REPORT", type=Path, nargs="+", help="file or folder")
    compare.add_argument("--format", type=str.lower, choices=("markdown", "html"))
    compare.set_defaults(run=_compare)
    return parser


def _check(options: Namespace) -> int:
    from agentic_tck._command.source import check  # only here, since astroid is slow to load

    return check(options.paths, options.format)


def _draw(options: Namespace) -> int:
    from agentic_tck._command.source import draw

    return draw(options.paths)


def _verify(options: Namespace) -> int:
    report = read_report(options.folder)
    objections = objections_to(report)
    if report.finished and (left_out := rules_left_out(report)):
        objections.append(f"a selection left out checks of {left_out[0]} or more; run them all")
    if report.cut:
        objections.append("--tck-examples was below the default; run again without it")
    if unknown := " ".join(rules_unknown_to(report)):
        objections.append(f"the report, from kit {report.kit_version}, lacks {unknown}; run again")
    title = f"{report.implementation.title}, profile {report.profile}"
    say(f"{title}: {report.verdict}, {report.tally('MUST')} MUST rules passed")
    for remark in remarks_on_size(report):
        say(remark)
    for objection in objections:
        say(f"not verified: {objection}")
    if not objections:
        say("verified" if report.verdict == "conformant" else "verified: every failure is known")
    return 1 if objections else 0


def _known_failures(options: Namespace) -> int:
    return write_known_failures(read_report(options.report), options.file, options.update)


def _rules(options: Namespace) -> int:
    say(listed() if options.id is None else explained(options.id))
    return 0


def _init(options: Namespace) -> int:
    language = look_up(options.language, DEFAULT_PROFILES, "language")
    profile = DEFAULT_PROFILES[language] if options.profile is None else options.profile
    say(write_starter(options.folder, look_up(profile, PROFILES, "profile"), language))
    return 0


def _compare(options: Namespace) -> int:
    render = comparison_html if options.format == "html" else comparison_markdown
    print_file(render([read_report(path) for path in options.reports]))
    return 0
