"""Runs a query case on the implementation in this process, and reports what happened."""

from typing import Any

from agentic_tck import _impl as impl
from agentic_tck._cases.queries.comparing import tagged
from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._cases.queries.values import value_of
from agentic_tck._checking.driving import blank_module, run_in
from agentic_tck._checking.expectations import describe
from agentic_tck._checking.frames import origin_of
from agentic_tck._checking.scene import current_scene
from agentic_tck._checking.symptoms import stray_class_of
from agentic_tck._drivers.python.query_program import Program, numbered
from agentic_tck._drivers.python.query_standalone import source_of

__all__ = ["observe", "source_of"]


def observe(case: QueryCase) -> dict[str, Any]:
    """It runs the case's program with a `print` that takes notes."""
    program = Program(case)
    with blank_module() as module:
        notes = _Notes(case, vars(module))
        try:
            names = {name: getattr(impl, name) for name in program.binding_names}
            vars(module).update(names, print=notes.take)
            run_in(module, program.body, program.helpers)
        except Exception as error:
            return {"turns": notes.turns, "stopped": notes.chain_of(error)}
    return {"turns": notes.turns}


class _Notes:
    def __init__(self, case: QueryCase, names: dict[str, Any]) -> None:
        self._types, self._names = [it.name for it in case.types], names
        self._models = (
            numbered("model", session.runtime)
            for session in case.sessions
            for query in session.queries
            for _ in range(query.times)
        )
        self._model = next(self._models)
        self._requests: list[dict[str, Any]] = []
        self.turns: list[dict[str, Any]] = []

    def take(self, word: str, *values: Any) -> None:
        seen = values[-1]
        if word in ("complete", "acomplete"):
            messages = [
                [role, text if type(text) is str else _as_text(text)] for role, text in seen
            ]
            self._requests.append({"messages": messages, "is_awaited": word == "acomplete"})
            return
        data = self.chain_of(seen) if word == "raised" else self._tagged(seen)
        self.turns.append({"requests": self._requests, word: data})
        self._requests, self._model = [], next(self._models, self._model)

    def _tagged(self, result: object) -> dict[str, Any]:
        if result is self._names[self._model]:
            return {"kind": "model"}
        return tagged(value_of(result, self._name_of))

    def _name_of(self, cls: type) -> str:
        """An engine's own subclass counts as the case's class, and a namesake does not."""
        names = (it for base in cls.__mro__ for it in self._types if self._names.get(it) is base)
        return next(names, f"another {cls.__name__}")

    def chain_of(self, first: BaseException) -> list[dict[str, Any]]:
        current_scene().errors.append(first)
        errors = [first]
        for error in errors:
            if error.__cause__ is not None and id(error.__cause__) not in map(id, errors):
                errors.append(error.__cause__)
        own = getattr(self._names.get(self._model), "reply", None)
        chain = [
            {"classes": _classes_of(it), "text": describe(it), "is_the_models": it is own}
            for it in errors
        ]
        chain[0]["stray"] = stray_class_of(first, current_scene().implementation)
        chain[0]["origin"] = origin_of(first)
        return chain


def _as_text(part: object) -> str:
    return str.__str__(part) if isinstance(part, str) else f"(no text, but a {type(part).__name__})"


def _classes_of(error: BaseException) -> list[str]:
    """The two classes of the binding go by its names for them, and no other class does."""
    llm_exception = getattr(current_scene().implementation, "LLMException", ())
    known = {"ValueError": ValueError, "LLMException": llm_exception}
    own = [f"{it.__module__}.{it.__name__}" for it in type(error).__mro__[:-1]]
    return [*own, *(name for name, cls in known.items() if isinstance(error, cls))]
