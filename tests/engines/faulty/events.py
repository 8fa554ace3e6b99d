import contextlib

from ..plain import Engine
from ..plain.records import Call
from .registry import fault


@fault("EVT-01")
class TriggersOnExactClass(Engine):
    """Ignores an event of a subclass."""

    def is_triggered(self, definition, event):
        return type(event) in definition.trigger.parameters[0].types


@fault("EVT-01")
class DropsRepeatedEvent(Engine):
    """Ignores an event that is fired twice in a row."""

    def recipients(self, runtime, event):
        last, runtime.last_event = getattr(runtime, "last_event", None), event
        return [] if last is event else super().recipients(runtime, event)


@fault("EVT-01")
class DropsFalsyEvent(Engine):
    """Ignores an event that is falsy."""

    def is_triggered(self, definition, event):
        return bool(event) and super().is_triggered(definition, event)


@fault("EVT-02")
class RaisesOnUnmatchedEvent(Engine):
    """Raises when no agent wants the event."""

    def recipients(self, runtime, event):
        recipients = super().recipients(runtime, event)
        if not recipients:
            raise self.ResolutionException(f"no agent takes a {type(event).__name__}")
        return recipients


@fault("EVT-02")
class TriggersOnBaseClassEvent(Engine):
    """Also starts a workflow for an event of a base class of the event parameter."""

    def is_triggered(self, definition, event):
        wanted = definition.trigger.parameters[0].types
        is_base = type(event) is not object and any(
            self.is_subclass(w, type(event)) for w in wanted
        )
        return is_base or super().is_triggered(definition, event)


@fault("EVT-03")
class OnlyClosestAgentsRun(Engine):
    """Passes over an agent for a base class when another takes the event's own class."""

    def recipients(self, runtime, event):
        every = super().recipients(runtime, event)
        return [one for one in every if type(event) in one.trigger.parameters[0].types] or every


@fault("EVT-03")
class StopEndsDelivery(Engine):
    """Keeps the event from later agents once one has stopped."""

    def stop(self, workflow, phase):
        super().stop(workflow, phase)
        workflow.stopped = True

    def fire(self, runtime, event):
        self.check_open(runtime)
        for definition in self.recipients(runtime, event):
            for observer in self.observers(definition, event):
                self.notify(runtime, definition, observer, event)
            if self.is_triggered(definition, event):
                workflow = self.new_workflow(runtime, definition, event)
                self.run(workflow)
                if hasattr(workflow, "stopped"):
                    return


class SharesPerFire(Engine):
    """Makes one of a workflow's lists once per fire, for all the agents that get the event."""

    shared = None

    def fire(self, runtime, event):
        self.check_open(runtime)
        items = []
        for definition in self.recipients(runtime, event):
            for observer in self.observers(definition, event):
                self.notify(runtime, definition, observer, event)
            if self.is_triggered(definition, event):
                workflow = self.new_workflow(runtime, definition, event)
                setattr(workflow, self.shared, items)
                self.run(workflow)


@fault("EVT-03")
class AgentsShareState(SharesPerFire):
    """Keeps one state for all the agents that get an event."""

    shared = "state"


@fault("EVT-03")
class AgentsShareHistory(SharesPerFire):
    """Keeps one history for all the agents that get an event."""

    shared = "history"


@fault("EVT-04")
class QueuesInnerEvents(Engine):
    """Delivers an event from a phase only after the outer workflow's last phase."""

    def fire_nested(self, runtime, event):
        outer = runtime.current.get()
        if outer is None or outer.ended:
            self.fire(runtime, event)
        else:
            vars(outer).setdefault("queued", []).append(event)

    def finish(self, workflow, error):
        super().finish(workflow, error)
        for event in vars(workflow).pop("queued", ()):
            self.fire(workflow.runtime, event)


