"""What makes a program of either family stand alone: its imports, and its limit in time."""

import re
from collections.abc import Iterable, Mapping

from agentic_tck._checking.scene import current_scene

_WIDTH = 100


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for text in lines for line in text.split("\n")]


def listed(start: str, items: list[str], end: str = "") -> str:
    """A list display, with an item on each line if it is long."""
    line = f"{start}[{', '.join(items)}]{end}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}[", *indented(f"{it}," for it in items), f"]{end}"])


def used_in(text: str, names: Iterable[str]) -> list[str]:
    """As names in the code, or in a quoted annotation."""
    pattern = r"{0}\b(?:(?<![\w'.]{0})|(?<=[:>] '{0}))"
    return [it for it in names if it in text and re.search(pattern.format(it), text)]


def whole(text: str, imports: Mapping[str, str], binding: list[str], seconds: float) -> str:
    """`imports` has the names that each module may give. With `seconds`, a hang is a failure."""
    modules = used_in(text, imports.get("", "").split())
    lines = [f"import {', '.join(modules)}"] * bool(modules)
    for module, names in sorted(imports.items()):
        if module and (used := used_in(text, names.split())):
            lines.append(f"from {module} import {', '.join(used)}")
    module, _, attribute = current_scene().settings.target.partition(":")
    lines.append(f"from {module} import {attribute.partition('.')[0] or ', '.join(binding)}")
    if attribute:
        lines.append(f"{', '.join(binding)} = {', '.join(f'{attribute}.{it}' for it in binding)}")
    if not seconds:
        return "\n".join([*lines, text])
    limit = f"import faulthandler; faulthandler.dump_traceback_later({seconds:g}, exit=True)"
    return "\n".join([limit, *lines, text, "faulthandler.cancel_dump_traceback_later()"])
