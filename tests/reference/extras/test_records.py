import json
import pickle
import threading
from dataclasses import dataclass

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agentic_ref import (
    Events,
    LargeLanguageModel,
    Limits,
    Reply,
    ScriptedModel,
    action,
    agent,
    decision,
    deploy,
    handle_exception,
    outcome,
    record_of,
    trigger,
)
from agentic_ref.otel import Tracing


@dataclass
class Job:
    goes_on: bool = True
    error: BaseException | None = None


@agent(description="Does jobs")
class Outer:
    @trigger
    def start(self, job: Job, events: Events):
        thread = threading.Thread(target=events.fire, args=["secret prompt"])
        thread.start() if job.goes_on == "on a thread" else events.fire("secret prompt")
        if thread.ident:
            thread.join(30)

    @decision
    def gate(self, job: Job):
        return job.goes_on

    @action
    def work(self, job: Job):
        if job.error:
            raise job.error

    @handle_exception
    def mend(self, error: LookupError):
        if isinstance(error, IndexError):
            raise OSError

    @outcome
    def finish(self): ...


@agent
class Inner:
    @trigger
    def ask(self, prompt: str, llm: LargeLanguageModel):
        llm.query(prompt)


def deployed(**options):
    reply = Reply("secret reply", input_tokens=7, output_tokens=3, model="tiny")
    return deploy(Outer, Inner, model=ScriptedModel(lambda messages: reply), **options)


def path(record):
    return " ".join(phase.name for phase in record.phases)


@pytest.mark.parametrize(
    ("job", "ending", "stopped_by", "names"),
    [
        (Job(), "completed", None, "start gate work finish"),
        (Job(goes_on=False), "stopped", "gate", "start gate"),
        (Job(error=KeyError()), "recovered", None, "start gate work mend finish"),
    ],
)
def test_a_record_says_how_the_workflow_ended(fire, job, ending, stopped_by, names):
    (record,) = fire(deployed(), job)
    assert (record.agent, record.ending, record.stopped_by) == ("outer", ending, stopped_by)
    assert path(record) == names
    assert 0 < sum(phase.seconds for phase in record.phases) <= record.seconds
    handled = [(phase.error, phase.handled_by) for phase in record.phases if phase.error]
    assert handled == ([(job.error, "mend")] if job.error else [])


@pytest.mark.parametrize(
    ("cls", "last"), [(OSError, "work"), (IndexError, "mend"), (GeneratorExit, "work")]
)
def test_a_failed_workflows_record_comes_with_its_exception(cls, last):
    heard = []
    with pytest.raises((OSError, GeneratorExit)) as failure:
        deployed(on_record=heard.append).fire(Job(error=cls()))
    record = record_of(failure.value)
    assert (record.ending, record.error, heard[-1]) == ("failed", failure.value, record)
    assert (record.phases[-1].name, record.phases[-1].error) == (last, failure.value)
    assert record_of(pickle.loads(pickle.dumps(failure.value))) is None


def test_a_stop_iteration_is_recorded_as_itself():
    with pytest.raises(StopIteration) as failure:
        deployed(on_record=id).fire(Job(error=StopIteration()))
    assert record_of(failure.value).phases[-1].error is failure.value


@pytest.mark.parametrize("goes_on", [True, "on a thread"])
def test_a_nested_workflow_names_its_parent_and_keeps_its_own_model_calls(fire, goes_on):
    heard = []
    (outer,) = fire(deployed(on_record=heard.append), Job(goes_on))
    inner = heard[0]
    assert (outer.parent_id, outer.depth, outer.model_calls) == (None, 1, [])
    assert (inner.parent_id, inner.depth) == (outer.id, 2)
    (call,) = inner.model_calls
    assert (call.model, call.input_tokens, call.output_tokens) == ("tiny", 7, 3)
    assert "secret" not in repr(call)


