import json
import re
import sysconfig
from pathlib import Path

import pytest

FAULTY = """\
from agentic_ref import LargeLanguageModel
def ask(llm: LargeLanguageModel):
    é = llm.query("{}")%s
"""
LINE = (
    "app.py:3:9: token-count the prompt has 1 token but 0 parameters [PH-04]. "
    "Write one {} for each parameter.\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        (FAULTY % "").encode(),
        (FAULTY % "").replace("\n", "\r\n").encode("utf-8-sig"),
        (FAULTY % "").replace("\n", "\r").encode(),
    ],
)
def test_a_finding_has_its_place_code_rule_and_remedy(run, saved):
    assert run("check", "app.py", ".", app=saved) == (1, LINE, "")


def test_nothing_is_imported(run, tmp_path):
    assert run("check", ".", app="import other", other="open('ran', 'w')") == (0, "", "")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("comment", "status"),
    [
        ("  # agentic-tck: ignore", 0),
        ("  # why; Agentic-TCK: ignore[quoted-token, Token-Count]", 0),
        ("  # agentic-tck: ignore[quoted-token]", 1),
        (" or '# agentic-tck: ignore'", 1),
        ("\n    # agentic-tck: ignore", 1),
    ],
)
def test_a_comment_silences_one_finding(run, comment, status):
    assert run("check", ".", app=FAULTY % comment)[0] == status


@pytest.mark.parametrize(
    "broken", [b"def (", b"\xff\xfe\0", b"x = 1\0", b"(" * 999, b"#" * 6_000_000], ids=len
)
def test_a_file_that_cannot_be_read_is_reported_and_the_others_are_checked(run, broken):
    status, out, _ = run("check", ".", app=FAULTY % "", broken=broken)
    assert (status, out.startswith(LINE + "broken.py:1:"), "unreadable" in out) == (2, True, True)


@pytest.mark.parametrize("command", ["check", "draw"])
@pytest.mark.parametrize(
    ("path", "words"), [("absent.py", "no such file"), (".", "no Python file")]
)
def test_bad_input(run, command, path, words):
    status, _, error = run(command, path)
    assert (status, words in error) == (2, True)


def test_environments_are_passed_over(run, tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/pyvenv.cfg").touch()
    assert run("check", ".", app="", env__in__app=FAULTY % "")[0] == 0
    assert run("check", "env")[0] == 1


def test_json_and_annotations(run):
    files = {"a,b%": FAULTY % ""}
    (found,) = json.loads(run("check", ".", "--format=JSON", **files)[1])
    assert [*[*found.values()][:4], found["rule"]] == ["a,b%.py", 3, 9, "token-count", "PH-04"]
    annotation = run("check", ".", "--format=github")[1]
    assert annotation.startswith("::error file=a%2Cb%25.py,line=3,col=9,title=token-count::the ")


def test_definitions_that_lead_in_a_circle(run):
    loop = "from b import X, C\nclass D(C): ...\nY = X\n"
    assert (
        run("check", ".", a=loop, b="from a import Y as X, D\nclass C(D): ...\nX.query()")[0] == 0
    )


def test_the_hook_runs_this_command(root):
    assert "  entry: agentic-tck check\n" in (root / ".pre-commit-hooks.yaml").read_text()


def test_the_examples_are_clean(run, root):
    assert run("check", root / "examples", root / "reference_impl") == (0, "", "")


@pytest.mark.sweep
@pytest.mark.parametrize("package", ["sqlalchemy", "mypy", "numpy"])
def test_a_large_package_without_agents_is_clean(run, package):
    assert run("check", Path(sysconfig.get_path("purelib"), package)) == (0, "", "")


def test_every_code_is_in_the_docs(root):
    sources = [*root.glob("tck/agentic_tck/_lint/*.py"), *root.glob("flow/*/*.py")]
    text = "".join(path.read_text("utf-8") for path in sources)
    codes = set(re.findall(r'"([a-z-]+)",\s+(?:problem|f?"[a-z]+ )', text))
    page = (root / "docs/agent-authors/checking.md").read_text("utf-8")
    assert codes == set(re.findall(r"^\| `([a-z-]+)` \|", page, re.M))


def test_refund_guards_diagram_is_current(run, root):
    status, diagram, _ = run("draw", root / "examples/refund_guard")
    assert status == 0
    assert f"```mermaid\n{diagram}```" in (root / "examples/refund_guard/README.md").read_text(
        "utf-8"
    )


def test_source_text_stays_text_in_a_diagram(run):
    source = """
        from agentic_ref import *
        @agent
        class end:
            @trigger
            def __go__(self, event: '"]; click x <b>`'): ...
    """
    diagram = run("draw", ".", app=source)[1]
    assert '["trigger #95;_go_#95;"]' in diagram
    assert re.findall(r"<b>|\]; click|`", diagram) == []
