"""What keeps an object alive: a chain of references that begins at something with a name."""

import gc
import sys
import threading
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from contextvars import Context, copy_context
from inspect import getattr_static
from itertools import groupby, pairwise
from types import FrameType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from agentic_tck._checking.frames import PROGRAM_PREFIX
from agentic_tck._checking.scene import CheckFailed, current_scene
from agentic_tck._checking.waiting import stacks


def expect_collected(alive: Mapping[str, object]) -> None:
    """`alive` holds its values weakly."""
    if names := sorted(alive):
        chains = holders_of([id(it) for it in alive.values()])
        got = "\n".join([f"still alive: {', '.join(names)}", *list(chains.values())[:1]])
        raise CheckFailed("all of an ended workflow can be collected", got)


def holders_of(wanted: Collection[int]) -> dict[int, str]:
    """By `id`. It searches forwards, since `gc.get_referrers` overlooks what has been frozen."""
    namespaces = {id(vars(it)) for _, it in _modules()}
    parents: dict[int, object] = {}
    found: dict[int, str] = {}
    for place, names in _roots():
        starts = {id(it): name for name, it in names.items() if id(it) not in parents}
        parents |= dict.fromkeys(starts)
        queue = deque(it for it in names.values() if id(it) in starts)
        while queue:
            it = queue.popleft()
            if id(it) in wanted:
                chain = [it]
                while parents[id(chain[0])] is not None:
                    chain.insert(0, parents[id(chain[0])])
                steps = "".join(step for step, _ in groupby(_steps(chain)))
                found[id(it)] = f"held by {starts[id(chain[0])]}{steps}\nfrom {place}"
            elif id(it) not in namespaces and not issubclass(type(it), ModuleType):
                unseen = {id(of): of for of in gc.get_referents(it) if id(of) not in parents}
                parents |= dict.fromkeys(unseen, it)
                queue += unseen.values()
        if found:
            break
    return found


def _modules() -> list[tuple[str, ModuleType]]:
    return [(name, it) for name, it in sys.modules.copy().items() if type(it) is ModuleType]


def _roots() -> Iterator[tuple[str, dict[str, Any]]]:
    """The likeliest first, since a search of everything takes a second."""
    scene, modules = current_scene(), _modules()
    package = scene.settings.target.partition(":")[0].partition(".")[0]
    for name, module in modules:
        if name.startswith(PROGRAM_PREFIX):
            yield "the program's globals", vars(module).copy()
    yield "the implementation", {"impl": scene.implementation}
    yield "this thread's context", {it.name: value for it, value in copy_context().items()}
    for name, module in modules:
        if name.partition(".")[0] == package:
            yield f"the globals of {name}", vars(module).copy()
    threads = {it.ident: it.name for it in threading.enumerate()}
    for ident, stack in stacks().items():
        for frame, _ in stack:
            name = str(frame.f_globals.get("__name__"))
            is_own = ident == threading.get_ident()
            if name.startswith("agentic_tck.suites") if is_own else not _is_the_kits(name):
                thread = "" if is_own else f", on the thread {threads.get(ident)}"
                yield f"the locals of {frame.f_code.co_qualname}{thread}", dict(frame.f_locals)
    for name, module in reversed(modules):
        if not _is_the_kits(name):
            yield f"the globals of {name}", vars(module).copy()


def _is_the_kits(module: str) -> bool:
    return module.startswith(("agentic_tck", "_pytest", "pluggy"))


def _steps(chain: list[Any]) -> Iterator[str]:
    for before, (holder, held) in zip([None, *chain], pairwise(chain), strict=False):
        if isinstance(holder, FrameType):
            local = next((name for name, it in holder.f_locals.items() if it is held), "")
            yield f" -> {local} in {holder.f_code.co_qualname}" if local else ".f_back"
        elif isinstance(holder, dict | Context):
            key = next((key for key, it in holder.items() if it is held), None)
            is_attribute = isinstance(before, type) or _attributes(before).get("__dict__") is holder
            named = f"[{key!r}]" if type(key) in (str, int) else "[...]"
            yield f".{key}" if is_attribute else named
        elif isinstance(holder, list | tuple | deque | set):
            yield next((f"[{at}]" for at, it in enumerate(holder) if it is held), "[...]")
        elif name := next((name for name, it in _attributes(holder).items() if it is held), ""):
            yield f".{name}" * (name != "__dict__")
        elif not isinstance(holder, type) and not type(held).__name__.startswith("hamt"):
            yield f" -> a {type(held).__name__}"


def _attributes(it: object) -> dict[str, object]:
    """Those that are stored, so that no property of the engine runs."""
    found: dict[str, Any] = {}
    for name in dir(type(it)):
        member = getattr_static(type(it), name, None)
        if isinstance(member, MemberDescriptorType | GetSetDescriptorType):
            with suppress(Exception):
                found[name] = member.__get__(it)
    with suppress(AttributeError):
        found["__dict__"] = object.__getattribute__(it, "__dict__")
    return {**found, **found.get("__dict__", {})}
