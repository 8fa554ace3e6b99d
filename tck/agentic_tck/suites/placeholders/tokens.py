"""What a token is, and how tokens are filled. `prompts.json` has the cases that are plain data."""

from itertools import product

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import RecordingModel, check, deployed, fire, impl, raises
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._prompts import (
    TOKEN,
    expect_filled,
    last_request,
    sent,
)


class Prompt(str): ...


@check(
    "PH-01",
    prompt={
        "short": "Name a fruit.",
        "long": "Name a fruit. " * 5000 + "Now.",
        "many-characters": MANY_CHARACTERS,
        "str-subclass": Prompt("Name a fruit."),
    },
)
def prompt_is_sent_unchanged(prompt: str) -> None:
    expect_filled(sent(prompt), [prompt], [])


@check("PH-01", needs="conversation")
def prompt_is_last_after_earlier_exchanges_too() -> None:
    model = RecordingModel()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("Name a fruit.")
            llm.query("Name another.")

    fire(Sample, model=model)
    expect_filled(last_request(model), ["Name another."], [])


@check("PH-02")
def many_tokens_are_filled_left_to_right() -> None:
    count = 300
    pieces = [f" ({place}) " for place in range(count + 1)]
    # Neither rising nor falling, so that no sorting gives this order.
    parameters = [(place * 7 + 500) % 304 for place in range(1, count + 1)]
    expect_filled(sent(TOKEN.join(pieces), *parameters), pieces, parameters)


@check("PH-02")
def text_around_a_token_keeps_its_characters() -> None:
    pieces = [MANY_CHARACTERS, MANY_CHARACTERS]
    expect_filled(sent(TOKEN.join(pieces), 7), pieces, [7])


@check("PH-02")
def same_prompt_is_filled_afresh() -> None:
    model = RecordingModel()
    with deployed(model=model) as runtime:
        for parameter in ("plum", "fig", 1, True, "plum"):
            runtime.llm.query("Rate {}.", parameter)
            expect_filled(last_request(model), ["Rate ", "."], [parameter])


@check("PH-02")
def changed_parameter_is_written_afresh() -> None:
    model, basket = RecordingModel(), ["plum"]
    with deployed(model=model) as runtime:
        runtime.llm.query("Rate {}.", basket)
        basket.append("fig")
        runtime.llm.query("Rate {}.", basket)
    expect_filled(last_request(model), ["Rate ", "."], [["plum", "fig"]])


@check("PH-02", refused={"too-many": [1, 2, 3], "too-few": [1], "no-json-form": [1, object()]})
def refused_query_leaves_nothing_to_fill_with(refused: list[object]) -> None:
    model = RecordingModel()
    with deployed(model=model) as runtime:
        with raises(ValueError):
            runtime.llm.query("Add {} to {}.", *refused)
        runtime.llm.query("Add {} to {}.", 8, 9)
    expect_filled(last_request(model), ["Add ", " to ", "."], [8, 9])


@check(
    "PH-03",
    spelling={
        **{f"{length}-of-braces-backslash-blank": ("{}\\ ", length) for length in (1, 2, 3)},
        "4-of-braces-backslash": ("{}\\", 4),
        **{f"{length}-of-braces": ("{}", length) for length in (5, 6)},
    },
)
def every_short_prompt_is_split_at_its_tokens(spelling: tuple[str, int]) -> None:
    alphabet, length = spelling
    for letters in product(alphabet, repeat=length):
        prompt = "".join(letters)
        pieces = prompt.split(TOKEN)
        parameters = range(1, len(pieces))
        expect_filled(sent(prompt, *parameters), pieces, parameters)
