"""Run the programs in findings/ with Payara's engine in Weld SE and inside Payara Micro.

It needs Maven and a JDK 21 or later (JAVA_HOME, or else the PATH), and nothing of the kit.
It prints a table, and exits 0 if every control holds and every finding shows in both places.
"""

import os
import re
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
SHARED = ("Main", "Program", "EchoModel")
# A refusal stops a whole deployment, so a program that may be refused has its own archive.
ALONE = "BeanInTrigger"
ENGINE_JARS = ("agentic-ai-core.jar", "jakarta.agentic-ai-api.jar")
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
LIMIT_SECONDS = 600

PRINTED = re.compile(r"\[(\w+)\] (control|finding): (.*) \| expected: (.*) \| got: (.*)")
REFUSED = re.compile(rf"DefinitionException: (.*findings\.{ALONE}\$.*)")
MICRO_READY = re.compile(r"Payara Micro .* ready in")


@dataclass(frozen=True, order=True)
class Trial:
    program: str
    kind: str
    what: str
    expected: str


@dataclass(frozen=True)
class Row:
    trial: Trial
    weld: str
    micro: str

    @property
    def confirmed(self) -> bool:
        as_expected = self.weld == self.trial.expected
        return self.weld == self.micro and as_expected == (self.trial.kind == "control")


def jdk_tool(name: str) -> str:
    home = os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", name)) if home else name


def fetch(work: Path) -> tuple[Path, list[Path]]:
    """Return Payara Micro's jar, and the class path of its engine outside the server."""
    listing = work / "classpath.txt"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    build(["mvn", "-B", "-q", "-f", str(HERE / "pom.xml"), goal, f"-Dmdep.outputFile={listing}"])
    micro, *libraries = map(Path, listing.read_text().split(os.pathsep))
    with zipfile.ZipFile(micro) as jar:
        engine = [Path(jar.extract(f"MICRO-INF/runtime/{name}", work)) for name in ENGINE_JARS]
    return micro, engine + libraries


def build(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def joined(paths: list[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def compile_archive(folder: Path, programs: list[str], jars: list[Path]) -> Path:
    """Compile a bean archive into the folder, and pack the same classes as a WAR beside it."""
    sources = [str(HERE / "findings" / f"{name}.java") for name in (*SHARED, *programs)]
    options = ["--release", "21", "-proc:none", "-cp", joined(jars), "-d", str(folder)]
    build([jdk_tool("javac"), *options, *sources])
    (folder / "META-INF").mkdir()
    (folder / "META-INF" / "beans.xml").touch()
    with zipfile.ZipFile(folder.with_suffix(".war"), "w") as war:
        for path in sorted(folder.rglob("*")):
            war.write(path, Path("WEB-INF/classes", path.relative_to(folder)))
    return folder


@contextmanager
def java(arguments: list[str], work: Path) -> Iterator[Iterator[str]]:
    """Yield the lines that a JVM prints, and end it afterwards or at the time limit."""
    with subprocess.Popen(
        [jdk_tool("java"), *QUICK_START, f"-Djava.io.tmpdir={work}", *arguments],
        cwd=work,
        env={"PATH": os.environ["PATH"]},  # The engine reads settings from the environment too.
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        assert process.stdout
        limit = threading.Timer(LIMIT_SECONDS, process.kill)
        limit.start()
        try:
            yield process.stdout
        finally:
            limit.cancel()
            process.kill()


def log_of(arguments: list[str], model: str, work: Path) -> str:
    """Return what an engine's JVM prints until it ends, or Payara Micro has deployed everything."""
    settings = [
        "-Dpayara.agentic.llm.provider=ollama",
        f"-Dpayara.agentic.llm.ollama.base-url={model}",
    ]
    with java([*settings, *arguments], work) as lines:
        return "".join(takewhile(lambda line: not MICRO_READY.search(line), lines))


def weld_arguments(archive: Path, jars: list[Path]) -> list[str]:
    return ["-cp", joined([archive, *jars]), "org.jboss.weld.environment.se.StartMain"]


def micro_arguments(archives: list[Path], micro: Path, work: Path) -> list[str]:
    # Don't add --nocluster: Micro then ignores --nohazelcast, and listens on every interface.
    arguments = ["-jar", str(micro), "--nohazelcast", "--disablephonehome"]
    arguments += ["--domainconfig", str(closed_domain(micro, work))]
    for archive in archives:
        arguments += ["--deploy", str(archive.with_suffix(".war"))]
    return arguments


def closed_domain(micro: Path, work: Path) -> Path:
    """Write Payara Micro's own configuration with its listeners off, since no program needs one."""
    with zipfile.ZipFile(micro) as jar:
        domain = ElementTree.parse(jar.open("MICRO-INF/domain/domain.xml"))
    for listener in (*domain.iter("network-listener"), *domain.iter("jmx-connector")):
        listener.attrib.update(enabled="false", address="127.0.0.1")
    path = work / "domain.xml"
    domain.write(path)
    return path


def results_in(log: str, programs: list[str]) -> dict[Trial, str]:
    results = {Trial(*found[:4]): found[4] for found in PRINTED.findall(log)}
    if refusal := REFUSED.search(log):
        results[Trial(ALONE, "finding", "deployment", "deployed")] = f"refused: {refusal[1]}"
    if silent := set(programs) - {trial.program for trial in results}:
        raise RuntimeError(f"{log}\nThese printed nothing above: {', '.join(sorted(silent))}.")
    return results


def confirm(work: Path) -> list[Row]:
    programs = sorted({path.stem for path in HERE.glob("findings/*.java")} - set(SHARED))
    micro_jar, jars = fetch(work)
    archives = [
        compile_archive(work / "findings", [name for name in programs if name != ALONE], jars),
        compile_archive(work / "alone", [ALONE], jars),
    ]
    with java(["-cp", joined([archives[0], *jars]), "findings.EchoModel"], work) as lines:
        model = next(lines).strip()
        weld_logs = [log_of(weld_arguments(archive, jars), model, work) for archive in archives]
        weld = results_in("".join(weld_logs), programs)
        micro = results_in(
            log_of(micro_arguments(archives, micro_jar, work), model, work), programs
        )
    return [
        Row(trial, weld.get(trial, "no result"), micro.get(trial, "no result"))
        for trial in sorted(weld.keys() | micro.keys())
    ]


def table_of(rows: list[Row]) -> str:
    lines = [
        "| Program | Trial | Expected | Weld SE | Payara Micro | Confirmed |",
        "| --- " * 6 + "|",
    ]
    for row in rows:
        trial = row.trial
        results = [f"`{text}`" for text in (trial.expected, row.weld, row.micro)]
        cells = [trial.program, f"{trial.kind}: {trial.what}", *results]
        lines.append(f"| {' | '.join(cells)} | {'yes' if row.confirmed else 'NO'} |")
    return "\n".join(lines)


def main() -> int:
    with tempfile.TemporaryDirectory() as work:
        try:
            rows = confirm(Path(work))
        except (RuntimeError, FileNotFoundError) as error:
            sys.exit(f"{error}\nThis needs Maven, and JAVA_HOME set to a JDK 21 or later.")
    print(table_of(rows))
    return 0 if all(row.confirmed for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
