"""Source text for agents whose shape is what varies."""

import textwrap

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Trace, current_scene, deployed, program

_PARAMETERS = {"trigger": "event: Ping", "handle_exception": "error: Trouble"}


def method(name: str, *decorators: str, parameters: str = "", then: str = "") -> str:
    """A method that records its call. By default it takes and returns what its phase needs."""
    kinds = [decorator.partition("(")[0] for decorator in decorators]
    parameters = parameters or "".join(_PARAMETERS.get(kind, "") for kind in kinds)
    then = then or ("return True" if "decision" in kinds else "")
    lines = [
        *(f"@impl.{decorator}" for decorator in decorators),
        f"def {name}({', '.join(filter(None, ['self', parameters]))}):",
        *(f"    {line}" for line in ("trace()", then) if line),
    ]
    return "\n".join(lines)


START, FINISH = method("start", "trigger"), method("finish", "outcome")


def plain_class(heading: str, *methods: str) -> str:
    body = textwrap.indent("\n".join(methods) or "pass", "    ")
    return f"class {heading}:\n{body}\n"


def agent_class(*methods: str, heading: str = "Sample") -> str:
    return f"@impl.agent\n{plain_class(heading, *methods)}"


def calls_in(*classes: str, workflows: int = 1) -> Trace:
    """Deploy the class `Sample` of this source, and fire a `Ping` for each workflow."""
    trace = Trace()
    with program("\n".join(classes), trace=trace) as module, deployed(module.Sample) as runtime:
        current_scene().last_call = lambda: "; ".join(["runtime.fire(Ping())"] * workflows)
        for _ in range(workflows):
            runtime.fire(Ping())
    return trace
