"""Generated agents under `afire`. A failure is charged to the rule that it breaks."""

from random import Random
from typing import get_args

from agentic_tck._cases.workflows.form import WorkflowCase
from agentic_tck._cases.workflows.generating import Emphasis, random_case
from agentic_tck._checking.cases import generated
from agentic_tck._checking.scene import current_scene


@generated("ASY-01", share=0.6)
def generated_agents(random: Random) -> WorkflowCase:
    return random_case(
        random, random.choice(get_args(Emphasis)), current_scene().settings.suites, True
    )
