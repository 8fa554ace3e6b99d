import contextlib
import copy
import dataclasses
import threading

from ..plain import Engine
from ..plain.records import Store
from .registry import TIME_OUT, fault


@fault("SCO-01")
class InheritsScope(Engine):
    """Gives a class with no scope that of its base."""

    def scope_of(self, cls):
        scoped = (
            base
            for base in cls.__mro__
            if self.has_mark(base, "application") or self.has_mark(base, "workflow")
        )
        return super().scope_of(next(scoped, cls))


@fault("SCO-01")
class HandlerRunsOnNewInstance(Engine):
    """Replaces a workflow-scoped agent's instance after a failure."""

    def resume(self, workflow, call, error):
        super().resume(workflow, call, error)
        bean = workflow.definition.bean
        if bean.scope == "workflow":
            del workflow.store.instances[bean.cls]
            workflow.agent = self.instance(workflow.runtime, workflow, bean)


@fault("SCO-01")
class UnscopedAgentIsShared(Engine):
    """Keeps one instance of an agent that has no scope and needs nothing."""

    def store_for(self, runtime, workflow, bean):
        is_unscoped = not self.has_mark(bean.cls, "workflow")
        if self.is_agent(bean.cls) and is_unscoped and not bean.parameters:
            return runtime.store
        return super().store_for(runtime, workflow, bean)


@fault("SCO-02")
class CreatesWithoutLock(Engine):
    """Lets two threads both create an application-scoped instance."""

    def creation_lock(self, store, bean):
        return contextlib.nullcontext()


@fault("SCO-02")
class OneInstancePerThread(Engine):
    """Keeps application-scoped instances per thread."""

    def start(self, runtime):
        runtime.per_thread = threading.local()

    def store_for(self, runtime, workflow, bean):
        if bean.scope != "application":
            return workflow.store
        store = vars(runtime.per_thread).setdefault("store", Store())
        store.created = runtime.store.created
        return store


@fault("SCO-03")
class ConstructorsGetOwnBeans(Engine):
    """Does not share a constructor's workflow-scoped beans with the phases."""

    def begin(self, workflow):
        super().begin(workflow)
        workflow.store.instances.clear()


@fault("SCO-03")
class CopiesReadyInstance(Engine):
    """Treats a ready instance as a prototype, and copies it for each workflow."""

    def instance(self, runtime, workflow, bean):
        if bean.scope == "ready" and workflow is not None:
            return workflow.store.instances.setdefault(bean, copy.copy(bean.instance))
        return super().instance(runtime, workflow, bean)


@fault("SCO-03")
class SharedAgentKeepsWorkflowBeans(Engine):
    """Keeps the workflow-scoped beans of an application-scoped agent for its next workflow."""

    def begin(self, workflow):
        if workflow.definition.bean.scope == "application":
            kept = vars(workflow.runtime).setdefault("kept", {})
            workflow.store.instances = kept.setdefault(workflow.definition, {})
        super().begin(workflow)


@fault("SCO-04")
class SharedAgentKeepsState(Engine):
    """Keeps the state with an application-scoped agent's instance."""

    def begin(self, workflow):
        if workflow.definition.bean.scope == "application":
            kept = vars(workflow.runtime).setdefault("kept", {})
            workflow.state = kept.setdefault(workflow.definition, [])
        super().begin(workflow)


@fault("SCO-04")
class StateSurvivesFailure(Engine):
    """Clears the state only when a workflow ends without an exception."""

    def finish(self, workflow, error):
        if error is not None:
            workflow.runtime.left_over = workflow.state
        super().finish(workflow, error)

    def begin(self, workflow):
        workflow.state = vars(workflow.runtime).pop("left_over", [])
        super().begin(workflow)


@fault("SCO-05", shows_as=TIME_OUT)
class RunsOneWorkflowAtATime(Engine):
    """Holds a lock on the runtime for the whole of a fire."""

    def start(self, runtime):
        runtime.turn = threading.RLock()

    def fire(self, runtime, event):
        with runtime.turn:
            super().fire(runtime, event)


@fault("SCO-05")
class OverlappingWorkflowsShareState(Engine):
    """Keeps the state on the agent's definition, and resets it when a workflow starts."""

    def begin(self, workflow):
        kept = vars(workflow.runtime).setdefault("kept", {})
        workflow.state = kept.setdefault(workflow.definition, [])
        workflow.state.clear()
        super().begin(workflow)

    def release(self, workflow):
        workflow.state.clear()
        super().release(workflow)


