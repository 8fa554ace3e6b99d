"""Writing the report, and the commands that read it."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agentic_tck._catalogue import RULES
from agentic_tck._report.files import read_report, write_report
from agentic_tck._report.model import Run
from agentic_tck._report.verdict import unfinished_report

FILES = ["badge.json", "badge.svg", "report.html", "report.json", "report.md"]


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_the_five_files_are_the_same_under_two_workers(facade, judge, small_kit, pytester):
    small_kit("PH-02/generated_prompts")
    facade("raise KeyError('<script>|\\x1b[31m\\udc00')", "len(parameters) > 3")
    assert judge().verdict == "not-conformant"
    alone = contents(pytester.path / "out")
    judge("-n", "2")
    assert list(alone) == FILES
    assert contents(pytester.path / "out") == alone


def test_junit_xml_carries_each_checks_rule(green_report):
    cases = list(ElementTree.parse(green_report.parent / "j.xml").iter("testcase"))
    assert cases
    for case in cases:
        assert case.find("properties") is None  # which the schema of xunit2 forbids
        assert case.get("name").partition("/")[0] in RULES


def test_a_write_that_fails_halfway_leaves_whole_files_that_do_not_verify(
    green_report, tmp_path, monkeypatch, command
):
    green = read_report(green_report)
    write_report(unfinished_report(Run(**dict(green))), tmp_path)
    before, write = contents(tmp_path), Path.write_bytes

    def fill_the_disk(path, data):
        write(path, data[:10])
        raise OSError("the disk is full")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(ValueError, match="the disk is full"):
        write_report(green, tmp_path)
    assert contents(tmp_path) == before
    assert command("verify", tmp_path).status == 1


def test_verify_says_what_it_verified(green_report, command):
    verified = command("verify", green_report)
    assert verified.status == 0
    assert verified.out.endswith("profile facade: conformant, 18/18 MUST rules passed\nverified\n")


def test_an_earlier_kits_report_of_fewer_examples_still_verifies(green_report, tmp_path, command):
    report = json.loads((green_report / "report.json").read_bytes())
    (tmp_path / "report.json").write_text(json.dumps(report | {"examples": 1}))
    verified = command("verify", tmp_path)
    assert (verified.status, "was cut to 1 case," in verified.out) == (0, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_saved_again_on_windows_still_opens(green_report, tmp_path, encoding):
    text = (green_report / "report.json").read_text("utf-8")
    (tmp_path / "report.json").write_text(text, encoding, newline="\r\n")
    assert read_report(tmp_path) == read_report(green_report)


def first_applicable(report):
    return next(rule for rule in report["rules"] if rule["checks"])


DAMAGE = {
    "has format 3, and this kit reads 2": lambda it: it.update(format=3, rules="new"),
    "format: Field required": lambda it: it.pop("format"),
    "verdict: Input should be": lambda it: it.update(verdict="great"),
    "no profile 'all'": lambda it: it.update(profile="all"),
    "'API-01' does not follow": lambda it: it.update(profile="full"),
    "verdict does not follow": lambda it: it.update(finished=False),
    "'PH-01' does not follow": lambda it: first_applicable(it)["checks"][0].update(status="failed"),
    "it has no rules": lambda it: it.update(rules=[]),
}


@pytest.mark.parametrize("name", ["verify", "compare"])
@pytest.mark.parametrize("error", DAMAGE)
def test_a_damaged_or_newer_report_is_refused(green_report, tmp_path, command, name, error):
    report = json.loads((green_report / "report.json").read_bytes())
    DAMAGE[error](report)
    (tmp_path / "report.json").write_text(json.dumps(report))
    refused = command(name, tmp_path)
    assert (refused.status, refused.out) == (2, "")
    assert error in refused.err


@pytest.mark.parametrize(
    "content", [b"", b'{"format": 1, "kit', b"[]", b"\xff", pytest.param(b"[" * 200_000, id="deep")]
)
def test_what_is_no_report_is_refused(tmp_path, command, content):
    (tmp_path / "report.json").write_bytes(content)
    refused = command("verify", tmp_path)
    assert refused.status == 2
    assert "report.json is damaged: " in refused.err


def test_a_report_that_lacks_a_rule_opens_but_does_not_verify(green_report, tmp_path, command):
    report = json.loads((green_report / "report.json").read_bytes())
    report["rules"].remove(first_applicable(report))
    (tmp_path / "report.json").write_text(json.dumps(report))
    verified = command("verify", tmp_path)
    assert (command("compare", tmp_path).status, verified.status) == (0, 1)
    assert "lacks PH-01; run again" in verified.out


def test_a_missing_report_is_named(tmp_path, command):
    assert command("verify", tmp_path).err.endswith("report.json: No such file or directory\n")


def test_compare_prints_either_format(green_report, command):
    both = (green_report, green_report / "report.json")
    assert "| " in command("compare", *both).out
    assert "<table" in command("compare", "--format=HTML", *both).out


def test_rules_lists_them_all_and_explains_one(command, snapshot):
    listed = command("rules").out
    assert [rule for rule in RULES if f"\n{rule} (" not in listed] == []
    assert command("rules", "API").out in listed.replace("\n\n", "\n")
    assert command("rules", "rpl-06").out == snapshot
    assert command("rules", "RES-3").err.endswith("the nearest is RES-03\n")


@pytest.mark.parametrize(
    ("rule", "profiles"),
    [("RES-03", ", jakarta"), ("DEC-11", ", jakarta (as advice)"), ("RES-09", "")],
)
def test_rules_says_what_a_rule_is_in_the_jakarta_profiles(command, rule, profiles):
    assert f"\nprofiles  core, full{profiles}\n" in command("rules", rule).out
