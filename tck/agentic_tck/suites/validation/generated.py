"""Generated agents that lean on validation. A failure is charged to the rule that it breaks."""

from random import Random

from agentic_tck._cases.workflows.form import WorkflowCase
from agentic_tck._cases.workflows.generating import random_case
from agentic_tck._checking.cases import generated
from agentic_tck._checking.scene import current_scene


@generated("VAL-04", share=0.6)
def generated_agents(random: Random) -> WorkflowCase:
    return random_case(random, "validation", current_scene().settings.suites)