@fault("SCO-06")
class ConstructorDefaultBeatsBean(Engine):
    """Injects nothing into a constructor parameter that is optional."""

    def constructor_argument(self, runtime, workflow, parameter):
        if parameter.optional:
            return self.fallback(parameter)
        return super().constructor_argument(runtime, workflow, parameter)


@fault("SCO-06", shows_as=TypeError)
class IgnoresInheritedConstructor(Engine):
    """Injects only into a constructor that the class itself defines."""

    def constructor_parameters(self, cls):
        return super().constructor_parameters(cls) if "__init__" in vars(cls) else ()


@fault("SCO-06")
class NoEventsInConstructors(Engine):
    """Offers Events to phases only."""

    def constructor_argument(self, runtime, workflow, parameter):
        if self.Events in parameter.types:
            return self.fallback(parameter)
        return super().constructor_argument(runtime, workflow, parameter)


@fault("SCO-06", shows_as=TypeError)
class IgnoresDataclassConstructor(Engine):
    """Passes nothing to the constructor that `dataclass` generated."""

    def constructor_parameters(self, cls):
        return () if dataclasses.is_dataclass(cls) else super().constructor_parameters(cls)


@fault("SCO-06")
class RefusesInitVar(Engine):
    """Takes `InitVar[Bean]` for a type of its own, of which no bean is deployed."""

    def read_parameter(self, cls, method, declared, namespace):
        parameter = super().read_parameter(cls, method, declared, namespace)
        if isinstance(declared.annotation, dataclasses.InitVar):
            return dataclasses.replace(parameter, types=(dataclasses.InitVar,))
        return parameter

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        @dataclasses.dataclass
        class Sample:
            limit: dataclasses.InitVar[int] = 0

            def __post_init__(self, limit):
                seen.append(limit)

            @impl.trigger
            def start(self, event: str): ...

        impl.deploy(Sample, 40).fire("go")
        assert seen == [40]


@fault("SCO-07")
class IgnoresInheritedCallbacks(Engine):
    """Runs only the lifecycle callbacks that the class itself defines."""

    def callbacks(self, instance, kind):
        own = vars(type(instance)).values()
        return [callback for callback in super().callbacks(instance, kind) if callback in own]


@fault("SCO-07")
class InitialisesReadyInstances(Engine):
    """Runs post_construct on a ready instance."""

    def define_ready(self, instance):
        self.initialise(instance)
        return super().define_ready(instance)


@fault("SCO-07")
class InitialisesSharedAgentEachTime(Engine):
    """Runs an application-scoped agent's post_construct for every workflow."""

    def begin(self, workflow):
        existed = workflow.definition.bean.cls in workflow.runtime.store.instances
        super().begin(workflow)
        if existed:
            self.initialise(workflow.agent)


@fault("SCO-07")
class PublishesBeforePostConstruct(Engine):
    """Lets another thread use an instance whose post_construct is still running."""

    def creation_lock(self, store, bean):
        if bean.cls in store.instances:
            return contextlib.nullcontext()
        return super().creation_lock(store, bean)


@fault("SCO-08")
class NoCleanupAfterInterrupt(Engine):
    """Skips pre_destroy when a BaseException ends the workflow."""

    def finish(self, workflow, error):
        if error is None or isinstance(error, Exception):
            super().finish(workflow, error)


@fault("SCO-08")
class NoCleanupAfterStop(Engine):
    """Skips pre_destroy when a decision stops the workflow."""

    def stop(self, workflow, phase):
        super().stop(workflow, phase)
        workflow.store.created.clear()


@fault("SCO-08")
class NoCleanupOfPhaseBeans(Engine):
    """Does not destroy the beans that were first created for a phase's parameter."""

    def begin(self, workflow):
        super().begin(workflow)
        workflow.store.known = len(workflow.store.created)

    def destruction_order(self, store):
        return store.created[: getattr(store, "known", None)][::-1]


@fault("SCO-09")
class SecondCloseDestroysAgain(Engine):
    """Runs pre_destroy at every close()."""

    def close(self, runtime):
        runtime.closed = True
        self.shut_down(runtime)


