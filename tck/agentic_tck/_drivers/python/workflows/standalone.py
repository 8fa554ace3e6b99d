"""A case as a program to paste and run, which fails as the case did."""

import re
from collections.abc import Iterator

from agentic_tck._cases.family import Difference
from agentic_tck._cases.workflows.form import FACADE, WorkflowCase
from agentic_tck._cases.workflows.lives import LifeDemand
from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.trace import Expectation, Observation
from agentic_tck._cases.workflows.world import World
from agentic_tck._checking.scene import current_scene
from agentic_tck._drivers.python.pasting import indented, used_in, whole
from agentic_tck._drivers.python.workflows.asserting import Assertion, of_life, of_trace
from agentic_tck._drivers.python.workflows.notes import Notes
from agentic_tck._drivers.python.workflows.program import BINDING_NAMES, IMPORTS, render

_IMPORTS = IMPORTS | {
    "": "time",
    "itertools": "count",
    "traceback": "print_exception",
    "weakref": "finalize ref",
}
# Each comes before those that it uses. In the kit's process, `observing` stands in for them.
_HELPERS = {
    "survivors": """\
def survivors():
    collect(); time.sleep(0.2); collect()  # a worker thread may still hold its last job
    return [it() for it in watched if it() is not None]""",
    "life_of": """\
def life_of(it):
    if id(it) not in living: lives.append([]); remember(living, it, lives[-1])
    return living[id(it)]""",
    "shown": """\
def shown(it):
    if label(it): return f"{kind(it)}({label(it)!r})"
    if it is None or type(it) in (bool, int, float, str, list): return repr(it)
    return f"<{kind(it)}>\"""",
    "kind": "def kind(it): return type(it).__name__",
    "label": 'def label(it): return labels.get(id(it), "")',
    "new": "def new(it, text): return remember(labels, it, text)",
    "remember": """\
def remember(table, it, value):
    table[id(it)] = value
    try: finalize(it, table.pop, id(it), None)
    except TypeError: pinned.append(it)  # so that no other object gets its id
    return it""",
}
_STORES = {"labels": "{}", "living": "{}", "pinned": "[]"}
_WEAK_NEW = (
    "def new(it, text): labels[id(it)] = text; finalize(it, labels.pop, id(it), 0); return it"
)
_PLAIN_SHOWN = """\
def shown(it): return f"{type(it).__name__}({label(it)!r})" if label(it) else repr(it)"""
_TRACEBACKS = """\
for it in values:
    if isinstance(it, BaseException) and not label(it): print_exception(it)"""


def source_of(
    case: WorkflowCase, expectation: Expectation | None = None, difference: Difference | None = None
) -> str:
    """Without a difference, all that it demands is to end in time."""
    world, scene = World(case), current_scene()
    expectation = expectation or expectation_of(case)
    seen = difference.observation if difference else Observation(())
    notes = Notes(world, expectation, seen)
    is_of_deploying = bool(seen.error) != bool(expectation.refusal) or bool(
        seen.error and "DeploymentException" not in (seen.error.types or ())
    )
    if difference is None or is_of_deploying:
        assertion = Assertion()
    elif isinstance(difference.demand, LifeDemand):
        assertion = of_life(notes, difference.demand)
    else:
        assertion = of_trace(notes)
    values = (it for noted in notes.observed for it in noted.values)
    if any("BaseException" in (it.types or ()) and not it.label for it in values):
        assertion.noting[:0] = [_TRACEBACKS] * ("watched" not in assertion.stores)
    body = _body(world, assertion)
    script = "\n".join(_script(body, assertion, expectation, is_of_deploying))
    text = "\n".join([*_harness(notes, assertion, script), script])
    if case.overlap and not case.is_async:
        again = "for attempt in range(100):  # the order of the threads varies"
        text = "\n".join([again, *indented([text])])
    barrier = {"asyncio": f"Barrier {IMPORTS['asyncio']}"} if case.is_async else {}
    imports = _IMPORTS | (barrier or {"threading": "Barrier"})
    seconds = scene.patience * (case.overlap and case.is_async)  # its barrier has no limit
    binding = used_in(text, (*BINDING_NAMES, "DeploymentException"))
    program = whole(text, imports, binding, seconds if difference else scene.settings.timeout)
    return "from __future__ import annotations\n" * case.is_postponed + program


