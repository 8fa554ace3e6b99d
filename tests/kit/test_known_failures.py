import pytest

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._plugin.known_failures import read_known_failures

CHECKS = [check.id for check in checks_of(SUITES) if check.rule == "RPL-06" and not check.is_wide]
LISTED = "--tck-known-failures=known.toml"

pytestmark = pytest.mark.usefixtures("small_kit")


@pytest.fixture
def known(pytester):
    def write(*entries):
        lines = ["[known-failures]", *(f'"{entry}" = "not yet"' for entry in entries)]
        (pytester.path / "known.toml").write_text("\n".join(lines))

    return write


@pytest.mark.parametrize("entries", [["RPL-06"], CHECKS], ids=["rule", "checks"])
def test_known_failures_pass_the_run_and_stay_not_conformant(facade, judge, known, entries):
    facade("return ''")
    known(*entries, "RES-03")  # outside the profile, so it plays no part
    run = judge(LISTED, "-n", "2")
    assert (run.status, run.verifies) == (0, True)
    assert (run.verdict, run.is_green) == ("not-conformant", False)
    (rule,) = (rule for rule in run.report["rules"] if rule["status"] == "known-failure")
    assert {(it["status"], it["reason"]) for it in rule["checks"]} == {("known-failure", "not yet")}


def test_a_known_check_excuses_no_other_of_its_rule(facade, judge, known):
    facade("return ''")
    known(CHECKS[0])
    run = judge(LISTED)
    assert (run.status, run.verifies, run.rules_that("failed")) == (1, False, ["RPL-06"])


@pytest.mark.parametrize("entry", ["RPL-06", CHECKS[0]])
def test_a_known_failure_that_passes_fails_the_run(facade, judge, known, entry):
    facade()
    known(entry)
    run = judge(LISTED)
    assert (run.status, run.verifies, run.report["stale_known_failures"]) == (1, False, [entry])
    assert f"these known failures pass, so remove them: {entry}" in run.result.stdout.str()


def test_an_entry_whose_checks_were_not_selected_is_not_stale(facade, judge, known):
    facade()
    known("RPL-06")
    assert judge(LISTED, "--tck-rule=RPL-01").status == 0


def test_an_unknown_entry_is_a_usage_error(facade, judge, known):
    facade()
    known("RPL-6")
    run = judge(LISTED)
    assert (run.status, run.verdict) == (4, "incomplete")
    run.result.stderr.fnmatch_lines(["*known.toml: unknown rule 'RPL-6'; the nearest is RPL-06"])


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    text = f'\ufeff[Known-Failures]\r\nres-03 = " é "\r\n"{CHECKS[0].lower()}" = """a\r\nb"""\r\n'
    (tmp_path / "it").write_bytes(text.encode())
    assert read_known_failures(tmp_path / "it") == {"RES-03": "é", CHECKS[0]: "a\nb"}


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b'[known-failures]\nRES-03 = " "', "RES-03 has no reason"),
        (b"[known-failures]\nRES-03 = true", "RES-03 has no reason"),
        (b'[known-failures]\nRES-03 = "a"\nres-03 = "b"', "RES-03 is listed twice"),
        (b'[known-failures]\n"RES-03/nothing" = "a"', "unknown check .* nearest is RES-03/"),
        (b'[known-failures]\nRES-03/it = "a"', r"(?s)line 2.*needs quotes"),
        (b'[known_failures]\nRES-03 = "a"', "and holds known_failures"),
        (b'RES-03 = "a"\n[known-failures]', "and holds RES-03, known-failures"),
        (b"known-failures = 3", "just the table"),
        ("[known-failures]".encode("utf-16"), "not TOML in UTF-8"),
        pytest.param(b"#" * 1_000_001, "larger than 1,000,000 bytes", id="large"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, error):
    (tmp_path / "it").write_bytes(content)
    with pytest.raises(ValueError, match=error):
        read_known_failures(tmp_path / "it")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.toml: No such file"):
        read_known_failures(tmp_path / "absent.toml")


@pytest.mark.parametrize("text", ["", "\ufeff# none so far\r\n", "[known-failures]"])
def test_a_file_with_no_entry_means_no_known_failures(tmp_path, text):
    (tmp_path / "it").write_bytes(text.encode())
    assert read_known_failures(tmp_path / "it") == {}


WITHDRAWN = "SCO-06/an_inherited_field_is_read_in_its_own_module"


def test_a_retired_id_gets_a_warning_and_fails_nothing(facade, judge, known):
    facade()
    known(WITHDRAWN.upper())
    run = judge(LISTED, "-W", "error")
    assert (run.status, run.verdict, run.verifies) == (0, "conformant", True)
    run.result.stdout.fnmatch_lines([f"WARNING: * {WITHDRAWN} is retired; nothing replaces it, *"])


@pytest.mark.parametrize(
    ("statement", "verdict"), [("return ''", "not-conformant"), ("pass", "conformant")]
)
def test_a_retired_id_excuses_its_replacement_and_never_goes_stale(
    facade, judge, known, pytester, statement, verdict
):
    old = {f"PH-01/old_{number}": check for number, check in enumerate(CHECKS)}
    pytester.makepyfile(retiring=f"from agentic_tck._checking.retired import *\nREPLACED |= {old}")
    facade(statement)
    known(*old)
    run = judge(LISTED, "-p", "retiring")
    assert (run.status, run.verdict, run.verifies) == (0, verdict, True)
    assert f"PH-01/old_0 is retired; {CHECKS[0]} replaces it" in run.result.stdout.str()


def test_a_known_failure_is_not_stale_for_hiding_from_fewer_examples(facade, judge, known):
    facade()
    known("RPL-06")
    run = judge(LISTED, "--tck-examples=1")
    assert (run.status, run.verdict, run.verifies) == (0, "incomplete", False)


def test_fewer_examples_do_not_verify_though_every_failure_is_known(facade, judge, known):
    facade("return ''")
    known("RPL-06")
    run = judge(LISTED, "--tck-examples=1")
    assert (run.status, run.verdict, run.verifies) == (0, "not-conformant", False)
