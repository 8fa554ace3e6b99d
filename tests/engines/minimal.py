"""An engine that keeps every MUST rule and breaks every SHOULD rule. It conforms.

Where a MUST rule offers a choice that `plain` and `contrary` both pass over, it takes that one.
"""

import inspect
import json

from .plain import Engine
from .plain.prompts import message
from .plain.records import MISSING, Call
from .plain.replies import DECODER
from .plain.signatures import class_of

BROKEN = frozenset(
    {"API-05"}
    | {"PH-12", "PH-13", "PH-14"}
    | {"RPL-08", "RPL-09", "RPL-10"}
    | {"CONV-08"}
    | {"RES-13", "RES-14", "RES-15"}
    | {"DEC-11", "DEC-12"}
    | {"EXC-12", "EXC-13", "EXC-14"}
    | {"SCO-12", "SCO-13", "SCO-14"}
    | {"FLOW-11"}
    | {"EVT-07"}
    | {"DEP-12", "DEP-13", "DEP-14", "DEP-15", "DEP-16"}
    | {"VAL-06", "VAL-07"}
    | {"ASY-06"}
    | {"OAI-06", "OAI-07", "OAI-08"}
)


def refuse_construction(cls, *arguments, **keywords):
    raise TypeError("only the runtime creates an agent")


class ManagedAgents:
    """Breaks API-05: an agent's class can't be called."""

    def mark(self, target, kind, value=None):
        if kind == "agent":
            target.__new__ = staticmethod(refuse_construction)
        return super().mark(target, kind, value)

    def construct(self, bean, values):
        if bean.cls.__new__ is not refuse_construction:
            return super().construct(bean, values)
        instance = object.__new__(bean.cls)
        if bean.cls.__init__ is not object.__init__:
            self.apply(instance.__init__, bean.parameters, values)
        return instance


class MinimalQueries:
    # PH-05 allows the context in a user message of its own, before the prompt.
    def with_context(self, prompt, context):
        return [message("user", context), message("user", prompt)]

    # PH-12
    def scalar_form(self, value):
        return "None" if value is None else super().scalar_form(value)

    # PH-13
    def dump(self, data):
        return json.dumps(data, separators=(",", ":"))

    # PH-14
    def non_finite_form(self, value):
        return float(value)

    # RPL-08, OAI-08
    def model_failed(self, error):
        raise self.LLMException("the model failed") from None

    # RPL-09, RPL-10
    def find_json(self, text):
        DECODER.decode(text)  # pydantic alone would take NaN for JSON
        return text

    # CONV-08
    def query_failed(self, history, query):
        self.record(history, query, "(no reply)")

    # OAI-06, OAI-07
    def is_temporary(self, response):
        return response.status is not None and response.status >= 400 and response.status != 500

    def seconds_asked(self, retry_after):
        return 0


class MinimalResolution:
    # RES-13
    def wanted(self, parameter):
        return parameter.types[:1]

    def find(self, workflow, call, parameter):
        is_first = parameter is call.phase.parameters[0]
        is_given = is_first and call.phase.kind in ("trigger", "handler")
        if self.by_keyword(parameter) and not is_given:
            return MISSING
        return super().find(workflow, call, parameter)

    # RES-14
    def items_fit(self, declared, wanted):
        return True

    # RES-15
    def is_instance(self, value, annotation):
        return not self.is_static_protocol(annotation) and super().is_instance(value, annotation)

    def is_subclass(self, cls, annotation):
        return not self.is_static_protocol(annotation) and super().is_subclass(cls, annotation)

    def is_static_protocol(self, annotation):
        cls = class_of(annotation)
        is_protocol = getattr(cls, "_is_protocol", False)
        return is_protocol and not getattr(cls, "_is_runtime_protocol", False)

    # VAL-06
    def violation(self, path, constraint):
        return self.ConstraintViolationException()


class MinimalWorkflows:
    # DEC-11
    def accept_decision(self, workflow, phase, value):
        super().accept_decision(workflow, phase, value)
        if value is True:
            self.remember(workflow, value)

    # DEC-12
    def check_boolean(self, phase, value):
        pass

    # EXC-12
    def handled_classes(self, handler):
        return super().handled_classes(handler)[:1]

    # EXC-13
    def accept_handler(self, workflow, call, value):
        self.accept_product(workflow, call.phase, value)

    # EXC-14
    def is_undecided(self, call, error):
        return False

    # VAL-07
    def end_after_violation(self, workflow):
        workflow.pending = [Call(outcome) for outcome in workflow.definition.outcomes]

    # SCO-12
    def destruction_order(self, store):
        return store.created

    def destruction_failed(self, store, failure, error):
        raise failure

    # SCO-13
    def finish(self, workflow, error):
        if workflow.agent is not None:
            super().finish(workflow, error)

    # SCO-14
    def check_open(self, runtime):
        pass

    # FLOW-11
    def declaring_classes(self, cls):
        return cls.__mro__

    def order_steps(self, steps):
        is_explicit = any(self.rank(step.function) is not None for step in steps)
        return super().order_steps(steps[::-1] if is_explicit else steps)

    # EVT-07
    def recipients(self, runtime, event):
        return super().recipients(runtime, event)[::-1]

    # ASY-05 allows fire to raise before any phase runs.
    def run(self, workflow):
        if any(inspect.iscoroutinefunction(one.function) for one in workflow.definition.phases):
            raise RuntimeError("this agent needs afire")
        super().run(workflow)

    # ASY-06
    async def off_loop(self, workflow, body):
        return body()


class MinimalDeployment:
    # DEP-12
    def workflow_scoped_observers(self, cls, observers):
        return []

    # DEP-13: it fails on first use instead.
    def check_lifetimes(self, bean, dependency):
        pass

    def store_for(self, runtime, workflow, bean):
        if bean.scope == "workflow" and workflow is None:
            raise self.ResolutionException("no workflow-scoped bean is available here")
        return super().store_for(runtime, workflow, bean)

    # DEP-14
    def check_distinct_handlers(self, cls, handlers):
        pass

    def check_decision_returns(self, cls, decision):
        pass

    # DEP-15
    def check_not_forgotten(self, cls):
        pass

    # DEP-16
    def refusal(self, cls, method, reason):
        return self.DeploymentException("refused")


class MinimalEngine(
    ManagedAgents, MinimalQueries, MinimalResolution, MinimalWorkflows, MinimalDeployment, Engine
):
    pass


binding = MinimalEngine()
