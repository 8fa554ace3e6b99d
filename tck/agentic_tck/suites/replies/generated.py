"""Generated replies. A failure is charged to the rule that it breaks."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from hypothesis import strategies as st
from pydantic import TypeAdapter

from agentic_tck._checking.generating import for_all
from agentic_tck._checking.toolkit import RecordingModel, check, query, raises, show
from agentic_tck.strategies import PromptCase, ReplyCase, prompts, texts
from agentic_tck.strategies._replies import Kind, cut_lengths, draw_reply
from agentic_tck.suites._generated_prompts import charged_to
from agentic_tck.suites._prompts import (
    expect_begins_filled,
    expect_filled,
    holds,
    last_request,
    sent,
)
from agentic_tck.suites._replies import (
    Crate,
    Depot,
    Floor,
    Memo,
    Pallet,
    Size,
    Truck,
    expect_read,
    expect_result,
    expect_unreadable,
    read,
)

# A longer reply is cut at evenly spaced lengths, from a start that varies with the case.
MOST_CUTS = 24


@dataclass(kw_only=True)
class Shelf:
    """Its first field's JSON would do for a whole Shelf, and a cut often leaves that complete."""

    crate: Crate = field(default_factory=lambda: Crate(0))
    count: int


class Answers(NamedTuple):
    """Replies made from one value, for one result type."""

    result_type: Any
    cases: list[ReplyCase]
    first_cut: int


def values_by_type(text: st.SearchStrategy[str]) -> dict[Any, st.SearchStrategy[Any]]:
    ints = st.integers(-(2**63), 2**63 - 1)
    floats = st.floats(allow_nan=False, allow_infinity=False)
    crates, pallets = ints.map(Crate), ints.map(lambda count: Pallet(count=count))
    few_crates, sizes = st.lists(crates, max_size=2), st.sampled_from(Size)
    return {
        int: ints,
        float: floats,
        bool: st.booleans(),
        Size: sizes,
        Memo: text.map(Memo),
        Pallet: pallets,
        Shelf: st.builds(Shelf, crate=crates, count=ints),
        list[Floor]: st.lists(st.sampled_from(Floor), max_size=3),
        list[Crate]: few_crates,
        dict[str, Memo]: st.dictionaries(text, text.map(Memo), min_size=1, max_size=2),
        Truck: st.builds(Truck, sizes, few_crates, st.dictionaries(text, pallets, max_size=1)),
        Depot: st.builds(Depot, crate=crates, pallets=st.lists(pallets, max_size=2), tonnes=floats),
    }


def answers(text: st.SearchStrategy[str], *kinds: Kind) -> st.SearchStrategy[Answers]:
    values, adapter_for = values_by_type(text), cache(TypeAdapter)
    result_types, first_cuts = st.sampled_from(list(values)), st.integers(0, 63)

    @st.composite
    def drawn(draw: st.DrawFn) -> Answers:
        result_type = draw(result_types)
        value = draw(values[result_type])
        cases = [draw_reply(draw, kind, adapter_for(result_type), value) for kind in kinds]
        return Answers(result_type, [case for case in cases if case], draw(first_cuts))

    return drawn()


@check("RPL-02")
def generated_replies() -> None:
    def only_the_valid_one_is_read(drawn: Answers) -> None:
        valid, *spoiled = drawn.cases
        expect_read(valid.text, drawn.result_type, valid.value)
        lengths = cut_lengths(valid.text)
        step = -(-len(lengths) // MOST_CUTS)
        cuts = [valid.text[:length] for length in lengths[drawn.first_cut % step :: step]]
        with charged_to("RPL-04"):
            for text in [*(case.text for case in spoiled), *cuts]:
                expect_unreadable(text, drawn.result_type)

    # What backticks and think tags in a reply mean is for the SHOULD rules to say.
    unmarked = texts().map(lambda text: text.replace("`", "'").replace("think>", "b>"))
    for_all(answers(unmarked, "valid", "mistyped", "incomplete"), only_the_valid_one_is_read)


@check("RPL-03")
def generated_typed_prompts() -> None:
    def is_like_an_untyped_query(case: PromptCase) -> None:
        with charged_to("RPL-01"):
            for reply in (case.prompt, f"```json\n{case.pieces[0]}\n```"):
                expect_result(read(reply), reply)
        values = [filling.json for filling in case._fillings]
        if not holds(
            lambda: expect_filled(sent(case.prompt, *case.parameters), case.pieces, values)
        ):
            return  # a fault of the placeholders suite, which finds its rule
        model = RecordingModel('{"count": 6}')
        show(f"# The model replies {model.reply!r}")
        query(model, case.prompt, *case.parameters, result_type=Crate)
        expect_begins_filled(last_request(model), case.pieces, values)
        surplus = (case.prompt, *case.parameters, 1, 2)
        if not holds(lambda: sent(*surplus)):
            with raises(ValueError):
                query(model, *surplus, result_type=Crate)

    for_all(prompts(), is_like_an_untyped_query)


@check("RPL-09")
def generated_fenced_replies() -> None:
    def is_read(drawn: Answers) -> None:
        valid, fenced = drawn.cases
        # A value that is not read without its fence either is for RPL-02 to report.
        if "`" in valid.text or holds(
            lambda: expect_read(valid.text, drawn.result_type, valid.value)
        ):
            expect_read(fenced.text, drawn.result_type, fenced.value)

    with_backticks = texts().map(lambda text: f"{text}```{text}")
    for_all(answers(texts() | with_backticks, "valid", "fenced"), is_read)
