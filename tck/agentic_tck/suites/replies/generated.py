"""Generated replies. A failure is charged to the rule that it breaks."""

from dataclasses import replace
from random import Random

from agentic_tck._cases.queries.editing import Edit
from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._cases.queries.generating import (
    FENCE_TAGS,
    LINE_ENDS,
    any_query,
    any_reading,
    any_text,
)
from agentic_tck._cases.queries.samples import TYPES, outside, reading
from agentic_tck._cases.queries.variations import cut_off, spoiled
from agentic_tck._checking.cases import generated


@generated("RPL-02", share=0.5)
def generated_replies(random: Random) -> QueryCase:
    types = dict(TYPES)
    query, spoil = any_reading(random, types), random.choice([spoiled, cut_off])
    return outside(*spoil(query, Edit(outside(query, types=types), random)), types=types)


@generated("RPL-03", share=0.2)
def generated_typed_prompts(random: Random) -> QueryCase:
    typed = replace(any_query(random), reply='{"count": 6}', result="Crate")
    surplus = replace(typed, parameters=typed.parameters * 2)
    return outside(reading(any_text(random)), surplus, typed)


@generated("RPL-09", share=0.2)
def generated_fenced_replies(random: Random) -> QueryCase:
    types, end = dict(TYPES), random.choice(LINE_ENDS)
    query, padding = any_reading(random, types), random.choice(["", "\n", " \r\n\t"])
    if random.random() < 0.3:
        query = reading('{"text": "a ```json\\n[1]\\n``` `b`"}', "Memo")
    reply = f"{padding}```{random.choice(FENCE_TAGS)}{end}{query.reply}{end}```{padding}"
    return outside(replace(query, reply=reply), types=types, assumes=("RPL-09",))