@fault("EVT-04")
class InnerWorkflowClearsCurrent(Engine):
    """Forgets the outer workflow when an inner one ends, so a shared facade loses its history."""

    def exit(self, workflow, token):
        workflow.runtime.current.set(None)


@fault("EVT-04")
class InnerWorkflowBorrowsBeans(Engine):
    """Gives an inner workflow the outer one's workflow-scoped beans."""

    def new_workflow(self, runtime, definition, event):
        workflow, outer = super().new_workflow(runtime, definition, event), runtime.current.get()
        if outer is not None:
            beans = outer.store.instances
            workflow.store.instances = {cls: beans[cls] for cls in beans if not self.is_agent(cls)}
        return workflow


@fault("EVT-04")
class InnerWorkflowSeesOuterState(Engine):
    """Starts an inner workflow with a copy of the outer one's state."""

    def new_workflow(self, runtime, definition, event):
        workflow, outer = super().new_workflow(runtime, definition, event), runtime.current.get()
        if outer is not None:
            workflow.state = list(outer.state)
        return workflow


@fault("EVT-04")
class SwallowsInnerException(Engine):
    """Hides an inner workflow's exception from the phase that fired."""

    def fire_nested(self, runtime, event):
        with contextlib.suppress(Exception):
            self.fire(runtime, event)


@fault("EVT-05")
class ObservesExactClass(Engine):
    """Does not call an observer for an event of a subclass."""

    def observers(self, definition, event):
        return [one for one in definition.observers if type(event) in one.parameters[0].types]


@fault("EVT-05")
class TriggerHidesObserver(Engine):
    """Does not call an observer for an event that also triggers its agent."""

    def observers(self, definition, event):
        return [] if self.is_triggered(definition, event) else super().observers(definition, event)


@fault("EVT-05")
class ObserversExceptionGoesToHandler(Engine):
    """Dispatches an observer's exception to the agent's handlers."""

    def notify(self, runtime, definition, observer, event):
        try:
            super().notify(runtime, definition, observer, event)
        except Exception as error:
            workflow = self.new_workflow(runtime, definition, event)
            handler = self.choose_handler(workflow, error)
            if handler is None:
                raise
            workflow.agent = self.instance(runtime, None, definition.bean)
            self.prepare(workflow, Call(handler, error))()


@fault("EVT-05", shows_as=TypeError)
class CallsObserverByPosition(Engine):
    """Passes the event by position to an observer whose parameter is keyword-only."""

    def bind_observer(self, runtime, definition, observer, event):
        agent = self.instance(runtime, None, definition.bean)
        return lambda: observer.function(agent, event)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        @impl.application_scoped
        class Sample:
            @impl.observes
            def notice(self, *, event: int):
                seen.append(event)

            @impl.trigger
            def start(self, event: str): ...

        with contextlib.suppress(TypeError):
            impl.deploy(Sample).fire(40)
        assert seen == [40]


@fault("EVT-06")
class CallsWorkflowScopedObserver(Engine):
    """Calls a workflow-scoped agent's observer on an instance made for the occasion."""

    def workflow_scoped_observers(self, cls, observers):
        return observers

    def bind_observer(self, runtime, definition, observer, event):
        workflow = self.new_workflow(runtime, definition, event)
        return self.bind(self.instance(runtime, workflow, definition.bean), observer, [event])


@fault("EVT-07")
class DeliversByName(Engine):
    """Gives the event to agents in alphabetical order."""

    def recipients(self, runtime, event):
        return sorted(super().recipients(runtime, event), key=lambda one: one.name)


@fault("EVT-07")
class DeliversPastFailure(Engine):
    """Gives the event to the remaining agents before it raises the first exception."""

    def fire(self, runtime, event):
        self.check_open(runtime)
        failures = []
        for definition in self.recipients(runtime, event):
            try:
                self.deliver(runtime, definition, event)
            except Exception as error:
                failures.append(error)
        if failures:
            raise failures[0]
