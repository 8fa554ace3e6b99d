"""Workflows, phases and queries as OpenTelemetry spans. Needs the `otel` extra."""

import json
from contextlib import AbstractContextManager
from typing import Any

from opentelemetry import trace

from agentic_ref._api.records import ModelCall, PhaseRecord
from agentic_ref._coroutines import uncarried
from agentic_ref._extras.watching import Around, Run, Watcher
from agentic_ref._planning.plan import Agent, Phase

__all__ = ["Tracing"]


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
        asked = call.model
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": call.provider or "custom",
            "gen_ai.request.model": asked,
            "gen_ai.input.messages": call.messages and _as_parts(call.messages),
        }
        name, workflow = f"chat {asked}" if asked else "chat", run.record.id if run else None
        with self._span(name, attributes, workflow, trace.SpanKind.CLIENT) as span:
            _mark(span, (yield))
            answered: dict[str, Any] = {
                "gen_ai.response.model": None if asked else call.model,
                "gen_ai.usage.input_tokens": call.input_tokens,
                "gen_ai.usage.output_tokens": call.output_tokens,
            }
            if call.reply is not None:
                reply = [{"role": "assistant", "content": call.reply}]
                answered["gen_ai.output.messages"] = _as_parts(reply, finish_reason="stop")
            span.set_attributes(_given(answered))

    def _span(
        self,
        name: str,
        attributes: dict[str, Any],
        workflow: int | None,
        kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    ) -> AbstractContextManager[trace.Span]:
        context = None
        # A thread that a phase starts has no current span.
        if trace.get_current_span() is trace.INVALID_SPAN and (it := self._workflows.get(workflow)):
            context = trace.set_span_in_context(it)
        return self._tracer.start_as_current_span(name, context, kind, _given(attributes))


def _mark(span: trace.Span, error: BaseException | None) -> None:
    """Only an error's class is recorded, since its message may quote a prompt or a reply."""
    if error is not None:
        span.set_attribute("error.type", type(uncarried(error)).__qualname__)
        span.set_status(trace.StatusCode.ERROR)


def _given(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}


def _as_parts(messages: list[dict[str, str]], **more: str) -> str:
    parts = [
        {"role": it["role"], "parts": [{"type": "text", "content": it["content"]}], **more}
        for it in messages
    ]
    return json.dumps(parts, ensure_ascii=False)
