"""The plain rules that decide. None of them sees the model or a tool."""

from collections.abc import Mapping
from dataclasses import dataclass

from .calls import Call, Health, Page, Restart, RollBack, Scale
from .events import Intent, Plan
from .memory import Recollection, Status


@dataclass(frozen=True)
class AllowList:
    by_service: Mapping[str, set[type[Call]]]

    def allows(self, call: Call) -> bool:
        return type(call) in self.by_service.get(call.service, ())


ALLOWED = AllowList(
    {
        "web": {Restart, RollBack, Scale},
        "checkout": {Restart, RollBack, Scale},
        "mail": {Restart, RollBack},
        "search": {Restart, Scale},
        "ledger": set(),
    }
)


def plan_for(intent: Intent, last: Recollection) -> Plan:
    service = intent.service
    if intent.goal == "scale" and intent.replicas:
        return Plan((Scale(service=service, replicas=intent.replicas),))
    if (last.tool, last.status) == (Restart.__name__, Status.DONE):  # and it did not last
        return Plan((RollBack(service=service), Restart(service=service)))
    return Plan((Restart(service=service),))


def fallback_for(intent: Intent) -> Plan:
    return Plan((Page(service=intent.service),), is_fallback=True)


def is_met(intent: Intent, health: Health) -> bool:
    return health.replicas == intent.replicas if intent.goal == "scale" else health.healthy
