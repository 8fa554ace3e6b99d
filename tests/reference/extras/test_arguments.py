import pytest

from agentic_ref import Limits, agent, deploy, trigger
from agentic_ref.otel import Tracing


@agent
class Sample:
    @trigger
    def start(self, event: int): ...


async def listen(record): ...


@pytest.mark.parametrize(
    ("components", "options", "named"),
    [
        ((), {"model": "sk-secret"}, "model takes"),
        ((), {"limits": None}, "limits takes"),
        ((), {"on_record": []}, "on_record takes"),
        ((), {"on_record": listen}, "on_record takes"),
        ((), {"tracing": Tracing}, "tracing takes"),
        ((Limits(),), {}, "pass limits="),
        ((Tracing(),), {}, "pass tracing="),
        (([Sample],), {}, r"deploy\(\*agents\)"),
    ],
)
def test_a_slip_is_named(components, options, named):
    with pytest.raises(TypeError, match=named) as failure:
        deploy(*components, **options)
    assert "secret" not in str(failure.value)


def test_lists_and_the_limits_in_force_can_still_be_beans():
    limits = Limits()
    assert deploy(Sample, [int], limits, limits=limits).fire(1)[0].ending == "completed"
