"""`agentic-tck known-failures`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import tomlkit

from agentic_tck._command.excuses import excuses_for, is_selection, obstacle_in
from agentic_tck._command.output import print_file, warn
from agentic_tck._plugin.known_failures import LARGEST_FILE, TABLE, read_known_failures
from agentic_tck._report.files import replace_file
from agentic_tck._report.model import Report


def write_known_failures(report: Report, file: Path | None, in_place: bool) -> int:
    """Return the exit status."""
    if in_place and file is None:
        raise ValueError("--update needs the FILE to write")
    if file and _is_the_output(file):
        in_place = True
        if not file.stat().st_size:
            warn(
                f"the shell emptied {file} before it could be read. Only the reasons that the "
                "report holds can be kept. Restore the file, and use --update in place of `>`"
            )
    if obstacle := obstacle_in(report):
        warn(f"no known-failures file can make this run pass: {obstacle}")
        return 1
    is_new = file is None or (in_place and not file.exists())
    text = _revised(None if is_new else file, report)
    if len(text.encode()) > LARGEST_FILE:
        raise ValueError(f"the file would be over {LARGEST_FILE:,} bytes; shorten its reasons")
    if is_selection(report) or report.cut:
        warn("this run left out some checks or examples, so a whole run may fail on more")
    if file and in_place:
        try:
            replace_file(file.resolve(), text)
        except OSError as error:
            raise ValueError(f"can't write {file}: {error.strerror}") from None
    else:
        print_file(text)
    return 0


def _is_the_output(file: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(file.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _revised(file: Path | None, report: Report) -> str:
    """The file's comments, order and spellings stay as they are."""
    written = read_known_failures(file) if file else {}
    entries = excuses_for(report, written)
    document = tomlkit.parse(file.read_text("utf-8-sig") if file else "")
    table = document.setdefault(next(iter(document), TABLE), tomlkit.table())
    for spelling, entry in zip(list(table), written, strict=True):
        if entry not in entries:
            del table[spelling]
    for entry in sorted(entries.keys() - written.keys()):
        table[entry] = entries[entry]
    return tomlkit.dumps(document)
