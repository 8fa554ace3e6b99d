"""Untyped replies, a model that fails, and `unwrap`."""

import builtins
from collections.abc import Iterator
from typing import Any

from agentic_tck._checking.samples import Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Request,
    check,
    current_scene,
    deployed,
    describe,
    expect_same,
    fail,
    impl,
    program,
    query,
    raises,
    show,
)
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._replies import expect_result, read

TYPED_OR_NOT: dict[str, dict[str, object]] = {"untyped": {}, "typed": {"result_type": int}}


@check("RPL-01")
def each_query_returns_its_own_reply() -> None:
    model = RecordingModel("6")
    with deployed(model=model) as runtime:
        runtime.llm.query("How many?", result_type=int)
        for model.reply in ("7", "8"):
            expect_result(runtime.llm.query("How many?"), model.reply)


@check("RPL-01")
def text_keeps_its_characters() -> None:
    expect_result(read(MANY_CHARACTERS), MANY_CHARACTERS)


@check("RPL-01")
def text_is_returned_after_a_failure() -> None:
    model = RecordingModel(Trouble())
    with deployed(model=model) as runtime:
        with raises(Exception):
            runtime.llm.query("How many?")
        model.reply = "Six."
        expect_result(runtime.llm.query("How many?"), "Six.")


class FalsyModel(RecordingModel):
    def __len__(self) -> int:
        return 0


@check("RPL-01")
def falsy_model_is_still_a_model() -> None:
    with deployed(model=FalsyModel("Six.")) as runtime:
        expect_result(runtime.llm.query("How many?"), "Six.")


# An engine may raise or catch any of these for reasons of its own.
BUILT_IN = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    AssertionError,
    TimeoutError,
    StopIteration,
)


@check("RPL-05", options=TYPED_OR_NOT)
def model_failure_surfaces_as_llm_exception(options: dict[str, object]) -> None:
    read("6", **options)
    for cls in (Trouble, Exception, *BUILT_IN):
        show(f"# The model raises {cls.__name__}()")
        with raises(impl.LLMException):
            query(RecordingModel(cls()), "How many?", **options)


@check("RPL-05")
def every_failure_surfaces_after_a_success() -> None:
    model = RecordingModel("Six.")
    with deployed(model=model) as runtime:
        runtime.llm.query("How many?")
        model.reply = Trouble()
        for _ in range(2):
            with raises(impl.LLMException):
                runtime.llm.query("How many?")


@check("RPL-05", options=TYPED_OR_NOT)
def query_with_no_model_raises(options: dict[str, object]) -> None:
    with deployed(model=RecordingModel("6")) as runtime:
        runtime.llm.query("How many?", **options)
    with deployed(model=None) as runtime, raises(impl.LLMException):
        runtime.llm.query("How many?", **options)


@check(
    "RPL-06",
    arguments={
        "no-parameter": ["How many?"],
        "token": ["How many {}?", "plums"],
        "context": ["How many?", "plums"],
    },
)
def result_type_none_is_refused(arguments: list[object]) -> None:
    query(RecordingModel("6"), *arguments, result_type=int)
    with raises(ValueError):
        query(RecordingModel("null"), *arguments, result_type=None)


_MODEL = """\
class Model:
    def complete(self, messages, *, schema=None): return "Six."
"""


def unwrap(runtime: Any, module: Any, cls: str, model: str = "model") -> object:
    current_scene().last_call = lambda: f"deploy(model={model}).llm.unwrap({cls})"
    return runtime.llm.unwrap(getattr(module, cls, None) or getattr(builtins, cls))


@check(
    "RPL-07",
    case={
        "own-class": ("Model", "model = Model()"),
        "base": ("Model", "class Local(Model): ...\nmodel = Local()"),
        "virtual-base": (
            "Backend",
            "from abc import ABC\nclass Backend(ABC): ...\nmodel = Backend.register(Model)()",
        ),
        "object": ("object", "model = Model()"),
        "falsy": ("Empty", "class Empty(Model): __len__ = lambda self: 0\nmodel = Empty()"),
    },
)
def unwrap_returns_the_model(case: tuple[str, str]) -> None:
    cls, definitions = case
    with program(_MODEL + definitions) as module, deployed(model=module.model) as runtime:
        expect_same(unwrap(runtime, module, cls), module.model)


@check("RPL-07")
def unwrap_returns_the_model_of_its_own_runtime() -> None:
    with (
        program(_MODEL + "first, second = Model(), Model()  # both are deployed at once") as module,
        deployed(model=module.first) as one,
        deployed(model=module.second) as other,
    ):
        expect_same(unwrap(one, module, "Model", "first"), module.first)
        expect_same(unwrap(other, module, "Model", "second"), module.second)


@check(
    "RPL-07",
    case={
        "plain": ("Unrelated", "class Unrelated: ...\n"),
        "builtin": ("int", ""),
        "same-name": ("Namesake", 'Namesake = type("Model", (), {})\n'),
    },
)
def unwrap_refuses_an_unrelated_class(case: tuple[str, str]) -> None:
    cls, definitions = case
    with (
        program(_MODEL + definitions + "model = Model()") as module,
        deployed(model=module.model) as runtime,
    ):
        expect_same(unwrap(runtime, module, "Model"), module.model)
        with raises(ValueError):
            unwrap(runtime, module, cls)


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The exception and its `__cause__` chain, which may be a loop."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__


@check("RPL-08", kind=["Trouble", "ValueError", "LLMException"], options=TYPED_OR_NOT)
def model_failure_is_the_cause(kind: str, options: dict[str, object]) -> None:
    cls = {"Trouble": Trouble, "ValueError": ValueError, "LLMException": impl.LLMException}[kind]
    attempts: list[Exception] = []

    def break_down(request: Request) -> str:
        attempts.append(cls("model down"))
        raise attempts[-1]

    show(f"# The model raises {kind}('model down')")
    with raises(impl.LLMException) as raised:
        query(RecordingModel(break_down), "How many?", **options)
    chain = list(causes(raised.error))
    if not any(link is attempt for link in chain for attempt in attempts):
        fail(
            f"the model's own {kind} among them",
            " from ".join(map(describe, chain)),
            "the exception and its __cause__ chain",
        )
