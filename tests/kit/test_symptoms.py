"""A finding says whether it is a difference, a time-out or a stray exception."""

import threading

import pytest

import agentic_ref
from agentic_tck._checking.registry import Check
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import CheckFailed, Settings
from agentic_tck._checking.symptoms import DIFFERENCE, TIME_OUT
from agentic_tck._checking.toolkit import Meeting, expect, program, raises


def symptom_of(body, timeout=30):
    check = Check("API-01/it", "API-01", body, {}, None)
    (finding,) = run_check(check, agentic_ref, Settings(timeout=timeout))
    return finding.symptom


def engine_raises(error):
    raise error


def check_runs(source):
    with program(source):
        pass


@pytest.mark.parametrize(
    ("body", "symptom"),
    [
        (lambda: expect(1, 2), DIFFERENCE),
        (lambda: engine_raises(agentic_ref.LLMException("no")), DIFFERENCE),
        (lambda: engine_raises(ValueError("refused")), DIFFERENCE),
        (lambda: check_runs("raise KeyError"), DIFFERENCE),
        (lambda: check_runs("{}['slip']"), "KeyError"),
        (lambda: int("slip"), "ValueError"),
        (lambda: engine_raises(TypeError()), "TypeError"),
        (lambda: engine_raises(CheckFailed("a", "b", crash="NameError")), "NameError"),
    ],
)
def test_an_error_has_one_symptom_whether_or_not_another_was_expected(body, symptom):
    def expecting_another():
        with raises(OSError):
            body()

    assert (symptom_of(body), symptom_of(expecting_another)) == (symptom, symptom)


@pytest.mark.parametrize("body", [lambda: threading.Event().wait(1), lambda: Meeting(2).wait()])
def test_a_hang_and_a_wait_that_runs_out_are_time_outs(body):
    assert symptom_of(body, timeout=0.2) == TIME_OUT
