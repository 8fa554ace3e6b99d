"""`reports/` is what the kit writes today, and each run behind it passes and verifies."""

import json
import re
import sys
import tempfile

import jsonschema
import pytest

from project.make_reports import RUNS, make_reports


def files_in(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def published(root):
    return files_in(root / "reports")


@pytest.mark.sweep
def test_every_run_verifies_and_the_reports_are_current(published, tmp_path):
    """One test, so that the runs are made once however many workers there are."""
    objections = make_reports(tmp_path)
    fresh = files_in(tmp_path)
    stale = [name for name in sorted(fresh | published) if fresh.get(name) != published.get(name)]
    assert stale == [], "reports/ is out of date: run make reports"
    assert objections == dict.fromkeys(RUNS, ""), "".join(objections.values())


def test_the_report_follows_the_schema(published):
    schema, report = (json.loads(published[it]) for it in ("report.schema.json", "report.json"))
    jsonschema.validate(report, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report | {"verdict": "splendid"}, schema)


def test_no_report_holds_a_local_path(published, root):
    folders = [str(root), sys.prefix, tempfile.gettempdir(), "site-packages", "/home/", "/Users/"]
    local = re.compile("|".join(map(re.escape, folders)))
    published |= {f"payara/{name}": it for name, it in files_in(root / "reports/payara").items()}
    assert {"comparison.md", "payara/report.json"} <= published.keys()
    assert {name: found for name, it in published.items() if (found := local.findall(it))} == {}
