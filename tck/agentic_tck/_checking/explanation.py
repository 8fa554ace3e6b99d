"""A failure as its reader meets it: the rule, the agent or query, expected and got."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from agentic_tck._catalogue import RULES, Rule
from agentic_tck._checking.expectations import describe, shortened
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import CheckFailed, Failure
from agentic_tck._checking.symptoms import origin_of

_WIDTH = 100
_LABEL_WIDTH = 10


def explain(check: Check, failure: Failure) -> str:
    rule, error = RULES[failure.rule], failure.error
    if not isinstance(error, CheckFailed):
        error = CheckFailed("no exception", f"raises {describe(error)}\n{origin_of(error)}".strip())
    case = ", ".join(f"{name}={describe(value)}" for name, value in _shown_case(check, failure))
    rows = {
        "case": shortened(case),
        "only": error.only,
        "about": shortened(error.about),
        "expected": shortened(error.expected, beside=error.got),
        "got": error.got if error.unanswered else shortened(error.got, beside=error.expected),
        "jakarta": textwrap.fill(error.cites, _WIDTH - _LABEL_WIDTH),
        "advice": error.readings and f"Jakarta's text does not demand this: {error.readings}",
    }
    program = failure.program() if failure.program else ""
    sources = [] if failure.program else _sources(check, failure)
    parts = [
        heading_of(rule, "ADVICE" if error.readings else ""),
        textwrap.indent("\n\n".join(sources), "    "),
        "\n".join(row(label, value) for label, value in rows.items() if value),
        program,
    ]
    return printable("\n\n".join(filter(None, parts)))


def heading_of(rule: Rule, level: str = "") -> str:
    start = f"{rule.id} ({level or rule.level})  "
    text = re.sub(r"`.*?`", lambda code: code[0].replace(" ", "\0"), rule.text)  # keeps code whole
    return textwrap.fill(start + text, _WIDTH, subsequent_indent=" " * len(start)).replace(
        "\0", " "
    )


def row(label: str, text: str) -> str:
    return label.ljust(_LABEL_WIDTH) + text.replace("\n", "\n" + " " * _LABEL_WIDTH)


def printable(text: str) -> str:
    """Spell out terminal escapes, lone surrogates and the like, so that they stay text."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def _shown_case(check: Check, failure: Failure) -> list[tuple[str, object]]:
    """The case's values, unless rendered source or a query already shows them."""
    if failure.program or any(isinstance(subject, str) for subject in failure.subjects):
        return []
    return [] if failure.last_call and not failure.subjects else list(check.case.items())


def _sources(check: Check, failure: Failure) -> list[str]:
    classes = [subject for subject in failure.subjects if isinstance(subject, type)]
    texts = [subject for subject in failure.subjects if isinstance(subject, str)]
    texts += map(_source_of, dict.fromkeys(base for cls in classes for base in _lineage(cls)))
    if failure.last_call:
        texts.append(failure.last_call())
    own_source = (
        () if texts else (re.sub(r"(?s)^@check.*?\n(?=(async )?def)", "", _source_of(check.body)),)
    )
    return [_tidy(text) for text in (*texts, *own_source)]


def _lineage(cls: type) -> Iterator[type]:
    """The class after its bases, as far as a suite defines them."""
    return (
        base for base in reversed(cls.__mro__) if base.__module__.startswith("agentic_tck.suites")
    )


def _source_of(definition: type | Callable[..., Any]) -> str:
    try:
        return textwrap.dedent(inspect.getsource(definition))
    except (OSError, TypeError):  # made at run time, by the implementation's decorator perhaps
        return f"class {definition.__name__}: ..."


def _tidy(source: str) -> str:
    """Drop the kit's bookkeeping, to leave the code that a user would write."""
    source = re.sub(r"\bimpl\.|  # (type: ignore|noqa).*", "", source)
    source = re.sub(r"^( +)trace\(\)\n(?=\1\S)", "", source, flags=re.MULTILINE)
    source = re.sub(r":\s+trace\(\)$", ": ...", source, flags=re.MULTILINE)
    return re.sub(r"\n\n+(?= )", "\n", source).strip("\n")
