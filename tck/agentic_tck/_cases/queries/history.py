"""Whether a request holds a workflow's earlier exchanges, and no others."""

import re
from collections.abc import Iterable, Sequence

from agentic_tck._cases.queries.matching import begins_filled, carrier_of, filled_text
from agentic_tck._cases.queries.model import Turn
from agentic_tck._cases.queries.values import json_text

Request = Sequence[Sequence[str]]
"""The role and the text of each message."""
_PLAIN = re.compile(r"[A-Za-z0-9]([A-Za-z0-9 .,:?]{0,78}[A-Za-z0-9.?])?")
"""No form of a transcript has a reason to escape, trim or shorten such a text."""


def asks(questions: Iterable[str], turn: Turn) -> bool:
    return any(begins_filled(it, turn.pieces, turn.values) for it in questions)


class History:
    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns: list[Turn | None] = list(turns)
        """None is a query that raised, which may have left anything behind."""
        self._matched: dict[tuple[int, tuple[str, ...]], str | None] = {}
        """What each turn was found in, with the system message that held its context."""

    def is_in(self, request: Request, new: Turn, with_contexts: bool = True) -> bool:
        """System messages may be anywhere.

        A context and format instructions may be user messages of their own, so a turn that has
        either may have several.
        """
        exchanges: list[tuple[tuple[str, ...], str | None]] = []
        questions: tuple[str, ...] = ()
        for role, text in request:
            if role == "user":
                questions += (text,)
            elif role == "assistant":
                exchanges.append((questions, text))
                questions = ()
        exchanges.append((questions, None))
        systems = {text for role, text in request if role == "system"} if with_contexts else None
        places, follows_failure = [0], False
        for turn in (*self.turns, new):
            if turn is None:
                places, follows_failure = list(range(places[0], len(exchanges))), True
                continue
            reply = None if turn is new else turn.reply
            may_be_several = follows_failure or turn.is_typed or turn.context
            places = [
                place + 1
                for place in places
                if place < len(exchanges)
                and exchanges[place][1] == reply
                and (may_be_several or len(exchanges[place][0]) == 1)
                and self._is_asked(turn, exchanges[place][0], systems)
            ]
            if not places:
                return False
            follows_failure = False
        return True

    def forgotten_in(self, request: Request) -> list[str]:
        """The plain texts of the last exchange that no message has. Any kind of memory has them."""
        last = self.turns[-1] if self.turns else None
        texts = (*last.pieces[:1], *[last.reply] * (not last.is_typed)) if last else ()
        plain = filter(_PLAIN.fullmatch, texts)
        return [it for it in plain if not any(it in text for _, text in request)]

    def _is_asked(self, turn: Turn, questions: tuple[str, ...], systems: set[str] | None) -> bool:
        """Each request repeats the last, so a match is remembered."""
        key = id(turn), questions
        if key in self._matched and self._matched[key] in (None, *(systems or ())):
            return True
        carrier = None
        if turn.context and systems is not None:
            messages = [*(("system", it) for it in systems), *(("user", it) for it in questions)]
            if (carrier := carrier_of(turn.context, turn.pieces[0], messages)) is None:
                return False
        elif not asks(questions, turn):
            return False
        self._matched[key] = None if carrier in questions else carrier
        return True

    def wording(self, new: Turn) -> str:
        lines = []
        for turn in (*self.turns, new):
            if turn is None:
                lines.append("(anything, for a query that raised)")
                continue
            context = f", with the context {json_text(turn.context)}" if turn.context else ""
            question = f"user: {filled_text(turn.pieces, turn.values)!r}{context}"
            lines += question, f"assistant: {turn.reply!r}"
        return "\n".join(lines[:-1])
