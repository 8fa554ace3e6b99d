"""The other ways to end a runtime: a `with` block, a `close()` that fails, and none at all."""

import gc
from contextlib import suppress

from agentic_tck._checking.samples import Interruption, Ping, Trouble
from agentic_tck._checking.toolkit import Meeting, Trace, check, deployed, fire, impl, in_parallel


def _agent_that_retires(trace: Trace, error: Exception | None = None) -> type:
    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

        @impl.pre_destroy
        def retire(self) -> None:
            trace()
            if error:
                raise error

    return Sample


@check("SCO-09", block={"ends": None, "raises": Trouble, "is-interrupted": Interruption})
def leaving_the_with_block_closes(block: type[BaseException] | None) -> None:
    trace = Trace()
    with deployed(_agent_that_retires(trace)) as manager:
        with suppress(Trouble, Interruption), manager as runtime:
            runtime.fire(Ping())
            if block:
                raise block
        trace.expect("start", "retire", about="the calls after `with deploy(Sample) as runtime:`")
    trace.expect("start", "retire", about="the calls after a further close()")


@check("SCO-09")
def second_close_does_nothing_after_a_failed_pre_destroy() -> None:
    trace = Trace()
    with deployed(_agent_that_retires(trace, Trouble())) as runtime:
        runtime.fire(Ping())
        with suppress(Exception):
            runtime.close()
    trace.expect("start", "retire", about="the calls after two close()")


@check("SCO-09")
def dropping_the_runtime_destroys_nothing() -> None:
    trace = Trace()
    sample = _agent_that_retires(trace)
    fire(sample)
    impl.deploy(sample).fire(Ping())
    gc.collect(1)
    about = "a runtime that is closed, then one that is dropped without close()"
    trace.expect("start", "retire", "start", about=about)


@check("SCO-09", second=["from-pre-destroy", "from-another-thread"])
def second_close_does_nothing_while_the_first_runs(second: str) -> None:
    trace, intruder = Trace(), Meeting(2)

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.pre_destroy
        def retire(self) -> None:
            trace()
            if second == "from-another-thread":
                intruder.linger()
            elif len(trace.calls) == 1:
                runtime.close()

    with deployed(Sample) as runtime:
        runtime.fire(Ping())
        in_parallel(*[runtime.close] * (1 + (second == "from-another-thread")))
    trace.expect("retire")
