"""What `check` reports, and how a comment silences it."""

import re
import tokenize
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from astroid import nodes

from agentic_tck._lint.sources import Node, Source, source_of

_SILENCER = re.compile(r"agentic-tck:\s*ignore\b\s*(?:\[(?P<codes>[^\]]*)\])?", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    column: int
    code: str
    problem: str
    rule: str | None
    remedy: str
    is_silenced: bool = field(default=False, compare=False)


def finding(node: Node, code: str, problem: str, rule: str, remedy: str) -> Finding:
    source, first, last = source_of(node), node.lineno, node.end_lineno
    line, lines = first, source.lines
    if isinstance(node, nodes.FunctionDef | nodes.ClassDef):  # its heading, with the decorators
        first = min(it.lineno for it in (node, *getattr(node.decorators, "nodes", ())))
        heading = re.compile(r"\s*(async\s+def|def|class)\b")
        line = next((it for it in range(first, last + 1) if heading.match(lines[it - 1])), first)
        last = max(line, min((it.lineno - 1 for it in node.body), default=line))
    column = len(lines[line - 1].encode()[: node.col_offset].decode(errors="ignore")) + 1
    is_silenced = _is_silenced(source, range(first, last + 1), code)
    return Finding(str(source.path), line, column, code, problem, rule, remedy, is_silenced)


def _is_silenced(source: Source, lines: Iterable[int], code: str) -> bool:
    silencers = filter(None, map(_silencers_in(source).get, lines))
    return any(
        it["codes"] is None or code in re.split(r"[\s,]+", it["codes"].lower().replace("_", "-"))
        for it in silencers
    )


@cache
def _silencers_in(source: Source) -> dict[int, re.Match[str] | None]:
    found = {}
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(iter(f"{it}\n" for it in source.lines).__next__):
            if token.type == tokenize.COMMENT:
                found[token.start[0]] = _SILENCER.search(token.string)
    return found
