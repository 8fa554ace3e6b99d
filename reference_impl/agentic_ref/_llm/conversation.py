"""The history of one workflow (CONV)."""

from agentic_ref._api.records import WorkflowRecord

Message = dict[str, str]


class Conversation:
    """Empties at the end, so that a facade or context that is kept holds nothing (SCO-10)."""

    __slots__ = ("_exchanges", "record")

    def __init__(self, record: WorkflowRecord | None = None) -> None:
        self._exchanges: list[tuple[str, str]] = []
        self.record = record
        """`None` outside a workflow, and after it."""

    def messages(self) -> list[Message]:
        """The earlier exchanges as they were sent, never filled again (CONV-01, CONV-07)."""
        return [message for pair in self._exchanges.copy() for message in exchange(*pair)]

    def add(self, prompt: str, reply: str) -> None:
        if self.record is not None:
            self._exchanges.append((prompt, reply))  # as one item, which no thread splits (CONV-04)

    def end(self) -> None:
        self.record = None  # CONV-06
        self._exchanges.clear()


def exchange(prompt: str, reply: str) -> list[Message]:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
