"""A facade that outlives its workflow and is used in later ones."""

from contextlib import suppress
from typing import Any

from agentic_tck._checking.samples import Ping, Pong
from agentic_tck._checking.toolkit import RecordingModel, check, deployed, expect, impl


@check("CONV-02")
def a_kept_facade_carries_nothing_between_later_workflows() -> None:
    kept: list[Any] = []
    model = RecordingModel()

    @impl.agent
    class Keeper:
        @impl.trigger
        def start(self, event: Pong, llm: impl.LargeLanguageModel) -> None:
            kept.append(llm)

    @impl.agent
    class Borrower:
        @impl.trigger
        def start(self, event: Ping) -> None:
            with suppress(Exception):  # CONV-06 lets a kept facade raise
                kept[0].query(event.label)

    with deployed(Keeper, Borrower, model=model) as runtime:
        runtime.fire(Pong())
        expect(len(kept), 1, about="the facades that Keeper got")
        runtime.fire(Ping("the first secret"))
        model.requests.clear()
        runtime.fire(Ping("a later question"))
    leaked = [text for request in model.requests for _, text in request if "secret" in text]
    expect(leaked, [], about="what the later workflow sent of the earlier one")
