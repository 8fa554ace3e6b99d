"""No harness that misbehaves ends green, hangs the run or leaves a process behind.

Each differs from a harness that passes in one way alone. The fixture `fake` looks for processes.
"""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agentic_tck._cases.queries.easing import PROBES
from agentic_tck._cases.queries.samples import ask, outside
from agentic_tck._drivers.driver import HarnessBroke, HarnessError, Skipped, Unstateable
from agentic_tck._drivers.harness.driver import HarnessDriver

ONE_RULE = ("--tck-profile=facade", "--tck-rule=RPL-06", "--deselect=agentic-tck/selection")
(CASE,) = PROBES["RPL-06"]
# A shell ignores SIGINT in its background jobs, and no option shortens the time to start.
SETTING = """
import signal
from agentic_tck._drivers.harness.driver import HarnessDriver
signal.signal(signal.SIGINT, signal.default_int_handler)
HarnessDriver.__init__.__kwdefaults__["start_seconds"] = {start_seconds}
"""


def assert_not_green(run):
    assert run.status != 0
    assert (run.verdict, run.is_green, run.verifies) == ("incomplete", False, False)
    assert run.rules["RPL-06"]["status"] != "passed"
    assert "Traceback" not in run.output
    for text in (run.output, *run.files.values()):
        assert "\x1b" not in text and len(text) < 200_000


@pytest.mark.parametrize("way", ["behaves", "chatters", "bom-and-crlf"])
def test_a_harness_that_keeps_the_protocol_passes_and_its_child_is_ended(fake, judge, way):
    fake.command(way, way)
    run = judge(*ONE_RULE)
    assert (run.status, run.rules["RPL-06"]["status"]) == (0, "passed")
    assert fake.history == ["started", "stopped"]


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ("dies", "status 3 before it answered\nIts stderr ends with:\nthe \\x1b[31mlast words"),
        ("hangs", "no answer within 0.2 s"),
        ("banner", "Welcome to \\x1b[1mFake\nOnly messages may go to stdout"),
        ("newer", "speaks version 2 of the protocol, and this kit speaks version 1"),
    ],
    ids=lambda it: "" if " " in it else it,
)
def test_a_harness_that_does_not_start_is_one_usage_error(fake, judge, pytester, way, message):
    fake.command(at_start=way)
    pytester.makepyfile(setting=SETTING.format(start_seconds=0.2 if way == "hangs" else 60))
    run = judge(*ONE_RULE, "-p", "setting")
    assert_not_green(run)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert run.output.count("ERROR") == 1 and message in run.output


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ("dies", "exited with status 3"),
        ("dies-once", "exited with status 3"),
        ("hangs", "no answer within 0.1 s"),
        ("floods-stdout", "not a message"),
        ("floods-stderr", "more than 16 MiB to stderr"),
        ("endless-line", "a line of more than 64 MiB"),
        ("broken-json", "not a message"),
        ("twice", "broke down"),
        ("wrong-number", "a wrong `number`"),
        ("empty-observation", "malformed observation.turns: Field required"),
        ("skips", "not \\x1b[2Jtoday"),
        ("errs", "it does not compile"),
    ],
    ids=lambda it: "" if " " in it else it,
)
def test_a_case_with_no_proper_answer_is_not_judged(fake, judge, pytester, way, message):
    fake.command(at_a_case=way)
    pytester.makefile(".toml", known='[known-failures]\nRPL-06 = "it excuses nothing"')
    limit = f"--tck-timeout={0.1 if way == 'hangs' else 60}"
    run = judge(*ONE_RULE, limit, "--tck-known-failures=known.toml")
    assert_not_green(run)
    assert run.rules["RPL-06"]["status"] == "not-judged"
    assert any(message in it.get("message", "") for it in run.rules["RPL-06"]["checks"])


def test_a_whole_run_gives_up_on_a_harness_that_keeps_dying(fake, judge):
    fake.command(at_a_case="dies")
    run = judge("--tck-profile=jakarta-facade")
    assert_not_green(run)
    assert fake.history == ["started"] * 4


