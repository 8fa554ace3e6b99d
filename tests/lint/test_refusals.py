"""Each sample is run too, to show that the reference engine refuses just what `check` says."""

import re

import pytest

from agentic_ref import DeploymentException


def member(text, base="Shop", marks="@agent", more=""):
    body = "".join(f"    {line}\n" for line in text.split("\n"))
    return f"{marks}\nclass It({base}):\n{body}deploy(It{more})"


SHARED = "@agent\n@application_scoped"
PAIRS = [
    ("@agent\nclass It: ...  #! DEP-01\ndeploy(It)", member("...")),
    (
        member("@trigger\ndef b(self, e: int): ...  #! DEP-01"),
        member("@trigger\ndef start(self, e: int): ..."),
    ),
    (
        member("@outcome\ndef a(self): ...\n@outcome\ndef b(self): ...  #! DEP-02"),
        member("@outcome\ndef a(self): ..."),
    ),
    (
        member("@action\n@outcome\ndef a(self): ...  #! DEP-03"),
        member("@priority(1)\n@action\ndef a(self): ..."),
    ),
    (
        member("@action(order=1)\ndef a(self): ...\n@action\ndef b(self): ...  #! DEP-04"),
        member("@action(order=1)\ndef a(self): ...\n@action\n@priority(0)\ndef b(self): ..."),
    ),
    (
        member("@trigger\ndef start(self): ...  #! DEP-05"),
        member("@trigger\ndef start(self, e: int, r: Risk | None): ..."),
    ),
    (
        member("@trigger\ndef start(self, e: int, r: Risk): ...  #! DEP-05"),
        member("@trigger\ndef start(self, e: int, r: Risk): ...", more=", Risk()"),
    ),
    (
        member("@outcome\ndef a(self) -> int: ...  #! DEP-06"),
        member("@outcome\ndef a(self) -> NoReturn: ..."),
    ),
    (
        member("@on_exception\ndef a(self, e: Risk): ...  #! DEP-07"),
        member("@on_exception\ndef a(self, e: OSError | LLMException): ..."),
    ),
    (
        member("...", marks=f"{SHARED}\n@workflow_scoped").replace("):", "):  #! DEP-08"),
        member("...", marks=SHARED),
    ),
    (
        member("def __init__(self, r: Risk): ...") + "  #! DEP-09",
        member("def __init__(self, r: Risk): ...", more=", Risk"),
    ),
    (
        member("r: Risk", marks="@agent\n@dataclass") + "  #! DEP-09",
        member("r: Risk | None", marks="@agent\n@dataclass"),
    ),
    (
        "class A:  #! DEP-09\n    def __init__(self, it: 'A'): ...\ndeploy(A)",
        "class A:\n    def __init__(self, it: 'Risk'): ...\ndeploy(A, Risk)",
    ),
    (
        member("@action\ndef a(self, r): ...  #! DEP-11"),
        member("@action\ndef a(self, r=1, *more): ..."),
    ),
    (
        member("@action\ndef a(self, r: 'Nowhere'): ...  #! DEP-11"),
        member("@action\ndef a(self, r: 'It | None'): ..."),
    ),
    (
        "if TYPE_CHECKING:\n    from decimal import Decimal\n"
        + member("@action\ndef a(self, r: 'Decimal | None'): ...  #! DEP-11"),
        "from decimal import Decimal\n" + member("@action\ndef a(self, r: 'Decimal | None'): ..."),
    ),
    (
        member("@observes\ndef a(self, e: int): ...  #! dead-observer"),
        member("@observes\ndef a(self, e: int): ...", marks=SHARED),
    ),
    (
        member("def __init__(self, r: Risk): ...  #! DEP-13", marks=SHARED, more=", Risk"),
        member("def __init__(self, r: Risk): ...", marks=SHARED, more=", Risk()"),
    ),
    (
        member("@decision\ndef a(self) -> None: ...  #! DEP-14"),
        member("@decision\ndef a(self) -> Risk | None: ..."),
    ),
    (
        member(
            "@on_exception\ndef a(self, e: OSError): ...\n"
            "@on_exception\ndef b(self, e: IOError): ...  #! DEP-14"
        ),
        member(
            "@on_exception\ndef a(self, e: OSError): ...\n"
            "@on_exception\ndef b(self, e: Exception): ..."
        ),
    ),
    (member("...", marks="") + "  #! DEP-15", member("...")),
    (
        member("@pre_destroy\ndef a(self, r: Risk): ...  #! SCO-07"),
        member("@pre_destroy\ndef a(self): ..."),
    ),
]


@pytest.mark.parametrize(("wrong", "right"), PAIRS)
def test_check_and_deploy_agree(marked, wrong, right):
    exec(marked(right), {"__name__": __name__})
    rule = re.search(r"#! (\S+)", wrong)[1].replace("dead-observer", "DEP-12")
    with pytest.raises(DeploymentException, match=rule):
        exec(marked(wrong), {"__name__": __name__})


def test_it_is_silent_where_a_phase_or_a_bean_may_be_out_of_sight(marked):
    marked("""
        from elsewhere import Base, beans, wrapped
        def entry(method):
            return trigger(method)
        @agent
        class Inherits(Base): ...
        @agent
        class Wraps:
            @entry
            def start(self, order: Order): ...
        @agent
        class Assigns:
            start = trigger(lambda self, order: None)
        @agent
        class Needs(Shop):
            def __init__(self, risk: Risk): ...
        deploy(Needs, *beans)
        deploy(Needs, wrapped())
    """)
