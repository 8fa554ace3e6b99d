"""What a workflow's requests hold of its earlier queries."""

from typing import Any

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import RecordingModel, check, deployed, fire, impl, raises
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._history import (
    Turn,
    echo,
    echoed,
    expect_echoes,
    expect_history,
    expect_no_mention,
    request_for,
)
from agentic_tck.suites._prompts import last_request


@check(
    "CONV-01",
    prompts={
        **{str(count): [f"question {n}." for n in range(count, 0, -1)] for count in (2, 3, 60)},
        "many-characters": [MANY_CHARACTERS, f"Again: {MANY_CHARACTERS}", "And now?"],
    },
)
def request_holds_every_earlier_exchange(prompts: list[str]) -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            for prompt in prompts:
                llm.query(prompt)

    fire(Sample, model=model)
    expect_echoes(model, *prompts)


@check("CONV-01")
def history_runs_through_every_kind_of_phase() -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("trigger")

        @impl.decision
        def decide(self, llm: impl.LargeLanguageModel) -> bool:
            llm.query("decision")
            return True

        @impl.action
        def keep_silent(self) -> None: ...

        @impl.action
        def stumble(self, llm: impl.LargeLanguageModel) -> None:
            llm.query("action")
            raise Trouble

        @impl.handle_exception
        def recover(self, error: Trouble, llm: impl.LargeLanguageModel) -> None:
            llm.query("handler")

        @impl.outcome
        def finish(self, llm: impl.LargeLanguageModel) -> None:
            llm.query("outcome")

    fire(Sample, model=model)
    prompts = ["trigger", "decision", "action", "handler", "outcome"]
    for count in range(1, len(prompts) + 1):
        expect_echoes(model, *prompts[:count])