@pytest.mark.parametrize("moment", ["at_start", "at_a_case"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_to_the_kit_ends_the_harness(fake, judge, pytester, name, moment):
    fake.command(**{moment: name})
    pytester.makepyfile(setting=SETTING.format(start_seconds=60))
    run = judge(*ONE_RULE, "-p", "setting")
    assert run.status != 0 if name == "SIGINT" else run.status == -signal.Signals[name]
    assert (run.verdict, run.is_green, run.verifies) == ("incomplete", False, False)
    assert "started" in fake.history and "no answer within" not in run.output


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_to_the_job_ends_the_harnesses_of_its_workers(fake, kit, pytester, name):
    """A terminal sends Ctrl-C to the whole process group."""
    fake.command(at_a_case="hangs-visibly")
    pytester.makepyfile(setting=SETTING.format(start_seconds=60))
    options = ["--impl=fake.toml", *ONE_RULE, "--tck-timeout=100", "-n", "2", "-p", "setting"]
    with subprocess.Popen([sys.executable, "-m", "pytest", *options], process_group=0) as job:
        try:
            fake.wait_for((fake.folder / "hanging").exists, "no case has reached a harness")
        finally:
            os.killpg(job.pid, signal.Signals[name])
        assert job.wait(60) != 0


@pytest.fixture
def driver(fake):
    """Rarer ways need no run of their own, since they raise what those above do."""
    started = []

    def start(*ways, **options):
        started.append(HarnessDriver(fake.command(*ways), fake.folder, **options))
        return started[-1]

    yield start
    for it in started:
        it.close()


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ("exits-with-0", "exited with status 0"),
        ("is-killed", "ended by signal 9"),
        ("trickles", "no answer within 0.2 s"),
        ("banner", "Welcome to"),
        ("not-utf-8", "can't decode byte 0xff"),
        ("no-object", "it is no object"),
        ("repeated-key", "a key is repeated"),
        ("nan", "NaN is not JSON"),
        ("deep", "nests more than 200 levels"),
        ("bottomless", "nests more than 200 levels"),
        ("twice-at-once", "more to stdout than one line for each request"),
        ("true-for-1", "a wrong `number`"),
        ("also-skips", "just one of .* but sent number, observation, skipped"),
        ("nothing", "just one of .* but sent number$"),
    ],
    ids=lambda it: "" if " " in it else it,
)
def test_a_broken_answer_ends_the_harness_and_says_why(driver, fake, way, message):
    started = driver("behaves", way, case_seconds=0.2 if way == "trickles" else 60)
    with pytest.raises(HarnessBroke, match=message):
        started.observe(CASE)
    fake.wait_for(fake.is_gone, "it still runs")


@pytest.mark.parametrize(
    ("way", "message"),
    [("no-language", "language: it is blank"), ("odd-capability", "only async and openai")],
)
def test_a_malformed_description_is_refused(driver, way, message):
    with pytest.raises(ValueError, match=message):
        driver(way)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"can't be run: .* 'no-such-harness'"):
        HarnessDriver(["no-such-harness"], tmp_path)


def test_a_description_is_bounded_and_printable(driver):
    described = driver("wild-name").implementation
    assert described.name.startswith("<b>\\x1b[2J xx") and len(described.name) < 300
    assert described.details == {"\\ud800": "<script>"}


def test_it_is_restarted_three_times_and_no_more(driver, fake):
    started = driver("behaves", "dies")
    for message in ["^it exited"] * 4 + ["not started again .* it exited with status 3"] * 2:
        with pytest.raises(HarnessBroke, match=message):
            started.observe(CASE)
    assert fake.history == ["started"] * 4


def test_it_answers_again_after_a_crash_and_after_close(driver, fake):
    started = driver("behaves", "dies-once")
    with pytest.raises(HarnessBroke):
        started.observe(CASE)
    first = started.observe(CASE)
    started.close()
    assert started.observe(CASE) == first
    assert fake.history == ["started", "started", "stopped", "started"]


@pytest.mark.parametrize(("way", "error"), [("skips", Skipped), ("errs", HarnessError)])
def test_a_skip_or_an_error_needs_no_restart(driver, fake, way, error):
    started = driver("behaves", way)
    for _ in range(5):
        with pytest.raises(error):
            started.observe(CASE)
    assert fake.history == ["started"]


def test_a_case_that_cannot_be_rendered_is_skipped(driver):
    def render(case):
        raise Unstateable("no such thing")

    with pytest.raises(Skipped, match="no such thing"):
        driver(render=render).observe(CASE)


def test_a_harness_that_reads_nothing_cannot_block_a_large_case(tmp_path):
    hello = '{"version":1,"implementation":{"name":"deaf","language":"sh"}}'
    command = ["sh", "-c", f"read _; echo '{hello}'; sleep 120"]
    deaf = HarnessDriver(command, tmp_path, case_seconds=0.2)
    with closing(deaf), pytest.raises(HarnessBroke, match="no answer within"):
        deaf.observe(outside(ask("x" * 1_000_000)))


def test_a_daemon_that_holds_the_pipes_does_not_hide_an_exit(driver, fake):
    try:
        with pytest.raises(HarnessBroke, match="exited with status 3"):
            driver("behaves", "leaves-a-daemon", case_seconds=100).observe(CASE)
    finally:
        (fake.folder / "release").touch()


def test_another_thread_can_close_it_in_the_middle_of_a_case(driver, fake):
    started = driver("behaves", "hangs-visibly", case_seconds=100)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(started.observe, CASE)
        fake.wait_for((fake.folder / "hanging").exists, "the case has not reached it")
        started.close()
        assert isinstance(waiting.exception(30), HarnessBroke)
