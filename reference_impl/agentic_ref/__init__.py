"""The reference engine and LLM facade. The rules that it keeps are in `docs/rules.md`."""

from agentic_ref._api.decorators import (
    action,
    agent,
    application_scoped,
    decision,
    handle_exception,
    observes,
    on_exception,
    outcome,
    post_construct,
    pre_destroy,
    priority,
    provides,
    trigger,
    workflow_scoped,
)
from agentic_ref._api.errors import (
    ConstraintViolationException,
    DeploymentException,
    DeploymentWarning,
    LLMException,
    ResolutionException,
)
from agentic_ref._api.events import Events
from agentic_ref._api.markers import Named, Valid
from agentic_ref._api.records import ModelCall, PhaseRecord, WorkflowRecord, record_of
from agentic_ref._api.reply import Reply
from agentic_ref._api.result import Result
from agentic_ref._api.window import Window
from agentic_ref._extras.background import QueueFull
from agentic_ref._extras.closing import CloseTimeout
from agentic_ref._extras.limits import LimitExceeded, Limits, Pool
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._llm.protocols import AsyncModel, Model, StreamingModel
from agentic_ref._models import (
    ProviderModel,
    ScriptedModel,
    anthropic_model,
    fallback_model,
    langchain_model,
    model_from_env,
    openai_model,
)
from agentic_ref._runtime import Runtime, deploy

__tck_capabilities__ = ("async", "openai")

__all__ = [
    "AsyncModel",
    "CloseTimeout",
    "ConstraintViolationException",
    "DeploymentException",
    "DeploymentWarning",
    "Events",
    "LLMException",
    "LargeLanguageModel",
    "LimitExceeded",
    "Limits",
    "Model",
    "ModelCall",
    "Named",
    "PhaseRecord",
    "Pool",
    "ProviderModel",
    "QueueFull",
    "Reply",
    "ResolutionException",
    "Result",
    "Runtime",
    "ScriptedModel",
    "StreamingModel",
    "Valid",
    "Window",
    "WorkflowRecord",
    "action",
    "agent",
    "anthropic_model",
    "application_scoped",
    "decision",
    "deploy",
    "fallback_model",
    "handle_exception",
    "langchain_model",
    "model_from_env",
    "observes",
    "on_exception",
    "openai_model",
    "outcome",
    "post_construct",
    "pre_destroy",
    "priority",
    "provides",
    "record_of",
    "trigger",
    "workflow_scoped",
]