def _body(world: World, assertion: Assertion) -> str:
    """Without the notes that the assertion has no use for."""
    body = render(world).body
    if "'clos" not in "".join([*assertion.noting, *assertion.lines]):
        body = re.sub(r"(?m)^def close\(it, at\).*\n", "", body)
        body = re.sub(r"(?m)(?<![\w.])close\((.*), -?\d+\)$", r"\1.close()", body)
    collected = (
        "assert survivors() == [], survivors()" if "watched" in assertion.stores else "collect()"
    )
    return body.replace("note(None, 'alive', *survivors())", collected)


def _script(
    body: str, assertion: Assertion, expectation: Expectation, is_of_deploying: bool
) -> list[str]:
    if not (expectation.refusal or expectation.may_be_refused):
        return [body, *assertion.lines]
    if expectation.refusal and not is_of_deploying:
        return ["with suppress(DeploymentException):", *indented([body]), *assertion.lines]
    tried = ["try:", *indented([body]), "except DeploymentException: pass"]
    if expectation.refusal:
        return [*tried, "else: raise AssertionError('it deploys')"]
    tried[-1] += "  # the rules allow that"
    return [*tried, *["else:"] * bool(assertion.lines), *indented(assertion.lines)]


def _harness(notes: Notes, assertion: Assertion, script: str) -> list[str]:
    heading = f"def note(by, name, *values{', lane=None' * notes.world.case.overlap}):"
    noting = assertion.noting or ["..."]
    is_short = len(noting) == 1 and not noting[0].startswith(("if ", "for "))
    lines = [f"{heading} {noting[0]}"] if is_short else [heading, *indented(noting)]
    helpers = _HELPERS | dict(_shorter_or_more_exact(notes, script))
    for name, helper in helpers.items():
        if re.search(rf"(?<![\w.]){name}[(,]", "\n".join([*lines, script])):
            lines.insert(0, helper)
    stores = {it: _STORES[it] for it in used_in("\n".join(lines), _STORES)} | assertion.stores
    return [f"{', '.join(stores)} = {', '.join(stores.values())}"] * bool(stores) + lines


def _shorter_or_more_exact(notes: Notes, script: str) -> Iterator[tuple[str, str]]:
    world = notes.world
    made = re.findall(r"\bnew\((?:object.__new__\(|fleeting\()?(\w*)", script)
    if all(
        it in world.declared
        and world.is_a(it, "Value", "BaseException")
        and not world.has_trait(it, "slotted")
        for it in made
    ):
        yield "new", _WEAK_NEW
    elif "survivors(" in script:  # the traceback of a pinned exception would hold its workflow
        release = (
            "\n    for it in pinned: isinstance(it, BaseException) and it.with_traceback(None)"
        )
        yield "survivors", _HELPERS["survivors"].replace(":", f":{release}", 1)
    if not notes.kinds:
        yield "shown", _PLAIN_SHOWN
        return
    classes = ", ".join(f"{it}={it}" for it in notes.kinds if it != FACADE)
    facade = f"if hasattr(it, 'query'): return {FACADE!r}  # its class is left open"
    lines = [
        *[facade] * (FACADE in notes.kinds),
        f"for name, cls in dict({classes}).items():" * bool(classes),
        "    if cls in it.__class__.__mro__: return name" * bool(classes),
        "return type(it).__name__",
    ]
    yield "kind", "\n".join(["def kind(it):", *indented(filter(None, lines))])
