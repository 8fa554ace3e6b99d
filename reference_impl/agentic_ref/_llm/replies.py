"""Reading a reply as the type that was asked for (RPL)."""

from typing import Any

from agentic_ref._api.errors import LLMException

Schema = dict[str, Any]

MAX_REPLY_CHARACTERS = 4_000_000


class TextReader:
    instructions = ""

    def schema(self) -> Schema | None:
        return None

    def read(self, reply: str) -> Any:
        if len(reply) > MAX_REPLY_CHARACTERS:
            problem = (
                f"the reply has {len(reply):,} characters; the limit is {MAX_REPLY_CHARACTERS:,}"
            )
            raise LLMException(problem, kind="conversion", raw=reply)
        return reply  # RPL-01
