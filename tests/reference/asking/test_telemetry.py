import pytest
from opentelemetry import trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agentic_ref import LLMException, Reply, ScriptedModel, deploy
from agentic_ref.otel import Metrics, Tracing

REQUEST = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "small",
    "server.address": "127.0.0.1",
    "server.port": 8080,
}


@pytest.fixture
def run(in_a_workflow):
    """A typed query, a stream, and two failures, of which the second ends the workflow."""
    known = {"input_tokens": 9, "output_tokens": 2, "model": "small-1", "finish_reason": "stop"}
    failures = LLMException(kind="status", status=429), LLMException(kind="truncation")
    model = ScriptedModel(Reply("6", **known), Reply("a b", **known), *failures)
    model.provider, model.name, model.address = "openai", "small", ("127.0.0.1", 8080)

    def body(llm):
        llm.query("Count", result_type=int)
        before = trace.get_current_span()
        assert {trace.get_current_span() is before for _ in llm.stream("Tell")} == {True}
        with pytest.raises(LLMException):
            llm.query("Again")
        llm.query("Again")

    def run(**options):
        with pytest.raises(LLMException):
            in_a_workflow(body, model=model, **options)

    return run


def test_spans_have_what_the_conventions_ask_for(run):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    run(tracing=Tracing(provider))
    *chats, phase, _ = exporter.get_finished_spans()
    typed, stream, *failed = (dict(it.attributes) for it in chats)
    assert typed == REQUEST | {
        "gen_ai.output.type": "json",
        "gen_ai.response.model": "small-1",
        "gen_ai.response.finish_reasons": ("stop",),
        "gen_ai.usage.input_tokens": 9,
        "gen_ai.usage.output_tokens": 2,
    }
    assert stream.pop("gen_ai.response.time_to_first_chunk") > 0
    assert stream == typed | {"gen_ai.output.type": "text", "gen_ai.request.stream": True}
    assert [it["error.type"] for it in failed] == ["429", "truncation"]
    assert {it.parent.span_id for it in chats} == {phase.context.span_id}


def test_metrics_count_tokens_times_and_workflows(run):
    run(metrics=Metrics(MeterProvider([reader := InMemoryMetricReader()])))
    (scope,) = reader.get_metrics_data().resource_metrics[0].scope_metrics
    points = {it.name: it.data.data_points for it in scope.metrics}
    answered = REQUEST | {"gen_ai.response.model": "small-1"}
    assert [(it.attributes, it.sum) for it in points["gen_ai.client.token.usage"]] == [
        (answered | {"gen_ai.token.type": "input"}, 18),
        (answered | {"gen_ai.token.type": "output"}, 4),
    ]
    durations = points["gen_ai.client.operation.duration"]
    counts = {it.attributes.get("error.type"): it.count for it in durations}
    assert counts == {None: 2, "429": 1, "truncation": 1}
    assert [it.count for it in points["gen_ai.client.operation.time_to_first_chunk"]] == [1]
    ending = {"gen_ai.agent.name": "sample", "agentic.workflow.ending": "failed"}
    assert [(it.attributes, it.value) for it in points["agentic.workflows"]] == [(ending, 1)]


@pytest.mark.parametrize("options", [{"metrics": Tracing()}, {"tracing": Metrics()}])
def test_each_goes_under_its_own_keyword(options):
    with pytest.raises(TypeError, match=next(iter(options))):
        deploy(**options)
