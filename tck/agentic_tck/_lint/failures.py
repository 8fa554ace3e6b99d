"""What goes wrong when a handler returns, and so lets the workflow go on (EXC-03)."""

from collections.abc import Iterator

from astroid import nodes

from agentic_tck._lint.agents import Component, Method
from agentic_tck._lint.application import Application
from agentic_tck._lint.classes import EXCEPTION, Class, of_binding
from agentic_tck._lint.control import may_return, own_nodes
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.flow import produces, sole_sources
from agentic_tck._lint.names import ERRORS, outside_name
from agentic_tck._lint.raising import UNSEEN, Raising
from agentic_tck._lint.typing_of import Type

_RAISE = "Raise from the handler, or catch the error in the decision and stop"


def recovery_findings(agent: Component, application: Application) -> list[Finding]:
    """One for each handler or parameter: the last, since an action that runs is the worse news."""
    found = _after_recovery(agent, application)
    return list({(it.path, it.line, it.column): it for it in found}.values())


def _after_recovery(agent: Component, application: Application) -> Iterator[Finding]:
    phases, handlers = agent.phases or [], agent.having("handle_exception")
    table = handler_table(agent)
    if not any(map(lets_go_on, handlers)):
        return
    raising = Raising(application)
    raised = {it: raising.escaping(it.node) for it in phases}
    if not any(it in table for it in of_binding("ResolutionException").lineage):
        yield from _missing_afterwards(agent, table, raised, application)
    for handler in filter(lets_go_on, handlers):
        for place, decision in enumerate(phases):
            if decision.kind != "decision" or not _reaches(decision, handler, table, raised):
                continue
            if action := _unguarded(agent, place, handler, application):
                problem = (
                    f"if `{decision.name}` fails, `{handler.name}` returns and `{action.name}` "
                    "still runs"
                )
                yield finding(handler.node, "open-gate", problem, "EXC-03", _RAISE)
                break


def _missing_afterwards(
    agent: Component,
    table: dict[Class, Method],
    raised: dict[Method, set[Class]],
    application: Application,
) -> Iterator[Finding]:
    """A failed phase adds nothing to the state, so a phase that needs its result fails too."""
    for _, parameter, wanted, source in sole_sources(agent, application):
        takers = {handler_for(failure, table) for failure in raised[source]}
        for handler in (it for it in agent.methods if it in takers and lets_go_on(it)):
            problem = (
                f"if `{source.name}` fails, `{handler.name}` returns and later phases lack "
                f"its {wanted}"
            )
            if source.kind == "decision":
                yield finding(handler.node, "open-gate", problem, "EXC-03", _RAISE)
            else:
                remedy = "Make the parameter optional, or raise from the handler"
                yield finding(parameter.node, "not-always-produced", problem, "EXC-03", remedy)


def handler_table(agent: Component) -> dict[Class, Method]:
    handlers = agent.having("handle_exception")
    return {it.cls: handler for handler in handlers for it in taken_by(handler)}


def handler_for(failure: Class, table: dict[Class, Method]) -> Method | None:
    return next((table[it] for it in failure.lineage if it in table), None)  # EXC-02


def taken_by(handler: Method) -> Type:
    return next((it.type for it in handler.parameters[:1] if it.type), Type())


def lets_go_on(handler: Method) -> bool:
    """One that raises under a condition on more than its error may know where that came from."""
    own = {it.node.name for it in handler.parameters[:1]}
    raises = any(own_nodes(handler.node, nodes.Raise))
    for statement in own_nodes(handler.node, nodes.If) if raises else ():
        names = (it for it in statement.test.nodes_of_class(nodes.Name) if not outside_name(it))
        if any(it.name not in own and not it.name[0].isupper() for it in names):
            return False
        if "isinstance" in statement.test.as_string():
            return False
    return may_return(handler.node)


def _reaches(
    decision: Method, handler: Method, table: dict[Class, Method], raised: dict[Method, set[Class]]
) -> bool:
    for failure in {*raised[decision], UNSEEN}:  # any code may fail in some way
        if handler_for(failure, table) is handler:
            return True
    elsewhere = {it for method, found in raised.items() if method is not decision for it in found}
    for cls in (it.cls for it in taken_by(handler) if UNSEEN in raised[decision]):
        # Unseen code may raise it, unless the handler seems to be there for another phase.
        is_general = cls.node is None and cls.is_known and EXCEPTION in cls.lineage
        is_for_another = any(issubclass(it, cls) for it in elsewhere)
        if not (is_for_another or str(cls) in ERRORS) and (is_general or UNSEEN not in elsewhere):
            return EXCEPTION in cls.lineage or not cls.is_known
    return False


def _unguarded(
    agent: Component, place: int, handler: Method, application: Application
) -> Method | None:
    """The first action that runs whether or not the decision at `place` has answered."""
    phases = agent.phases or []
    missing, flags = [phases[place]], _stored_by(phases[place]) | _stored_by(handler)
    for at, step in enumerate(phases[place + 1 :], place + 1):
        wants = [it for it in (step.when, *(it.wanted for it in step.parameters)) if it]
        depends = any(
            not (agent.event and agent.event.may_be(wanted))
            and not application.is_bean(wanted, agent)
            and any(produces(it, wanted) is not False for it in missing)
            and not any(produces(it, wanted) for it in phases[:at] if it not in missing)
            for wanted in wants
        )
        notices = flags & {it.attrname for it in own_nodes(step.node, nodes.Attribute)}
        if step.kind == "decision" and (depends or notices):
            return None
        if step.kind == "action" and not (depends or notices):
            return step
        missing += [step] * bool(depends or notices)
    return None


def _stored_by(method: Method) -> set[str]:
    return {it.attrname for it in own_nodes(method.node, nodes.AssignAttr)}
