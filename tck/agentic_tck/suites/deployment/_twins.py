"""An agent to refuse, beside one that differs only in being valid."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from agentic_tck._cases.workflows.form import Agent, Bean, Class, Event, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import agent, trigger, workflow
from agentic_tck._checking.toolkit import Trace, deployed, fire, impl, program, raises
from agentic_tck.suites._heirs import heir

Piece = Phase | Agent | Class | Bean | Event
Twins = list[WorkflowCase]
Spelling = Literal["plain", "quoted", "annotated"]

IS_AGENT = {"plain-base": False, "agent-base": True}
LEDGERS = (Class("Book"), Class("Ledger", ("Book",)))
LEDGER_BEANS = {
    "class": Bean("Ledger", "workflow"),
    "subclass": Bean("PaperLedger", "workflow"),
    "instance": Bean("Ledger"),
}


def twins(
    *shared: Piece,
    valid: Piece | Sequence[Piece] = (),
    flawed: Piece | Sequence[Piece] = (),
    **more: Any,
) -> Twins:
    owns = (it if isinstance(it, Sequence) else [it] for it in (valid, flawed))
    return [workflow(*shared, *own, **more) for own in owns]


def however_deployed(circumstance: str, valid: Agent, flawed: Agent) -> Twins:
    other = agent(trigger(name="other"), name="Bystander", event="Receipt")

    def given(it: Agent) -> WorkflowCase:
        return {
            "after-a-valid-agent": workflow(other, it, Event("Ping", "first")),
            "before-a-valid-agent": workflow(it, other),
            "in-a-module": workflow(it, given_as="module"),
            "application-scoped": workflow(replace(it, scope="application")),
            "inherited": workflow(replace(it, name="Base", is_agent=False), heir()),
            "second-attempt": workflow(it, is_rehearsed=True),
        }[circumstance]

    return [given(valid), given(flawed)]


def refusals(source: str, valid: str, flawed: str, *names: str) -> list[Exception]:
    """For what a case can't say: `source` runs with `valid` in its `{}`, and not with `flawed`.

    The classes of these names, or else `Sample`, are deployed twice, unless a decorator refuses.
    """
    trace, names, errors = Trace(), names or ("Sample",), []
    with program(source.format(valid), trace=trace) as module:
        fire(*(getattr(module, it) for it in names))
    trace.expect("start", about="the valid twin of an agent to refuse")
    with raises(impl.DeploymentException) as last, program(source.format(flawed)) as module:
        classes = [getattr(module, it) for it in names]
        with raises(impl.DeploymentException) as first, deployed(*classes):
            pass
        errors.append(first.error)
        with deployed(*classes):
            pass
    return [*errors, last.error]
