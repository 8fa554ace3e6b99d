"""One Ctrl-C at each place where Python looks for it: entering a function, and after C code."""

import dis
import gc
import sys
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

import pytest
from benchmarks.stress.tally import COMPONENTS, Tally

from agentic_ref import Limits, agent, deploy, trigger

YIELD = dis.opmap["YIELD_VALUE"]

pytestmark = [
    pytest.mark.filterwarnings("ignore:coroutine .* was never awaited"),
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),
]


@contextmanager
def interrupted_at(place):
    """Gives a list, which holds the interrupt if the block was long enough to meet it."""
    places, raised = count(), []

    def profile(frame, event, _):
        is_ours = frame.f_code.co_filename != __file__ and "contextlib" not in str(frame.f_code)
        # Raising as a generator is thrown into would skip its `finally`, as no interrupt does.
        is_throw = event == "call" and frame.f_code.co_code[frame.f_lasti] == YIELD
        if event in ("call", "c_return") and is_ours and not is_throw and next(places) == place:
            raised.append(KeyboardInterrupt())
            raise raised[0]

    gc.disable()  # a finalizer of some other test's garbage would swallow the interrupt
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        stack.callback(gc.enable)
        sys.setprofile(profile)
        try:
            yield raised
        finally:
            sys.setprofile(None)
        assert not raised, f"the interrupt at place {place} did not come out"


@pytest.mark.parametrize("event", ["completes", "fails", "nests"])
def test_in_fire(event):
    for place in count():
        runtime = deploy(*COMPONENTS, tally := Tally())
        with interrupted_at(place) as raised, suppress(LookupError):
            runtime.fire(event)
        assert not any(tally.open[name] for name in ("desk", "drawer", "transaction")), place
        runtime.fire("completes")
        runtime.close()
        assert tally.is_even(), place
        if not raised:
            break
    assert place > 100


def test_in_close_which_a_second_one_finishes():
    finished_by_the_first = 0
    for place in count():
        runtime = deploy(*COMPONENTS, tally := Tally())
        runtime.fire("completes")
        with interrupted_at(place) as raised:
            runtime.close()
        assert tally.open["pool"] == tally.open["shared"], place
        finished_by_the_first += tally.is_even()
        runtime.close()
        assert tally.is_even(), place
        if not raised:
            break
    assert finished_by_the_first > place / 2


def test_in_submit_an_event_reaches_all_agents_or_none():
    def receiver():
        @agent
        class Receiver:
            @trigger
            def note(self, event: list):
                event.append("got")

        return Receiver

    receivers, lengths = [receiver(), receiver()], set()
    for place in count():
        runtime = deploy(*receivers, limits=Limits(workers=1))
        runtime.submit([]).result(30)
        with interrupted_at(place) as raised:
            runtime.submit(got := []).done()
        runtime.submit([]).result(30)
        runtime.close(timeout=30)
        lengths.add(len(got))
        if not raised:
            break
    assert lengths == {0, 2}
