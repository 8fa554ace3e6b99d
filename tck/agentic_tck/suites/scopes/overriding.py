"""A lifecycle callback that a subclass keeps, removes, replaces or adds to."""

from agentic_tck._checking.toolkit import check, expect, fire, program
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
