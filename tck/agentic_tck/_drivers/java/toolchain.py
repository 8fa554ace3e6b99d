"""Finds the JDK, and compiles with it."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentic_tck._drivers.java.cache import cached, digest_of

OLDEST_JDK = 21
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto", "-XX:-UsePerfData")
CLEAN_ENVIRONMENT = {"LC_ALL": "C.UTF-8"}
"""Settings can come from the environment, so the JVM gets only what it needs to read any path."""
OPEN_COMPILER = "--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED"
_REMEDY = f"install a JDK {OLDEST_JDK} or newer, and set JAVA_HOME to its folder"
_LONGEST_SECONDS = 600


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: str

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)


def find_jdk() -> Jdk:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    if not java:
        problem = f"JAVA_HOME is {home}, which has no bin/java" if home else "Java is not found"
        raise ValueError(f"{problem}; {_REMEDY}")
    subject = f"the Java in JAVA_HOME ({home})" if home else f"the Java on the PATH ({java})"
    # It is asked, since the one on the PATH may be a link or a version manager's script.
    output = run([java, "-XshowSettings:properties", "-version"]).stdout
    found = dict(re.findall(r"^ +java\.(home|version) = (.+)$", output, re.MULTILINE))
    feature = re.match(r"(?:1\.)?(\d+)", found.get("version", ""))
    if not feature or "home" not in found:
        raise ValueError(f"{subject} does not start; {_REMEDY}")
    if int(feature[1]) < OLDEST_JDK:
        raise ValueError(f"{subject} is version {feature[1]}, which is too old; {_REMEDY}")
    jdk = Jdk(Path(found["home"]), found["version"])
    if not shutil.which(jdk.tool("javac")):
        raise ValueError(f"{subject} is a JRE, with no compiler; {_REMEDY}")
    return jdk


def compiled(
    jdk: Jdk, sources: Sequence[Path], class_path: Sequence[Path], folder: Path, failure: str
) -> Path:
    """The folder of the classes. An error starts with `failure`, and has paths from `folder`."""

    def make(classes: Path) -> None:
        arguments = ["-d", classes, "-cp", os.pathsep.join(map(str, [classes, *class_path]))]
        arguments += [os.path.relpath(source, folder.resolve()) for source in sources]
        listing = classes.parent / "arguments"
        quoted = (re.sub(r'["\\]', r"\\\g<0>", str(argument)) for argument in arguments)
        listing.write_text("".join(f'"{argument}"\n' for argument in quoted), "utf-8")
        options = ["-parameters", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-Xmaxerrs", "5"]
        command = [jdk.tool("javac"), *(f"-J{it}" for it in QUICK_START), *options, OPEN_COMPILER]
        done = run([*command, f"@{listing}"], folder, CLEAN_ENVIRONMENT)
        if done.returncode:
            raise ValueError(f"{failure}\n{done.stdout.strip()[:3000]}")

    key = jdk.version, [(it.name, digest_of(it)) for it in sources], [*map(digest_of, class_path)]
    return cached("classes", key, make)


def run(
    command: Sequence[str], folder: Path | None = None, environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_LONGEST_SECONDS,
        )
    except OSError as error:
        raise ValueError(f"can't run {command[0]}: {error.strerror}; install it again") from None
    except subprocess.TimeoutExpired:
        raise ValueError(f"{command[0]} did not end in {_LONGEST_SECONDS} s; run again") from None
