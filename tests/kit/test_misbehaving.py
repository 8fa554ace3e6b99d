"""A misbehaving implementation never gets a green result, and never hangs the run."""

import shutil
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.usefixtures("small_kit")


@pytest.fixture(autouse=True)
def earlier_green_report(pytester, green_report):
    shutil.copytree(green_report, pytester.path / "out")


@pytest.fixture
def generated_prompts(small_kit):
    small_kit("PH-02/generated_prompts")


def assert_not_green(run, verdict):
    assert (run.verdict, run.is_green, run.verifies) == (verdict, False, False)


def test_the_twin_that_behaves_is_green(facade, judge):
    facade()
    run = judge()
    assert (run.status, run.verdict, run.is_green, run.verifies) == (0, "conformant", True, True)


HANGS = {
    "blocked": "threading.Event().wait()",
    "busy": "while True: pass",
    "swallowing": "swallow()",
    "non-daemon": "t = threading.Thread(target=threading.Event().wait, daemon=False); "
    "t.start(); t.join()",
    "pool": "ThreadPoolExecutor().submit(threading.Event().wait).result()",
}
HANG_TOOLS = """
from concurrent.futures import ThreadPoolExecutor
def swallow():
    while True:
        try: threading.Event().wait(0.01)
        except BaseException: pass
def first(calls=[]):
    calls.append(1)
    return len(calls) == 1
"""


@pytest.mark.parametrize("hang", HANGS)
def test_a_hang_fails_its_check_and_the_run_goes_on(facade, judge, hang):
    facade(HANGS[hang], "only_rpl_06 and first()", HANG_TOOLS)
    run = judge("--tck-timeout=2", fresh=hang in ("non-daemon", "pool"))  # these delay the exit
    assert_not_green(run, "not-conformant")
    assert (run.status, run.rules_that("failed"), run.rules_that("not-run")) == (1, ["RPL-06"], [])
    run.result.stdout.fnmatch_lines(["expected  an end within 2 s (--tck-timeout)"])


def test_a_hang_in_a_generated_case_shows_that_case_unshrunk(facade, judge, generated_prompts):
    facade("print('hung'); threading.Event().wait()", "len(parameters) > 3")
    run = judge("--tck-timeout=2", "-k", "generated_prompts", "-s")
    assert_not_green(run, "not-conformant")
    assert run.result.stdout.str().count("hung\n") == 1
    run.result.stdout.fnmatch_lines(["got       still running", "    *runtime.llm.query(*"])


EXITS = [
    "sys.exit(0)",
    "pytest.skip('no')",
    "pytest.xfail('no')",
    "pytest.exit('no', returncode=0)",
    "raise KeyboardInterrupt",
]


@pytest.mark.parametrize("statement", EXITS)
def test_an_exit_or_a_skip_is_a_failure(facade, judge, generated_prompts, statement):
    facade(statement, "len(parameters) > 3")
    run = judge("-vv")
    assert_not_green(run, "not-conformant")
    assert (run.status, run.rules_that("not-run")) == (1, [])
    run.result.stdout.fnmatch_lines(["FAILED *PH-02/generated_prompts*"])


@pytest.mark.parametrize("statement", EXITS[:-1])
def test_an_exit_or_a_skip_at_import_is_a_usage_error(facade, judge, statement):
    facade(top=statement)
    run = judge()
    assert_not_green(run, "incomplete")
    assert run.status == 4


@pytest.mark.parametrize("place", ["statement", "top"])
def test_ending_the_process_with_status_0_does_not_verify(facade, judge, place):
    facade(**{place: "os._exit(0)"})
    assert_not_green(judge(), "incomplete")


@pytest.mark.parametrize("crash", ["__import__('ctypes').string_at(0)", "os._exit(0)"])
def test_a_crashed_worker_fails_its_check(facade, judge, crash):
    facade(crash)
    run = judge("-n", "2")
    assert_not_green(run, "not-conformant")
    assert (run.status, run.rules_that("failed")) == (1, ["RPL-06"])


