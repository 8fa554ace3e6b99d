"""Values and exceptions into which an engine may read more than the rules do."""

import builtins
import inspect
from asyncio import CancelledError, InvalidStateError
from collections import deque, namedtuple
from concurrent import futures
from contextlib import nullcontext, suppress
from dataclasses import MISSING, make_dataclass
from decimal import Decimal
from enum import IntEnum
from functools import partial
from io import StringIO
from json import JSONDecodeError
from queue import Empty
from types import SimpleNamespace
from typing import Any
from weakref import ref

from pydantic import ConfigDict, ValidationError, create_model

from agentic_tck._checking.oddities import odd_errors
from agentic_tck._checking.samples import Interruption, Note, Trouble
from agentic_tck._checking.toolkit import impl

_NOTE = Note("inside")
_RECORDS: tuple[Any, ...] = (
    *(make_dataclass("Verdict", ["success"], frozen=it, slots=it) for it in (False, True)),
    *(
        create_model("Verdict", __config__=ConfigDict(frozen=it), success=(bool, ...))
        for it in (False, True)
    ),
    namedtuple("Verdict", ["success"]),
)
_Answer = IntEnum("_Answer", {"STOP": 0})


class _Proxy:
    def __getattr__(self, name: str) -> bool:
        return False


def signals() -> list[Any]:
    """New ones each time. None is a `Note`, though several hold one, and none can be awaited."""
    done, failed = futures.Future[Note](), futures.Future[Note]()
    done.set_result(_NOTE)
    failed.set_exception(Trouble())
    return [
        *(done, failed, iter([_NOTE]), (it for it in [_NOTE]), ref(_NOTE), nullcontext(_NOTE)),
        *(lambda: _NOTE, partial(Note), Note, Trouble, inspect.Signature.empty, StringIO()),
        *((False, _NOTE), (True, _NOTE), (_NOTE,), (), [_NOTE], [None], {_NOTE}, deque([_NOTE])),
        *({"success": False, "details": _NOTE}, {}, SimpleNamespace(success=False), _Proxy()),
        *(cls(success=False) for cls in _RECORDS),
        *(Trouble(), StopIteration(_NOTE), Interruption(), NotImplemented, ..., MISSING),
        *(0.0, -1, float("nan"), Decimal(0), _Answer(0), b"", "stop", "False"),
    ]


def chained_to(earlier: BaseException) -> list[Exception]:
    """New exceptions that have it as their cause, context, argument or cause's cause."""
    caused, during, remote = Trouble(), Trouble(), Trouble()
    caused.__cause__, during.__context__, remote.__cause__ = earlier, earlier, caused
    return [caused, during, remote, RuntimeError(earlier)]


def every_error() -> list[Exception]:
    """One of each built-in class, of some that an engine's libraries raise, and the odd ones."""
    errors = [
        *(futures.CancelledError(), futures.BrokenExecutor(), InvalidStateError(), Empty()),
        *(JSONDecodeError("", "", 0), ValidationError.from_exception_data("Sample", [])),
        *(UnicodeDecodeError("ascii", b"", 0, 0, ""), impl.LLMException("text")),
        *(ExceptionGroup("", [Trouble()]), ExceptionGroup("", [Trouble(), KeyError()])),
        *odd_errors(Trouble),
        *chained_to(KeyError()),
        *chained_to(Interruption())[:2],
    ]
    for cls in vars(builtins).values():
        if isinstance(cls, type) and issubclass(cls, Exception):
            with suppress(TypeError):  # it needs arguments
                errors.append(cls())
    return errors


def every_interruption() -> list[BaseException]:
    caused = Interruption()
    caused.__cause__ = Trouble()
    return [
        *(BaseException(), KeyboardInterrupt(), GeneratorExit(), CancelledError(), caused),
        *(SystemExit(), SystemExit(0), SystemExit(1), *odd_errors(Interruption)),
        BaseExceptionGroup("", [Interruption()]),
        BaseExceptionGroup("", [Trouble(), SystemExit()]),
    ]