def test_prompts_are_recorded_on_request():
    (call,) = deployed(record_prompts=True).fire("Hello")[0].model_calls
    assert (call.messages, call.reply) == ([{"role": "user", "content": "Hello"}], "secret reply")


def test_an_event_that_matches_nothing_has_no_record(fire):
    assert fire(deployed(), 3) == []


def test_a_failing_listener_is_only_logged(caplog):
    assert deployed(on_record=lambda record: 1 / 0).fire("Hello")[0].ending == "completed"
    assert caplog.messages == ["on_record failed"]


@pytest.fixture
def traced():
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return Tracing(provider), lambda: {span.name: span for span in exporter.get_finished_spans()}


def test_workflows_phases_and_queries_are_nested_spans(fire, traced):
    tracing, finished = traced
    fire(deployed(tracing=tracing), Job(error=KeyError("secret")))
    spans = finished()
    names = {span.context.span_id: name for name, span in spans.items()}
    assert {name: span.parent and names[span.parent.span_id] for name, span in spans.items()} == {
        "invoke_agent outer": None,
        "trigger start": "invoke_agent outer",
        "invoke_agent inner": "trigger start",
        "trigger ask": "invoke_agent inner",
        "chat": "trigger ask",
        "decision gate": "invoke_agent outer",
        "action work": "invoke_agent outer",
        "handle_exception mend": "action work",
        "outcome finish": "invoke_agent outer",
    }
    assert dict(spans["chat"].attributes) == {
        "gen_ai.output.type": "text",
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "custom",
        "gen_ai.response.model": "tiny",
        "gen_ai.usage.input_tokens": 7,
        "gen_ai.usage.output_tokens": 3,
    }
    outer = spans["invoke_agent outer"].attributes
    assert (outer["gen_ai.agent.name"], outer["agentic.workflow.ending"]) == ("outer", "recovered")
    assert [name for name, span in spans.items() if not span.status.is_ok] == ["action work"]
    assert "secret" not in "".join(span.to_json() for span in spans.values())


def test_a_failure_marks_its_spans_and_prompts_are_traced_on_request(traced):
    tracing, finished = traced
    with pytest.raises(OSError):
        deployed(tracing=tracing, record_prompts=True).fire(Job(error=OSError()))
    spans = finished()
    assert spans["invoke_agent outer"].attributes["error.type"] == "OSError"
    assert json.loads(spans["chat"].attributes["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "secret prompt"}]}
    ]
    assert "secret reply" in spans["chat"].attributes["gen_ai.output.messages"]


def test_what_a_phases_thread_fires_stays_in_the_trace(fire, traced):
    tracing, finished = traced
    fire(deployed(tracing=tracing), Job("on a thread"))
    assert len({span.context.trace_id for span in finished().values()}) == 1


@dataclass(frozen=True)
class Declined(Exception):
    code: int


def test_watchers_let_a_frozen_exception_through(fire, traced):
    error = Declined(7)
    runtime = deployed(tracing=traced[0], on_record=id, limits=Limits(model_calls=9))
    with pytest.raises(Declined) as failure:
        fire(runtime, Job(error=error))
    assert failure.value is error


def test_values_are_kept_only_on_request(fire):
    @agent
    class Payer:
        @trigger
        def start(self, amount: int) -> str:
            return f"pay {amount}"

        @action
        def pay(self, order: str, *, amount: int):
            raise refusal

        @handle_exception
        def mend(self, error: OSError): ...

    refusal = OSError()
    (record,) = fire(deploy(Payer, record_values=True), 40)
    assert [(phase.arguments, phase.result) for phase in record.phases] == [
        ({"amount": 40}, "pay 40"),
        ({"order": "pay 40", "amount": 40}, None),
        ({"error": refusal}, None),
    ]
    name, _, _, error, handled_by = record.phases[1]
    assert (name, error, handled_by) == ("pay", refusal, "mend")
    (record,) = fire(deploy(Payer), 40)
    assert {(phase.arguments, phase.result) for phase in record.phases} == {(None, None)}
