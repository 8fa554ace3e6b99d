"""Turning components into a runtime, and refusing those that don't fit together."""

import inspect
from types import SimpleNamespace

from .public import Runtime
from .records import PHASE_KINDS, Bean


class Deployment:
    def deploy(self, *components, model=None):
        definitions, beans = [], []
        for component in self.distinct(self.expand(components)):
            if not inspect.isclass(component):
                beans.append(self.define_ready(component))
            elif self.is_agent(component):
                definitions.append(self.define_agent(component))
            else:
                beans.append(self.define_bean(component))
        runtime = Runtime(self, definitions, beans, model)
        self.check_wiring(runtime)
        self.start(runtime)
        return runtime

    def start(self, runtime):
        """Application-scoped instances wait for their first use, so there is nothing to do."""

    def list_agents(self, runtime):
        return [
            SimpleNamespace(name=definition.name, description=definition.description)
            for definition in runtime.definitions
        ]

    def expand(self, components):
        for component in components:
            if inspect.ismodule(component):
                yield from self.module_classes(component)
                continue
            if inspect.isclass(component):
                self.check_not_forgotten(component)
            yield component

    def distinct(self, components):
        return list({id(component): component for component in components}.values())

    def module_classes(self, module):
        return [
            member
            for member in vars(module).values()
            if inspect.isclass(member)
            and self.is_defined_in(member, module)
            and self.is_discoverable(member)
        ]

    def is_defined_in(self, cls, module):
        return cls.__module__ == module.__name__

    def is_discoverable(self, cls):
        return any(self.has_mark(cls, kind) for kind in ("agent", "workflow", "application"))

    def check_not_forgotten(self, cls):
        if self.members(cls, *PHASE_KINDS) and not self.is_agent(cls):
            raise self.refusal(cls, None, "has phases but is not an agent")

    def define_ready(self, instance):
        return Bean(type(instance), "ready", instance=instance)

    def define_bean(self, cls):
        self.check_one_scope(cls)
        self.check_callbacks(cls)
        return Bean(cls, self.scope_of(cls), self.constructor_parameters(cls))

    def scope_of(self, cls):
        return "application" if self.has_mark(cls, "application") else "workflow"

    def check_one_scope(self, cls):
        if self.has_mark(cls, "workflow") and self.has_mark(cls, "application"):
            raise self.refusal(cls, None, "has both scopes")

    def check_callbacks(self, cls):
        for name, function in self.members(cls, "post_construct", "pre_destroy").items():
            if inspect.iscoroutinefunction(function):
                raise self.refusal(cls, name, "a lifecycle callback can't be async")

    def all_beans(self, runtime):
        return [*runtime.beans, *(definition.bean for definition in runtime.definitions)]

    def check_wiring(self, runtime):
        for definition in runtime.definitions:
            for parameter in definition.trigger.parameters[1:]:
                self.check_not_second_event(runtime, definition, parameter)
        for bean in self.all_beans(runtime):
            self.check_constructor(runtime, bean, ())

    def check_not_second_event(self, runtime, definition, parameter):
        if parameter.optional or self.is_built_in(parameter):
            return
        if not self.candidates(runtime, parameter):
            reason = f"{parameter.name} could only be a second event"
            raise self.refusal(definition.bean.cls, definition.trigger.name, reason)

    def check_constructor(self, runtime, bean, dependents):
        if bean in dependents:
            self.constructor_cycle(bean, dependents)
            return
        for parameter in bean.parameters:
            if self.is_built_in(parameter):
                continue
            candidates = self.candidates(runtime, parameter)
            if len(candidates) == 1:
                self.check_lifetimes(bean, candidates[0])
                self.check_constructor(runtime, candidates[0], (*dependents, bean))
            elif candidates:
                self.ambiguous_dependency(bean, parameter)
            elif not parameter.optional:
                self.missing_dependency(bean, parameter)

    def constructor_cycle(self, bean, dependents):
        names = " -> ".join(one.cls.__name__ for one in (*dependents, bean))
        raise self.refusal(bean.cls, "__init__", f"is in a cycle: {names}")

    def ambiguous_dependency(self, bean, parameter):
        raise self.refusal(bean.cls, "__init__", f"several beans match {parameter.name}")

    def missing_dependency(self, bean, parameter):
        raise self.refusal(bean.cls, "__init__", f"no bean matches {parameter.name}")

    def check_lifetimes(self, bean, dependency):
        if bean.scope == "application" and dependency.scope == "workflow":
            raise self.refusal(bean.cls, "__init__", f"would outlive {dependency.cls.__name__}")
