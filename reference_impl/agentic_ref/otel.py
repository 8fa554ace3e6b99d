"""Workflows, phases and queries as OpenTelemetry spans and metrics. Needs the `otel` extra."""

import json
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from opentelemetry import metrics, trace
from opentelemetry.context import Context

from agentic_ref._api.errors import LLMException
from agentic_ref._api.records import ModelCall, PhaseRecord
from agentic_ref._coroutines import uncarried
from agentic_ref._extras.watching import Around, Run, Watcher
from agentic_ref._planning.plan import Agent, Phase

__all__ = ["Metrics", "Tracing"]

# The bounds that the GenAI conventions advise.
_TOKEN_BUCKETS = [4**power for power in range(14)]
_SECOND_BUCKETS = [0.01 * 2**power for power in range(14)]


class Tracing(Watcher):
    """For `deploy(tracing=...)`. Without a provider, it uses the global one."""

    def __init__(self, tracer_provider: trace.TracerProvider | None = None) -> None:
        self._tracer = trace.get_tracer("agentic_ref", tracer_provider=tracer_provider)
        self._workflows: dict[int | None, trace.Span] = {}

    def workflow(self, run: Run, agent: Agent) -> Around:
        record = run.record
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": agent.name,
            "gen_ai.agent.description": agent.description or None,
            "agentic.workflow.id": record.id,
        }
        with self._span(f"invoke_agent {agent.name}", attributes, record.parent_id) as span:
            self._workflows[record.id] = span
            _mark(span, (yield))
            del self._workflows[record.id]
            ending = {"ending": record.ending, "stopped_by": record.stopped_by}
            span.set_attributes(_given({f"agentic.workflow.{k}": v for k, v in ending.items()}))

    def phase(self, run: Run, phase: Phase) -> Around:
        place, attributes = len(run.notes), {"agentic.phase.kind": phase.kind}
        with self._span(f"{phase.kind} {phase.name}", attributes, run.record.id) as span:
            error = yield
            _mark(span, PhaseRecord(*run.notes[place][:5]).error if error is None else error)

    def model_call(self, run: Run | None, call: ModelCall) -> Around:
        attributes = _of_request(call) | {
            "gen_ai.output.type": "json" if call.is_typed else "text",
            "gen_ai.request.stream": call.is_stream or None,
            "gen_ai.input.messages": call.messages and _as_parts(call.messages),
        }
        name = f"chat {call.model}" if call.model else "chat"
        parent = self._parent(run.record.id if run else None)
        span = self._tracer.start_span(name, parent, trace.SpanKind.CLIENT, _given(attributes))
        # Between the pieces of a stream, the code that runs is its reader's.
        with nullcontext() if call.is_stream else trace.use_span(span):
            _mark(span, (yield))
        answered: dict[str, Any] = {
            "gen_ai.provider.name": call.provider,
            "gen_ai.response.model": call.response_model,
            "gen_ai.response.finish_reasons": call.finish_reason and [call.finish_reason],
            "gen_ai.response.time_to_first_chunk": call.first_piece_seconds,
            "gen_ai.usage.input_tokens": call.input_tokens,
            "gen_ai.usage.output_tokens": call.output_tokens,
        }
        if call.reply is not None:
            reply = [{"role": "assistant", "content": call.reply}]
            reason = call.finish_reason or ("stop" if call.error is None else "error")
            answered["gen_ai.output.messages"] = _as_parts(reply, finish_reason=reason)
        span.set_attributes(_given(answered))
        span.end()

    def _span(
        self, name: str, attributes: dict[str, Any], workflow: int | None
    ) -> AbstractContextManager[trace.Span]:
        parent = self._parent(workflow)
        return self._tracer.start_as_current_span(name, parent, attributes=_given(attributes))

    def _parent(self, workflow: int | None) -> Context | None:
        """A thread that a phase starts has no current span."""
        if trace.get_current_span() is trace.INVALID_SPAN and (it := self._workflows.get(workflow)):
            return trace.set_span_in_context(it)
        return None


class Metrics(Watcher):
    """For `deploy(metrics=...)`. Without a provider, it uses the global one."""

    keyword = "metrics"

    def __init__(self, meter_provider: metrics.MeterProvider | None = None) -> None:
        meter = metrics.get_meter("agentic_ref", meter_provider=meter_provider)

        def histogram(name: str, unit: str = "s") -> metrics.Histogram:
            bounds: list[Any] = _SECOND_BUCKETS if unit == "s" else _TOKEN_BUCKETS
            return meter.create_histogram(name, unit, explicit_bucket_boundaries_advisory=bounds)

        self._tokens = histogram("gen_ai.client.token.usage", "{token}")
        self._seconds = histogram("gen_ai.client.operation.duration")
        self._first_piece = histogram("gen_ai.client.operation.time_to_first_chunk")
        self._workflow_seconds = histogram("agentic.workflow.duration")
        self._workflows = meter.create_counter("agentic.workflows", "{workflow}")

    def workflow(self, run: Run, agent: Agent) -> Around:
        yield
        attributes = {"gen_ai.agent.name": agent.name, "agentic.workflow.ending": run.record.ending}
        self._workflows.add(1, attributes)
        self._workflow_seconds.record(run.record.seconds, attributes)

    def model_call(self, run: Run | None, call: ModelCall) -> Around:
        error = yield
        attributes = _given(_of_request(call) | {"gen_ai.response.model": call.response_model})
        failure = {} if error is None else {"error.type": _type_of(error)}
        self._seconds.record(call.seconds, attributes | failure)
        if call.first_piece_seconds is not None:
            self._first_piece.record(call.first_piece_seconds, attributes)
        for kind, count in (("input", call.input_tokens), ("output", call.output_tokens)):
            if count is not None:
                self._tokens.record(count, attributes | {"gen_ai.token.type": kind})


def _of_request(call: ModelCall) -> dict[str, Any]:
    host, port = call.address or (None, None)
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": call.provider or "custom",
        "gen_ai.request.model": call.model,
        "server.address": host,
        "server.port": port,
    }


def _mark(span: trace.Span, error: BaseException | None) -> None:
    if error is not None:
        span.set_attribute("error.type", _type_of(uncarried(error)))
        span.set_status(trace.StatusCode.ERROR)


def _type_of(error: BaseException) -> str:
    """Never its message, which may quote a prompt or a reply."""
    if isinstance(error, LLMException) and error.kind != "model":
        return str(error.status) if error.kind == "status" and error.status else error.kind
    return type(error).__qualname__


def _given(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}


def _as_parts(messages: list[dict[str, str]], **more: str) -> str:
    parts = [
        {"role": it["role"], "parts": [{"type": "text", "content": it["content"]}], **more}
        for it in messages
    ]
    return json.dumps(parts, ensure_ascii=False)
