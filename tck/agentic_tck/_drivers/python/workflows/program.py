"""A case as a whole Python program that notes its trace."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentic_tck._cases.workflows.form import FACADE, Effect, Event, WorkflowCase
from agentic_tck._cases.workflows.world import ENGINE_ERRORS, World
from agentic_tck._drivers.python.workflows.classes import ClassWriter, error_variable
from agentic_tck._drivers.python.workflows.expressions import constant, made, variable

BINDING_NAMES = (
    *("Events", FACADE, *ENGINE_ERRORS, "Result", "Valid", "action", "agent", "application_scoped"),
    *("decision", "deploy", "handle_exception", "observes", "outcome", "post_construct"),
    *("pre_destroy", "priority", "trigger", "workflow_scoped"),
)
IMPORTS = {
    "abc": "ABCMeta",
    "annotated_types": "Ge Gt Le Lt MaxLen MinLen MultipleOf Predicate",
    "asyncio": "CancelledError gather run sleep",
    "concurrent.futures": "ThreadPoolExecutor",
    "contextlib": "suppress",
    "contextvars": "copy_context",
    "dataclasses": "InitVar dataclass",
    "functools": "wraps",
    "gc": "collect",
    "inspect": "iscoroutine",  # asyncio's is true of a generator too
    "pydantic": "BaseModel Field",
    "sys": "modules",
    "types": "FunctionType GeneratorType",
    "typing": "Annotated NoReturn Optional Union",
}
HELPERS = {
    "Value": "class Value: __slots__ = ()",
    "Echo": '''\
class Echo:
    """Replies with the prompts so far, and says so if an earlier reply is not what it gave."""
    def __init__(self): self.asked = []
    def complete(self, messages, *, schema=None):
        reply, replies = "", []
        if messages[-1]["content"] == "Fail.": raise OSError("the model is down")
        for message in messages:
            if message["role"] == "user":
                reply += ", " * bool(reply) + message["content"].split(".")[0]
                replies.append(reply)
        is_whole = [it["content"] for it in messages if it["role"] == "assistant"] == replies[:-1]
        self.asked.append(messages[-1]["content"])
        own = " ".join(it["content"] for it in messages if it["role"] == "user")
        aside = " ".join(it["content"] for it in messages if it["role"] == "system")
        if aside and any(" " in it and it in aside and it not in own for it in self.asked):
            return f"{reply}, with another workflow's prompt in a system message"
        return reply if is_whole else f"{reply}, with other replies"
    async def acomplete(self, messages, *, schema=None):
        await sleep(0)
        return self.complete(messages)''',
    "intercepted": """\
def intercepted(name):
    def around(phase):
        @wraps(phase)
        def wrapper(self, *args, **kwargs):
            if name: note(self, "intercepted", name)
            return phase(self, *args, **kwargs)
        return wrapper
    return around""",
    "awaiting": """\
def awaiting(name):
    def around(phase):
        @wraps(phase)
        async def wrapper(self, *args, **kwargs):
            if name: note(self, "intercepted", name)
            result = phase(self, *args, **kwargs)
            return await result if iscoroutine(result) else result
        return wrapper
    return around""",
    "named": """\
def named(name):
    def rename(cls):
        cls.__name__ = cls.__qualname__ = name
        for it in vars(cls).values():
            if isinstance(it, FunctionType): it.__qualname__ = f"{name}.{it.__name__}"
        return cls
    return rename""",
    "fleeting": """\
def fleeting(cls):
    collect(1)  # frees the last such class, whose address this one may get
    return type(cls)("Fleeting", (cls,), {})""",
    "on_a_thread": """\
