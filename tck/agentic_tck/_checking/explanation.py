"""A failure as its reader meets it: the rule, the agent or query, expected and got."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from agentic_tck._catalogue import RULES, Rule
from agentic_tck._checking.expectations import describe, shortened
from agentic_tck._checking.frames import is_the_kits, origin_of
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import CheckFailed, Failure, Settings, current_scene
from agentic_tck._checking.standalone import program_of
from agentic_tck._checking.symptoms import DIFFERENCE, TIME_OUT
from agentic_tck._drivers.driver import Driver
from agentic_tck._impl import Missing

_WIDTH = 100
_LABEL_WIDTH = 10
PROGRAM_HEADING = "# Paste from here on. This program fails as the check does."


def difference_of(error: BaseException) -> CheckFailed:
    """What ended a check, as an expected side and a got side."""
    if not isinstance(error, CheckFailed):
        got = f"raises {describe(error)}\n{origin_of(error)}".strip()
        difference = CheckFailed("no exception", got)
        difference.raised = error
        return difference
    if error.raised is None and error.got.startswith("raises "):
        error.raised = error.__context__
    return error.raised if isinstance(error.raised, Missing) else error


def summary_of(difference: CheckFailed) -> str:
    sides = (" ".join(it[:_WIDTH].split()) for it in (difference.expected, difference.got))
    return printable("expected {}; got {}".format(*sides))


def cause_of(difference: CheckFailed, symptom: str) -> str:
    """An exception that the binding provides for has many causes, so its text counts too."""
    error = difference.raised
    if error is None or symptom == TIME_OUT or is_the_kits(str(type(error).__module__)):
        return ""
    origin = origin_of(error)
    what = type(error).__name__ if origin and symptom != DIFFERENCE else describe(error)[:_WIDTH]
    return printable(f"{what} {origin}".strip())


def explain(check: Check, failure: Failure, error: CheckFailed, settings: Settings) -> str:
    program = _program_of(check, failure, error, settings.target)
    case = ", ".join(f"{name}={describe(value)}" for name, value in _shown_case(check, failure))
    rows = {
        "case": shortened(case),
        "only": error.only,
        "about": shortened(error.about),
        "expected": shortened(error.expected, beside=error.got),
        "got": error.got if error.unanswered else shortened(error.got, beside=error.expected),
        "jakarta": textwrap.fill(error.cites, _WIDTH - _LABEL_WIDTH),
        "advice": error.readings and f"Jakarta's text does not demand this: {error.readings}",
        "check": _place_of(check) if _is_hand_written(check) else "",
        "rerun": settings.rerun(check.id),
    }
    sources = [] if program or failure.program else _sources(check, failure)
    parts = [
        heading_of(RULES[failure.rule], "ADVICE" if error.readings else ""),
        textwrap.indent("\n\n".join(sources), "    "),
        "\n".join(row(label, value) for label, value in rows.items() if value),
        program,
    ]
    return printable("\n\n".join(filter(None, parts)))


def _program_of(check: Check, failure: Failure, error: CheckFailed, target: str) -> str:
    if isinstance(error, Missing):
        path = ".".join(filter(None, [*target.split(":"), error.name]))
        source = f"import {target.partition(':')[0]}\n{path}"
    elif failure.program:
        source = failure.program()
    else:
        source = (_is_hand_written(check) and program_of(check, target)) or ""
    is_python = not isinstance(current_scene().implementation, Driver)
    return f"{PROGRAM_HEADING}\n{source.strip()}" if source and is_python else source


def _is_hand_written(check: Check) -> bool:
    return not (check.cases or check.is_wide)


def _place_of(check: Check) -> str:
    """From the package's folder on, since the rest of the path differs between machines."""
    module, code = check.body.__module__, check.body.__code__
    return f"{module.replace('.', '/')}.py:{code.co_firstlineno}"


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
