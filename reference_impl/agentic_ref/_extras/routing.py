"""`@action(when=...)`."""

from collections.abc import Iterator

from agentic_ref._planning.plan import Agent, Phase
from agentic_ref._running.state import State


def routed(agent: Agent, state: State) -> Iterator[Phase]:
    """Each condition is looked at when its turn comes."""
    return (it for it in agent.phases if it.when is None or it.when in state.values)
