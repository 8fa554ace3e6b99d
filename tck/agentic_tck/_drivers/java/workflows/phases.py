"""The phases of an agent as Java methods."""

from agentic_tck._cases.workflows.form import Agent, Effect, Ending, Kind, Phase
from agentic_tck._drivers.java.workflows.constraints import Constraints
from agentic_tck._drivers.java.workflows.limits import refuse_if
from agentic_tck._drivers.java.workflows.signatures import (
    PRIMITIVE,
    VOID,
    Signature,
    Signatures,
    bean_variable,
    reachable_endings,
    variable_at,
)
from agentic_tck._drivers.java.workflows.types import Types
from agentic_tck._drivers.java.workflows.words import block, constant, identifier, quoted

LOOKED_UP = "runtime.select(LargeLanguageModel.class).get()"


class PhaseWriter:
    def __init__(self, types: Types, constraints: Constraints, handler: str) -> None:
        self._types, self._case, self._constraints = types, types.case, constraints
        self._handler, self._signatures = handler, Signatures(types).by_name
        self.kept_errors: dict[tuple[str, str], str] = {}
        """By phase and type, the variables of the exceptions that have been raised so far."""

    def of(self, phase: Phase, agent: Agent) -> list[str]:
        signature = self._signatures[phase.name]
        if signature.is_stub:
            nothing = {VOID: [], PRIMITIVE: ["return false;"]}.get(signature.returns)
            body = [f"note(this, {quoted(phase.name)});"]
            body += ["return null;"] if nothing is None else nothing
        else:
            body = self._body(phase, agent.first_of(phase) is not None, signature)
        parameters = [
            f"{self._constraints.on(it.constraints, it.type)}{self._types.of(it.type)} {name}"
            for name, it in signature.parameters.items()
        ]
        observes = phase.kind == "observer" or (phase.kind == "trigger" and phase.marks_event)
        if observes and parameters and not phase.lacks_first:
            parameters[0] = f"@Observes {parameters[0]}"
        annotations = "".join(f"@{it} " for it in self._annotations(phase))
        # A phase may be named like a keyword, or like a method of `Object`.
        heading = f"{signature.access} {signature.returns} do_{identifier(phase.method_name)}"
        throws = " throws Exception" * signature.throws
        return block(f"{annotations}{heading}({', '.join(parameters)}){throws}", body)

    def _annotations(self, phase: Phase) -> list[str]:
        def named(kind: Kind | None) -> list[str]:
            is_marked = kind not in (None, "plain", "observer")
            return [self._handler if kind == "handler" else str(kind).title()] * is_marked

        order = "" if phase.order is None else f"(order = {constant(phase.order)})"
        own = [it + order for it in named(phase.kind)]
        ranks = [] if phase.priority is None else [f"Priority({constant(phase.priority)})"]
        noted = quoted("" if self._case.overlap else phase.name)
        above, below = (
            [
                f"Intercepted{at}({noted})"
                for at, it in enumerate(phase.interceptors)
                if it.is_above == is_above
            ]
            for is_above in (True, False)
        )
        marks = [*own, *ranks] if phase.priority_is_below else [*ranks, *own]
        return [*named(phase.also), *above, *marks, *below]

    def _body(self, phase: Phase, has_first: bool, signature: Signature) -> list[str]:
        noted = [*signature.parameters][:has_first]
        noted += map(variable_at, range(len(phase.parameters)))
        # A malformed phase may lack the event that its body reads. It is refused, and never runs.
        lacks_event = self._case.reads_event(phase) and "event" not in signature.parameters
        body = ["Object event = null;"] * lacks_event
        body.append(self._note(phase.name, *noted, *["this"] * phase.records_self))
        for effect in phase.effects:
            body += _only(effect.when, self._effect(effect, phase))
        for ending in reachable_endings(phase):
            body += _only(ending.when, [self._ending(ending, phase, signature)])
        return body[:-1] if body[-1] == "return;" else body

    def _effect(self, effect: Effect, phase: Phase) -> list[str]:
        if effect.do == "meet":
            return ["meet();"] * self._case.overlap
        if effect.do == "change":
            assert effect.label and effect.slot
            return [self._types.assignment(effect.label, effect.slot)]
        lines = self._firing(effect, phase) if effect.do == "fire" else self._query(effect, phase)
        if effect.times > 1:
            lines = block(f"for (int number = 1; number <= {effect.times}; number++)", lines)
        if not effect.catches:
            return lines
        caught = "Throwable" if effect.catches_interruptions else "Exception"
        noting = [self._note("caught", "failure")]
        return [*block("try", lines), *block(f"catch ({caught} failure)", noting)]

    def _firing(self, effect: Effect, phase: Phase) -> list[str]:
        own = "label(event)" if self._case.reads_event(phase) else quoted(phase.name)
        sender = "sender" if effect.via == "parameter" else _held("events", effect)
        sending = f"send({sender}, {self._types.one(effect.event or '', effect.label, own)});"
        return [sending, *[self._note("fired")] * (phase.kind != "observer")]

    def _query(self, effect: Effect, phase: Phase) -> list[str]:
        facade = LOOKED_UP if effect.via == "runtime" else _held("llm", effect)
        prompt = '"Fail"' if effect.do == "failed-query" else self._tag(phase)
        prompt += ' + " " + number' * (effect.times > 1 and effect.do == "query")
        reply = f"Echo.ask({facade}, {prompt})"
        if effect.do == "miscounted-query":
            reply = f'{facade}.query("{{}} and {{}}", 1)'
        if effect.via == "thread":
            refuse_if(effect.times > 1, "a lambda can't take the number of its turn")
            reply = f"onAThread(() -> {reply})"
        keeps = effect.via == "parameter" and self._case.follows_with("kept-query")
        return [*["kept = llm;"] * keeps, self._note("reply", reply)]

    def _ending(self, ending: Ending, phase: Phase, signature: Signature) -> str:
        types = self._types
        if ending.raises:
            if ending.label or ending.is_fresh:
                error = types.one(ending.raises, ending.label, quoted(phase.name))
            else:
                unused = f"error{len(self.kept_errors)}"
                error = self.kept_errors.setdefault((phase.name, ending.raises), unused)
            if ending.cause:
                error = f"causedBy({error}, {types.made(ending.cause, quoted('cause'))})"
            return f"throw {error};"
        if ending.reraises:
            caught = signature.parameters["error"].type
            refuse_if(not types.world.is_a(caught, "Exception"), "it throws what is no exception")
            return "throw error;"
        if signature.returns == VOID:
            return "return;"
        value = constant(ending.literal)
        if ending.returns_event and "event" in signature.parameters:
            value = "event"
        elif ending.new or ending.label:
            value = types.one(ending.new or "", ending.label, self._tag(phase))
        if ending.success is not None:
            value = f"new Result({constant(ending.success)}, {value})"
        return f"return {value};"

    def _note(self, name: str, *values: str) -> str:
        call = "noteFor(event, " if self._case.overlap else "note("
        return f"{call}{', '.join(['this', quoted(name), *values])});"

    def _tag(self, phase: Phase) -> str:
        if self._case.reads_event(phase):
            return f"{quoted(f'{phase.name} ')} + label(event)"
        return quoted(phase.name)


def _held(tool: str, effect: Effect) -> str:
    if effect.via == "bean":
        return f"{bean_variable(effect.bean or '')}.{tool}()"
    return f"this.{tool}" if effect.via == "field" else tool


def _only(when: str | None, lines: list[str]) -> list[str]:
    if when is None or not lines:
        return lines
    return block(f"if (label(event).equals({quoted(when)}))", lines)
