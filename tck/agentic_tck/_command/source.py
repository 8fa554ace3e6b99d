"""The commands that read an application's source."""

from pathlib import Path

from agentic_tck._command.output import print_file, say, warn
from agentic_tck._lint.checking import application_in, findings_in, unreadable_in
from agentic_tck._lint.drawing import Diagram
from agentic_tck._lint.formats import FORMATS, as_text


def check(paths: list[Path], output_format: str) -> int:
    with application_in(paths) as application:
        findings = findings_in(application)
    if text := FORMATS[output_format](findings):
        say(text)
    return 2 if application.program.unreadable else int(bool(findings))


def draw(paths: list[Path]) -> int:
    with application_in(paths) as application:
        for finding in unreadable_in(application):
            warn(as_text([finding]))
        print_file(str(Diagram(application)))
    return 2 if application.program.unreadable else 0
