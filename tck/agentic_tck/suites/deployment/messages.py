"""What a refusal says."""

from textwrap import indent

from agentic_tck._cases import sizes
from agentic_tck._checking.toolkit import check, deployed, expect_that, impl, program
from agentic_tck.suites.deployment._twins import refusals

GUARD = """
@impl.agent(name="unrelated")
class RefundGuard:
    @impl.trigger
    def start(self, event: Ping) -> None: trace()
"""
Flaw = tuple[str, str, str]
"""Source, and what its `{}` holds when it is valid and when it is flawed."""


def expect_named(errors: list[Exception], *names: str) -> None:
    for message in map(str, errors):
        holds = all(name in message for name in names)
        expect_that(holds, f"a message that names {' and '.join(names)}", message)


# A method that is named `weigh_claim` is the one at fault.
@check(
    "DEP-16",
    flaw={
        "two-triggers": ("{}\ndef restart(self, event: Pong): ...", "", "@impl.trigger"),
        "two-outcomes": (
            "@impl.outcome\ndef a(self): ...\n{}\ndef b(self): ...",
            "",
            "@impl.outcome",
        ),
        "two-phase-decorators": (
            "{}\n@impl.action\ndef weigh_claim(self): ...",
            "",
            "@impl.decision",
        ),
        "partly-ordered": (
            "@impl.action{}\ndef a(self): ...\n@impl.action\ndef b(self): ...",
            "",
            "(order=1)",
        ),
        "return-annotation": ("@impl.outcome\ndef weigh_claim(self){}: ...", "", " -> Note"),
        "no-exception-parameter": (
            "@impl.handle_exception\ndef weigh_claim(self{}): ...",
            ", error: Trouble",
            "",
        ),
        "not-an-exception-class": (
            "@impl.handle_exception\ndef weigh_claim(self, error: {}): ...",
            "Trouble",
            "Note",
        ),
        "needy-constructor": ("def __init__(self{}): ...", "", ", note: Note"),
        "no-annotation": ("@impl.action\ndef weigh_claim(self{}): ...", "", ", extra"),
        "undefined-name": ('@impl.action\ndef weigh_claim(self, it: "{}"): ...', "Ping", "Missing"),
    },
)
def names_the_culprit(flaw: Flaw) -> None:
    members, valid, flawed = flaw
    errors = refusals(GUARD + indent(members, "    "), valid, flawed, "RefundGuard")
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
    source = """
        @impl.agent(name="unrelated")
        class RefundGuard:
            @impl.trigger
            def weigh_claim(self, {}) -> None: trace.add("start")
    """
    errors = refusals(source, "event: Ping", flawed, "RefundGuard")
    expect_named(errors, "RefundGuard", "weigh_claim")


@check(
    "DEP-16",
    flaw={
        "no-trigger": ("{}\nclass CashLedger: ...", "", "@impl.agent"),
        "both-scopes": (
            "{}\n@impl.workflow_scoped\nclass CashLedger: ...",
            "",
            "@impl.application_scoped",
        ),
        "needy-bean": ("class CashLedger:\n    def __init__(self{}): ...", "", ", note: Note"),
        "cycle": ("class CashLedger:\n    def __init__(self{}): ...", "", ', other: "CashLedger"'),
    },
)
def names_the_class_beside_a_valid_agent(flaw: Flaw) -> None:
    ledger, valid, flawed = flaw
    for count in (0, sizes.CLASSES - 2):
        others = [f"Bean{number}" for number in range(count)]
        source = (
            f'for it in range({count}): globals()["Bean%d" % it] = type("Bean%d" % it, (), dict())'
        )
        names = ("RefundGuard", *others, "CashLedger")
        expect_named(refusals(source + GUARD + ledger, valid, flawed, *names), "CashLedger")
