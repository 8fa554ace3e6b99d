"""An error names the class, method, parameter and rule, and says how to mend it."""

import textwrap

import pytest

import agentic_ref
from agentic_ref import DeploymentException, LargeLanguageModel

START = """
class Ping: ...
class Ledger: ...

@agent
class Sample:
    @trigger
    def start(self, event: Ping): ...
"""

MISTAKES = {
    "second trigger": "@trigger\ndef again(self, event: Ping): ...",
    "two phases": "@action\n@decision\ndef both(self): ...",
    "half ordered": "@action(order=0)\ndef one(self): ...\n@action\ndef two(self): ...",
    "second event": "@trigger\ndef start(self, event: Ping, other: Ledger): ...",
    "outcome returns": "@outcome\ndef end(self) -> int: ...",
    "handler of no exception": "@handle_exception\ndef oops(self, error: Ping): ...",
    "missing bean": "def __init__(self, ledger: Ledger): ...",
    "no annotation": "@action\ndef pay(self, ledger): ...",
    "undefined name": "@action\ndef pay(self, ledger: 'Ledgr'): ...",
    "no class": "@action\ndef pay(self, mode: Literal['a']): ...",
    "static phase": "@staticmethod\n@action\ndef pay(): ...",
    "phase in a property": "@property\n@action\ndef pay(self): ...",
    "phase in a bare wrapper": "@(lambda f: lambda self: f(self))\n@action\ndef pay(self): ...",
    "no self": "@action\ndef pay(): ...",
    "order by position": "@action(1)\ndef pay(self): ...",
    "order as text": "@action(order='1')\ndef pay(self): ...",
    "bare priority": "@priority\n@action\ndef pay(self): ...",
    "stray priority": "@priority(1)\ndef pay(self): ...",
    "callback with a parameter": "@post_construct\ndef ready(self, ledger: Ledger): ...",
    "unresolved": "@action\ndef pay(self, ledger: Ledger): ...",
    "not a bool": "@decision\ndef gate(self) -> bool: return ''",
    "violation": "@action\ndef one(self): return 0\n"
    "@action\ndef pay(self, n: Annotated[int, Gt(0)]): ...",
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_message_for_a_mistake(mistake, snapshot):
    source = (
        "from typing import Annotated, Literal\nfrom annotated_types import Gt\n"
        + START
        + textwrap.indent(MISTAKES[mistake], "    ")
        + "\ndeploy(Sample).fire(Ping())"
    )
    with pytest.raises(Exception, match=r"\[[A-Z]+-\d\d\]\. \w") as caught:
        exec(source, {name: getattr(agentic_ref, name) for name in agentic_ref.__all__})
    assert f"{caught.type.__name__}: {caught.value}" == snapshot


def test_a_count_mismatch_gives_counts_and_a_hash_but_no_text():
    with pytest.raises(ValueError) as caught:
        LargeLanguageModel(None).query("Rate {} and {}", "private")
    assert str(caught.value) == (
        "query with template 325a08cb: 2 tokens but 1 parameter [PH-04]. "
        "Write one {} for each parameter."
    )


def test_a_cycle_is_spelt_out():
    with pytest.raises(DeploymentException, match="Hen -> Egg -> Hen"):
        agentic_ref.deploy(Hen, Egg)


class Hen:
    def __init__(self, egg: "Egg"): ...


class Egg:
    def __init__(self, hen: Hen): ...
