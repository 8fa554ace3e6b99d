"""Findings as text, as JSON, and as annotations for GitHub Actions."""

import json
from collections.abc import Callable
from dataclasses import asdict

from agentic_tck._lint.findings import Finding

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _message(it: Finding) -> str:
    return f"{it.problem}{f' [{it.rule}]' if it.rule else ''}. {it.remedy}."


def as_text(findings: list[Finding]) -> str:
    lines = (f"{it.path}:{it.line}:{it.column}: {it.code} {_message(it)}" for it in findings)
    return "\n".join(" ".join(line.splitlines()) for line in lines)


def as_json(findings: list[Finding]) -> str:
    fields = [{k: v for k, v in asdict(it).items() if k != "is_silenced"} for it in findings]
    return json.dumps(fields, indent=2)


def as_annotations(findings: list[Finding]) -> str:
    return "\n".join(
        f"::error file={it.path.translate(_PROPERTY)},line={it.line},col={it.column},"
        f"title={it.code}::{_message(it).translate(_MESSAGE)}"
        for it in findings
    )


FORMATS: dict[str, Callable[[list[Finding]], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_annotations,
}
