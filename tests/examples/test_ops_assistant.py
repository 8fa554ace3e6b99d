"""The operations assistant in this process, with fakes for the tools that must misbehave."""

import json
import signal
import sqlite3
import time
from contextlib import ExitStack, closing

import pytest
from examples.ops_assistant import rules
from examples.ops_assistant.assistant import open_assistant
from examples.ops_assistant.calls import Health, Receipt, Restart, Scale
from examples.ops_assistant.events import Plan
from examples.ops_assistant.fleet import Fleet
from examples.ops_assistant.script import read_key_words
from examples.ops_assistant.tools import CheckTool, PageTool, RestartTool, ResumeTool, RollBackTool
from pydantic import ValidationError

from agentic_ref import Limits, ScriptedModel

ROUND = ["plan", "execute", "command", "observe", "reflect"]


@pytest.fixture
def fleet():
    return Fleet()


@pytest.fixture
def database(tmp_path):
    return tmp_path / "memory?.db"


@pytest.fixture
def start(fleet, database):
    with ExitStack() as stack:

        def start(*fakes, model=None, **options):
            model = model or ScriptedModel(read_key_words)
            opening = open_assistant(model, fleet, database, fakes=fakes, **options)
            return stack.enter_context(opening)

        yield start


@pytest.fixture
def committed(database):
    def committed(query="select service, version, tool, status from memory"):
        with closing(sqlite3.connect(database, timeout=0)) as connection, connection:
            return connection.execute(query).fetchall()

    return committed


@pytest.fixture
def fake(fleet):
    def fake(tool, behaviour):
        class Fake(tool):
            def __call__(self, call):
                self.calls.append(call)
                return behaviour(call)

        instance = Fake(fleet)
        instance.calls = []
        return instance

    return fake


@pytest.fixture
def spend_the_budget(monkeypatch):
    """Puts the engine's clock an hour forward."""
    clock = "agentic_ref._extras.limits.perf_counter"
    return lambda: monkeypatch.setattr(clock, lambda: time.perf_counter() + 3600)


@pytest.fixture
def interrupt():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda *_: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, previous)


def fail(call):
    raise OSError("out of order")


def steps(report):
    return [record.agent for record in report.path]


def commands(report):
    return [(change.tool, change.status) for change in report.changes]


def test_it_loops_by_events_and_asks_the_model_once(start, fleet, committed):
    model = ScriptedModel(read_key_words)
    report = start(model=model).ask("checkout is failing")
    assert report.code == "OK"
    assert steps(report) == ["understand", *ROUND, *ROUND[:3], *ROUND[2:]]
    assert [record.depth for record in report.path] == [1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 8, 9]
    assert len(model.requests) == 1
    assert fleet.services["checkout"].healthy
    assert committed() == [("checkout", 3, "Restart", "DONE")]


def test_the_model_cannot_choose_a_tool(start, fleet):
    reply = {"goal": "scale", "service": "web", "replicas": 4, "tool": "RollBack"}
    report = start(model=ScriptedModel(json.dumps(reply))).ask("anything")
    assert commands(report) == [("Scale", "done")]
    assert (fleet.services["web"].replicas, fleet.services["web"].release) == (4, 7)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ('{"goal": "wipe", "service": "web", "replicas": null}', "UNDERSTAND_MODEL_FAILED"),
        ('{"goal": "scale", "service": "web", "replicas": 0}', "UNDERSTAND_MODEL_FAILED"),
        (TimeoutError(), "UNDERSTAND_MODEL_FAILED"),
        ('{"goal": "scale", "service": "web", "replicas": null}', "UNDERSTAND_UNCLEAR"),
        ('{"goal": "repair", "service": "web\'; --", "replicas": null}', "UNDERSTAND_UNCLEAR"),
    ],
)
def test_a_bad_intent_runs_nothing(start, fleet, reply, code):
    report = start(model=ScriptedModel(reply, reply)).ask("fix web")
    assert (report.code, steps(report)) == (code, ["understand"])
    assert fleet == Fleet()


def test_a_request_stays_text(start):
    assert start().ask('FIX "Web" {}\r\nRequest: ünd \\').code == "OK"


def test_tools_can_be_swapped_for_fakes(start, fake, fleet):
    restart = fake(RestartTool, lambda call: Receipt(summary="pretended"))
    check = fake(CheckTool, lambda call: Health(healthy=True, replicas=2))
    report = start(restart, check).ask("fix web")
    assert (report.code, report.changes[0].detail) == ("OK", "pretended")
    assert restart.calls == [Restart(service="web")]
    assert fleet == Fleet()


def test_a_tools_input_is_validated():
    assert Scale(service="web", replicas=1).replicas == 1
    with pytest.raises(ValidationError):
        Scale(service="web", replicas=0)


def test_a_refused_call_falls_back_to_the_fixed_plan(start, fleet):
    report = start().ask("fix ledger")
    assert (report.code, commands(report)) == ("REFLECT_HANDED_OVER", [("Page", "done")])
    assert fleet == Fleet(pages=["ledger"])


def test_the_guard_checks_every_call_before_any_runs(start, fleet, monkeypatch):
    plan = Plan((Restart(service="web"), Restart(service="ledger")))
    monkeypatch.setattr(rules, "plan_for", lambda intent, last: plan)
    assert start().ask("fix web").code == "REFLECT_HANDED_OVER"
    assert fleet == Fleet(pages=["web"])


def test_failures_are_compensated_until_the_breaker_opens(start, fleet):
    report = start().ask("fix search")
    assert report.code == "EXECUTE_CIRCUIT_OPEN"
    assert [status for _, status in commands(report)] == ["compensated"] * 2 + ["circuit open"]
    assert fleet.services["search"].in_rotation


