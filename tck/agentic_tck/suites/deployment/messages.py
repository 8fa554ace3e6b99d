"""What a refusal says."""

from textwrap import indent

from agentic_tck._cases import sizes
from agentic_tck._checking.toolkit import check, deployed, expect_that, impl, program
from agentic_tck.suites.deployment._twins import refusals

GUARD = """
@impl.agent(name="unrelated")
class RefundGuard:
    @impl.trigger
    def start(self, event: Ping) -> None: trace.add("start")
"""


def expect_named(errors: list[Exception], *names: str) -> None:
    for message in map(str, errors):
        holds = all(name in message for name in names)
        expect_that(holds, f"a message that names {' and '.join(names)}", message)


# A method that is named `weigh_claim` is the one at fault.
@check(
    "DEP-16",
    members={
        "two-triggers": "@impl.trigger\ndef restart(self, event: Pong): ...",
        "two-outcomes": "@impl.outcome\ndef a(self): ...\n@impl.outcome\ndef b(self): ...",
        "two-phase-decorators": "@impl.decision\n@impl.action\ndef weigh_claim(self): ...",
        "partly-ordered": "@impl.action(order=1)\ndef a(self): ...\n@impl.action\ndef b(self): ...",
        "return-annotation": "@impl.outcome\ndef weigh_claim(self) -> Note: ...",
        "no-exception-parameter": "@impl.handle_exception\ndef weigh_claim(self): ...",
        "not-an-exception-class": "@impl.handle_exception\ndef weigh_claim(self, error: Note): ...",
        "needy-constructor": "def __init__(self, note: Note): ...",
        "no-annotation": "@impl.action\ndef weigh_claim(self, extra): ...",
        "undefined-name": '@impl.action\ndef weigh_claim(self, it: "Missing"): ...',
    },
)
def names_the_culprit(members: str) -> None:
    errors = refusals(GUARD + "{}", "", indent(members, "    "), "RefundGuard")
    expect_named(errors, "RefundGuard", *["weigh_claim"] * ("weigh_claim" in members))


@check(
    "DEP-16",
    member={
        "observer": "@impl.observes\ndef weigh_claim(self, event: Pong): ...",
        "decision-returning-none": "@impl.decision\ndef weigh_claim(self) -> None: ...",
    },
)
def names_the_culprit_if_it_refuses(member: str) -> None:
    # Whether these are refused at all is for DEP-12 and DEP-14 to judge.
    try:
        with program(GUARD + indent(member, "    ")) as module, deployed(module.RefundGuard):
            pass
    except impl.DeploymentException as refusal:
        expect_named([refusal], "RefundGuard", "weigh_claim")


@check("DEP-16", flawed={"no-event": "", "second-event": "event: Ping, second: Pong"})
def names_the_trigger(flawed: str) -> None:
    source = GUARD.replace("start(self, event: Ping)", "weigh_claim(self, {})")
    errors = refusals(source, "event: Ping", flawed, "RefundGuard")
    expect_named(errors, "RefundGuard", "weigh_claim")


@check(
    "DEP-16",
    ledger={
        "no-trigger": "@impl.agent\nclass CashLedger: ...",
        "both-scopes": "@impl.application_scoped\n@impl.workflow_scoped\nclass CashLedger: ...",
        "needy-bean": "class CashLedger:\n    def __init__(self, note: Note): ...",
        "cycle": 'class CashLedger:\n    def __init__(self, other: "CashLedger"): ...',
    },
)
def names_the_class_beside_a_valid_agent(ledger: str) -> None:
    for count in (0, sizes.CLASSES - 2):
        beans = f'for it in range({count}): globals()["B%d" % it] = type("B%d" % it, (), dict())'
        names = "RefundGuard", *(f"B{it}" for it in range(count)), "CashLedger"
        errors = refusals(beans + GUARD + "{}", "class CashLedger: ...", ledger, *names)
        expect_named(errors, "CashLedger")
