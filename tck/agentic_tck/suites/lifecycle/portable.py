"""Private phases, which a CDI proxy does not pass on to the instance with the injected fields."""

from dataclasses import replace

from agentic_tck._cases.workflows.form import FACADE, Effect, Kind, Parameter, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import KINDS, asking, reaching
from agentic_tck._checking.cases import case


@case("FLOW-09", kind=KINDS, scope=["workflow", "application"])
def a_private_phase_has_the_injected_fields(kind: Kind, scope: Scope) -> WorkflowCase:
    plain = reaching(asking(kind, Effect("query", via="field"), method="_ask"))
    (sample,) = plain.agents
    injected = replace(sample, scope=scope, needs=(Parameter(FACADE),), injection="field")
    return replace(plain, agents=(injected,))