def on_a_thread(call, *arguments):
    with ThreadPoolExecutor(1) as pool: return pool.submit(call, *arguments).result()""",
}


@dataclass(frozen=True)
class Program:
    case: WorkflowCase
    body: str
    helpers: str
    """The lines with which the body begins."""

    def uses(self, name: str) -> bool:
        """As a name in the code, or in a quoted annotation."""
        pattern = rf"{name}\b(?:(?<![\w'.]{name})|(?<=[:>] '{name}))"
        return name in self.body and bool(re.search(pattern, self.body))


def render(world: World) -> Program:
    body = "\n".join(_Writer(world).lines())
    helpers = [text for name, text in HELPERS.items() if f"{name}(" in body or name == "Value"]
    head = "".join(f"{it}\n" for it in helpers)
    return Program(world.case, head + body, head)


class _Writer:
    def __init__(self, world: World) -> None:
        self.world, self.case, self.classes = world, world.case, ClassWriter(world)
        self.wait = "await " * self.case.is_async

    def lines(self) -> Iterator[str]:
        case, world, phases = self.case, self.world, self.case.phases
        for cls in case.classes:
            yield from self.classes.of_class(cls)
        yield from filter(None, [case.preamble])
        for it in case.objects:
            yield f"{variable(it.label, world)} = {made(it.type, repr(it.label), world, it.slots)}"
        for phase in phases:
            kept = (it.raises for it in phase.endings if not (it.is_fresh or it.label))
            for error in dict.fromkeys(filter(None, kept)):
                yield f"{error_variable(phase, error)} = {made(error, repr(phase.name), world)}"
        returned = (ending.new for phase in phases for ending in phase.endings)
        if FACADE in (*returned, *(bean.type for bean in case.beans)):
            yield "foreign = new(deploy(model=None).llm, 'foreign')"
        yield from ["echo = Echo()"] * case.has_model
        yield from ["kept = []"] * case.follows_with("kept-query")
        if any(it.do.startswith("keep-") for phase in phases for it in phase.effects):
            yield "retained = []"
        if case.overlap:
            yield f"meeting = Barrier({len(case.events)}{'' if case.is_async else ', timeout=10'})"
        for agent in case.agents:
            yield from self.classes.of_agent(agent)
        lane = ", lane=label(event)" * case.overlap
        yield f"{'async ' * case.is_async}def fire(event):"
        yield f"    try: {self.wait}runtime.{'a' * case.is_async}fire(event)"
        yield f"    except BaseException as error: note(None, 'raised', error{lane})"
        yield f"    else: note(None, 'returned'{lane})"
        # That a runtime is a context manager is for SCO-09's own checks.
        yield "def close(it, at): note(None, 'closing'); it.close(); note(None, 'closed', at)"
        if case.is_rehearsed:
            yield f"with suppress(Exception): close({self._deployment(case.events[0].runtime)}, -1)"
        yield from self._script()

    def _script(self) -> Iterator[str]:
        case, script, deployed = self.case, [], set()
        is_one_loop = case.is_async and not case.fires_apart
        current = None
        for event in case.events:
            number = event.runtime
            if number != current:
                deploying = f" = {self._deployment(number)}" * (number not in deployed)
                script.append(f"runtime = runtime_{number}{deploying}")
                deployed.add(current := number)
            if not case.overlap:
                script += self._firing(event)
        events = f"[{', '.join(map(self._event, case.events))}]"
        if case.overlap and case.is_async:
            script.append(f"await gather(*map(fire, {events}))")
        elif case.overlap:
            script.append(
                f"with ThreadPoolExecutor({len(case.events)}) as pool: pool.map(fire, {events})"
            )
        script += (f"close(runtime_{number}, {number})" for number in sorted(deployed))
        if is_one_loop:
            yield from ["async def main():", "    global runtime", *(f"    {it}" for it in script)]
            yield "run(main())"
        else:
            yield from script

    def _firing(self, event: Event) -> Iterator[str]:
        fired = self._event(event)
        if not self.case.fires_apart:
            yield f"{self.wait}fire({fired})"
        else:
            yield f"run(fire({fired}))" if self.case.is_async else f"on_a_thread(fire, {fired})"
        for effect in event.then:
            yield from self._outside(effect, event.runtime)

    def _outside(self, effect: Effect, number: int) -> Iterator[str]:
        if effect.do == "change":
            yield self.classes.change(effect)
        elif effect.do == "collect":
            yield "note(None, 'alive', *survivors())"
        elif effect.do == "close":
            yield f"close(runtime, {number})"
        elif effect.do == "query":
            yield "note(None, 'reply', runtime.llm.query('outside.'))"
        else:
            yield "try: note(None, 'reply', kept[0].query('outside.'))"
            yield "except Exception as error: note(None, 'caught', error)"

    def _event(self, event: Event) -> str:
        if event.literal is not None:
            return constant(event.literal)
        return self.classes.one(event.type, event.label)

    def _deployment(self, number: int) -> str:
        case, beans = self.case, self.case.beans_on(number)
        agents = [it.name for it in case.agents if it.is_deployed_on(number)]
        ready = [self.classes.one(it.type, it.label) for it in beans if it.scope == "instance"]
        classes = [it.type for it in beans if it.scope != "instance"]
        given = [
            it.type if it.scope != "instance" else self.classes.one(it.type, it.label)
            for it in beans
        ]
        components = {
            "classes": [*agents, *given],
            "beans-first": [*reversed(given), *agents],
            "reversed": [*agents, *given][::-1],
            "twice": [*agents, *given, *agents, *classes],
            "module": ["modules[__name__]", *ready],
        }[case.given_as]
        return f"deploy({', '.join(components + ['model=echo'] * case.has_model)})"
