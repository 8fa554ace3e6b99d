"""A case as a whole Java program that notes its trace."""

from collections.abc import Iterator

from agentic_tck._cases.workflows.form import Effect, Event, WorkflowCase
from agentic_tck._drivers.java.engine import MODEL, JavaEngine
from agentic_tck._drivers.java.workflows import helpers
from agentic_tck._drivers.java.workflows.classes import ClassWriter
from agentic_tck._drivers.java.workflows.constraints import Constraints
from agentic_tck._drivers.java.workflows.limits import stateable_world
from agentic_tck._drivers.java.workflows.phases import LOOKED_UP, PhaseWriter
from agentic_tck._drivers.java.workflows.types import Types
from agentic_tck._drivers.java.workflows.words import QUALIFIED, block, constant, quoted, words_in

_LONGEST_METHOD = 30_000
"""In characters, none of which makes two bytes of the 65,535 that the JVM allows a method."""


def render(case: WorkflowCase, handler: str = "HandleException") -> str:
    """What the runner compiles. Raises `Unstateable`."""
    body = [*["useModel(Echo::answer);"] * case.has_model, "return observationOf(Case::script);"]
    running = block("public static JsonObject run() throws Exception", body)
    heading = ["package sample;", "import static agentic.tck.Workflows.*;"]
    return _file(heading, [*_Writer(case, handler).members(), *running], {})


def source_of(case: WorkflowCase, handler: str, engine: JavaEngine) -> str:
    """The whole program, to save as `Case.java` and run with the engine's class path."""
    members = [*_Writer(case, handler).members(), *_booting(engine), *_main(case, engine)]
    own = {"Proxied": helpers.PROXIED, **helpers.PRINTING}
    return _file([], members, own)


def _file(heading: list[str], members: list[str], own: dict[str, str]) -> str:
    words = words_in("\n".join(members))
    for name, text in (helpers.HELPERS | own).items():
        if name in words:
            members = [*members, *text.splitlines()]
            words |= words_in(text)
    used = sorted(QUALIFIED[it] for it in words & QUALIFIED.keys())
    imports = [f"import {it};" for it in used if it.rpartition(".")[0] != "java.lang"]
    return "\n".join([*heading, *imports, "", *block("public class Case", members), ""])


def _booting(engine: JavaEngine) -> list[str]:
    def named(name: str) -> str:
        return f"Class.forName({quoted(name)})"

    calls = [f".addExtensions({named(it)}.asSubclass(Extension.class))" for it in engine.extensions]
    calls += (f".addBeanClasses({named(it)})" for it in engine.beans)
    body = [
        "return SeContainerInitializer.newInstance().disableDiscovery()",
        *(f"    {it}" for it in (*calls, ".addBeanClasses(classes).initialize();")),
    ]
    return block("static SeContainer boot(Class<?>... classes) throws Exception", body)


def _main(case: WorkflowCase, engine: JavaEngine) -> list[str]:
    def filled(value: str) -> str:
        return quoted(value) + f".replace({quoted(MODEL)}, url)" * (MODEL in value)

    settings = engine.settings.items()
    body = [f"System.setProperty({quoted(name)}, {filled(value)});" for name, value in settings]
    if any(MODEL in it for it in engine.settings.values()):
        server = [helpers.MODEL_SERVER, *[helpers.ECHO_SERVER] * case.has_model, "model.start();"]
        body = [*"\n".join(server).splitlines(), *body]
        body.append("try { script(); } finally { model.stop(0); }")
    else:
        body.append("script();")
    return block("public static void main(String[] arguments) throws Exception", body)


