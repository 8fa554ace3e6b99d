"""Generated prompts and parameters. A failure is charged to the rule that it breaks."""

from dataclasses import replace
from random import Random

from agentic_tck._cases.queries.form import TOKEN, QueryCase
from agentic_tck._cases.queries.generating import any_parameter, any_query
from agentic_tck._cases.queries.samples import OPAQUE, ask, held, holding_itself, outside, writing
from agentic_tck._checking.cases import generated


@generated("PH-02", share=0.5)
def generated_prompts(random: Random) -> QueryCase:
    query = any_query(random)
    # A piece has no token, so it is a bare prompt too.
    pieces, values = str(query.prompt).split(TOKEN), query.parameters
    miscounted = [ask(pieces[0], "plum", "fig", *values[:1]), ask(query.prompt, *values, 0)]
    miscounted += [replace(query, parameters=it) for it in (values[:-1], ())]
    return outside(query, ask(pieces[0]), ask(pieces[-1], "plum"), random.choice(miscounted))


@generated("PH-07", share=0.5)
def generated_parameters(random: Random) -> QueryCase:
    first, second, third = (any_parameter(random) for _ in range(3))
    refused = (
        writing([first, OPAQUE]),
        writing(held("dataclass", {"a": first, "b": OPAQUE})),
        writing([first, holding_itself("list")]),
        ask([first]),
        ask("Check these.", "plum", first),
        ask("Check {} now.", first, reply="null", result="null"),
    )
    together = ask("{}, {}, {}", third, first, second)
    return outside(writing(first), ask("Check this.", second), random.choice(refused), together)
