"""Generated agents, compared with the model of the rules."""

from hypothesis import strategies as st

from agentic_tck._checking.generating import for_all
from agentic_tck._checking.toolkit import current_scene
from agentic_tck._workflows.building import Emphasis, build_case
from agentic_tck._workflows.cases import Case
from agentic_tck._workflows.comparing import expect_trace
from agentic_tck._workflows.model import expectation_of
from agentic_tck._workflows.shrinking import simpler_cases


def expect_generated_agents_to_agree(*emphases: Emphasis, is_async: bool = False) -> None:
    settings = current_scene().settings

    def case_from(drawn: bytes) -> Case:
        seed = f"{settings.seed} {drawn.hex()}"  # the first draw is the same in every run
        return build_case(seed, emphases[drawn[0] % len(emphases)], settings.suites)

    # Hypothesis draws only the seed. Its own draws favour small and repeated values, and so
    # would spend most of a short run on agents with nothing in them.
    for_all(
        st.binary(min_size=16, max_size=16).map(case_from),
        lambda case: expect_trace(case, expectation_of(case), is_async),
        simpler=simpler_cases,
    )
