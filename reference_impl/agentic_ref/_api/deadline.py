"""When the request that the current code makes must have ended."""

import math
from contextvars import ContextVar

request_deadline = ContextVar("request deadline", default=math.inf)
"""On the clock of `time.monotonic`. The facade sets it, so that a client can end its request."""
