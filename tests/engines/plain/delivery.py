"""Handing an event to the agents that want it."""

from .records import Call


class Delivery:
    def fire(self, runtime, event):
        self.check_open(runtime)
        for definition in self.recipients(runtime, event):
            self.deliver(runtime, definition, event)

    async def afire(self, runtime, event):
        self.check_open(runtime)
        for definition in self.recipients(runtime, event):
            await self.adeliver(runtime, definition, event)

    def fire_nested(self, runtime, event):
        return self.fire(runtime, event)

    async def afire_nested(self, runtime, event):
        return await self.afire(runtime, event)

    def recipients(self, runtime, event):
        return [
            definition
            for definition in runtime.definitions
            if self.is_triggered(definition, event) or self.observers(definition, event)
        ]

    def is_triggered(self, definition, event):
        return self.matches(event, definition.trigger.parameters[0])

    def observers(self, definition, event):
        return [one for one in definition.observers if self.matches(event, one.parameters[0])]

    def deliver(self, runtime, definition, event):
        for observer in self.observers(definition, event):
            self.notify(runtime, definition, observer, event)
        if self.is_triggered(definition, event):
            self.run(self.new_workflow(runtime, definition, event))

    async def adeliver(self, runtime, definition, event):
        for observer in self.observers(definition, event):
            body = self.bind_observer(runtime, definition, observer, event)
            await self.ainvoke(None, Call(observer), body)
        if self.is_triggered(definition, event):
            await self.arun(self.new_workflow(runtime, definition, event))

    def notify(self, runtime, definition, observer, event):
        self.invoke(None, Call(observer), self.bind_observer(runtime, definition, observer, event))

    def bind_observer(self, runtime, definition, observer, event):
        return self.bind(self.instance(runtime, None, definition.bean), observer, [event])
