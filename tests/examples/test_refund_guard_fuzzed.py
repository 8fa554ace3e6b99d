"""RefundGuard, with generated requests and a model that may say anything."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from examples.refund_guard import guard, policy
from examples.refund_guard.database import open_database, orders, payments
from examples.refund_guard.messages import Level, RefundRequest, Risk
from examples.refund_guard.service import open_refunds
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

from agentic_tck.strategies import models, texts

REQUESTS = st.builds(RefundRequest, st.just("r1"), st.just("lamp"), st.integers(1, 6000), texts())


@pytest.fixture(autouse=True)
def no_pause_between_retries(monkeypatch):
    monkeypatch.setattr(guard.RefundGuard.assess.retry, "sleep", lambda seconds: None)


@seed(0)
@settings(deadline=None, database=None, phases=[Phase.generate, Phase.shrink])
@given(refund=REQUESTS, model=models())
def test_nothing_is_paid_unless_the_risk_was_rated_low(refund, model):
    with TemporaryDirectory() as folder, open_database(Path(folder, "refunds.db")) as engine:
        with engine.begin() as connection:
            connection.execute(orders.insert().values(id="lamp", cents=8000))
        with open_refunds(engine, model) as refunds, engine.connect() as connection:
            refunds.send(refund)
            if connection.execute(payments.select()).all():
                assert model.values(Risk) == [{"level": "low"}]


def test_a_policy_that_trusts_a_silent_model_is_found_out(monkeypatch):
    def judge(cents, balance, risk):
        return policy.judge(cents, balance, risk or Risk(Level.LOW))

    monkeypatch.setattr(guard, "judge", judge)
    with pytest.raises(AssertionError) as caught:
        test_nothing_is_paid_unless_the_risk_was_rated_low()
    assert "The model's replies: ScriptedModel(TimeoutError()" in "".join(caught.value.__notes__)
