"""A run always ends, says where it was stuck, and leaves no process and no green report behind."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.usefixtures("small_kit")

RUNAWAY = "__import__('re').match('(a+)+b', 'a' * 200)"
SLEEPER = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)'])"
NOTING = """
import atexit, multiprocessing, subprocess, time
def note(it): print(it.pid, file=open('child', 'w'), flush=True)
def started(it): it.start(); return it
"""


@pytest.fixture(autouse=True)
def earlier_green_report(pytester, green_report):
    shutil.copytree(green_report, pytester.path / "out")


@pytest.fixture
def hasty(pytester):
    """Options that cut the guard's waits, and the run."""
    pytester.makepyfile(
        hasty="""
        from agentic_tck._plugin import guard
        guard._CHECK_GRACE_SECONDS = guard._SHORTEST_IMPORT_LIMIT = guard._EXIT_SECONDS = 2
        """
    )
    return "-p", "hasty", "--tck-timeout=2", "-k", "RPL-06"


def assert_not_green(run):
    assert (run.verdict, run.is_green, run.verifies) == ("incomplete", False, False)


def assert_the_child_ends(pytester):
    pid, deadline = int((pytester.path / "child").read_text()), time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    psutil.Process(pid).kill()
    pytest.fail("the implementation's child is still running")


def test_a_hang_at_import_is_a_usage_error(facade, judge, hasty):
    facade(top="threading.Event().wait()")
    run = judge(*hasty)
    assert_not_green(run)
    assert run.status == 4
    run.result.stderr.fnmatch_lines(
        [
            "ERROR: can't load the implementation 'mypkg': importing *",
            '*mypkg.py", line 5 in <module>',
        ]
    )


def test_an_import_that_keeps_the_interpreter_lock_is_ended(facade, judge, hasty, pytester):
    facade(top=f"{NOTING}note({SLEEPER})\n{RUNAWAY}")
    run = judge(*hasty)
    assert_not_green(run)
    assert run.status != 0
    run.result.stderr.fnmatch_lines(["ERROR: can't load *", '*mypkg.py", line 10 in <module>'])
    assert_the_child_ends(pytester)


@pytest.mark.sweep
def test_a_check_that_keeps_the_interpreter_lock_is_ended(facade, judge, hasty):
    facade(RUNAWAY)
    run = judge(*hasty, "-o", "faulthandler_timeout=500")  # which takes faulthandler's one timer
    assert_not_green(run)
    assert run.status != 0
    run.result.stderr.fnmatch_lines(["ERROR: * stuck in RPL-06/*", '*mypkg.py", line * in query'])


@pytest.mark.sweep
def test_a_worker_that_keeps_the_interpreter_lock_fails_its_check(facade, judge, hasty):
    facade(RUNAWAY, "only_rpl_06 and not os.path.exists('done') and not open('done', 'w').close()")
    run = judge(*hasty, "-n", "1")
    assert (run.status, run.rules_that("failed")) == (1, ["RPL-06"])


def test_an_error_whose_text_never_comes_is_ended(facade, judge, hasty):
    top = "class Slow(Exception):\n    def __str__(self): threading.Event().wait()"
    facade("raise Slow()", top=top)
    run = judge(*hasty)
    assert run.status == 1
    run.result.stderr.fnmatch_lines(["ERROR: * stuck in RPL-06/*", '*mypkg.py", line * in __str__'])


AT_EXIT = {
    "thread": ("threading.Thread(target=lambda: time.sleep(300)).start()", "<lambda>"),
    "hook": ("atexit.register(lambda: time.sleep(300))", "<lambda>"),
}


@pytest.mark.parametrize("kind", AT_EXIT)
def test_a_blocked_exit_keeps_the_status_of_the_run(facade, judge, hasty, kind):
    top, place = AT_EXIT[kind]
    facade("return ''", str(kind == "hook"), top=NOTING + top)
    run = judge(*hasty, fresh=True)
    assert run.status == (kind == "hook")
    run.result.stderr.fnmatch_lines(["WARNING: Python did not exit *", f'*mypkg.py", * in {place}'])


