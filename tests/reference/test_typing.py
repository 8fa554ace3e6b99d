from mypy import api

PROGRAM = """
from dataclasses import dataclass
from typing import assert_type
from agentic_ref import LargeLanguageModel, action, agent, deploy, priority, trigger

@dataclass
class Risk:
    level: str

@agent(name="guard")
class Guard:
    @trigger
    def start(self, event: str) -> int: return 1

    @priority(1)
    @action(order=2)
    async def assess(self, llm: LargeLanguageModel) -> None:
        assert_type(llm.query("{}", 1), str)
        assert_type(llm.query("{}", 1, result_type=Risk), Risk)
        assert_type(await llm.aquery("", result_type=list[Risk]), list[Risk])
        assert_type(llm.query("", result_type=Risk | None), Risk | None)
        assert_type(llm.unwrap(Risk), Risk)

assert_type(Guard().start("event"), int)
assert_type(deploy(Guard).agents[0].name, str)
Guard().start(5)
"""


def test_users_get_precise_types():
    """The one error is the call that breaks a decorated method's signature."""
    report, _, _ = api.run(["--strict", "--config-file=", "-c", PROGRAM])
    (error,) = [line for line in report.splitlines() if ": error:" in line]
    assert 'Argument 1 to "start" of "Guard" has incompatible type "int"' in error
