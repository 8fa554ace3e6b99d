"""Understand, then plan, execute, observe and reflect. Each agent's last act is to fire the next.

A workflow ends only after all that it fires, and is rolled back if any of that fails. So none of
these agents writes: commands.py does.
"""

from dataclasses import replace

from agentic_ref import Events, LargeLanguageModel, action, agent, decision, outcome, trigger

from . import rules
from .calls import Check, Health
from .endings import Halt
from .events import Command, Executed, Intent, Observed, Plan, Planned, Request, Round
from .memory import Memory, Recollection, Status
from .tools import CheckTool

PROMPT = """Say what this request to an operations team asks for.
The goal is "repair" for a service in trouble, "scale" for a number of replicas, else "other".
Services: {}
Request: {}"""


@agent(name="understand")
class Interpreter:
    @trigger
    def read(self, request: Request, llm: LargeLanguageModel, allowed: rules.AllowList) -> Intent:
        return llm.query(PROMPT, [*allowed.by_service], request.text, result_type=Intent, reask=1)

    @action
    def check(self, intent: Intent, allowed: rules.AllowList) -> None:
        if intent.goal == "other" or (intent.goal == "scale" and intent.replicas is None):
            raise Halt("UNCLEAR", "ask to repair a service, or to scale it to a number of replicas")
        if intent.service not in allowed.by_service:
            raise Halt("UNCLEAR", f"name one of these services: {', '.join(allowed.by_service)}")

    @outcome
    def begin(self, request: Request, intent: Intent, events: Events) -> None:
        events.fire(Round(request.id, intent))


class Allowed: ...


class Refused: ...


@agent(name="plan")
class Planner:
    @trigger
    def recall(self, round: Round, memory: Memory) -> Recollection:
        return memory.recall(round.intent.service)

    @action
    def propose(self, round: Round, last: Recollection) -> Plan:
        return rules.plan_for(round.intent, last)

    @decision
    def guard(self, plan: Plan, allowed: rules.AllowList) -> Allowed | Refused:
        return Allowed() if all(map(allowed.allows, plan.calls)) else Refused()

    @action(when=Refused)
    def fall_back(self, round: Round) -> Plan:
        return rules.fallback_for(round.intent)  # later phases get the latest Plan

    @outcome
    def submit(self, round: Round, plan: Plan, last: Recollection, events: Events) -> None:
        if plan in round.in_vain:
            raise Halt("REPEATED", "this plan has already run, and did not help")
        events.fire(Planned(round, plan, last.version))


@agent(name="execute")
class Executor:
    @trigger
    def issue(self, planned: Planned, events: Events, memory: Memory) -> Executed:
        request_id = planned.round.request_id
        # Each command moves the memory on by one version.
        for version, call in enumerate(planned.plan.calls, planned.memory_version):
            events.fire(Command(request_id, call, version))
            change = memory.changes(request_id)[-1]  # committed, so it is safe to raise now
            if change.status in (Status.CIRCUIT_OPEN, Status.COMPENSATION_FAILED):
                raise Halt(change.status.name, change.detail)
            if change.status is not Status.DONE:
                return Executed(planned.round, planned.plan, completed=False)
        return Executed(planned.round, planned.plan, completed=True)

    @outcome
    def report(self, executed: Executed, events: Events) -> None:
        events.fire(executed)


@agent(name="observe")
class Observer:
    @trigger
    def measure(self, executed: Executed, check: CheckTool) -> Health:
        return check(Check(service=executed.round.intent.service))

    @outcome
    def report(self, executed: Executed, health: Health, events: Events) -> None:
        events.fire(Observed(executed, health))


class Met: ...


class HandedOver: ...


@agent(name="reflect")
class Reflector:
    @trigger
    def review(self, observed: Observed) -> Executed:
        return observed.executed

    @decision
    def judge(self, observed: Observed, executed: Executed) -> Met | HandedOver | Round:
        round = executed.round
        if not executed.completed:
            return round  # a failed plan may be tried again, until its breaker opens
        if executed.plan.is_fallback:
            return HandedOver()
        if rules.is_met(round.intent, observed.health):
            return Met()
        return replace(round, in_vain=(*round.in_vain, executed.plan))

    @action(when=HandedOver)
    def hand_over(self) -> None:
        raise Halt("HANDED_OVER", "the guard refused the plan, so a person was paged")

    @action(when=Round)
    def again(self, round: Round, events: Events) -> None:
        events.fire(round)
