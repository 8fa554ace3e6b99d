"""The description file as people save it, and what is said before any JVM starts."""

import re
import sys

import pytest
import yaml

from agentic_tck._command.main import main
from agentic_tck._drivers.description import driver_for, read_description
from agentic_tck._drivers.java.engine import JavaEngine

CLEAN = """\
name = "Mine"
profile = "jakarta-facade"

[java]
beans = ["my.Facade"]

[java.settings]
"my.URL" = "{model}"
"my.apiKey" = "sk-hush-hush"
"my.stream" = "false"
"""


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "engine.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("[java", "[JAVA").replace("beans", "Beans").replace("jakarta", "Jakarta"),
        CLEAN.replace('"my.URL"', "my.URL").replace('"false"', "false"),
        CLEAN.replace('"my.Facade"', '" my.Facade ", "my.Facade"'),
    ],
    ids=["clean", "bom", "crlf", "case", "unquoted", "repeated"],
)
def test_a_file_reads_the_same_however_it_is_saved(file, saved):
    described = read_description(file(saved))
    settings = {"my.URL": "{model}", "my.apiKey": "sk-hush-hush", "my.stream": "false"}
    assert (described.name, described.profile) == ("Mine", "jakarta-facade")
    assert described.java == JavaEngine(beans=("my.Facade",), settings=settings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("beans", "baens"), "unknown key 'baens'; the nearest is beans"),
        (CLEAN.replace("name", "nmae"), "unknown key 'nmae'; the nearest is name"),
        (CLEAN.replace(".settings", ".setting"), "the nearest is settings"),
        (CLEAN.replace("-facade", "-fasade"), "the nearest is jakarta-facade"),
        (CLEAN.replace("[java]", ""), "`beans` is in the wrong place; write it under [java]"),
        (CLEAN.replace("java.settings", "settings"), "write it as [java.settings]"),
        (CLEAN + 'maven = ["a:b:1"]', "the keys of [java] go above [java.settings]"),
        (CLEAN + '"my.keys" = ["sk-hush-hush"]', "the setting 'my.keys' must have"),
        (CLEAN + 'my.stream = "true"', "the setting 'my.stream' is given twice"),
        ('NAME = "Other"\n' + CLEAN, "`name` is given twice"),
        ("version = 7.1\n" + CLEAN, "`version` must be text in quotes"),
        (CLEAN.replace('["my.Facade"]', '"my.Facade"'), "`beans` must be a list"),
        (CLEAN.replace('"my.Facade"', '""'), "`beans` has an empty item"),
        (CLEAN.replace('"my.Facade"', ""), "it names no engine"),
        (CLEAN.replace("{model}", "model"), "no setting points the engine at the kit's model"),
        ('command = ["x"]\n' + CLEAN, "and not both"),
        ("", "it needs either a table [java] or a `command`"),
        ("command = []", "`command` is empty"),
        (
            CLEAN.replace('"sk-hush-hush"', "sk-hush-hush"),
            "it is not TOML: Invalid value (at line 9",
        ),
        (CLEAN.encode("utf-16"), "it is not in UTF-8"),
        (CLEAN + "#" * 32_000, "it is larger than 32,000 bytes"),
        ("a = " + "[" * 20_000, "it is not TOML"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and "\n" not in value else "file",
)
def test_a_mistake_gets_one_line_that_quotes_no_setting(file, content, message):
    with pytest.raises(ValueError, match=rf"\Aengine.toml: .*{re.escape(message)}.*\Z") as caught:
        driver_for(file(content))
    assert "hush" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"can't read .*absent.toml: No such file.*init"):
        driver_for(tmp_path / "absent.toml")


