"""Text that a formatter, a regular expression or a JSON writer may take for syntax."""

import sys
from itertools import islice

from hypothesis import strategies as st

from agentic_tck.suites._prompts import TOKEN

# The plainest come first, since that is the way that a case shrinks.
_FRAGMENTS = (
    *("a", "Rate it.", "7", "-", ".5", "e", " ", "  ", "\n", "\r\n", "\t"),
    *(TOKEN, TOKEN, TOKEN * 2, "{{}}", '{"a": {}}'),
    *("{", "}", "{{", "}}", "}{", "{ }", "{\n}", "{0}", "{name}", "{{name}}", "{:>4}", "｛｝"),
    *('{"a": 1}', '{"a": [{"b": "c"}], "d": true}', '{"a": ', "[1, 2]", "null", '"', "'"),
    *("\\", "\\\\", "\\1", "\\g<0>", "\\n", "\\u007b", "\\{\\}"),
    *("%s", "%", "%(name)s", "$1", "$&", "${name}", "<b>&amp;", "```", "</think>"),
    *("\x00", "\x1f", "\x85", "\u2028", "\ufeff", "\u202e", "è", "e\u0300", "ﬁ", "緑茶", "🍐"),
    *("**a**", "_~^+", "\x1b[0m", "‘a’", "\u200b\U000e0041"),
)
_FIRST_CODE_POINT_BYTE = 3 * len(_FRAGMENTS)
_SURROGATES = range(0xD800, 0xE000)


def texts() -> st.SearchStrategy[str]:
    """Short texts of tokens, near-miss braces, JSON, backslashes and any Unicode character."""
    return TEXTS


def _spelled(choices: bytes) -> str:
    """Each byte picks a fragment, or says that the next bytes are a code point."""
    parts, rest = [], iter(choices)
    for choice in rest:
        if choice < _FIRST_CODE_POINT_BYTE:
            parts.append(_FRAGMENTS[choice % len(_FRAGMENTS)])
        else:
            code = int.from_bytes(islice(rest, 1 + choice % 3)) % (sys.maxunicode + 1)
            parts.append("" if code in _SURROGATES else chr(code))
    return "".join(parts)


# One draw for a whole text: a draw for each fragment would take most of a run's time.
TEXTS = st.binary(max_size=12).map(_spelled)
