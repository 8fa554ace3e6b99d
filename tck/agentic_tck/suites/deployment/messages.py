"""What a refusal says."""

from typing import NamedTuple

from agentic_tck._checking.toolkit import check, expect_that, impl, raises
from agentic_tck.suites._deployment import Twins
from agentic_tck.suites._one_phase import agent_with, joined


class Flaw(NamedTuple):
    """Lines of source with a slot, and its two fillings. A method at fault is `weigh_claim`."""

    lines: str
    flawed: str
    valid: str = ""
    method_at_fault: bool = True


def twins_of(flaw: Flaw) -> Twins:
    members = "\n            ".join(flaw.lines.splitlines())
    source = f"""
        @impl.agent(name="unrelated")
        class RefundGuard:
            @impl.trigger
            def start(self, event: Ping) -> None: trace()
            {members}
    """
    return Twins(source, flaw.flawed, flaw.valid, "start", "RefundGuard")


def refusal_of(twins: Twins) -> Exception:
    with raises(impl.DeploymentException) as refusal:
        twins.deploy_the_flawed()
    error: Exception = refusal.error
    return error


def expect_named(error: Exception, *names: str) -> None:
    message = str(error)
    holds = all(name in message for name in names)
    expect_that(holds, f"a message that names {' and '.join(names)}", message)


def expect_culprits_named(error: Exception, flaw: Flaw) -> None:
    expect_named(error, "RefundGuard", *(["weigh_claim"] if flaw.method_at_fault else []))


@check(
    "DEP-16",
    flaw={
        "two-triggers": Flaw(
            "<?>\ndef weigh_claim(self, event: Pong): ...", "@impl.trigger", method_at_fault=False
        ),
        "two-outcomes": Flaw(
            "@impl.outcome\ndef finish(self): ...\n<?>\ndef weigh_claim(self): ...",
            "@impl.outcome",
            method_at_fault=False,
        ),
        "two-phase-decorators": Flaw(
            "<?>\n@impl.action\ndef weigh_claim(self): ...", "@impl.decision"
        ),
        "partly-ordered": Flaw(
            "@impl.action<?>\ndef pay(self): ...\n@impl.action\ndef weigh_claim(self): ...",
            "(order=1)",
            method_at_fault=False,
        ),
        "return-annotation": Flaw("@impl.outcome\ndef weigh_claim(self)<?>: ...", " -> Note"),
        "no-exception-parameter": Flaw(
            "@impl.handle_exception\ndef weigh_claim(self<?>): ...", "", ", error: Trouble"
        ),
        "not-an-exception-class": Flaw(
            "@impl.handle_exception\ndef weigh_claim(self, error: <?>): ...", "Note", "Trouble"
        ),
        "needy-constructor": Flaw(
            "def __init__(self<?>): ...", ", note: Note", method_at_fault=False
        ),
        "no-annotation": Flaw("@impl.action\ndef weigh_claim(self<?>): ...", ", extra"),
        "undefined-name": Flaw(
            '@impl.action\ndef weigh_claim(self, event: "<?>"): ...', "Missing", "Ping"
        ),
    },
)
def names_the_culprit(flaw: Flaw) -> None:
    twins = twins_of(flaw)
    twins.expect_the_valid_to_run()
    expect_culprits_named(refusal_of(twins), flaw)


@check(
    "DEP-16",
    flaw={
        "observer": Flaw("<?>\ndef weigh_claim(self, event: Pong): ...", "@impl.observes"),
        "decision-returning-none": Flaw(
            "@impl.decision\ndef weigh_claim(self)<?>: ...", " -> None"
        ),
    },
)
def names_the_culprit_if_it_refuses(flaw: Flaw) -> None:
    twins = twins_of(flaw)
    twins.expect_the_valid_to_run()
    # Whether these are refused at all is for DEP-12 and DEP-14 to judge.
    try:
        twins.deploy_the_flawed()
    except impl.DeploymentException as refusal:
        expect_culprits_named(refusal, flaw)


@check("DEP-16", parameters={"no-event": "", "second-event": ", event: Ping, second: Pong"})
def names_the_trigger(parameters: str) -> None:
    source = """
        @impl.agent(name="unrelated")
        class RefundGuard:
            @impl.trigger
            def weigh_claim(self<?>) -> None: trace()
    """
    twins = Twins(source, parameters, ", event: Ping", "weigh_claim", "RefundGuard")
    twins.expect_the_valid_to_run()
    expect_named(refusal_of(twins), "RefundGuard", "weigh_claim")


@check(
    "DEP-16",
    flaw={
        "no-trigger": Flaw("<?>\nclass CashLedger: ...", "@impl.agent"),
        "both-scopes": Flaw(
            "<?>\n@impl.workflow_scoped\nclass CashLedger: ...", "@impl.application_scoped"
        ),
        "needy-bean": Flaw("class CashLedger:\n    def __init__(self<?>): ...", ", note: Note"),
        "cycle": Flaw("class CashLedger:\n    def __init__(self<?>): ...", ', other: "CashLedger"'),
    },
)
def names_the_class_beside_a_valid_agent(flaw: Flaw) -> None:
    source = joined(agent_with("trigger", "event: Ping"), flaw.lines)
    twins = Twins(source, flaw.flawed, flaw.valid, "subject", "Sample, CashLedger")
    twins.expect_the_valid_to_run()
    expect_named(refusal_of(twins), "CashLedger")
