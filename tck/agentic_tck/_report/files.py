"""A report as files: writing all five, and reading `report.json` again."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from agentic_tck._catalogue import PROFILES, applicable_suites, is_jakarta
from agentic_tck._report.badge import badge_endpoint, badge_svg
from agentic_tck._report.html import report_html
from agentic_tck._report.markdown import report_markdown
from agentic_tck._report.model import FORMAT, Report
from agentic_tck._report.size import within_size
from agentic_tck._report.verdict import status_of, verdict_of

_LARGEST_REPORT = 100_000_000


def write_report(report: Report, folder: Path) -> None:
    report = within_size(report)
    texts = {
        "report.json": report.model_dump_json(indent=1, exclude_none=True) + "\n",
        "badge.svg": badge_svg(report),
        "badge.json": badge_endpoint(report),
        "report.md": report_markdown(report),
        "report.html": report_html(report),
    }
    # `verify` goes by report.json, so it is the first to lose a result and the last to gain one.
    names = reversed(texts) if report.finished else texts
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            replace_file(folder / name, texts[name])
    except OSError as error:
        raise ValueError(f"can't write the report to {folder}: {error}") from None


def replace_file(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_report(path: Path) -> Report:
    """From a `report.json`, or the folder that holds it."""
    path = path / "report.json" if path.is_dir() else path
    try:
        if path.stat().st_size > _LARGEST_REPORT:
            raise ValueError(f"it is larger than {_LARGEST_REPORT:,} bytes")
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise ValueError(f"can't read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise ValueError(f"{path} has format {version}, and this kit reads {FORMAT}: upgrade it")
    try:
        report = Report.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the whole"
        raise ValueError(f"{path} is damaged: {where}: {first['msg']}") from None
    if contradiction := _contradiction_in(report):
        raise ValueError(f"{path} is damaged: {contradiction}")
    return report


def _contradiction_in(report: Report) -> str | None:
    if report.profile not in PROFILES:
        return f"there is no profile {report.profile!r}"
    if not report.rules:
        return "it has no rules"
    suites = applicable_suites(report.profile, report.implementation.capabilities)
    for rule in report.rules:
        status = status_of(rule.level, rule.checks, report.finished and report.format > 1)
        allowed = {status} if rule.suite in suites else {"not-applicable"}
        if is_jakarta(report.profile) and not rule.checks:
            allowed.add("not-applicable")  # `verify` asks today's catalogue whether it is
        if rule.status not in allowed:
            return f"the status of {rule.id!r} does not follow from its checks"
    if report.verdict != verdict_of(report.rules, report.finished and not report.cut):
        return "the verdict does not follow from the rules"
    return None
