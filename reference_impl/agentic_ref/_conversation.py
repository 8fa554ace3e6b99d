"""The history of one workflow (CONV)."""

Message = dict[str, str]


class Conversation:
    """Holds text only, so that a facade kept past the end keeps nothing else alive (SCO-10)."""

    __slots__ = ("_exchanges", "is_over")

    def __init__(self) -> None:
        self._exchanges: list[tuple[str, str]] = []
        self.is_over = False

    def messages(self) -> list[Message]:
        """The earlier exchanges as they were sent, never filled again (CONV-01, CONV-07)."""
        return [message for pair in self._exchanges.copy() for message in exchange(*pair)]

    def add(self, prompt: str, reply: str) -> None:
        if not self.is_over:
            self._exchanges.append((prompt, reply))  # as one item, which no thread splits (CONV-04)

    def end(self) -> None:
        self.is_over = True  # CONV-06
        self._exchanges.clear()


def exchange(prompt: str, reply: str) -> list[Message]:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