def test_ctrl_c_is_incomplete(kit, facade, published):
    facade("print('\\nwaiting', flush=True); threading.Event().wait()")
    options = ["--impl=mypkg", "--tck-profile=facade", "--tck-report=out", "-s"]
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    start = f"{restore}; import pytest; raise SystemExit(pytest.console_main())"
    with subprocess.Popen([sys.executable, "-c", start, *options], stdout=subprocess.PIPE) as run:
        assert b"waiting\n" in run.stdout
        run.send_signal(signal.SIGINT)
        assert b"incomplete: " in run.communicate(timeout=60)[0]
    assert run.returncode == 2
    assert_not_green(published(), "incomplete")


def test_stopping_at_the_first_failure_leaves_the_rest_not_run(facade, judge, generated_prompts):
    facade("return ''", "len(parameters) > 3")
    run = judge("-x")
    assert_not_green(run, "not-conformant")
    assert run.status == 1
    assert "RPL-06" in run.rules_that("not-run")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-k", "not generated"], 0),
        (["-k", "nothing_has_this_name"], 5),
        (["--deselect=agentic-tck/replies::RPL-06"], 0),
        (["--collect-only"], 0),
        (["--tck-rule=PH-99"], 4),
        (["--no-such-option"], 4),
    ],
)
def test_less_than_a_whole_run_is_incomplete(facade, judge, generated_prompts, arguments, status):
    facade()
    run = judge(*arguments)
    assert_not_green(run, "incomplete")
    assert run.status == status


def test_passing_the_last_failures_is_incomplete(facade, judge):
    facade("return ''")
    assert judge().status == 1
    facade()
    run = judge("--lf")
    assert_not_green(run, "incomplete")
    assert run.status == 0
    assert "RPL-06" in run.rules_that("passed")


def test_a_hypothesis_profile_of_one_example_changes_nothing(
    facade, judge, generated_prompts, pytester
):
    pytester.makepyfile(
        lazy="""
        from hypothesis import Phase, settings
        settings.register_profile("default", max_examples=1, phases=[Phase.explicit])
        settings.register_profile("lazy", max_examples=1, phases=[Phase.explicit])
        """
    )
    facade("return ''", "len(parameters) > 3")
    run = judge("-p", "lazy", "--hypothesis-profile=lazy", "-k", "generated_prompts", fresh=True)
    assert_not_green(run, "not-conformant")


@pytest.mark.parametrize(("examples", "is_said"), [(49, True), (50, False)])
def test_fewer_examples_than_the_default_are_incomplete_and_pointed_out(
    facade, judge, command, pytester, examples, is_said
):
    facade()
    run = judge(f"--tck-examples={examples}")
    assert (run.status, run.verdict) == (0, "incomplete" if is_said else "conformant")
    assert (run.is_green, run.verifies) == (not is_said, not is_said)
    printed = run.result.stdout.str()
    pages = [(pytester.path / "out" / name).read_text() for name in ("report.md", "report.html")]
    texts = [printed, command("verify", "out").out, *pages]
    assert [f"was cut to {examples} cases" in text for text in texts] == [is_said] * 4


def test_a_report_folder_that_cannot_be_written_is_a_usage_error(kit, facade, pytester):
    facade()
    result = kit("--impl=mypkg", "--tck-report=mypkg.py/out")
    assert result.ret == 4
    result.stderr.fnmatch_lines(["ERROR: can't write the report to *mypkg.py/out: *"])


def test_a_report_folder_that_is_lost_on_the_way_fails_the_run(kit, facade):
    facade(top="os.rename('out', 'moved'); open('out', 'w').close()")
    result = kit("--impl=mypkg", "--tck-report=out", "--tck-rule=RPL-06")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["ERROR: can't write the report to *out: *"])


def test_changing_the_working_folder_does_not_move_the_report(facade, judge):
    facade("return ''", top="os.mkdir('elsewhere'); os.chdir('elsewhere')")
    assert_not_green(judge(), "not-conformant")
