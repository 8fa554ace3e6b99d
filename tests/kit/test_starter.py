"""`agentic-tck init`: what it writes, and what it leaves alone."""

import ast
import re
import shlex
from pathlib import Path

import pytest

import agentic_ref
from agentic_tck._catalogue import PROFILES
from agentic_tck._command.main import main
from agentic_tck._command.starter import write_starter

ADAPTER = "tck_adapter.py"
WORKFLOW = ".github/workflows/agentic-tck.yml"


def names_asked_for(folder):
    source = (folder / ADAPTER).read_text()
    imports = re.findall(r"^# from mylib import (.*)", source, re.M)
    return {"deploy", *", ".join(imports).split(", ")}


@pytest.mark.parametrize("profile", PROFILES)
def test_the_next_command_runs_and_says_what_is_missing(kit, small_kit, pytester, profile):
    program, *arguments = shlex.split(write_starter(Path(), profile).partition("next: ")[2])
    result = kit(*arguments)
    assert (program, result.ret) == ("pytest", 1)
    result.stdout.fnmatch_lines([f"*tck_adapter, profile {profile} *", "not-conformant: 0/*"])
    tree = ast.parse((pytester.path / ADAPTER).read_text())
    assert [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)] == []


def test_the_starter_keeps_no_rule(kit, pytester):
    write_starter(pytester.path, "facade")
    result = kit("--impl=tck_adapter", "--tck-profile=facade", "-q", "--tck-examples=2")
    result.stdout.fnmatch_lines(["*write deploy() in tck_adapter.py*", "not-conformant: 0/* 0/*"])


@pytest.mark.parametrize("profile", ["facade", "core"])
def test_the_adapter_lists_just_the_names_that_the_checks_use(kit, pytester, profile):
    write_starter(pytester.path, profile)
    # The kit also looks whether an error is one of the binding's, which needs none of them.
    pytester.makepyfile(
        spy=f"""
        import agentic_ref

        def __getattr__(name):
            if name not in {names_asked_for(pytester.path)}:
                raise AttributeError(name)
            globals()[name] = getattr(agentic_ref, name)
            with open("used", "a") as used:
                print(name, file=used)
            return globals()[name]
        """
    )
    options = [f"--tck-profile={profile}", "--tck-strict", "--tck-examples=10", "-q"]
    assert kit("--impl=spy", *options).ret == 0
    assert set((pytester.path / "used").read_text().split()) == names_asked_for(pytester.path)


def test_the_full_adapter_lists_every_name_of_the_rules(root, tmp_path):
    write_starter(tmp_path, "full")
    section = (root / "docs/rules.md").read_text("utf-8").split("## Names an")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"^\|([^|]*)\|", section, re.M))
    assert names_asked_for(tmp_path) == set(re.findall(r"`([A-Za-z]\w+)`", cells))
    assert all(hasattr(agentic_ref, name) for name in names_asked_for(tmp_path))


@pytest.mark.parametrize(("mine", "other"), [(ADAPTER, WORKFLOW), (WORKFLOW, ADAPTER)])
def test_an_existing_file_is_kept(tmp_path, mine, other):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    said = write_starter(tmp_path, "core")
    assert (tmp_path / mine).read_text() == "mine"
    assert f"kept {tmp_path / mine}" in said
    assert f"wrote {tmp_path / other}" in said
    assert "core" in (tmp_path / other).read_text()


def test_a_dangling_symlink_is_kept_and_not_followed(tmp_path):
    (tmp_path / ADAPTER).symlink_to(tmp_path / "elsewhere")
    assert f"kept {tmp_path / ADAPTER}" in write_starter(tmp_path, "full")
    assert (tmp_path / ADAPTER).is_symlink()
    assert not (tmp_path / "elsewhere").exists()


def test_a_dangling_symlink_for_a_folder_is_refused(tmp_path):
    (tmp_path / ".github").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ValueError, match=r"can't write .*agentic-tck.yml.*\nwrote .*tck_adapter"):
        write_starter(tmp_path, "full")
    assert not (tmp_path / "elsewhere").exists()


def test_a_new_folder_is_made_and_the_next_command_goes_there(tmp_path):
    folder = tmp_path / "my library" / "kit"
    command = write_starter(folder, "facade").partition("next: ")[2]
    assert shlex.split(command)[:4] == ["cd", str(folder), "&&", "pytest"]
    assert (folder / ADAPTER).is_file()


def test_a_file_in_place_of_the_folder_is_bad_input(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    assert main(["init", str(tmp_path / "file")]) == 2
    assert f"can't write {tmp_path / 'file' / ADAPTER}" in capsys.readouterr().err
    assert (tmp_path / "file").read_text() == "mine"