LEFT = {
    "process": "note(started(multiprocessing.Process(target=time.sleep, args=[300])))",
    "command": f"note({SLEEPER})",
}


@pytest.mark.parametrize("kind", LEFT)
def test_a_child_that_is_left_is_ended(facade, judge, hasty, pytester, kind):
    facade(top=NOTING + LEFT[kind])
    assert judge(*hasty, fresh=True).status == 0
    assert_the_child_ends(pytester)


def test_a_program_that_calls_pytest_goes_on_with_its_own_children(kit, facade, hasty, pytester):
    facade()
    program = f"""
import subprocess, sys, time, pytest
{NOTING}
earlier = {SLEEPER}
status = pytest.main(["--impl=mypkg", "--tck-profile=facade", *{hasty}])
later = {SLEEPER}
time.sleep(4)
print(int(status), earlier.pid, later.pid, file=open("result", "w"), flush=True)
"""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120, **quiet)
    status, *pids = map(int, (pytester.path / "result").read_text().split())
    children = list(map(psutil.Process, pids))
    _, alive = psutil.wait_procs(children, timeout=1)
    statuses = [it.status() for it in alive]
    for child in alive:
        child.kill()
    assert (status, statuses) == (0, [psutil.STATUS_SLEEPING] * 2)


@pytest.mark.parametrize(
    "mistake",
    ["--tck-timeout=30s", "-p no_such_plugin", "--tb=bogus", "-c no_such.ini", "--tck-seed"],
)
def test_a_mistake_on_the_command_line_leaves_no_green_report(facade, judge, mistake):
    facade()
    run = judge(*mistake.split(), fresh=True)
    assert run.status != 0
    assert_not_green(run)


def test_a_mistake_leaves_no_green_report_where_the_ini_file_asks_for_it(kit, published, pytester):
    pytester.makeini("[pytest]\naddopts = --tck-report=out")
    assert kit("--impl=agentic_ref", "--tck-timeout=30s").ret == 4
    assert_not_green(published())


def test_a_program_that_only_passes_the_option_on_leaves_the_report(published):
    command = [sys.executable, "-c", "pass", "--impl=mypkg", "--tck-report=out"]
    subprocess.run(command, check=True, timeout=60, env=os.environ)
    assert published().verifies


DEADLOCK = """
for threshold in range(1, 200):
    gc.set_threshold(threshold)
    for _ in range(20):
        garbage = [threading.local()]
        garbage.append(garbage)
        del garbage
        assert not is_debugger_open()
"""
CRASH = """
def deep(levels):
    return deep(levels - 1) if levels else (reached.set(), released.wait(30))

def end_the_thread(phase, _):
    if phase == "start" and next(collections, None) == 0:
        released.set()
        thread.join(30)

for place in range(20, 40):
    reached, released, collections = threading.Event(), threading.Event(), iter(())
    (thread := threading.Thread(target=deep, args=[800])).start()
    assert reached.wait(30)
    collections, gc.callbacks[:] = iter(range(-place, 1)), [end_the_thread]
    gc.set_threshold(1)
    assert not is_debugger_open()
    gc.set_threshold(700)
    collections = iter(())
    released.set()
    thread.join(30)
"""


@pytest.mark.parametrize("script", [DEADLOCK, CRASH], ids=["finalizer", "ending-thread"])
def test_looking_for_a_debugger_outlasts_the_garbage_collector(script):
    """On Python 3.11, a collection in the middle of reading frames can hang or crash."""
    imports = "import gc, threading; from agentic_tck._checking.waiting import is_debugger_open"
    assert subprocess.run([sys.executable, "-c", imports + script], timeout=60).returncode == 0
