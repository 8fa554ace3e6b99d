"""All that the given files say of agents: what `check` judges and `draw` shows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from astroid import nodes

from agentic_tck._lint.agents import Component, Method, component_of
from agentic_tck._lint.classes import EVENTS, FACADE, Class, class_of, mirrored
from agentic_tck._lint.control import own_nodes
from agentic_tck._lint.deployments import Deployment, deployment_in, provided_by
from agentic_tck._lint.names import keyword, role_of, roles_of
from agentic_tck._lint.sources import Node, Program
from agentic_tck._lint.typing_of import (
    Type,
    annotated,
    callee_of,
    class_of_value,
    is_query,
    type_of,
)

_SCALARS = tuple(map(mirrored, (str, int, float, bool, bytes)))


class Application:
    def __init__(self, program: Program) -> None:
        self.program = program
        classes = [node for source in program.sources for node in source.classes]
        calls = [call for source in program.sources for call in source.calls]
        self.classes = list(map(class_of, classes))  # first, so that each knows its heirs
        self.components = [component_of(node) for node in classes if roles_of(node)]
        self.agents = [it for it in self.components if it.is_agent]
        self.queries = list(filter(is_query, calls))
        self.deployments = [deployment_in(it) for it in calls if role_of(it) == "deploy"]
        self._deployments: dict[Component, list[Deployment]] = defaultdict(list)
        for deployment in self.deployments:
            for component in deployment.components:
                self._deployments[component].append(deployment)

    def deployments_of(self, component: Component) -> list[Deployment]:
        return self._deployments.get(component, [])

    def is_bean(self, wanted: Type, agent: Component) -> bool | None:
        if wanted.has(FACADE) or wanted.has(EVENTS):
            return True
        deployments = self.deployments_of(agent)
        if any(it.beans_for(wanted) for it in deployments):
            return True
        if deployments and all(it.is_whole for it in deployments):
            return False
        if any(it.cls in self._scoped for it in wanted):
            return True
        # Any other class may be deployed elsewhere, unless the program shows it to be a value.
        scalars = () if deployments else _SCALARS
        return False if all(it.cls in self._values or it.cls in scalars for it in wanted) else None

    @cached_property
    def _scoped(self) -> set[Class]:
        functions = (it for source in self.program.sources for it in source.module.body)
        provided = (provided_by(it) for it in functions if "provides" in roles_of(it))
        classes = [it.cls for found in provided for it in found or ()]
        classes += (it.cls for it in self.components if not it.is_agent)
        return {base for cls in classes for base in cls.lineage}

    @cached_property
    def _values(self) -> set[Class]:
        """Classes of the program that are fired, returned by a phase or read from a reply."""
        types = [annotated(keyword(it, "result_type")) for it in self.queries]
        for agent in self.agents:
            types += agent.event, *(it.gives for it in agent.methods if it.kind)
        return {it.cls for found in types for it in found or () if it.cls.node}

    @cached_property
    def methods_by_name(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for cls in self.classes:
            for method in cls.node.mymethods():
                found[method.name].append(method)
        return found


def fired_by(method: Method) -> Iterator[tuple[Node, Type]]:
    """Each `events.fire(...)` in it, or in a helper that it calls, with the type of its event."""
    functions = [method.node]
    for function in functions:
        for call in own_nodes(function, nodes.Call):
            is_fire = getattr(call.func, "attrname", None) in ("fire", "afire") and call.args
            if is_fire and class_of_value(call.func.expr) is EVENTS:
                if event := type_of(call.args[0]):
                    yield call, event
            elif (helper := callee_of(call)) and helper not in functions:
                functions.append(helper)
