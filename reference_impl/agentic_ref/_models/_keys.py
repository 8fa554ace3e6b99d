"""An API key, held so that it shows nowhere."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from html.entities import html5

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import retold

_MASK = "[redacted]"
# Local servers take any word for a key, such as "ollama", and a reply may well use that word.
_SHORTEST_SECRET = 16
_SHORTEST_INSIDE_A_WORD = 8
_OPEN_ESCAPE = r"(?:\\{1,3}(?:u\w{0,3})?|%\w{0,3}|&(?:amp;)?#?\w{0,20})\Z"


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

    def open_start_in(self, reply: str) -> int:
        """Where the end of a text begins to spell the key, or else the length of the text."""
        found = len(self._value) >= _SHORTEST_SECRET and self._beginnings.search(reply)
        return found.start() if found else len(reply)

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

    @cached_property
    def _beginnings(self) -> re.Pattern[str]:
        first, *others = (rf"(?:{_spellings_of(it)}|{_OPEN_ESCAPE})" for it in self._value)
        return re.compile(first + "".join(rf"(?:{it}|\Z)" for it in others) + r"\Z")


class Redactor:
    """Hides keys in a text that comes in pieces, by holding back what may be the start of one."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self.keys, self._held = list(keys), ""

    def passed(self, piece: str) -> str:
        text = self._held + piece
        for key in self.keys:
            text = key.hidden_in_reply(text)
        safe = len(text)
        for key in self.keys:
            safe = min(safe, key.open_start_in(text))
        self._held = text[safe:]
        return text[:safe]

    def rest(self) -> str:
        """At the end of the text."""
        rest, self._held = self._held, ""
        return rest


@cache
def _spellings_of(character: str) -> str:
    """As itself, or escaped for JSON (even twice), a URL or HTML."""
    number = ord(character)
    itself = character if character.isalnum() else rf"\\{{0,3}}{re.escape(character)}"
    entities = [rf"#0{{0,4}}{number};", rf"(?i:#x0{{0,4}}{number:x});"]
    entities += (name for name, it in html5.items() if it == character and name.endswith(";"))
    escapes = rf"\\{{1,2}}u(?i:{number:04x})|%(?:25)?(?i:{number:02x})"
    return rf"(?:&(?:amp;)?(?:{'|'.join(entities)})|{escapes}|{itself})"
