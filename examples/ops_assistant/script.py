"""What answers in place of a model when the environment names none: a search for key words."""

import json
import re
from collections.abc import Mapping, Sequence

from .rules import ALLOWED

TROUBLE = {"down", "failing", "fix", "hangs", "repair", "restart", "slow"}


def read_key_words(messages: Sequence[Mapping[str, str]]) -> str:
    # The request is a JSON string, so it is on one line whatever it holds.
    quoted = messages[0]["content"].partition("\nRequest: ")[2].partition("\n")[0]
    words = re.findall(r"-?\d+|\w+", json.loads(quoted).lower())
    goal = "scale" if "scale" in words else "repair" if TROUBLE.intersection(words) else "other"
    service = next((word for word in words if word in ALLOWED.by_service), "")
    numbers = (int(word) for word in words if word.removeprefix("-").isdecimal())
    replicas = next(numbers, None) if goal == "scale" else None
    return json.dumps({"goal": goal, "service": service, "replicas": replicas})
