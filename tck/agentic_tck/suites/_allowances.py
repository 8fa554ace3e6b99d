"""Keeps one fault of a facade from failing the rules that it keeps.

Each probe is a query that a fixture of the named rule demands. So only a facade that fails that
rule gets an allowance, and any other is held to the whole of every case.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import RecordingModel, expect
from agentic_tck.suites._prompts import holds, sent, transcript


def writer_in_place_of_json(value: object) -> Callable[[object], str] | None:
    """PH-07: what the facade writes a harmless value of this kind with, if that is not JSON."""
    harmless = "plum" if isinstance(value, str) else ["plum"]

    def is_used(writer: Callable[[object], str]) -> bool:
        filled = f"Check {writer(harmless)} now."
        return holds(lambda: expect(sent("Check {} now.", harmless)[-1].content, filled))

    writers: list[Callable[[object], str]] = [str, repr]
    return next(filter(is_used, writers), None)


def as_it_writes(pieces: Sequence[str], values: Sequence[object]) -> tuple[list[str], list[object]]:
    """The pieces and values, with each value that won't be JSON made a part of the pieces."""
    texts, as_json = [pieces[0]], []
    for value, piece in zip(values, pieces[1:], strict=True):
        if writer := writer_in_place_of_json(value):
            texts[-1] += writer(value) + piece
        else:
            texts.append(piece)
            as_json.append(value)
    return texts, as_json


def sends_context() -> bool:
    """PH-05."""
    return holds(lambda: expect("4711" in transcript(sent("Rate this.", 4711)), True))


def refuses_a_surplus() -> bool:
    """PH-04."""
    try:
        sent("Rate {}.", 7, 7)
    except Exception as error:
        return isinstance(error, ValueError)
    return False


@contextmanager
def unsent_if_refused(model: RecordingModel) -> Iterator[list[ValueError]]:
    """PH-11 alone, since other rules say which queries are refused. The list gets the refusal."""
    refusals: list[ValueError] = []
    try:
        yield refusals
    except CheckFailed:
        raise
    except ValueError as error:
        refusals.append(error)
        expect(model.requests, [], about="the requests that the model got")
    except Exception:
        return
