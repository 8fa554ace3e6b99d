"""Workflows, phases and queries as OpenTelemetry spans. Needs the `otel` extra."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from opentelemetry import trace

from agentic_ref._calling import uncarried
from agentic_ref._extras.records import ModelCall, PhaseRecord, WorkflowRecord
from agentic_ref._extras.watching import Watcher
from agentic_ref._plan import Agent, Phase

__all__ = ["Tracing"]


class Tracing(Watcher):
    """For `deploy(tracing=...)`. Without a provider, it uses the global one."""

    def __init__(self, tracer_provider: trace.TracerProvider | None = None) -> None:
        self._tracer = trace.get_tracer("agentic_ref", tracer_provider=tracer_provider)

    @contextmanager
    def workflow(self, record: WorkflowRecord, agent: Agent) -> Iterator[None]:
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": agent.name,
            "gen_ai.agent.description": agent.description or None,
            "agentic.workflow.id": record.id,
        }
        with self._span(f"invoke_agent {agent.name}", attributes) as span:
            try:
                yield
            finally:
                ending = {"ending": record.ending, "stopped_by": record.stopped_by}
                span.set_attributes(_given({f"agentic.workflow.{k}": v for k, v in ending.items()}))

    @contextmanager
    def phase(self, record: WorkflowRecord, phase: Phase) -> Iterator[None]:
        place = len(record._phases)
        with self._span(f"{phase.kind} {phase.name}", {"agentic.phase.kind": phase.kind}) as span:
            yield
            if (handled := PhaseRecord(*record._phases[place]).error) is not None:
                _mark_failed(span, handled)

    @contextmanager
    def model_call(self, record: WorkflowRecord | None, call: ModelCall) -> Iterator[None]:
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": call.provider or "custom",
            "gen_ai.request.model": call.model,
            "gen_ai.input.messages": call.messages and _as_parts(call.messages),
        }
        name = f"chat {call.model}" if call.model else "chat"
        with self._span(name, attributes, trace.SpanKind.CLIENT) as span:
            yield
            reply = [{"role": "assistant", "content": call.reply or ""}]
            answered = {
                "gen_ai.usage.input_tokens": call.input_tokens,
                "gen_ai.usage.output_tokens": call.output_tokens,
                "gen_ai.output.messages": call.messages and _as_parts(reply, finish_reason="stop"),
            }
            span.set_attributes(_given(answered))

    @contextmanager
    def _span(
        self, name: str, attributes: dict[str, Any], kind: trace.SpanKind = trace.SpanKind.INTERNAL
    ) -> Iterator[trace.Span]:
        # Only an error's class is recorded, since its message may quote a prompt or a reply.
        with self._tracer.start_as_current_span(
            name,
            kind=kind,
            attributes=_given(attributes),
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield span
            except BaseException as error:
                _mark_failed(span, uncarried(error))
                raise


def _mark_failed(span: trace.Span, error: BaseException) -> None:
    span.set_attribute("error.type", type(error).__qualname__)
    span.set_status(trace.StatusCode.ERROR)


def _given(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}


def _as_parts(messages: list[dict[str, str]], **more: str) -> str:
    parts = [
        {"role": it["role"], "parts": [{"type": "text", "content": it["content"]}], **more}
        for it in messages
    ]
    return json.dumps(parts, ensure_ascii=False)
