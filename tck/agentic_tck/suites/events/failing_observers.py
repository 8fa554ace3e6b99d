"""An observer that raises beside a trigger, where no rule says whether that one runs."""

from contextlib import suppress

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, impl


@check("EVT-05", observed={"beside-the-trigger": Ping})
def exception_of_an_observer_goes_to_no_handler(observed: type) -> None:
    trace, of_the_trigger = Trace(), Trouble("trigger")

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.observes
        def notice(self, event: Ping) -> None:
            if event == observed("observer fails"):
                trace()
                raise Trouble("observer")

        @impl.trigger
        def start(self, event: Ping) -> None:
            if event.label == "trigger fails":
                raise of_the_trigger

        @impl.handle_exception
        def recover(self, error: Trouble) -> None:
            trace()

    with deployed(Sample) as runtime:
        # No MUST rule says that it comes out of `fire`.
        with suppress(Exception):
            runtime.fire(observed("observer fails"))
        runtime.fire(Ping("trigger fails"))
    trace.expect("notice", call("recover", error=of_the_trigger))
