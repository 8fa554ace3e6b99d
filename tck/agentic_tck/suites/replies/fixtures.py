"""The cases of `replies.json`, the typed queries in `prompts.json`, and this suite's probes."""

from functools import partial

from agentic_tck._checking.cases import store
from agentic_tck._fixtures.migration import from_replies
from agentic_tck._fixtures.replies import Replies
from agentic_tck.suites._query_fixtures import store_probes, store_prompts

_REPLIES = Replies.shipped()
for it in _REPLIES.cases:
    store(f"{it.rule}/fixture[{it.id}]", it.rule, partial(from_replies, it, _REPLIES.types))
store_prompts("replies")
store_probes("replies")
