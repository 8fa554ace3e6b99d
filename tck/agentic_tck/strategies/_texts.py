"""Text that a formatter, a regular expression or a JSON writer may take for syntax."""

import sys
from itertools import islice

from hypothesis import strategies as st

from agentic_tck._cases.queries.texts import FRAGMENTS

_FIRST_CODE_POINT_BYTE = 3 * len(FRAGMENTS)
_SURROGATES = range(0xD800, 0xE000)


def texts() -> st.SearchStrategy[str]:
    """Short texts of tokens, near-miss braces, JSON, backslashes and any Unicode character."""
    return TEXTS


def _spelled(choices: bytes) -> str:
    """Each byte picks a fragment, or says that the next bytes are a code point."""
    parts, rest = [], iter(choices)
    for choice in rest:
        if choice < _FIRST_CODE_POINT_BYTE:
            parts.append(FRAGMENTS[choice % len(FRAGMENTS)])
        else:
            code = int.from_bytes(islice(rest, 1 + choice % 3)) % (sys.maxunicode + 1)
            parts.append("" if code in _SURROGATES else chr(code))
    return "".join(parts)


# One draw for a whole text: a draw for each fragment would take most of a run's time.
TEXTS = st.binary(max_size=12).map(_spelled)
