"""What a token is, and how tokens are filled. `prompts.json` has more."""

from itertools import product

from agentic_tck._cases.queries.form import TOKEN, QueryCase
from agentic_tck._cases.queries.samples import (
    OPAQUE,
    ask,
    in_batches,
    outside,
    subclassed,
    workflow,
)
from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.queries.values import named
from agentic_tck._checking.cases import Cases, case

_UNBRACED = [it for it in SIGNALS if "{" not in it and "}" not in it]


@case(
    "PH-01",
    prompt={
        "short": "Name a fruit.",
        "long": "Name a fruit. " * 5000 + "Now.",
        "many-characters": MANY_CHARACTERS,
        "str-subclass": subclassed("Name a fruit."),
    },
)
def prompt_is_sent_unchanged(prompt: object) -> QueryCase:
    return outside(ask(prompt))


@case("PH-01")
def prompt_that_looks_like_a_signal_is_text() -> Cases:
    return in_batches(map(ask, _UNBRACED), 12)


@case("PH-03")
def json_that_looks_like_a_signal_is_text() -> Cases:
    braced = [it for it in SIGNALS if it not in _UNBRACED]
    return outside(*map(ask, braced), *(ask(f"{it}{TOKEN}{it}", 7) for it in braced))


@case("PH-03")
def token_is_one_in_any_surroundings() -> Cases:
    places = '"{}"', "'{}'", "`{}`", "```\n{}\n```", "<!-- {} -->", "# {}", "/* {} */", "${}", "%{}"
    others = (
        '{"a": {}}',
        "a = {};",
        "f() {}",
        "{% raw %}{}{% endraw %}",
        "http://a/{}?b",
        "{}\u0301",
    )
    return in_batches((ask(f"{TOKEN}\n{it}", 7, "a b") for it in places + others), 16)


@case("PH-01", needs="conversation")
def prompt_is_last_after_earlier_exchanges_too() -> QueryCase:
    return workflow(ask("Name a fruit."), ask("Name another."))


@case("PH-02")
def many_tokens_are_filled_left_to_right() -> QueryCase:
    # Neither rising nor falling, so that no sorting gives this order.
    parameters = [(place * 7 + 500) % 304 for place in range(1, 301)]
    return outside(ask(TOKEN.join(f" ({place}) " for place in range(301)), *parameters))


@case("PH-02")
def text_around_a_token_keeps_its_characters() -> Cases:
    # A backslash right before a token is left to PH-03.
    prompts = (it.rstrip("\\") + TOKEN + it for it in (MANY_CHARACTERS, *_UNBRACED))
    return in_batches((ask(it, 7) for it in prompts), 12)


@case("PH-02")
def same_prompt_is_filled_afresh() -> QueryCase:
    return outside(*(ask("Rate {}.", it) for it in ("plum", "fig", 1, True, "plum")))


@case("PH-02")
def changed_parameter_is_written_afresh() -> QueryCase:
    return outside(*(ask("Rate {}.", named("basket", it)) for it in (["plum"], ["plum", "fig"])))


@case("PH-02", refused={"too-many": [1, 2, 3], "too-few": [1], "no-json-form": [1, OPAQUE]})
def refused_query_leaves_nothing_to_fill_with(refused: list[object]) -> QueryCase:
    return outside(ask("Add {} to {}.", *refused), ask("Add {} to {}.", 8, 9))


@case(
    "PH-03",
    spelling={
        **{f"{length}-of-braces-backslash-blank": ("{}\\ ", length) for length in (1, 2, 3)},
        "4-of-braces-backslash": ("{}\\", 4),
        **{f"{length}-of-braces": ("{}", length) for length in (5, 6)},
    },
)
def every_short_prompt_is_split_at_its_tokens(spelling: tuple[str, int]) -> Cases:
    alphabet, length = spelling
    prompts = map("".join, product(alphabet, repeat=length))
    return in_batches((ask(it, *range(1, it.count(TOKEN) + 1)) for it in prompts), 16)
