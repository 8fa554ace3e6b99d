"""Result types and models that only Python can declare."""

from typing import Protocol, runtime_checkable

from agentic_tck._cases.queries.values import value_of
from agentic_tck._checking.echoing import expect_no_mention
from agentic_tck._checking.frames import PROGRAM_PREFIX
from agentic_tck._checking.oddities import ODD_TRAITS, odd
from agentic_tck._checking.toolkit import (
    RecordingModel,
    check,
    deployed,
    describe,
    expect,
    expect_same,
    expect_that,
    fire,
    impl,
    program,
    raises,
    show,
)
from agentic_tck.suites._python_types import bench_for

# A result type, a reply, its result, and the replies that can't be read.
TABLE: list[tuple[str, ...]] = [
    ("Access", "3", "Access.BOTH", '"several"'),
    ("Bits", "3", "Bits.BOTH"),
    ("Mood", '"glad"', "Mood.GLAD", '"sad"'),
    ("Rate", "0.5", "Rate.HALF", "0.75"),
    ("list[Unit]", '["mW", "MW", " MW", 1, "1"]', "list(Unit)"),
    ("Unit", '"MW"', "Unit.LARGE"),
    ("Unit", '"1"', "Unit.DIGIT"),
    ("Scores", '{"scores": {"ann": 3}}', "Scores(scores={'ann': 3})"),
    ("Wrapped", '{"Wrapped": {"count": 6}}', "Wrapped(Row(6))"),
    ("typing.List[Row]", '[{"count": 6}]', "[Row(6)]", "[{}]"),
    ("typing.Dict[str, int]", '{"1": 6}', "{'1': 6}", '{"1": "several"}'),
    ("Undecorated", '{"count": 6}', "Undecorated(6)", "{}"),
    ("Doubled", '{"count": 3, "step": 2}', "Doubled(3, step=2)", '{"step": 2}'),
    ("Pair[Row]", '{"first": {"count": 6}}', "Pair(Row(6))", '{"first": {}}'),
    ("Pair[float]", '{"first": 6.5}', "Pair(6.5)"),
    ("Page[Row]", '{"first": {"count": 6}}', "Page[Row](first=Row(6))", '{"first": {}}'),
    ("Falsy", '{"count": 6}', "Falsy(6)", "{}"),
    ("Made", '{"count": 3}', "Made(3)", "{}"),
    ("Checked", '{"count": 6}', "Checked(6)", '{"count": -1}'),
    ("Positive", '{"count": 6}', "Positive(6)", '{"count": -1}'),
    ("Tree", '{"twigs": [{"twigs": []}]}', "Tree([Tree([])])", '{"twigs": [{}]}'),
    (
        "Mixed",
        '{"pair": [1, "glad"], "kinds": [2], "word": "b", "either": "a", "noted": {"count": 6}}',
        "Mixed((1, Mood.GLAD), frozenset({2}), 'b', 'a', Row(6))",
        *('{"pair": [1]}', '{"kinds": ["several"]}', '{"word": "c"}', '{"noted": {"count": "a"}}'),
    ),
    (
        "Strict",
        '{"day": "2031-02-03", "mood": "glad", "pair": [1, 2]}',
        "Strict(day=date(2031, 2, 3), mood=Mood.GLAD, pair=(1, 2))",
        '{"day": "2031-02-30", "mood": "glad", "pair": [1, 2]}',
    ),
    ("Aliased", '{"totalCount": 6}', "Aliased(totalCount=6)", "{}"),
    ("Counts", "[4, 5]", "Counts([4, 5])", '[4, "several"]'),
    ("Tidy", '{"count": 5}', "Tidy(count=5)", '{"count": -2}', '{"count": 60}'),
    ("Tidy", "{}", "Tidy()"),
    ("Home", '{"pet": {"kind": "dog"}}', "Home(pet=Dog(kind='dog'))", '{"pet": {"kind": "eel"}}'),
]
SHAPES = ("%s", "%s"), ("list[%s]", "[%s]")
"""Of a type, and of its reply and its result."""


def declared_name(cls: type) -> str:
    """An engine's own subclass counts as the declared class."""
    ours = (it for it in cls.__mro__ if it.__module__.startswith(PROGRAM_PREFIX))
    return next(ours, cls).__name__.partition("[")[0]


@check("RPL-02")
def every_way_to_declare_a_type_is_read() -> None:
    with bench_for(*(row[0] for row in TABLE)) as bench:
        for type, reply, result, *_ in TABLE:
            for outer, shape in SHAPES:
                got = bench.query(f"'How many?', result_type={outer % type}", shape % reply)
                expected = bench.value(shape % result)
                is_same = value_of(got, declared_name) == value_of(expected, declared_name)
                expect_that(is_same, describe(expected), got)


@check("RPL-04")
def every_way_to_declare_a_type_refuses_a_misfit() -> None:
    with bench_for(*(row[0] for row in TABLE)) as bench:
        for type, reply, _, *misfits in TABLE:
            arguments = f"'How many?', result_type={type}"
            for misfit in misfits:
                bench.query(arguments, reply)
                with raises(impl.LLMException):
                    bench.query(arguments, misfit)


@check("CONV-08", needs="conversation")
def no_misfit_stays_in_the_history() -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping, llm: impl.LargeLanguageModel):
                try: llm.query("Count the otters.", result_type=wanted)
                except impl.LLMException: llm.query("Thanks.")
    """
    with bench_for(*(row[0] for row in TABLE)) as bench:
        for type, _, _, *misfits in TABLE:
            for misfit in misfits:
                model = RecordingModel(misfit)
                with program(source, wanted=bench.value(type)) as module:
                    show(f"# the result type is {type}, and the model replies {misfit!r}")
                    fire(module.Sample, model=model)
                if model.requests[-1][-1].content == "Thanks.":  # or else it is for RPL-04
                    expect_no_mention(model.requests[-1], "otters")


class Model:
    name = "tiny"

    def complete(self, messages: object, *, schema: object = None) -> str:
        return str(id(self))


@check("RPL-01")
def odd_models_each_answer_for_their_runtime() -> None:
    for trait in ODD_TRAITS:
        show(f"# two models that are {trait}")
        cls = odd(Model, trait)
        first, second = cls(), cls()
        with deployed(model=first) as one, deployed(model=second) as other:
            replies = [it.llm.query("Who?") for it in (one, other)]
            expect(replies == [str(id(first)), str(id(second))], True, "each model answered")


@check("RPL-07")
def unwrap_goes_by_isinstance_alone() -> None:
    @runtime_checkable
    class Named(Protocol):
        name: str

    class Wrapper(Model):
        model = client = __wrapped__ = Model()

        def unwrap(self, cls: type) -> object:
            return self.model

    for model in (Wrapper(), *(odd(Model, it)() for it in ODD_TRAITS)):
        with deployed(model=model) as runtime:
            for cls in (Model, Named):
                show(f"llm.unwrap({cls.__name__})  # the model is {describe(model)}")
                expect_same(runtime.llm.unwrap(cls), model)
            show(f"llm.unwrap(str)  # the model is {describe(model)}")
            with raises(ValueError):
                runtime.llm.unwrap(str)
