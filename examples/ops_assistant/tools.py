"""The tools: beans with pydantic input and output. A fake is an instance of a subclass."""

from dataclasses import dataclass

from agentic_ref import application_scoped

from .calls import Check, Health, Page, Receipt, Restart, Resume, RollBack, Scale
from .fleet import Fleet


@dataclass
class FleetTool:
    fleet: Fleet


@application_scoped
class RestartTool(FleetTool):
    def __call__(self, call: Restart) -> Receipt:
        with self.fleet.drained(call.service) as service:
            service.hung = False
        return Receipt(summary="restarted")


@application_scoped
class RollBackTool(FleetTool):
    def __call__(self, call: RollBack) -> Receipt:
        with self.fleet.drained(call.service) as service:
            service.release -= 1
        return Receipt(summary=f"now on release {service.release}")


@application_scoped
class ScaleTool(FleetTool):
    def __call__(self, call: Scale) -> Receipt:
        with self.fleet.drained(call.service) as service:
            service.replicas = call.replicas
        return Receipt(summary=f"now at {call.replicas} replicas")


@application_scoped
class ResumeTool(FleetTool):
    def __call__(self, call: Resume) -> Receipt:
        self.fleet.services[call.service].in_rotation = True
        return Receipt(summary="back in rotation")


@application_scoped
class PageTool(FleetTool):
    def __call__(self, call: Page) -> Receipt:
        self.fleet.pages.append(call.service)
        return Receipt(summary="paged whoever is on call")


@application_scoped
class CheckTool(FleetTool):
    def __call__(self, call: Check) -> Health:
        service = self.fleet.services[call.service]
        return Health(healthy=service.healthy, replicas=service.replicas)


TOOLS = (RestartTool, RollBackTool, ScaleTool, ResumeTool, PageTool, CheckTool)
