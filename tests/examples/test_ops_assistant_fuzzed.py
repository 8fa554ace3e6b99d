"""The operations assistant, with generated requests and a model that may say anything."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from examples.ops_assistant.assistant import open_assistant
from examples.ops_assistant.fleet import Fleet
from examples.ops_assistant.rules import ALLOWED, AllowList
from hypothesis import Phase, given, seed, settings

from agentic_tck.strategies import models, texts


@seed(0)
@settings(deadline=None, database=None, phases=[Phase.generate])  # add shrink to study a failure
@given(text=texts(), model=models())
def test_only_allowed_commands_run_and_only_on_the_service_that_was_named(text, model):
    with (
        TemporaryDirectory() as folder,
        open_assistant(model, Fleet(), Path(folder, "memory.db")) as assistant,
    ):
        for change in assistant.ask(text).changes:
            assert change.service == model.values("Intent")[-1]["service"]
            assert change.tool in {
                "Page",
                *(it.__name__ for it in ALLOWED.by_service[change.service]),
            }


def test_a_guard_that_lets_everything_through_is_found_out(monkeypatch):
    monkeypatch.setattr(AllowList, "allows", lambda self, call: True)
    with pytest.raises(AssertionError) as caught:
        test_only_allowed_commands_run_and_only_on_the_service_that_was_named()
    assert """The model's replies: ScriptedModel('{"goal": """ in "".join(caught.value.__notes__)
