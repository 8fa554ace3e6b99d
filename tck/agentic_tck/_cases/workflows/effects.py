"""The model of what a phase's body does: queries with their history, and nested events."""

from agentic_tck._cases import sizes
from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.deployment import Plan
from agentic_tck._cases.workflows.form import EVENTS, FACADE, Effect, Phase
from agentic_tck._cases.workflows.recording import Raised
from agentic_tck._cases.workflows.sources import Runtime, Sources
from agentic_tck._cases.workflows.world import Resolved, Thing, literal

_SHORT_HISTORY = 5
"""Exchanges. Jakarta sets no size, and a client library may keep only the last ten messages."""


class Effects:
    """Those of one workflow."""

    def __init__(self, runtime: Runtime, plan: Plan, sources: Sources, event: Thing) -> None:
        self._runtime, self._plan, self._sources, self._event = runtime, plan, sources, event
        self._log, self._terms, self._case = runtime.log, runtime.log.terms, runtime.log.world.case
        self._tools: dict[str, Resolved] = {}
        self._history: list[str] = []
        self._has_failed = False

    def tag(self, phase: Phase) -> str:
        reads_event = self._case.reads_event(phase)
        return f"{phase.name} {self._event.label or ''}" if reads_event else phase.name

    def take(self, tools: dict[str, Resolved]) -> None:
        """The unrecorded arguments of the phase that is next."""
        self._tools = {name: tool for name, tool in tools.items() if name != "event"}
        require(tools.get("event", [self._event])[0] is self._event, "it can't take the event")

    def of(self, phase: Phase) -> None:
        for effect in phase.effects:
            if effect.when not in (None, self._event.label or ""):
                continue
            try:
                self._do(phase, effect)
            except Raised as raised:
                caught = "BaseException" if effect.catches_interruptions else "Exception"
                if not (effect.catches and self._log.world.is_a(raised.error.type, caught)):
                    raise
                rule = "EVT-04" if effect.do == "fire" else "EXC-10"
                self._log.because, self._log.instead = rule, {}
                self._log.record("caught", (raised.error, rule))

    def _do(self, phase: Phase, effect: Effect) -> None:
        log = self._log
        if effect.do == "meet":
            log.meetings += self._case.overlap
        elif effect.do == "change":
            log.change(effect)
        elif effect.do in ("keep-facade", "keep-events"):
            self._require_at_hand(effect, FACADE if effect.do == "keep-facade" else EVENTS)
        elif effect.do == "keep-context":
            pass  # it changes nothing, which is the point of SCO-10
        elif effect.do == "fire":
            self._require_at_hand(effect, EVENTS)
            own = self._event.label or "" if self._case.reads_event(phase) else phase.name
            label = effect.label or own
            require(effect.label or label not in log.objects, "two objects of one label")
            self._terms.lean("EVT-04")
            self._runtime.deliver(self._runtime, log.made(effect.event or "", label, "RES-01"))
            if phase.kind != "observer":
                log.record("fired")
            log.because = "EVT-04"
        else:
            self._require_at_hand(effect, FACADE)
            for number in range(1, effect.times + 1):
                self._query(effect, self.tag(phase) + (f" {number}" if effect.times > 1 else ""))

    def _require_at_hand(self, effect: Effect, wanted: str) -> None:
        world = self._log.world
        if effect.via in ("field", "bean"):
            holder = self._plan.agent.name
            if effect.via == "bean":
                bean = self._tools[f"the_{effect.bean}"][0]
                require(bean.label == "", "only a bean that the engine makes has that")
                holder = bean.type
            needs = self._runtime.deployment.needs_of(holder)
            require(any(it.type == wanted for it in needs), f"it was given no {wanted}")
            require(not world.has_trait(holder, "slotted", "frozen"), "it can't hold a field")
        elif effect.via == "runtime":
            require(wanted == FACADE, "no rule says that a phase may call runtime.fire")
        elif wanted == FACADE:
            require(not self._tools["llm"][0].label, "a foreign facade")

    def _query(self, effect: Effect, prompt: str) -> None:
        log, terms, has_model = self._log, self._terms, self._case.has_model
        if effect.via == "parameter":
            log.kept_by = self._runtime
            require(not log.has_other_recipients or not self._case.follows_with("kept-query"), "")
        terms.lean(*["CONV-04"] * (effect.via == "thread"), *["ASY-02"] * self._case.is_async)
        if effect.do != "query" or not has_model:
            is_miscounted = effect.do == "miscounted-query"
            require(has_model or not is_miscounted, "two reasons to raise")
            terms.ours.update(["a runtime may have no model"] * (not has_model))
            self._has_failed = True
            error = "ValueError" if is_miscounted else "LLMException"
            raise Raised(Thing(error, None, "EXC-10"), "")
        if self._has_failed:
            terms.needs("CONV-08")
        self._history.append(prompt)
        terms.ours.update(["a long history is kept whole"] * (len(self._history) > _SHORT_HISTORY))
        require("." not in prompt and len(self._history) <= sizes.STEPS, "too many exchanges")
        terms.lean(*["CONV-03"] * self._case.overlap)
        log.exchanges += 1
        of_a_first = "CONV-02" if log.exchanges > 1 else "RES-05"  # no history can exist yet
        log.because = "CONV-01" if len(self._history) > 1 else of_a_first
        log.record("reply", (literal(", ".join(self._history)), log.because))
