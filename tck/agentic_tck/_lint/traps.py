"""The traps for agent authors that the source shows."""

from collections.abc import Iterator

from astroid import nodes

from _agentic_flow import DROPPED_PHASE
from agentic_tck._lint.agents import Component, Method
from agentic_tck._lint.application import Application, fired_by
from agentic_tck._lint.classes import EXCEPTION, Class, is_subclass, mirrored, of_binding
from agentic_tck._lint.control import own_nodes
from agentic_tck._lint.deployments import Bean, Deployment
from agentic_tck._lint.failures import taken_by
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.names import definitions
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import is_self

_TRANSACTIONS = ("Connection", "Cursor", "Session", "AsyncSession", "AsyncConnection")


def traps_in(component: Component, application: Application) -> Iterator[Finding]:
    for override in component.dropping:
        yield finding(override, *DROPPED_PHASE)
    if component.is_agent:
        yield from _dead_handlers(component)
        yield from _shared_values(component)


def _dead_handlers(agent: Component) -> Iterator[Finding]:
    for handler in agent.having("handle_exception"):
        for cls in (it.cls for it in taken_by(handler)):
            is_interrupt = is_subclass(cls, EXCEPTION) is False and not issubclass(EXCEPTION, cls)
            is_interrupt &= issubclass(cls, mirrored(BaseException))
            if is_interrupt or cls is of_binding("LimitExceeded"):
                problem = f"a {cls} goes to no handler, so `{handler.name}` never sees one"
                remedy = "Clean up in a pre_destroy or a provider"
                yield finding(handler.node, "dead-handler", problem, "EXC-11", remedy)


def _shared_values(agent: Component) -> Iterator[Finding]:
    """One phase keeps a value of its workflow on the shared instance, and another reads it."""
    phases = [it for it in agent.methods if it.kind and agent.is_shared]
    for method in phases:
        others = (it.node for it in phases if it is not method)
        read = {a.attrname for it in others for a in own_nodes(it, nodes.Attribute) if _on_self(a)}
        for store in filter(_on_self, own_nodes(method.node, nodes.AssignAttr)):
            statement = store.statement()
            if store.attrname in read and _keeps_a_value(statement, method):
                problem = f"self.{store.attrname} is shared by all workflows that run at once"
                remedy = "Return the value instead, or make the agent workflow-scoped"
                yield finding(statement, "shared-state", problem, "SCO-02", remedy)


def _on_self(attribute: Node) -> bool:
    owner = attribute.expr
    return isinstance(owner, nodes.Name) and any(map(is_self, definitions(owner)))


def _keeps_a_value(statement: Node, method: Method) -> bool:
    """Not a count, nor what is set under a lock or only the first time."""
    if not isinstance(statement, nodes.Assign | nodes.AnnAssign) or statement.value is None:
        return False
    for outer in statement.node_ancestors():
        is_lazy = isinstance(outer, nodes.If) and "self." in outer.test.as_string()
        if is_lazy or isinstance(outer, nodes.With):
            return False
    stored = {it.attrname for it in statement.nodes_of_class(nodes.AssignAttr)}
    read = filter(_on_self, statement.value.nodes_of_class(nodes.Attribute))
    if stored & {it.attrname for it in read}:
        return False
    names = (it for name in statement.value.nodes_of_class(nodes.Name) for it in definitions(name))
    return any(it.frame() is method.node and not is_self(it) for it in names)


def traps_of(deployment: Deployment) -> Iterator[Finding]:
    yield from _losing_fakes(deployment)
    yield from _nested_transactions(deployment)


def _losing_fakes(deployment: Deployment) -> Iterator[Finding]:
    parameters = [
        parameter
        for it in deployment.components
        for parameter in (*it.constructor, *(p for method in it.methods for p in method.parameters))
    ]
    asked = {member.cls for it in parameters for member in it.wanted or ()}
    classes = {cls: bean for bean in deployment.beans if (cls := bean.type.only) and cls.node}
    for cls, bean in classes.items():
        winners = [it for it in cls.lineage[1:] if it in classes and it in asked]
        is_exact = all(_is_exact(classes[it]) for it in winners)
        if winners and is_exact and cls not in asked and not _is_provider(bean):
            problem = f"this {cls} is never used, since a {winners[0]} itself is deployed too"
            remedy = "Deploy it in place of the other"
            yield finding(bean.argument, "unused-bean", problem, "RES-11", remedy)


def _is_provider(bean: Bean) -> bool:
    return isinstance(bean.maker, nodes.FunctionDef)


def _is_exact(bean: Bean) -> bool:
    """A variable may hold a subclass, and a provider's bean may have a name."""
    return isinstance(bean.maker, nodes.ClassDef) or isinstance(bean.argument, nodes.Call)


def _nested_transactions(deployment: Deployment) -> Iterator[Finding]:
    opened = {
        bean.type.only
        for bean in deployment.beans
        if _is_provider(bean) and bean.is_workflow_scoped and str(bean.type) in _TRANSACTIONS
    }
    agents = [it for it in deployment.components if it.phases and opened]

    def held_by(agent: Component, methods: list[Method]) -> set[Class | None]:
        parameters = (*agent.constructor, *(p for it in methods for p in it.parameters))
        return {it.wanted.only for it in parameters if it.wanted} & opened

    for outer in agents:
        for place, method in enumerate(phases := outer.phases or []):
            for call, event in fired_by(method):
                inner = (it for it in agents if it.event and event.may_be(it.event))
                held = held_by(outer, phases[: place + 1])
                if other := next((it for it in inner if held & held_by(it, it.methods)), None):
                    problem = f"{other.cls} opens a second transaction while this one is still open"
                    remedy = "Fire from a workflow that holds no transaction"
                    yield finding(call, "nested-transaction", problem, "EVT-04", remedy)
