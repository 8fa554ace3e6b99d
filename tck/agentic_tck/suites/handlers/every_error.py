"""No class of exception is special, in any phase."""

from collections.abc import Iterator

from agentic_tck._checking.samples import OtherTrouble, Trouble
from agentic_tck._checking.toolkit import Trace, check, deployed, impl, program
from agentic_tck.suites._planned import PHASES, Throw, planned
from agentic_tck.suites._signals import every_error, every_interruption, signals


def _failures(*names: str) -> Iterator[tuple[list[str], Exception, dict[str, Throw]]]:
    """The phases up to the one that fails, its exception, and the plan."""
    for name in names or ("start", "screen", "act", "finish"):
        for error in every_error():
            yield PHASES[: PHASES.index(name) + 1], error, {name: Throw(error)}


@check("EXC-01")
def every_class_reaches_a_handler() -> None:
    with planned() as run:
        for ran, error, plan in _failures():
            run([*ran, "recover", error, ...], **plan)


@check("EXC-02", skipped={"own-class": 0, "base-class": 1})
def every_class_finds_its_nearest_handler(skipped: int) -> None:
    trace, errors = Trace(), every_error()
    nearest = (type(it).__mro__[skipped] for it in errors)
    classes = [it for it in dict.fromkeys(nearest) if issubclass(it, Exception)]
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: list): raise event[0]"""
    for at, cls in enumerate(classes):
        source += f"""
            @impl.handle_exception
            def on_{at}(self, error: classes[{at}]): trace()  # {cls.__name__}"""
    with program(source, trace=trace, classes=classes) as module, deployed(module.Sample) as it:
        for error in errors:
            trace.calls.clear()
            it.fire([error])
            first = next(cls for cls in type(error).__mro__ if cls in classes)
            trace.expect(f"on_{classes.index(first)}", about=f"the handler of {type(error)}")


@check("EXC-03")
def the_workflow_goes_on_after_every_class() -> None:
    with planned() as run:
        for ran, error, plan in _failures("start", "screen", "act"):
            run([*ran, "recover", error, *PHASES[len(ran) :]], **plan)


@check("EXC-04")
def the_outcome_may_fail_with_every_class() -> None:
    with planned() as run:
        for ran, error, plan in _failures("finish"):
            run([*ran, "recover", error], **plan)


@check("EXC-05")
def a_handler_may_raise_every_class() -> None:
    with planned() as run:
        for ran, error, plan in _failures("act", "finish"):
            run([*ran, "recover", error, error], **plan, recover=Throw(error))
        for error in every_error():
            first = Throw(Trouble())
            run(["start", "recover", first.error, error], start=first, recover=Throw(error))


@check("EXC-06")
def no_class_from_a_handler_is_dispatched() -> None:
    with planned() as run:
        for error in every_error():
            first = Throw(Trouble())
            run([*PHASES[:3], "recover", first.error, error], act=first, recover=Throw(error))


@check("EXC-07")
def every_unhandled_class_comes_out() -> None:
    with planned(OtherTrouble) as run:
        for ran, error, plan in _failures():
            run([*ran, error], **plan)


@check("EXC-09")
def every_class_is_dispatched_again() -> None:
    with planned() as run:
        for error in every_error():
            ran = [it for name in PHASES for it in (name, "recover", error)]
            run(ran, **dict.fromkeys(PHASES, Throw(error)))


@check("EXC-11")
def every_interruption_comes_out_of_every_phase() -> None:
    with planned() as run:
        for error in every_interruption():
            for place, name in enumerate(PHASES):
                run([*PHASES[: place + 1], error], **{name: Throw(error)})
            first = Throw(Trouble())
            run(["start", "recover", first.error, error], start=first, recover=Throw(error))


@check("EXC-13")
def no_value_from_a_handler_is_a_signal() -> None:
    with planned() as run:
        for value in *signals(), True, impl.Result(success=False):
            first = Throw(Trouble())
            run([*PHASES[:2], "recover", first.error, *PHASES[2:]], screen=first, recover=value)
