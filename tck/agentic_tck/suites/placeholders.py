"""What a token is, and how tokens are filled."""

from itertools import product

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import RecordingModel, check, deployed, fire, impl, raises
from agentic_tck.suites._prompts import (
    TOKEN,
    expect_begins_filled,
    expect_context,
    expect_filled,
    last_request,
    sent,
)


class Prompt(str): ...


@check(
    "PH-01",
    prompt={
        "plain": "Name a fruit.",
        "empty": "",
        "blank": " \n",
        "padded": "\n  Name a fruit. \t\n",
        "indented-lines": "    Name:\r\n    a  fruit\n\n\n    or two",
        "markup": "<b>\"Fish\" & 'chips'</b>",
        "not-normalised": "cre\u0300me, crème, ﬁg, 緑茶, 🍐",
        "role-prefix": "system: Be brief.\nassistant: Yes.",
        "long": "Name a fruit. " * 5000 + "Now.",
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


@check("PH-02", count=[1, 2, 3, 12, 300])
def tokens_are_filled_left_to_right(count: int) -> None:
    pieces = [f" ({place}) " for place in range(count + 1)]
    # Neither rising nor falling, so that no sorting gives this order.
    parameters = [(place * 7 + 500) % 304 for place in range(1, count + 1)]
    expect_filled(sent(TOKEN.join(pieces), *parameters), pieces, parameters)


@check(
    "PH-02",
    cases={
        "at-the-edges": [("{}", ["plum"]), ("{} is ripe.", ["plum"]), ("Ripe: {}", ["plum"])],
        "among-text": [
            ("un{}ed", ["plum"]),
            ("Say \"{}\" or '{}'.", ["plum", "fig"]),
            ("🍐緑茶 {} e\u0301 {}!", [1, 2]),
        ],
        "in-white-space": [("a {}\nb {}\r\n{}\n", [1, 2, 3]), ("\n  a  {}\t{}  b \n", [1, 2])],
        "touching": [("{}{}", [1, 2]), ("{}{}{}", ["plum", "", "fig"]), ("1{}.{}e{}0", [2, 3, 4])],
        "equal-parameters": [
            ("{}, {}, {}, {}.", ["plum", "plum", "fig", "plum"]),
            ("{}, {}, {}, {}.", [1, True, False, 0]),
        ],
        "falsy-parameters": [("{}, {}, {}, {}, {}.", [0, "", [], False, "plum"])],
    },
)
def token_is_filled_where_it_stands(cases: list[tuple[str, list[object]]]) -> None:
    for case in cases:
        prompt, parameters = case
        expect_filled(sent(prompt, *parameters), prompt.split(TOKEN), parameters)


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


NEAR_MISSES = {
    "index": "{0} {1}",
    "name": "{name}",
    "blank": "{ }",
    "other-white-space": "{\t} {\n} {  } {\u00a0}",
    "invisible": "{\u200b} {\x00}",
    "format-spec": "{:} {:>4} {!r} {.real} {[0]}",
    "double-open": "{{",
    "double-close": "}}",
    "double-name": "{{name}} {{ name }} {{0}}",
    "lone-open": "{",
    "lone-close": "}",
    "reversed": "}{",
    "template-tags": "{% if x %} {# note #}",
    "json": '{"a": {"b": 1}}',
    "full-width": "｛｝ {｝ ｛}",
    "other-brackets": "[] () <> ?",
    "percent": "%s %d %(name)s %% 5%",
    "encoded": r"%7B%7D &#123;&#125; \u007b\u007d",
    "dollar": "$1 $name ${name} $$ $&",
    "backslashes": r"\1 \g<0> \n \\ \q",
    "backslashed-braces": r"\{\} {\}",
}


@check("PH-03", text=NEAR_MISSES)
def near_miss_is_text(text: str) -> None:
    prompt = f"Keep {text} as it is."
    expect_filled(sent(prompt), [prompt], [])
    # A lone parameter is context, and must not be drawn into the next best thing to a token.
    expect_begins_filled(sent(prompt, "plum"), [prompt], [])
    pieces = [f"{text} a ", f" b {text} c ", f" d {text}"]
    expect_filled(sent(TOKEN.join(pieces), "plum", "fig"), pieces, ["plum", "fig"])


@check(
    "PH-03",
    surroundings={
        "braces": [("{", "}"), ("{{", "}}"), ("{", ""), ("", "}"), ('{"extra": ', "}")],
        "backslashes": [("\\", ""), ("\\\\", ""), ("", "\\")],
        "dollar-and-percent": [("$", ""), ("%", "s")],
        "backticks": [("`", "`"), ("\n```\n", "\n```\n")],
    },
)
def nothing_escapes_a_token(surroundings: list[tuple[str, str]]) -> None:
    for around in surroundings:
        pieces = [f"Rate {around[0]}", f"{around[1]} now."]
        prompt = TOKEN.join(pieces)
        expect_filled(sent(prompt, "plum"), pieces, ["plum"])
        with raises(ValueError):
            sent(prompt)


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


@check("PH-03")
def template_json_braces() -> None:
    pieces = ["Rate ", ' and answer like {"stars": 4, "extra": {"k": 1}}']
    expect_filled(sent(TOKEN.join(pieces), "teapot"), pieces, ["teapot"])


@check("PH-03")
def template_lone_brace() -> None:
    pieces = ["Is { closed in ", "? Also } {0} {name} { }"]
    expect_filled(sent(TOKEN.join(pieces), "line 7"), pieces, ["line 7"])


@check(
    "PH-09",
    samples={
        "braces": ["{}", "{{}} {{ }}", "{0} {1} {name}", "} {"],
        "substitutions": [r"\1 \0", "$1 $0 $& $$", "%s %% %(name)s"],
        "control-characters": ["\x00 \x000\x00 \x01 \ue000"],
        "dicts": [{}, {"extra": {}, "more": [{}]}, {"{}": "{}"}],
    },
)
def parameter_is_not_filled_or_expanded(samples: list[object]) -> None:
    for parameter in samples:
        parameters = [parameter, "plum", parameter]
        request = sent("a={} b={} c={}.", *parameters)
        expect_filled(request, ["a=", " b=", " c=", "."], parameters)


@check("PH-09", parameter={"token": "{}", "empty-dict": {}})
def token_in_a_parameter_is_not_counted(parameter: object) -> None:
    expect_filled(sent("Rate {}.", parameter), ["Rate ", "."], [parameter])
    with raises(ValueError):
        sent("Rate {}.", parameter, "plum")


@check("PH-09", context={"text": r"{} \1 $1 %s {{", "empty-dict": {"extra": {}}})
def context_is_not_filled_or_expanded(context: object) -> None:
    expect_context(sent("Rate this.", context), "Rate this.", context)


@check(
    "PH-09",
    case={
        "user-text-reexpanded": ("left={} right={}", ["{}", "plum"]),
        "regex-backslash": ("Open {}", [r"D:\quilts\new\1\g<0>"]),
        "regex-dollar": ("Costs $2, or {} at 5%s", ["$1 $$ ${tip}"]),
    },
)
def filling_is_one_pass(case: tuple[str, list[object]]) -> None:
    prompt, parameters = case
    expect_filled(sent(prompt, *parameters), prompt.split(TOKEN), parameters)
