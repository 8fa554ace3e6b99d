"""A lifecycle callback that a subclass keeps, removes, replaces or adds to."""

from itertools import permutations

from agentic_tck._checking.toolkit import Trace, check, expect, fire, program
from agentic_tck.suites._namesakes import NAMESAKES, namesakes

_SUBCLASSES = {
    "inherited": ("pass", ["Base.callback"]),
    "removed": ('def callback(self): ran("Drawer.callback")', []),
    "replaced": ('@callback\ndef callback(self): ran("Drawer.callback")', ["Drawer.callback"]),
    "extended": ("@callback\ndef callback(self): super().callback()", ["Base.callback"]),
    "set-to-none": ("callback = None", []),
    "returns-false": (
        '@callback\ndef a(self): ran("Drawer.a"); return False',
        ["Base.callback", "Drawer.a"],
    ),
    "added": ('@callback\ndef _more(self): ran("Drawer._more")', ["Base.callback", "Drawer._more"]),
}


@check("SCO-07", needs="lifecycle", callback=["post_construct", "pre_destroy"], case=_SUBCLASSES)
def callback_of_a_base_class(callback: str, case: tuple[str, list[str]]) -> None:
    ran: list[str] = []
    body, expected = case
    body = body.replace("@callback", f"@impl.{callback}").replace("\n", "\n            ")
    source = f"""
        class Base:
            @impl.{callback}
            def callback(self): ran("Base.callback")

        class Drawer(Base):
            {body}

        class Deep(Drawer): ...
        class Side(Base): ...
        class Diamond(Side, Drawer): ...

        class Mixin:
            @impl.{callback}
            def callback(self): ran("Mixin.callback")

        @impl.agent
        class Sample(Mixin):
            @impl.trigger
            def start(self, event: Ping, bean: Base) -> None: ...
    """
    with program(source, ran=ran.append) as module:
        # The base comes first and last, so that neither class's callbacks can stick to the other.
        for name in ("Base", "Drawer", "Deep", "Diamond", "Base"):
            ran.clear()
            fire(module.Sample, getattr(module, name))
            own = ["Base.callback"] if name == "Base" else expected
            about = f"the callbacks with the bean {name}, in any order"
            expect(sorted(ran), sorted(["Mixin.callback", *own]), about)


@check("SCO-07", needs="lifecycle", scope=["workflow", "application"])
def a_method_has_the_roles_that_it_is_given(scope: str) -> None:
    """Both at once, or another than the method that it overrides."""
    source = """
        from abc import ABC, abstractmethod

        class Base(ABC):
            @impl.{1}
            @abstractmethod
            def reset(self): trace.add("of Base")

        @impl.agent
        @impl.{0}_scoped
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping): trace()
            {2}def reset(self): trace()
    """
    first, last = both = "post_construct", "pre_destroy"
    for roles in (it for count in range(3) for it in permutations(both, count)):
        marks = "".join(f"@impl.{it}\n            " for it in roles)
        for old in both:
            with program(source.format(scope, old, marks), trace=(trace := Trace())) as module:
                fire(module.Sample)
            trace.expect(*["reset"] * (first in roles), "start", *["reset"] * (last in roles))


@check("SCO-07", needs="lifecycle", callback=["post_construct", "pre_destroy"], kind=NAMESAKES)
def a_namesake_is_no_override(callback: str, kind: str) -> None:
    agent = """
@impl.agent
class Sample(Both):
    @impl.trigger
    def start(self, event: Ping) -> None: ...
"""
    with program(namesakes(kind, callback) + agent, ran=[]) as module:
        fire(module.Sample)
    expect(sorted(module.ran), ["one", "two"], "the callbacks, sorted")
