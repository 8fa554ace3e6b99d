"""What a workflow's requests hold of its earlier queries."""

from dataclasses import replace
from typing import get_args

from agentic_tck._cases.queries.form import PHASES, Facade, Query, QueryCase, Session
from agentic_tck._cases.queries.samples import OPAQUE, ask, case_of, workflow
from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.queries.values import named
from agentic_tck._checking.cases import Cases, case
from agentic_tck._checking.echoing import EchoingModel, echo, expect_no_mention
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import check, fire, impl
from agentic_tck.suites._query_fixtures import store_probes

store_probes("conversation")

WHY, SURE = ask("Why?", reply="Because."), ask("Sure?")


def echoed(prompt: str, **options: object) -> Query:
    return ask(prompt, reply=f"re: {prompt}", **options)


@case(
    "CONV-01",
    queries={
        **{str(count): [echoed("question #.", times=count)] for count in (2, 3, 60)},
        "many-characters": [echoed(MANY_CHARACTERS), echoed(f"Again: {MANY_CHARACTERS}"), SURE],
        "signals": [*(ask(it, reply=it) for it in SIGNALS), SURE],
    },
)
def request_holds_every_earlier_exchange(queries: list[Query]) -> QueryCase:
    return workflow(*queries)


@case("CONV-01")
def history_runs_through_every_kind_of_phase() -> QueryCase:
    return workflow(*(echoed(phase, phase=phase) for phase in PHASES))


@case(
    "CONV-01",
    scope={"workflow_scoped": "workflow", "application_scoped": "application"},
    way=[it for it in get_args(Facade) if it not in ("parameter", "kept")],
)
def every_way_to_the_facade_has_one_history(scope: str, way: Facade) -> QueryCase:
    def session(label: str) -> Session:
        queries = (
            echoed(f"{label} one", facade=way, mark=label),
            echoed(f"{label} two", phase="action", mark=label),
            echoed(f"{label} three", phase="outcome", facade=way, mark=label),
        )
        return Session(queries, is_workflow=True)

    # The second workflow meets facades that were handed out in the first.
    return case_of(session("otter"), session("heron"), scope=scope)


@case(
    "CONV-01",
    earlier={
        "filled": ask("Compare {} and {}.", "plum", {"ripe": True}, reply="The plum."),
        "context": ask("Rate this.", {"fruit": "plum"}, reply="Ripe."),
        "falsy-context": ask("Rate this.", [], reply="Empty."),
        "typed": ask("Count the {}.", "plums", reply="42", result="integer"),
        "typed-falsy-result": ask("Count the plums.", reply="0", result="integer"),
        "typed-with-context": ask("Count these.", ["plum", "fig"], reply="2", result="integer"),
        "typed-record": ask("Count the plums.", reply=' {"count" :6 }\n', result="Pallet"),
        "padded": ask("\n Rate the plum. \n", reply="\n Ripe,  I think. \n"),
        "reply-with-markup": ask("Rate the plum.", reply="<think>Hm.</think>\n```\nRipe.\n```"),
        "long": ask("Rate the plum. " * 2000, reply="Ripe. " * 5000),
    },
)
def earlier_query_is_replayed_whole(earlier: Query) -> QueryCase:
    return workflow(earlier, WHY, SURE)


@case(
    "CONV-01",
    new={
        "filled": ask("Rate {}.", "fig"),
        "context": ask("Rate that.", {"fruit": "fig"}),
        "typed": ask("Count the {}.", "figs", reply="6", result="integer"),
    },
)
def any_kind_of_query_gets_the_history(new: Query) -> QueryCase:
    return workflow(ask("Rate this.", {"fruit": "plum"}, reply="Ripe."), new)


@case("CONV-01")
def repeated_exchange_is_kept_each_time() -> Cases:
    replies = "Yes.", "Yes.", "No.", "Yes.", "", "Again.", "Yes."
    return [
        workflow(*(ask("Again.", *it, reply=reply) for reply in replies)) for it in ([], [4711])
    ]


@case("CONV-01")
def reply_is_replayed_as_the_model_wrote_it() -> Cases:
    replies = {
        "integer": "-0",
        "number": "1E3",
        "Memo": '{"text": "\\u0061"}',
        "Both": '{"count": 6}',
    }
    return workflow(*(ask("Count.", reply=it, result=type) for type, it in replies.items()), WHY)


@case("CONV-01", prompt={"filled": "Rate {}.", "context": "Rate this."})
def history_holds_a_parameter_as_it_was(prompt: str) -> QueryCase:
    plum, fig = (ask(prompt, named("basket", [it]), reply="Ripe.") for it in ("plum", "fig"))
    return workflow(plum, replace(fig, scribbles=True), WHY)


@case("CONV-02")
def a_kept_facade_carries_nothing_between_later_workflows() -> QueryCase:
    later = (ask(f"Name the {it}.", facade="kept", mark=it) for it in ("otter", "heron"))
    return case_of(*(Session((it,), is_workflow=True) for it in (WHY, *later)))


@case(
    "CONV-07",
    earlier={
        "in-prompt": ask("Explain {} and {}.", "{} or {0}", {}, reply="Braces."),
        "in-context": ask("Explain this.", {"{}": {}}, reply="Braces."),
        "in-reply": ask("Show braces.", reply="{} and {{}} and {0}"),
    },
    new={
        "then-no-parameter": ask("Go on."),
        "then-token": ask("Rate {}.", "plum"),
        "then-context": ask("Rate this.", "plum"),
    },
)
def token_in_the_history_is_text(earlier: Query, new: Query) -> QueryCase:
    return workflow(earlier, new)


@case("CONV-07")
def token_in_the_history_takes_no_parameter() -> QueryCase:
    return workflow(ask("Show braces.", reply="{}"), ask("Rate {}.", "plum", "fig"), ask("Thanks."))


FAILURES = {
    "model-raises": ask("Feed the otter.", failure="Trouble"),
    "model-raises-with-context": ask("Feed it.", {"animal": "otter"}, failure="Trouble"),
    "unreadable-reply": ask("Count the otters.", reply="No otter here.", result="integer"),
    "wrong-type-of-reply": ask("Count them.", "otters", reply='"an otter"', result="integer"),
    "wrong-count": ask("Feed the otter {}."),
    "no-json-form": ask("Feed the otter.", OPAQUE),
}


@case(
    "CONV-01",
    failing={name: FAILURES[name] for name in ("model-raises", "unreadable-reply", "wrong-count")},
)
def history_outlives_a_failed_query(failing: Query) -> QueryCase:
    return workflow(echoed("heron one"), failing, echoed("heron two"), echoed("heron three"))


@case("CONV-08", failing=FAILURES)
def failed_query_leaves_nothing(failing: Query) -> QueryCase:
    failing = replace(failing, mark="otter")
    return workflow(
        failing, echoed("heron one"), failing, echoed("heron two"), assumes=("CONV-08",)
    )


@check("CONV-08")
def handler_sees_nothing_of_the_failed_query() -> None:
    model = EchoingModel()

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
    expect_no_mention(model.request_for("heron two"), "otter")
    model.expect_history("heron one", "heron two")
