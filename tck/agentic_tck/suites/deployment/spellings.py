"""Signatures and decorators that only Python source can spell."""

from textwrap import dedent, indent

from agentic_tck._cases.workflows.parts import KINDS
from agentic_tck._checking.toolkit import check, expect, fire, program
from agentic_tck.suites._namesakes import NAMESAKES, namesakes
from agentic_tck.suites.deployment._twins import refusals

SAMPLE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: trace()
"""
WITH_AN_ACTION = SAMPLE + "        @impl.action\n        def act(self, {}) -> None: ..."
WITH_A_CONSTRUCTOR = SAMPLE + "        def __init__(self, {}): ..."
WITH_MORE_ARGUMENTS = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, {trigger}): given["trigger"] = dict(locals())
        @impl.decision
        def decide(self, event: Ping, {decision}): given["decision"] = dict(locals()); return True
        @impl.action
        def act(self, {action}): given["action"] = dict(locals()); raise Trouble()
        @impl.handle_exception
        def recover(self, error: Trouble, {handler}): given["handler"] = dict(locals())
        @impl.outcome
        def finish(self, event: Ping, {outcome}): given["outcome"] = dict(locals())
"""


@check("DEP-05", second={"same-class": "Ping"}, fallback={"default": " = None"})
def a_second_event(second: str, fallback: str) -> None:
    refusals(SAMPLE.replace("Ping", "Ping, second: {}"), second + fallback, second)


@check("DEP-05", source={"trigger": SAMPLE.replace("Ping", "Ping, {}")}, flaw={"no-bean": ": Pong"})
@check("DEP-09", source={"constructor": WITH_A_CONSTRUCTOR}, flaw={"no-bean": ": Pong"})
@check("DEP-11", source={"action": WITH_AN_ACTION}, flaw={"bare": "", "undefined": ': "Undefined"'})
def a_flawed_parameter_wherever_it_stands(source: str, flaw: str) -> None:
    places = "a: int = 3, *, {}", "*args, {}", "*, a: int = 3, {}", "{}, /", "{}, **kwargs"
    for place in places:
        refusals(source, "a: int = 3", place.format("other" + flaw))


@check("DEP-01", method={"trigger": ("trigger", "(self, event: Pong)")})
@check("DEP-03", method={"action": ("action\n@impl.decision", "(self)")})
@check("DEP-06", method={"outcome": ("outcome", "(self) -> int")})
@check("DEP-06", method={"handler": ("handle_exception", "(self, error: Trouble) -> int")})
@check("DEP-07", method={"handler": ("handle_exception", "(self, error: Note)")})
@check("DEP-11", method={"action": ("action", "(self, other)")})
def a_flawed_phase_however_defined(method: tuple[str, str]) -> None:
    wrapper = "from functools import wraps\nlogged = lambda f: wraps(f)(lambda *it: f(*it))"
    source = wrapper + dedent(SAMPLE) + "{}"
    for style in ("async def more", "@logged\ndef more", "@logged\nasync def more", "def _more"):
        refusals(source, "", indent(f"@impl.{method[0]}\n{style}{method[1]}: ...", "    "))


@check("DEP-07")
def a_default_is_no_exception_class() -> None:
    source = WITH_AN_ACTION.replace("impl.action", "impl.handle_exception")
    refusals(source, "error: Trouble", "error=Trouble()")


@check(
    "DEP-08",
    scopes={"workflow": ("workflow", "application"), "application": ("application", "workflow")},
    between={"agent-between": "@impl.agent"},
)
def an_agent_with_both_scopes(scopes: tuple[str, str], between: str) -> None:
    upper, lower = (f"@impl.{it}_scoped" for it in scopes)
    refusals(SAMPLE.replace(between, f"{upper}\n    {between}\n    {{}}"), "", lower)


@check("DEP-11", name={"action": "event"})
def a_name_is_no_annotation(name: str) -> None:
    refusals(WITH_AN_ACTION, f"{name}: Ping", name)


@check("DEP-11")
def a_keyword_only_parameter_with_no_annotation() -> None:
    # The twin does without it, since resolving keyword-only parameters is a SHOULD.
    refusals(WITH_AN_ACTION, "event: Ping", "event: Ping, *, extra")


@check("DEP-11")
def an_undefined_attribute() -> None:
    source = "    import decimal" + WITH_AN_ACTION.format('amount: "decimal.{}" = None')
    refusals(source, "Decimal", "Missing")


@check("DEP-11")
def a_name_for_type_checkers_only() -> None:
    imports = """
    from __future__ import annotations
    from typing import TYPE_CHECKING

    if {}TYPE_CHECKING:
        from decimal import Decimal
    """
    refusals(imports + WITH_AN_ACTION.format("amount: Decimal | None"), "not ", "")


def expect_nothing_more_given(kind: str, parameters: str) -> None:
    signatures = dict[str, str].fromkeys(KINDS, "") | {kind: parameters}
    with program(WITH_MORE_ARGUMENTS.format_map(signatures), given={}) as module:
        fire(module.Sample)
    expect(sorted(module.given), sorted(KINDS), "the phases that ran, sorted")
    given = module.given[kind]
    expect((given["args"], given["kwargs"]), ((), {}), f"*args and **kwargs of the {kind}")


@check("DEP-11", kind=KINDS)
def args_and_kwargs_are_ignored(kind: str) -> None:
    expect_nothing_more_given(kind, "*args, **kwargs")


@check("DEP-11", annotation={"with-a-source": "Ping", "with-no-source": "Pong"})
def annotated_args_and_kwargs_are_ignored(annotation: str) -> None:
    expect_nothing_more_given("action", f"*args: {annotation}, **kwargs: {annotation}")


@check("DEP-01", needs="lifecycle", mark=["trigger"], kind=NAMESAKES)
@check("DEP-02", needs="lifecycle", mark=["outcome"], kind=NAMESAKES)
def two_of_one_name_are_still_two(mark: str, kind: str) -> None:
    both = namesakes(kind, mark, ", event: Ping", second="{}").replace("ran.append", "str")
    start = "@impl.trigger\n    def begin(self, event: Ping): ..." * (mark == "outcome")
    sample = f"@impl.agent\nclass Sample(Both):\n    {start}\n"
    sample += "    @impl.action\n    def start(self): trace()"
    refusals(both + sample, "(lambda method: method)", f"impl.{mark}")


@check(
    "DEP-09",
    needed={
        "unannotated": "note",
        "undefined": 'note: "Undefined"',
        "positional-only": "note: Note, /",
        "keyword-only": "*, note: Note",
        "after-a-default": "limit: int = 3, *, note: Note",
        "union": "note: Note | Pong",
        "list": "notes: list[Note]",
    },
)
def a_need_however_spelled(needed: str) -> None:
    refusals(WITH_A_CONSTRUCTOR, "note: Note = None", needed)