@check(
    "CONV-01",
    scope=["workflow_scoped", "application_scoped"],
    way=["constructor", "workflow-bean", "application-bean", "runtime", "earlier-parameter"],
)
def every_way_to_the_facade_has_one_history(scope: str, way: str) -> None:
    model = RecordingModel(echo)

    @impl.workflow_scoped
    class Clerk:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

    @impl.application_scoped
    class Office:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

    @impl.agent
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        def start(
            self, event: Ping, llm: impl.LargeLanguageModel, clerk: Clerk, office: Office
        ) -> None:
            self.chosen = {
                "constructor": self.llm,
                "workflow-bean": clerk.llm,
                "application-bean": office.llm,
                "runtime": facade,
                "earlier-parameter": llm,
            }[way]
            self.chosen.query(f"{event.label} one")

        @impl.action
        def go_on(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query(f"{event.label} two")

        @impl.outcome
        def finish(self, event: Ping) -> None:
            self.chosen.query(f"{event.label} three")

    with deployed(getattr(impl, scope)(Sample), Clerk, Office, model=model) as runtime:
        facade = runtime.llm
        # The second workflow meets facades that were handed out in the first.
        for label in ("otter", "heron"):
            runtime.fire(Ping(label))
            expect_echoes(model, f"{label} one", f"{label} two", f"{label} three")


def converse(*turns: Turn) -> RecordingModel:
    """Make these queries in one workflow. A typed one asks for an `int`."""
    model = RecordingModel()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            for turn in turns:
                model.reply = turn.reply or "6"
                options = {"result_type": int} if turn.typed else {}
                llm.query(turn.prompt, *turn.values, **options)

    fire(Sample, model=model)
    return model


@check(
    "CONV-01",
    earlier={
        "filled": Turn("Compare {} and {}.", ["plum", {"ripe": True}], "The plum."),
        "context": Turn("Rate this.", [{"fruit": "plum"}], "Ripe."),
        "falsy-context": Turn("Rate this.", [[]], "Empty."),
        "typed": Turn("Count the {}.", ["plums"], "42", typed=True),
        "typed-falsy-result": Turn("Count the plums.", [], "0", typed=True),
        "typed-with-context": Turn("Count these.", [["plum", "fig"]], "2", typed=True),
        "padded": Turn("\n Rate the plum. \n", [], "\n Ripe,  I think. \n"),
        "reply-with-markup": Turn("Rate the plum.", [], "<think>Hm.</think>\n```\nRipe.\n```"),
        "long": Turn("Rate the plum. " * 2000, [], "Ripe. " * 5000),
    },
)
def earlier_query_is_replayed_whole(earlier: Turn) -> None:
    turns = [earlier, Turn("Why?", reply="Because."), Turn("Sure?")]
    expect_history(last_request(converse(*turns)), turns)


@check(
    "CONV-01",
    new={
        "filled": Turn("Rate {}.", ["fig"]),
        "context": Turn("Rate that.", [{"fruit": "fig"}]),
        "typed": Turn("Count the {}.", ["figs"], typed=True),
    },
)
def any_kind_of_query_gets_the_history(new: Turn) -> None:
    turns = [Turn("Rate this.", [{"fruit": "plum"}], "Ripe."), new]
    expect_history(last_request(converse(*turns)), turns)


@check("CONV-01")
def repeated_exchange_is_kept_each_time() -> None:
    turns = [Turn("Again.", reply=reply) for reply in ("Yes.", "Yes.", "No.", "")]
    expect_history(last_request(converse(*turns)), turns)


@check("CONV-01", prompt={"filled": "Rate {}.", "context": "Rate this."})
def history_holds_a_parameter_as_it_was(prompt: str) -> None:
    model = RecordingModel("Ripe.")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            basket = ["plum"]
            llm.query(prompt, basket)
            basket[0] = "fig"
            llm.query("Why?")

    fire(Sample, model=model)
    expect_history(last_request(model), [Turn(prompt, [["plum"]], "Ripe."), Turn("Why?")])


@check(
    "CONV-07",
    earlier={
        "in-prompt": Turn("Explain {} and {}.", ["{} or {0}", {}], "Braces."),
        "in-context": Turn("Explain this.", [{"{}": {}}], "Braces."),
        "in-reply": Turn("Show braces.", [], "{} and {{}} and {0}"),
    },
    new={
        "then-no-parameter": Turn("Go on."),
        "then-token": Turn("Rate {}.", ["plum"]),
        "then-context": Turn("Rate this.", ["plum"]),
    },
)
def token_in_the_history_is_text(earlier: Turn, new: Turn) -> None:
    expect_history(last_request(converse(earlier, new)), [earlier, new])


@check("CONV-07")
def token_in_the_history_takes_no_parameter() -> None:
    model = RecordingModel("{}")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("Show braces.")
            with raises(ValueError):
                llm.query("Rate {}.", "plum", "fig")
            llm.query("Thanks.")

    fire(Sample, model=model)
    request_for(model, "Thanks.")


# What the model does, and the arguments and options of a query that then raises.
Failure = tuple[str | type[Exception], list[object], dict[str, object]]
FAILURES: dict[str, Failure] = {
    "model-raises": (Trouble, ["Feed the otter."], {}),
    "model-raises-with-context": (Trouble, ["Feed it.", {"animal": "otter"}], {}),
    "unreadable-reply": ("No otter here.", ["Count the otters."], {"result_type": int}),
    "wrong-type-of-reply": ('"an otter"', ["Count them.", "otters"], {"result_type": int}),
    "wrong-count": ("An otter.", ["Feed the otter {}."], {}),
    "no-json-form": ("An otter.", ["Feed the otter.", object()], {}),
}


def attempt(llm: Any, model: RecordingModel, failure: Failure) -> None:
    reply, arguments, options = failure
    model.reply = reply if isinstance(reply, str) else reply("The otter bit.")
    with raises(Exception, about="the query that is meant to fail"):
        llm.query(*arguments, **options)
    model.reply = echo


@check(
    "CONV-01",
    failure={name: FAILURES[name] for name in ("model-raises", "unreadable-reply", "wrong-count")},
)
def history_outlives_a_failed_query(failure: Failure) -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("heron one")
            attempt(llm, model, failure)
            llm.query("heron two")
            llm.query("heron three")

    fire(Sample, model=model)
    # What the failed query leaves behind is for CONV-08 to judge.
    rest = [message for message in request_for(model, "heron three") if "heron" in message.content]
    expect_history(rest, echoed("heron one", "heron two", "heron three"))


@check("CONV-08", failure=FAILURES)
def failed_query_leaves_nothing(failure: Failure) -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            attempt(llm, model, failure)
            llm.query("heron one")
            attempt(llm, model, failure)
            llm.query("heron two")

    fire(Sample, model=model)
    expect_no_mention(request_for(model, "heron two"), "otter")
    expect_echoes(model, "heron one", "heron two")


@check("CONV-08")
def handler_sees_nothing_of_the_failed_query() -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("heron one")
            model.reply = Trouble()
            llm.query("Feed the otter.")

        @impl.handle_exception
        def recover(self, error: impl.LLMException, llm: impl.LargeLanguageModel) -> None:
            model.reply = echo
            llm.query("heron two")

    fire(Sample, model=model)
    expect_no_mention(request_for(model, "heron two"), "otter")
    expect_echoes(model, "heron one", "heron two")
