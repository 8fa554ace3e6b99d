"""What a `Result` holds, and when two are equal."""

from contextlib import suppress
from itertools import product
from threading import Lock

from agentic_tck._checking.samples import Note
from agentic_tck._checking.toolkit import check, describe, expect, impl, program, raises, show


@check(
    "API-02",
    case={
        "success-only": ("True", [True, None]),
        "failure-with-details": ('False, Note("why")', [False, Note("why")]),
        "falsy-details": ("True, 0", [True, 0]),
        "keywords": ('success=True, details=Note("why")', [True, Note("why")]),
    },
)
def result_holds_its_fields(case: tuple[str, list[object]]) -> None:
    arguments, fields = case
    with program(f"result = impl.Result({arguments})") as module:
        expect([module.result.success, module.result.details], fields, "success and details")


@check("API-02", field=["success", "details"])
def result_is_read_only(field: str) -> None:
    show(f'result = Result(True, Note("why"))\nresult.{field} = False\ndel result.{field}')
    result = impl.Result(True, Note("why"))
    with raises(Exception, "the assignment"):
        setattr(result, field, False)
    with suppress(Exception):
        delattr(result, field)
    expect([result.success, result.details], [True, Note("why")], "success and details afterwards")


@check(
    "API-02",
    case={
        "no-details": ("True", "True, None", True),
        "equal-details": ('False, Note("a")', 'False, Note("a")', True),
        "unhashable-details": ("True, [1]", "True, [1]", True),
        "other-success": ('True, Note("a")', 'False, Note("a")', False),
        "other-details": ('True, Note("a")', 'True, Note("b")', False),
        "falsy-details": ("True, 0", "True", False),
        "other-falsy-details": ('True, ""', "True, []", False),
        "details-of-one-hash": ("True, -1", "True, -2", False),
        "details-written-alike": ("True, 1", 'True, "1"', False),
        "details-written-apart": ('True, {"a": 1, "b": 2}', 'True, {"b": 2, "a": 1}', True),
        "failures-with-other-details": ('False, Note("a")', 'False, Note("b")', False),
    },
)
def results_compare_by_their_fields(case: tuple[str, str, bool]) -> None:
    left, right, equal = case
    with program(f"left, right = impl.Result({left}), impl.Result({right})") as module:
        expect(module.left == module.right, equal, "left == right")
        expect(module.left != module.right, not equal, "left != right")


@check("API-02")
def result_holds_odd_details() -> None:
    falsy: list[object] = [None, False, 0, 0.0, "", (), [], {}]
    like_the_fields = (False, None), impl.Result(False)
    odd = *falsy, 1, True, 1.0, list[object](), *like_the_fields  # many equal an earlier one
    made = [(success, it, impl.Result(success, it)) for success in (True, False) for it in odd]
    for success, details, result in made:
        show(f"Result({success}, {describe(details)})")
        expect([result.success, result.details], [success, details], "success and details")


@check("API-02")
def results_compare_as_their_details_do() -> None:
    """Some equal only themselves, and some are alike once copied, printed or taken apart."""
    plain = type("Plain", (), {})
    alone = plain(), plain(), ValueError("a"), ValueError("a"), Lock()
    alike = Note("a"), Note("A"), ("a",), ["a"], {"a"}, {"text": "a"}, "a", "a ", b"a"
    details = *alone, [alone[0]], [alone[0]], *alike, 1, 1.0, 1 + 1e-12, impl.Result(True, 1)
    for left, right in product(details, repeat=2):
        show(f"Result(True, {describe(left)}) == Result(True, {describe(right)})")
        one, other = impl.Result(True, left), impl.Result(True, right)
        expect([one == other, one != other], [left == right, left != right], "== and !=")


@check("API-02")
def results_compare_by_their_fields_as_they_are_now() -> None:
    source = """
        left, right = impl.Result(True, [1]), impl.Result(True, [1])
        before = left == right
        left.details.append(2)
    """
    with program(source) as module:
        left, right = module.left, module.right
        expect(module.before, True, "before")
        expect(left == right, left.details == right.details, "left == right")
