"""An API key, held so that it shows nowhere."""

import re
from functools import cached_property

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import retold

_MASK = "[redacted]"
# Local servers take any word for a key, such as "ollama", and a reply may well use that word.
_SHORTEST_SECRET = 16
_SHORTEST_INSIDE_A_WORD = 8


class Key:
    def __init__(self, value: str | None) -> None:
        # A key read from a file often comes with a line end or a BOM.
        self._value = (value or "").strip("\ufeff \t\r\n")

    def __repr__(self) -> str:
        return _MASK

    def __bool__(self) -> bool:
        return bool(self._value)

    def fits_a_header(self) -> bool:
        return self._value.isascii() and self._value.isprintable()

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._value}"} if self else {}

    def hidden_in(self, text: str) -> str:
        return self._spellings.sub(_MASK, text) if self else text

    def hidden_in_reply(self, text: str) -> str:
        return self.hidden_in(text) if len(self._value) >= _SHORTEST_SECRET else text

    def hidden_in_error(self, error: LLMException) -> LLMException:
        """A copy with no cause, context or traceback, since any of them may hold the key."""
        return LLMException(
            self.hidden_in(str(error)),
            kind=error.kind,
            retryable=error.retryable,
            raw=error.raw and retold(error.raw, self.hidden_in(error.raw)),
            status=error.status,
        )

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        pattern = "".join(map(_spellings_of, self._value))
        if len(self._value) < _SHORTEST_INSIDE_A_WORD:
            pattern = rf"(?<!\w){pattern}(?!\w)"
        return re.compile(pattern)


def _spellings_of(character: str) -> str:
    """As itself, or escaped for JSON (even twice) or a URL."""
    itself = character if character.isalnum() else rf"\\{{0,3}}{re.escape(character)}"
    return rf"(?:{itself}|\\{{1,2}}u(?i:{ord(character):04x})|%(?i:{ord(character):02x}))"
