"""Classes of every shape that Python has, as agents and as beans."""

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import Trace, check, deployed, expect, fire, program

# A decorator, the bases, and a line of the body.
_SHAPES = {
    "no-attributes": ("", "", "__slots__ = ()"),
    "frozen-dataclass": ("@dataclass(frozen=True)", "", "limit: int = 3"),
    "empty-dataclass": ("@dataclass(frozen=True, slots=True)", "", "pass"),
    "generic": ("", 'typing.Generic[typing.TypeVar("T")]', "pass"),
    "abstract-base": ("", "abc.ABC", "pass"),
    "any-attribute": ("", "", "def __getattr__(self, name): return None"),
}
_SOURCE = """
import abc, typing
from dataclasses import dataclass

@impl.{scope}_scoped
{0}
class Drawer({1}):
    {2}

@impl.agent
@impl.{scope}_scoped
{0}
class Sample({1}):
    {2}
    @impl.trigger
    def start(self, event: Ping, drawer: Drawer): agent.append(self), bean.append(drawer)
    @impl.outcome
    def finish(self, drawer: Drawer): agent.append(self), bean.append(drawer)
"""


@check("SCO-01", scope=["workflow"], of=["agent"])
@check("SCO-02", scope=["application"], of=["agent", "bean"])
@check("SCO-03", scope=["workflow"], of=["bean"])
def instances_of_any_shape(scope: str, of: str) -> None:
    for shape in _SHAPES.values():
        with program(_SOURCE.format(*shape, scope=scope), agent=[], bean=[]) as module:
            with deployed(module.Sample, module.Drawer) as runtime:
                runtime.fire(Ping())
                runtime.fire(Ping())
            seen = [id(it) for it in getattr(module, of)]
            expected = [0, 0, 2, 2] if scope == "workflow" else [0] * 4
            expect(list(map(seen.index, seen)), expected, f"the call that first saw each {of}")


_KEEPS = ": self.note = note"
_CONSTRUCTORS = {
    "positional-only": f"class Base:\n def __init__(self, note: Note, /){_KEEPS}",
    "after-a-default": f"class Base:\n def __init__(self, n: int = 3, note: Note = None){_KEEPS}",
    "other-names": "class Base:\n def __init__(this, cls: Note): this.note = cls",
    "wrapped": (
        "def logged(f): return wraps(f)(lambda *args, **kwargs: f(*args, **kwargs))\n"
        f"class Base:\n @logged\n def __init__(self, note: Note){_KEEPS}"
    ),
    "of-a-second-base": (
        f"class A: ...\nclass B:\n def __init__(self, note: Note){_KEEPS}\nclass Base(A, B): ..."
    ),
    "beside-annotations": f"class Base:\n other: Pong\n def __init__(self, note: Note){_KEEPS}",
    "inherited-field": "@dataclass\nclass A: note: Note\n@dataclass\nclass Base(A): n: int = 3",
    "keyword-field": "@dataclass(kw_only=True)\nclass Base: note: Note",
    "beside-a-class-variable": "@dataclass\nclass Base: other: ClassVar[Pong]; note: Note",
    "own-in-a-dataclass": (
        "@dataclass(init=False)\nclass Base:\n other: Pong\n"
        f" def __init__(self, note: Note){_KEEPS}"
    ),
}
_INJECTED = """
from dataclasses import dataclass
from functools import wraps
from typing import ClassVar
{}
class Clerk(Base): ...

@impl.agent
class Sample(Base):
    @impl.trigger
    def start(self, event: Ping, clerk: Clerk): got.extend([self.note, clerk.note])
"""


@check("SCO-06", base=_CONSTRUCTORS)
def a_constructor_of_any_shape(base: str) -> None:
    with program(_INJECTED.format(base), got=[]) as module:
        fire(module.Sample, module.Clerk, Note("bean"))
    expect(module.got, [Note("bean")] * 2, "the notes of the agent and the bean")


@check("SCO-07", scope=["workflow", "application"])
def no_kind_of_base_hides_a_callback(scope: str) -> None:
    source = """
        import abc, contextlib, typing

        class Front({}): ...

        class Back:
            @impl.post_construct
            def begin(self): trace()
            @impl.pre_destroy
            def end(self): trace()

        @impl.agent
        @impl.{}_scoped
        class Sample(Front, Back):
            @impl.trigger
            def start(self, event: Ping): trace()
    """
    for base in "abc.ABC", 'typing.Generic[typing.TypeVar("T")]', "contextlib.ContextDecorator":
        trace = Trace()
        with program(source.format(base, scope), trace=trace) as module:
            fire(module.Sample)
        trace.expect("begin", "start", "end")
