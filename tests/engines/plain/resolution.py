"""Finding the value of a parameter. A source answers MISSING when it has none."""

import inspect
import typing

from .records import MISSING
from .signatures import alternatives, class_of


class Resolution:
    def is_instance(self, value, annotation):
        try:
            return isinstance(value, class_of(annotation))
        except TypeError:  # a Protocol that is not runtime_checkable, or no class at all
            return class_of(annotation) in type(value).__mro__

    def is_subclass(self, cls, annotation):
        try:
            return issubclass(cls, class_of(annotation))
        except TypeError:
            return class_of(annotation) in getattr(cls, "__mro__", ())

    def are_related(self, one, other):
        return self.is_subclass(class_of(one), other) or self.is_subclass(class_of(other), one)

    def wanted(self, parameter):
        return parameter.types

    def matches(self, value, parameter):
        return any(self.is_instance(value, wanted) for wanted in self.wanted(parameter))

    def produced_matches(self, produced, parameter):
        return any(
            self.is_instance(produced.value, wanted) and self.items_fit(produced.declared, wanted)
            for wanted in self.wanted(parameter)
        )

    def items_fit(self, declared, wanted):
        """Whether a container declared as `declared` may hold the items that `wanted` names."""
        alike = [one for one in alternatives(declared) if class_of(one) is class_of(wanted)]
        return not alike or any(
            all(map(self.item_fits, typing.get_args(one), typing.get_args(wanted))) for one in alike
        )

    def item_fits(self, given, asked):
        return any(
            one == other or self.are_related(one, other)
            for one in alternatives(given)
            for other in alternatives(asked)
        )

    def is_built_in(self, parameter):
        return self.LargeLanguageModel in parameter.types or self.Events in parameter.types

    def phase_arguments(self, workflow, call):
        return [self.argument(workflow, call, parameter) for parameter in call.phase.parameters]

    def argument(self, workflow, call, parameter):
        value = self.find(workflow, call, parameter)
        if value is MISSING:
            return self.fallback(parameter)
        self.validate_argument(call, parameter, value)
        return value

    def find(self, workflow, call, parameter):
        if call.error is not None and parameter is call.phase.parameters[0]:
            return call.error
        for source in self.sources(call):
            value = source(workflow, parameter)
            if value is not MISSING:
                return value
        return MISSING

    def sources(self, call):
        return [self.from_event, self.from_state, self.from_facade, self.from_beans]

    def from_event(self, workflow, parameter):
        return workflow.event if self.matches(workflow.event, parameter) else MISSING

    def from_state(self, workflow, parameter):
        values = [one.value for one in workflow.state if self.produced_matches(one, parameter)]
        return self.choose_value(values, parameter) if values else MISSING

    def choose_value(self, values, parameter):
        return values[-1]

    def from_facade(self, workflow, parameter):
        if self.LargeLanguageModel in self.wanted(parameter):
            return self.phase_facade(workflow)
        return MISSING

    def phase_facade(self, workflow):
        return self.LargeLanguageModel(workflow.runtime, workflow)

    def from_beans(self, workflow, parameter):
        return self.bean_value(workflow.runtime, workflow, parameter)

    def bean_value(self, runtime, workflow, parameter):
        if self.Events in self.wanted(parameter):
            return runtime.events
        candidates = self.candidates(runtime, parameter)
        if not candidates:
            return MISSING
        bean = self.choose_bean(candidates, parameter)
        return MISSING if bean is None else self.instance(runtime, workflow, bean)

    def candidates(self, runtime, parameter):
        matching = [bean for bean in runtime.beans if self.bean_matches(bean, parameter)]
        return self.prefer_exact(matching, parameter)

    def bean_matches(self, bean, parameter):
        if bean.scope == "ready":
            return self.matches(bean.instance, parameter)
        return any(self.is_subclass(bean.cls, wanted) for wanted in self.wanted(parameter))

    def prefer_exact(self, beans, parameter):
        classes = [class_of(wanted) for wanted in self.wanted(parameter)]
        return [bean for bean in beans if bean.cls in classes] or beans

    def choose_bean(self, candidates, parameter):
        if len(candidates) > 1:
            raise self.error(self.ResolutionException, f"several beans match {parameter.name}")
        return candidates[0]

    def fallback(self, parameter):
        if parameter.default is not MISSING:
            return parameter.default
        return None if parameter.nullable else self.unresolved(parameter)

    def unresolved(self, parameter):
        raise self.error(self.ResolutionException, f"nothing matches {parameter.name}")

    def constructor_argument(self, runtime, workflow, parameter):
        if self.LargeLanguageModel in self.wanted(parameter):
            return self.constructor_facade(runtime, workflow)
        value = self.bean_value(runtime, workflow, parameter)
        return self.fallback(parameter) if value is MISSING else value

    def constructor_facade(self, runtime, workflow):
        return runtime.llm

    def by_keyword(self, parameter):
        return parameter.kind is inspect.Parameter.KEYWORD_ONLY

    def apply(self, function, parameters, values):
        pairs = list(zip(parameters, values, strict=True))
        return function(
            *(value for parameter, value in pairs if not self.by_keyword(parameter)),
            **{parameter.name: value for parameter, value in pairs if self.by_keyword(parameter)},
        )