def test_an_open_breaker_spares_its_tool_and_no_other(start, fake):
    restart = fake(RestartTool, fail)
    assistant = start(restart)
    assistant.ask("fix web")
    assert commands(assistant.ask("fix mail")) == [("Restart", "circuit open")]
    assert len(restart.calls) == 2
    assert assistant.ask("scale web to 3").code == "OK"


def test_a_failed_command_skips_the_rest_of_its_plan(start, fake):
    report = start(fake(RollBackTool, fail)).ask("fix checkout")
    assert commands(report) == [("Restart", "done"), ("RollBack", "compensated")]


def test_a_failed_page_is_no_hand_over(start, fake):
    report = start(fake(PageTool, fail)).ask("fix ledger")
    assert (report.code, commands(report)[0]) == ("EXECUTE_CIRCUIT_OPEN", ("Page", "failed"))


def test_a_failed_compensation_ends_the_loop_and_is_remembered(start, fake, fleet, committed):
    report = start(fake(ResumeTool, fail)).ask("fix search")
    assert report.code == "EXECUTE_COMPENSATION_FAILED"
    assert "do not answer" in report.message and "out of order" in report.message
    assert not fleet.services["search"].in_rotation
    assert committed() == [("search", 1, "Restart", "COMPENSATION_FAILED")]


def test_the_memory_outlives_the_assistant_and_shapes_the_next_plan(start):
    assert commands(start().ask("fix web")) == [("Restart", "done")]
    assert commands(start().ask("fix web")) == [("RollBack", "done"), ("Restart", "done")]


def test_the_memory_and_the_change_log_share_a_transaction(start, fleet, committed):
    assistant = start()
    committed(
        "create trigger full before insert on change_log begin select raise(abort, 'full'); end"
    )
    assert assistant.ask("fix web").code == "COMMAND_FAILED"
    assert committed() == []
    assert fleet == Fleet()


@pytest.mark.parametrize("earlier", [0, 1], ids=["first row", "existing row"])
def test_a_plan_made_on_stale_memory_does_not_run(start, fleet, committed, monkeypatch, earlier):
    assistant, rival = start(), start()
    for _ in range(earlier):
        assistant.ask("scale web to 3")

    def plan_while_the_rival_writes(intent, last):
        monkeypatch.undo()
        assert rival.ask("scale web to 9").code == "OK"
        return rules.plan_for(intent, last)

    monkeypatch.setattr(rules, "plan_for", plan_while_the_rival_writes)
    report = assistant.ask("scale web to 5")
    assert (report.code, report.changes) == ("COMMAND_CONFLICT", [])
    assert fleet.services["web"].replicas == 9
    assert committed() == [("web", earlier + 1, "Scale", "DONE")]
    assert assistant.ask("scale web to 5").code == "OK"


@pytest.mark.parametrize(
    ("depth", "code", "ran"),
    [
        (1, "UNDERSTAND_DEPTH_LIMIT", 0),
        (3, "EXECUTE_DEPTH_LIMIT", 0),
        (4, "OBSERVE_DEPTH_LIMIT", 1),
        (5, "REFLECT_DEPTH_LIMIT", 1),
        (6, "PLAN_DEPTH_LIMIT", 1),
        (9, "OK", 3),
    ],
)
def test_it_ends_on_depth_and_remembers_what_ran(start, committed, depth, code, ran):
    assert start(limits=Limits(depth=depth)).ask("fix checkout").code == code
    assert committed() == ([("checkout", ran, "Restart", "DONE")] if ran else [])


def test_it_ends_on_a_repeated_plan(start, fleet):
    report = start().ask("fix mail")
    assert (report.code, steps(report)[-1]) == ("PLAN_REPEATED", "plan")
    assert fleet.services["mail"].release == 6  # rolled back once only


@pytest.mark.parametrize(("service", "status"), [("web", "DONE"), ("search", "COMPENSATED")])
def test_it_ends_on_time_after_the_running_command(
    start, fake, fleet, committed, spend_the_budget, service, status
):
    def slow_restart(call):
        spend_the_budget()
        return RestartTool(fleet)(call)

    report = start(fake(RestartTool, slow_restart)).ask(f"fix {service}")
    assert report.code == "EXECUTE_SECONDS_LIMIT"
    assert committed() == [(service, 1, "Restart", status)]
    assert fleet.services[service].in_rotation


def test_sigint_in_a_command_compensates_it(start, fake, fleet, committed, interrupt):
    def half_a_restart(call):
        with fleet.drained(call.service):
            interrupt()

    report = start(fake(RestartTool, half_a_restart)).ask("fix web")
    assert (report.code, steps(report)) == ("COMMAND_INTERRUPTED", ["understand", *ROUND[:3]])
    assert fleet.services["web"].in_rotation
    assert committed() == [("web", 1, "Restart", "COMPENSATED")]


def test_sigint_in_a_compensation_leaves_the_command_on_record(start, fake, committed, interrupt):
    assert start(fake(ResumeTool, interrupt)).ask("fix search").code == "COMMAND_INTERRUPTED"
    assert committed() == [("search", 1, "Restart", "STARTED")]


def test_a_later_sigint_or_error_keeps_the_memory(start, fake, committed, interrupt):
    assert start(fake(CheckTool, interrupt)).ask("fix web").code == "OBSERVE_INTERRUPTED"
    assert start(fake(CheckTool, fail)).ask("fix mail").code == "OBSERVE_FAILED"
    assert sorted(committed()) == [("mail", 1, "Restart", "DONE"), ("web", 1, "Restart", "DONE")]
