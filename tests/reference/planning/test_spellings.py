"""Every spelling in every place: a match arrives and its twin does not, or `deploy` refuses it."""

import contextlib
import sys
from types import ModuleType
from typing import NamedTuple

import pytest

from agentic_ref import DeploymentException, ResolutionException, deploy

# The classes are exceptions, so that a handler can take them too.
NAMES = """
import dataclasses, io, typing, pydantic, typing_extensions as te
from collections import abc
from typing import *
from agentic_ref import *

T, U, Ts, P = TypeVar("T"), TypeVar("U"), TypeVarTuple("Ts"), ParamSpec("P")
Against = TypeVar("Against", contravariant=True)
class Go: ...
class Order(Exception): ...
class Rush(Order): ...
class Complaint(Exception): ...
class Envelope(Exception, Generic[T]): ...
class Orders(Envelope[Order]): ...
class Complaints(Envelope["Complaint"]): ...
class Pair(Exception, Generic[T, U]): ...
class Swapped(Pair[U, T], Generic[T, U]): ...
class Sink(Exception, Generic[Against]): ...
class Row(Exception, Generic[T, *Ts]): ...
class Hook(Exception, Generic[P, T]): ...
class Model(pydantic.BaseModel, Generic[T]): ...
class Derived(Model[T], Generic[T]): ...
class Bag(list[T]): ...
class Record(te.TypedDict):
    count: te.ReadOnly[te.NotRequired[int]]
class Pays(te.Protocol):
    def pay(self): ...
class Payer(Pays): ...
@te.runtime_checkable
class Source(te.Protocol[T]):
    def take(self) -> T: ...
class Tap(Source[T]): ...
class Quacks:
    def pay(self): ...

Id = NewType("Id", Order)
Alias = te.TypeAliasType("Alias", Order)
Mail = te.TypeAliasType("Mail", Annotated[Envelope[U], "note"], type_params=(U,))
Tree = te.TypeAliasType("Tree", Union[Order, Envelope["Tree"]])
OldTree = Union[Order, Envelope["OldTree"]]
Bounded, Quoted = TypeVar("Bounded", bound=Order), TypeVar("Quoted", bound="Order")
Either, Usual = TypeVar("Either", Order, Envelope), te.TypeVar("Usual", default=Order)

def providing(cls):
    def provider() -> type[cls]: return cls
    return application_scoped(provides(provider))
"""
NAMES_OF_3_12 = """
type New = Order
type Twice[A] = Pair[A, A]
type Nest[A] = A | Envelope[Nest[A]]
"""

# In each, `T` is bound to `Order` by the subclass that is deployed.
BASE = """
class Base(Generic[T]):
    {0}
@agent
@application_scoped
class Sample(Base[Order]):
    {1}
"""
TAKES = "(self, it: {hint}): seen.append(it)"
START = "@trigger\n    def start(self, event: Go): "
PLACES = {
    "event": ("@trigger\n    def take" + TAKES, "pass"),
    "observer": ("@observes\n    def take" + TAKES, START + "..."),
    "state": ("@action\n    def take" + TAKES, START + "return value"),
    "when": (
        "@action(when={when})\n    def take(self): seen.append(value)",
        START + "return value",
    ),
    "handler": ("@handle_exception\n    def take" + TAKES, START + "raise value"),
    "bean": ("@action\n    def take" + TAKES, START + "..."),
    "constructor": ("def __init__" + TAKES, START + "..."),
    "field": (
        "it: {hint}\n    def __post_init__(self, *it): seen.extend(it or [self.it])\n"
        "Base = dataclasses.dataclass(Base)",
        START + "...",
    ),
    "provider": (
        "@provides\n    def take(self, it: {hint}) -> slice: return slice(seen.append(it))\n"
        "class Maker(Base[Order]): ...\n"
        "class Base(Generic[T]): ...",
        "@trigger\n    def start(self, event: Go, made: slice): ...",
    ),
}
WITH_BEANS = ("bean", "constructor", "field", "provider")


class Spelling(NamedTuple):
    hint: str
    match: str = "Rush()"
    twin: str = "Complaint()"
    refused_in: tuple = ()


