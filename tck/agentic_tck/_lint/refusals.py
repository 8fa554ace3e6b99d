"""What `deploy` would refuse (DEP), where the source shows it."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from astroid import nodes

from agentic_tck._lint.agents import STEPS, Component, Method, Parameter
from agentic_tck._lint.application import Application
from agentic_tck._lint.classes import EVENTS, FACADE, NONE, is_subclass, mirrored
from agentic_tck._lint.deployments import Deployment
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.names import (
    PHASES,
    decorators_of,
    definitions,
    may_be_starred,
    meaning,
    outside_name,
    roles_of,
)
from agentic_tck._lint.sources import Node, expression_in
from agentic_tck._lint.typing_of import annotated

_NEVER = ("NoReturn", "Never")
_A_BEAN = "Deploy one as a bean, or make the parameter optional"


def _refused(node: Node, problem: str, rule: str, remedy: str) -> Finding:
    return finding(node, "refused", problem, rule, remedy)


def refusals_of(component: Component, application: Application) -> Iterator[Finding]:
    if {"workflow_scoped", "application_scoped"} <= set(roles_of(component.node)):
        yield _refused(component.node, "it has both scopes", "DEP-08", "Remove one")
    for method in component.methods:
        yield from _of_method(method)
    for parameter in component.constructor:
        yield from _of_annotation(parameter, "DEP-09")
    for method in component.having("observes"):
        if not component.is_shared:
            problem = f"`{method.name}` observes on a workflow-scoped class, so it is never called"
            remedy = "Make the class @application_scoped"
            yield finding(method.node, "dead-observer", problem, "DEP-12", remedy)
    if component.is_agent:
        yield from _of_agent(component)
        yield from _of_handlers(component)
        for trigger in component.having("trigger"):
            yield from _of_trigger(trigger, component, application)


def _of_agent(agent: Component) -> Iterator[Finding]:
    triggers, steps = agent.having("trigger"), agent.having(*STEPS)
    if len(triggers) > 1 or (agent.is_whole and not triggers):
        node = triggers[1].node if triggers else agent.node
        problem = f"{agent.cls} has {'more than one' if triggers else 'no'} trigger"
        yield _refused(node, problem, "DEP-01", "Put @trigger on exactly one method")
    for method in agent.having("outcome")[1:]:
        problem = f"{agent.cls} has more than one outcome"
        yield _refused(method.node, problem, "DEP-02", "Keep @outcome on one of them")
    unordered = [it for it in steps if it.order is None and not _has_starred_options(it)]
    if unordered and any(it.order is not None for it in steps):
        problem = f"some steps have an order, but not `{unordered[0].name}`"
        remedy = "Give `order` or @priority to every step, or to none"
        yield _refused(unordered[0].node, problem, "DEP-04", remedy)


def _has_starred_options(method: Method) -> bool:
    keywords = (k for it in decorators_of(method.node) for k in getattr(it, "keywords", ()))
    return any(it.arg is None for it in keywords)


def _of_method(method: Method) -> Iterator[Finding]:
    node, name, declared = method.node, method.name, annotated(method.node.returns)
    if len(kinds := [f"@{it}" for it in method.roles if it in PHASES]) > 1:
        problem = f"`{name}` has {' and '.join(kinds)}"
        yield _refused(node, problem, "DEP-03", "Give each phase a method of its own")
    if {"builtins.staticmethod", "builtins.classmethod"} & set(
        map(outside_name, decorators_of(node))
    ):
        yield _refused(node, f"`{name}` takes no `self`", "DEP-11", "Make it an ordinary method")
        return
    if "priority" in method.roles and method.kind not in STEPS:
        yield _refused(node, "@priority orders only steps", "FLOW-05", "Remove it, or add @action")
    is_unused = declared and any(str(it) not in _NEVER for it in declared.without(NONE))
    if method.kind in ("outcome", "handle_exception") and is_unused:
        problem = f"nothing would use what `{name}` returns"
        yield _refused(node, problem, "DEP-06", "Annotate it `-> None`")
    if method.kind == "decision" and declared and not declared.without(NONE):
        problem = f"`{name}` returns None, which always stops the workflow"
        yield _refused(node, problem, "DEP-14", "Return a bool, or make it an @action")
    if "observes" in method.roles and len(method.parameters) != 1:
        problem = f"the observer `{name}` must take the event, and nothing else"
        yield _refused(node, problem, "EVT-05", "Ask for all else in the constructor")
    is_callback = {"post_construct", "pre_destroy"} & set(method.roles)
    for parameter in method.parameters:
        if is_callback and not parameter.has_default:
            problem = f"`{name}` is called with no arguments"
            yield _refused(parameter.node, problem, "SCO-07", "Ask for it in the constructor")
        else:
            yield from _of_annotation(parameter, "DEP-11")


def _of_annotation(parameter: Parameter, rule: str) -> Iterator[Finding]:
    annotation, name = parameter.annotation, parameter.node.name
    if annotation is None and not parameter.has_default:
        yield _refused(parameter.node, f"`{name}` has no annotation", rule, "Annotate it")
    if isinstance(annotation, nodes.Const) and isinstance(annotation.value, str):
        annotation = expression_in(annotation.value, annotation)
    for part in annotation.nodes_of_class(nodes.Name) if annotation else ():
        found = definitions(part)
        is_undefined = not (found or meaning(part) or may_be_starred(part.root()))
        if is_undefined or (found and all(map(_is_only_for_type_checkers, found))):
            problem = (
                f"the annotation of `{name}` names {part.name}, which is undefined at run time"
            )
            remedy = "Define or import it at the top level of the module"
            yield _refused(parameter.node, problem, rule, remedy)


def _is_only_for_type_checkers(definition: Node) -> bool:
    statement = definition.statement()
    branch = statement.parent
    is_guarded = isinstance(branch, nodes.If) and statement in branch.body
    return is_guarded and outside_name(branch.test) == "typing.TYPE_CHECKING"


def _of_trigger(trigger: Method, agent: Component, application: Application) -> Iterator[Finding]:
    event = agent.event
    if not trigger.parameters or (event and (event.has(FACADE) or event.has(EVENTS))):
        remedy = "Take the event, annotated with its class, as the first parameter"
        yield _refused(trigger.node, f"`{trigger.name}` has no event parameter", "DEP-05", remedy)
    for it in trigger.parameters[1:]:
        if it.wanted and not it.is_optional and application.is_bean(it.wanted, agent) is False:
            problem = f"a {it.wanted} could only be a second event"
            yield _refused(it.node, problem, "DEP-05", _A_BEAN)


def _of_handlers(agent: Component) -> Iterator[Finding]:
    handled: dict[object, Method] = {}
    for method in agent.having("handle_exception"):
        taken = method.parameters[0].type or () if method.parameters else None
        if taken is None or any(
            is_subclass(it.cls, mirrored(BaseException)) is False for it in taken
        ):
            remedy = "Take an exception class, or a union of them, as the first parameter"
            yield _refused(method.node, f"`{method.name}` takes no exception", "DEP-07", remedy)
        for member in (it for it in taken or () if it.cls.is_known):
            if handled.setdefault(member, method) is not method:
                problem = f"`{handled[member].name}` handles {member} already"
                yield _refused(method.node, problem, "DEP-14", "Merge the two handlers")


def refusals_in(deployment: Deployment) -> Iterator[Finding]:
    needs: TopologicalSorter[Node] = TopologicalSorter()
    for component, argument in deployment.components.items():
        is_plain = len(roles_of(component.node)) == len(decorators_of(component.node))
        if is_plain and not component.is_agent and any(it.kind for it in component.methods):
            problem = f"{component.cls} has phases but is no agent"
            yield _refused(argument, problem, "DEP-15", "Put @agent on that class itself")
        for it in component.constructor:
            if not it.wanted or it.wanted.has(FACADE) or it.wanted.has(EVENTS):
                continue
            beans = deployment.beans_for(it.wanted)
            if not (it.is_optional or deployment.may_supply(it.wanted)):
                problem = f"{component.cls} needs a {it.wanted}, and none is deployed here"
                yield _refused(argument, problem, "DEP-09", _A_BEAN)
            if len(beans) != 1 or not beans[0].type.may_be(it.wanted) or not deployment.is_whole:
                continue
            needs.add(component.node, *filter(None, [beans[0].maker]))
            if component.is_shared and beans[0].is_workflow_scoped:
                problem = f"{component.cls} is application-scoped, and would keep one {it.wanted}"
                remedy = "Ask for it in a phase, or make it @application_scoped"
                yield _refused(it.node, problem, "DEP-13", remedy)
    try:
        needs.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        problem = f"the constructors form a cycle, {' -> '.join(it.name for it in cycle)}"
        yield _refused(cycle[0], problem, "DEP-09", "Move one of these needs to a phase")