def test_only_settings_that_sound_secret_are_masked():
    secret = ["a.api-key", "a.apiKey", "A_TOKEN", "a.client.secret", "a.Password", "a.credentials"]
    plain = {"a.provider": "ollama", "a.url": "{model}/v1", "a.token-url": "{model}"}
    engine = JavaEngine(settings=dict.fromkeys(secret, "hush") | plain)
    assert engine.masked().settings == dict.fromkeys(secret, "***") | plain
    assert "hush" not in repr(engine)


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    """A Java home whose programs only say what they are."""

    def install(version, programs=("java", "javac")):
        home = tmp_path / f"java {version}"
        (home / "bin").mkdir(parents=True)
        said = f"Property settings:\n    java.home = {home}\n    java.version = {version}\n"
        for name in programs:
            (home / "bin" / name).write_text(f"#!{sys.executable}\nprint({said!r})")
            (home / "bin" / name).chmod(0o755)
        return home

    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    return install


@pytest.mark.parametrize(
    ("variable", "version", "programs", "problem"),
    [
        ("PATH", "25", [], "Java is not found"),
        ("JAVA_HOME", "25", [], "which has no bin/java"),
        ("JAVA_HOME", "17.0.15", ["java", "javac"], "JAVA_HOME .* is version 17, which is too old"),
        ("PATH", "1.8.0_392", ["java", "javac"], "on the PATH .* is version 8, which is too old"),
        ("JAVA_HOME", "21-ea", ["java"], "is a JRE, with no compiler"),
        ("JAVA_HOME", "unknown", ["java"], "does not start"),
    ],
)
def test_an_unfit_java_is_named(file, fake_java, monkeypatch, variable, version, programs, problem):
    home = fake_java(version, programs)
    monkeypatch.setenv(variable, str(home / "bin" if variable == "PATH" else home))
    with pytest.raises(
        ValueError, match=f"{problem}; install a JDK 21 or newer, and set JAVA_HOME"
    ):
        driver_for(file(CLEAN))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('maven = ["a:b:1"]', "mvn is not on the PATH; install Maven, or list the jars in"),
        ('maven = ["a:b"]', "'a:b' in `maven` is not a coordinate; write it as group:artifact:"),
        ('maven = ["a:b:1</version>"]', "is not a coordinate"),
        ('classpath = ["lib/*.jar"]', "'lib/*.jar' in `classpath` matches no file; build"),
        ('classpath = ["engine.toml"]', "engine.toml can't be read as a jar"),
        ('sources = ["src"]', "'src' in `sources` holds no .java file"),
        ("", "lacks the API of Jakarta Agentic AI and a CDI SE container and JSON-P; add "),
    ],
)
def test_what_is_missing_is_named(file, fake_java, monkeypatch, line, message):
    monkeypatch.setenv("JAVA_HOME", str(fake_java("21")))
    monkeypatch.setenv("PATH", str(fake_java("17") / "bin"))  # JAVA_HOME comes first
    with pytest.raises(ValueError, match=re.escape(message)):
        driver_for(file(CLEAN.replace("[java]", f"[java]\n{line}")))


@pytest.mark.parametrize(
    ("options", "profile", "has_validation"),
    [([], "jakarta", True), (["--profile=jakarta-facade"], "jakarta-facade", False)],
)
def test_init_writes_a_description_and_a_workflow(tmp_path, options, profile, has_validation):
    assert main(["init", "--language=Java", *options, str(tmp_path)]) == 0
    path = tmp_path / "engine.toml"
    with pytest.raises(ValueError, match="it names no engine"):
        read_description(path)
    path.write_text(path.read_text().replace("beans = []", 'beans = ["my.Facade"]'))
    described = read_description(path)
    assert described.profile == profile
    assert any("validator" in it for it in described.java.maven) == has_validation
    workflow = yaml.safe_load((tmp_path / ".github/workflows/agentic-tck.yml").read_text())
    steps = {it.get("uses"): it.get("with") for it in workflow["jobs"]["conformance"]["steps"]}
    assert int(steps["actions/setup-java@v5"]["java-version"]) >= 21
    assert steps["./.agentic-tck"]["implementation"] == "engine.toml"
    assert "profile" not in steps["./.agentic-tck"]
    assert sorted(it.name for it in tmp_path.iterdir()) == [".github", "engine.toml"]


def test_init_refuses_an_unknown_language(tmp_path, capsys):
    assert main(["init", "--language=jaav", str(tmp_path)]) == 2
    assert "the nearest is java" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