@fault("SCO-09")
class CloseDestroysOnlyAgents(Engine):
    """Does not destroy application-scoped beans."""

    def shut_down(self, runtime):
        store = runtime.store
        store.created = [instance for instance in store.created if self.is_agent(type(instance))]
        super().shut_down(runtime)


@fault("SCO-09")
class DestroysSharedAgentAfterFailure(Engine):
    """Runs an application-scoped agent's pre_destroy when its workflow fails."""

    def finish(self, workflow, error):
        is_shared = workflow.definition.bean.scope == "application"
        if error is not None and is_shared and workflow.agent is not None:
            workflow.store.created.append(workflow.agent)
        super().finish(workflow, error)


@fault("SCO-10")
class KeptFacadeHoldsWorkflow(Engine):
    """Leaves the event, the state and the instances where a kept facade holds them."""

    def release(self, workflow):
        workflow.ended = True


@fault("SCO-10")
class CopiedContextHoldsWorkflow(Engine):
    """Cuts its facades loose at the end, and forgets that a copied context holds the workflow."""

    def phase_facade(self, workflow):
        facade = super().phase_facade(workflow)
        vars(workflow).setdefault("facades", []).append(facade)
        return facade

    def release(self, workflow):
        workflow.ended = True
        for facade in getattr(workflow, "facades", ()):
            facade.workflow = None


@fault("SCO-10")
class RemembersLastFailure(Engine):
    """Keeps the last exception, whose traceback holds the workflow's objects."""

    def finish(self, workflow, error):
        if error is not None:
            workflow.runtime.last_failure = error
        super().finish(workflow, error)


@fault("SCO-11")
class RuntimesShareInstances(Engine):
    """Keeps application-scoped instances by class, for all open runtimes."""

    def __init__(self):
        self.shared = {}

    def store_for(self, runtime, workflow, bean):
        if bean.scope == "application":
            return self.shared.setdefault(bean.cls, runtime.store)
        return workflow.store

    def shut_down(self, runtime):
        self.shared = {cls: one for cls, one in self.shared.items() if one is not runtime.store}
        super().shut_down(runtime)


@fault("SCO-11")
class LatestModelServesAll(Engine):
    """Uses the model of the latest deployment in every runtime."""

    def start(self, runtime):
        self.latest = runtime

    def model_of(self, runtime):
        return super().model_of(self.latest)


@fault("SCO-11")
class RuntimesShareCurrentWorkflow(Engine):
    """Lets one runtime's facade join the history of another runtime's workflow."""

    current = None

    def start(self, runtime):
        runtime.current = self.current = self.current or runtime.current


@fault("SCO-12")
class DestroysInCreationOrder(Engine):
    """Destroys the oldest instance first."""

    def destruction_order(self, store):
        return store.created


@fault("SCO-12")
class FailedPreDestroySkipsRest(Engine):
    """Gives up on the other instances when one pre_destroy raises."""

    def destruction_failed(self, store, failure, error):
        raise failure

    def destroy(self, store, error):
        with contextlib.suppress(Exception):
            super().destroy(store, error)


@fault("SCO-12")
class FailedPreDestroyHidesException(Engine):
    """Raises a pre_destroy's failure in place of the workflow's own exception."""

    def destruction_failed(self, store, failure, error):
        store.failure = failure

    def finish(self, workflow, error):
        super().finish(workflow, error)
        if hasattr(workflow.store, "failure"):
            raise workflow.store.failure


@fault("SCO-13")
class NoCleanupAfterFailedConstructor(Engine):
    """Leaves the beans undestroyed when the agent can't be created."""

    def finish(self, workflow, error):
        if workflow.agent is not None:
            super().finish(workflow, error)


@fault("SCO-13")
class IgnoresFailedPostConstruct(Engine):
    """Goes on with an instance whose post_construct raised."""

    def initialise(self, instance):
        with contextlib.suppress(Exception):
            super().initialise(instance)


@fault("SCO-14")
class FiresAfterClose(Engine):
    """Runs workflows on a closed runtime."""

    def check_open(self, runtime):
        pass


@fault("SCO-14")
class IgnoresFireAfterClose(Engine):
    """Drops an event quietly on a closed runtime."""

    def fire(self, runtime, event):
        if not runtime.closed:
            super().fire(runtime, event)