HANDLER, EVERYWHERE = ("handler",), tuple(PLACES)
MAIL = ("Envelope[Rush]()", "Envelope[Complaint]()")
SPELLINGS = [
    *map(Spelling, ["Order", "'Order'", "T", "'T'", "Id", "Alias", "Annotated[T, {}]"]),
    *map(Spelling, ["Bounded", "Quoted", "Either", "Usual", "Final[T]", "te.ReadOnly[Order]"]),
    *map(Spelling, ["Union['Order', KeyError]", "Annotated[Annotated[Alias, 1] | KeyError, 2]"]),
    Spelling("dataclasses.InitVar['T']"),
    Spelling("Required[Annotated[Order, 1]]"),
    Spelling("Optional[Annotated['T', 1]]", refused_in=HANDLER),
    *(Spelling(it, *MAIL) for it in ["Envelope[Order]", "Envelope[T]", "Envelope['Order']"]),
    *(Spelling(it, *MAIL) for it in ["Mail[T]", "Envelope[Alias | None]", "Tree", "OldTree"]),
    Spelling("Envelope[Order]", "Orders()", "Complaints()"),
    Spelling("Envelope[Rush]", "Envelope()", "Envelope[Order]()"),
    Spelling("Envelope[Order]", "Envelope[Any]()", "Envelope[object]()"),
    Spelling("Envelope[Order]", "Envelope[Annotated[Order, []]]()", "Envelope[Order | None]()"),
    Spelling("Envelope[Any]", "Complaints()"),
    Spelling("Envelope[float]", "Envelope[int]()", "Envelope[str]()"),
    Spelling("Envelope[Literal[1]]", "Envelope[Literal[1]]()", "Envelope[Literal[True]]()"),
    Spelling("Envelope[Pays]", "Envelope[Quacks]()", "Envelope[Order]()"),
    Spelling("Envelope[Sequence[T]]", "Envelope[List[Rush]]()", "Envelope[tuple[Order, int]]()"),
    Spelling("Envelope[tuple[T, ...]]", "Envelope[tuple[Rush, Order]]()", "Envelope[tuple[int]]()"),
    Spelling("Pair[T, int]", "Swapped[int, Order]()", "Swapped[Order, int]()"),
    Spelling("Sink[T]", "Sink[Exception]()", "Sink[Rush]()"),
    Spelling("Row[T, int, str]", "Row[Order, int, str]()", "Row[Order, int]()"),
    Spelling("Row[T, *tuple[int, ...]]", "Row[Order, int, int]()", "Row[Order, int, str]()"),
    Spelling("Hook[[int], T]", "Hook[..., Order]()", "Hook[[str], Order]()"),
    Spelling("Model[Order]", "Model[Rush]()", "Model()", HANDLER),
    Spelling("Model[T]", "Derived[Order]()", "Derived[Complaint]()", HANDLER),
    Spelling("Model[list[int]]", "Model[List[int]]()", "Model[List[str]]()", HANDLER),
    Spelling("List[T]", "Bag[Order]()", "Bag[Complaint]()", HANDLER),
    Spelling("abc.Sequence['T']", "[Order()]", "Bag[Complaint]()", HANDLER),
    Spelling("typing.Dict", "{}", "[]", HANDLER),
    Spelling("Record", "{}", "[]", HANDLER),
    Spelling("Pays", "Payer()", "Quacks()", HANDLER),
    Spelling("Source[T]", "Tap[Order]()", "Tap[Complaint]()", HANDLER),
    Spelling("te.LiteralString", "'text'", "b'text'", HANDLER),
    Spelling("AnyStr", "b'text'", "1", HANDLER),
    Spelling("TextIO", "io.StringIO()", "io.BytesIO()", HANDLER),
    Spelling("type[T]", "Rush", "Complaint", HANDLER),
    Spelling("Type[Order | KeyError]", "KeyError", "Exception", HANDLER),
    Spelling("Callable[Concatenate[int, P], T]", "len", "1", HANDLER),
    *(
        Spelling(it, refused_in=EVERYWHERE)
        for it in [
            *("Literal['a']", "Order | Literal['a']", "Never", "NoReturn", "Final", "Optional"),
            *("TypeAlias", "te.TypeForm[int]", "P.args", "Unpack[Ts]", "NamedTuple", "5"),
            *("'Undefined'", "Envelope['Undefined']"),
        ]
    ),
]
if sys.version_info >= (3, 12):
    SPELLINGS += [
        Spelling("New"),
        Spelling("Twice[T]", "Pair[Order, Rush]()", "Pair[Order, int]()"),
        Spelling("Nest[T]", "Envelope[Envelope[Order]]()", "Envelope[Envelope[int]]()"),
    ]


@pytest.fixture(scope="module")
def names():
    module = sys.modules["spelt_names"] = ModuleType("spelt_names")
    exec(NAMES + NAMES_OF_3_12 * (sys.version_info >= (3, 12)), vars(module))
    yield {name: it for name, it in vars(module).items() if not name.startswith("__")}
    del sys.modules["spelt_names"]


def arrives(module, place, expression):
    value = module.value = eval(expression, vars(module))
    components = [module.Sample, *([module.Maker().take] if place == "provider" else [])]
    if place in WITH_BEANS:
        components.append(module.providing(value) if isinstance(value, type) else value)
    deploy(*components).fire(value if place in ("event", "observer") else module.Go())
    return any(it is value for it in module.seen)


@pytest.mark.parametrize("postponed", [False, True], ids=["evaluated", "postponed"])
@pytest.mark.parametrize("spelling", SPELLINGS, ids=lambda it: f"{it.hint}-{it.match}")
def test_a_spelling_is_read_or_refused_in_every_place(spelling, postponed, names, module_of):
    for place in PLACES:
        check(spelling, place, postponed, names, module_of)


def check(spelling, place, postponed, names, module_of):
    when = repr(spelling.hint) if postponed else spelling.hint
    parts = (it.format(hint=spelling.hint, when=when) for it in PLACES[place])
    source = "from __future__ import annotations\n" * postponed + BASE.format(*parts)
    module = module_of(source, **names, seen=[])
    if place in spelling.refused_in:
        with pytest.raises(DeploymentException, match=r"'it'|when="):
            arrives(module, place, spelling.match)
        return
    assert arrives(module, place, spelling.match)
    module.seen.clear()
    unmatched = {"state": ResolutionException, "bean": ResolutionException}
    unmatched |= dict.fromkeys(WITH_BEANS[1:], DeploymentException)
    unmatched["handler"] = type(eval(spelling.twin, vars(module)))
    with contextlib.suppress(unmatched.get(place, ())):
        arrives(module, place, spelling.twin)
    assert not any(it is module.value for it in module.seen), place