class _Writer:
    def __init__(self, case: WorkflowCase, handler: str) -> None:
        self._case, self._types = case, Types(stateable_world(case))
        self._constraints = Constraints()
        self._phases = PhaseWriter(self._types, self._constraints, handler)
        self._classes = ClassWriter(self._types, self._constraints, self._phases)
        self._runtimes = sorted({it.runtime for it in case.events})
        self._interceptors = range(max((len(it.interceptors) for it in case.phases), default=0))

    def members(self) -> list[str]:
        """The agents come first, for the reader."""
        case = self._case
        lines = [line for it in case.agents for line in self._classes.of_agent(it)]
        lines += (line for it in case.classes for line in self._classes.of_class(it))
        lines += (line for it in self._runtimes for line in self._ready_beans(it))
        variables, making = self._objects()
        lines += [*variables, *_method("script", [*making, *self._script()])]
        fixed = [*self._types.stand_ins.values(), *self._constraints.declarations()]
        fixed += (helpers.INTERCEPTOR.format(at=it) for it in self._interceptors)
        return [*lines, *"\n".join(fixed).splitlines()]

    def _objects(self) -> tuple[list[str], list[str]]:
        """Static fields, and the statements that fill them."""
        types, objects = self._types, self._case.objects
        made = [(types.variable(it.label), it.type, it.label) for it in objects]
        made += ((name, type, phase) for (phase, type), name in self._phases.kept_errors.items())
        variables = [f"static {types.concrete(type)} {name};" for name, type, _ in made]
        making = [f"{name} = {types.made(type, quoted(label))};" for name, type, label in made]
        making += (types.assignment(it.label, slot) for it in objects for slot in it.slots)
        runtimes = ", ".join(map(self._runtime, self._runtimes * (len(self._runtimes) > 1)))
        return [*variables, f"static SeContainer runtime{runtimes and ', '}{runtimes};"], making

    def _ready_beans(self, runtime: int) -> list[str]:
        """The container neither proxies such a product nor calls its callbacks."""
        types = self._types
        fields = [
            f"@Produces {types.of(it.type)} bean{at} = {types.one(it.type, it.label)};"
            for at, it in enumerate(self._case.beans_on(runtime))
            if it.scope == "instance"
        ]
        return fields and block(f"@ApplicationScoped public static class Ready{runtime}", fields)

    def _script(self) -> Iterator[str]:
        case, deployed, current = self._case, set(), None
        if case.is_rehearsed:
            rehearsal = f"close({self._deployment(case.events[0].runtime)}, -1);"
            yield f"try {{ {rehearsal} }} catch (RuntimeException failure) {{}} // it comes again"
        for event in case.events:
            if event.runtime != current:
                current = event.runtime
                names = dict.fromkeys(["runtime", self._runtime(current)])
                booting = [] if current in deployed else [self._deployment(current)]
                yield f"{' = '.join([*names, *booting])};"
                deployed.add(current)
            if not case.overlap:
                firing = f"fire({self._event(event)});"
                yield (
                    f"onAThread(() -> {{ {firing} return null; }});" if case.fires_apart else firing
                )
                yield from (self._outside(it, current) for it in event.then)
        if case.overlap:
            yield f"fireAtOnce({', '.join(map(self._event, case.events))});"
        yield from (f"close({self._runtime(it)}, {it});" for it in self._runtimes)

    def _outside(self, effect: Effect, runtime: int) -> str:
        if effect.do == "change":
            assert effect.label and effect.slot
            return self._types.assignment(effect.label, effect.slot)
        if effect.do == "close":
            return f"close(runtime, {runtime});"
        facade = "kept" if effect.do == "kept-query" else LOOKED_UP
        asking = f'note(null, "reply", Echo.ask({facade}, "outside"));'
        return (
            f'try {{ {asking} }} catch (RuntimeException error) {{ note(null, "caught", error); }}'
        )

    def _event(self, event: Event) -> str:
        if event.literal is not None:
            return constant(event.literal)
        return self._types.one(event.type, event.label)

    def _runtime(self, number: int) -> str:
        return f"runtime{number}" if len(self._runtimes) > 1 else "runtime"

    def _deployment(self, number: int) -> str:
        beans = self._case.beans_on(number)
        names = [it.name for it in self._case.agents if it.is_deployed_on(number)]
        names += (it.type for it in beans if it.scope != "instance")
        classes = [*map(self._types.of, names), *(f"Interceptor{it}" for it in self._interceptors)]
        classes += [f"Ready{number}"] * any(it.scope == "instance" for it in beans)
        return f"boot({', '.join(f'{it}.class' for it in classes)})"


def _method(name: str, statements: list[str]) -> list[str]:
    """A long one goes on in another."""
    length = 0
    for at, statement in enumerate(statements):
        length += len(statement)
        if length > _LONGEST_METHOD and at:
            rest = _method(f"{name}_", statements[at:])
            statements = [*statements[:at], f"{name}_();"]
            return [*block(f"static void {name}() throws Exception", statements), *rest]
    return block(f"static void {name}() throws Exception", statements)
