"""Has Maven fetch coordinates and what they depend on, with the user's own Maven settings."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from agentic_tck._drivers.java.cache import cached
from agentic_tck._drivers.java.toolchain import QUICK_START, Jdk, run

_COORDINATE = re.compile(r"([\w.-]+):([\w.-]+):([\w.+-]+)")
_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_POM = """<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>
<groupId>agentic.tck</groupId><artifactId>engine</artifactId><version>0</version>
<dependencies>{}</dependencies></project>"""
_DEPENDENCY = """
<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>{}</dependency>"""
_ALONE = (
    "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
)


def resolved(jdk: Jdk, coordinates: Mapping[str, bool]) -> list[Path]:
    """The jars of the coordinates, and of the dependencies of those that map to true."""
    if not coordinates:
        return []
    pom = _POM.format(
        "".join(
            _DEPENDENCY.format(*_parts_of(coordinate), "" if is_whole else _ALONE)
            for coordinate, is_whole in coordinates.items()
        )
    )

    def listed() -> tuple[Path, list[Path]]:
        folder = cached("maven", pom, lambda draft: _resolve(jdk, pom, draft))
        listing = (folder / "jars").read_text("utf-8")
        return folder, [Path(jar) for jar in listing.split(os.pathsep) if jar]

    folder, jars = listed()
    if not all(jar.exists() for jar in jars):  # Maven's own folder has been cleared
        shutil.rmtree(folder, ignore_errors=True)
        folder, jars = listed()
    return jars


def jar_of(coordinate: str, jars: list[Path]) -> Path:
    group, artifact, version = _parts_of(coordinate)
    place = (*group.split("."), artifact, version)
    for jar in jars:
        if jar.parent.parts[-len(place) :] == place:
            return jar
    raise ValueError(f"Maven took another version in place of {coordinate}; list only one")


def _parts_of(coordinate: str) -> tuple[str, ...]:
    if match := _COORDINATE.fullmatch(coordinate):
        return match.groups()
    raise ValueError(
        f"{coordinate!r} in `maven` is not a coordinate; write it as group:artifact:version"
    )


def _resolve(jdk: Jdk, pom: str, folder: Path) -> None:
    maven = shutil.which("mvn")
    if not maven:
        raise ValueError(
            "`maven` needs Maven, and mvn is not on the PATH; install Maven, or list the jars in"
            " `classpath`"
        )
    (folder / "pom.xml").write_text(pom, "utf-8")
    # The user's own options may name another collector.
    options = os.environ.get("MAVEN_OPTS") or " ".join(QUICK_START)
    environment = os.environ | {"JAVA_HOME": str(jdk.home), "MAVEN_OPTS": options}
    # -U, or Maven remembers for a day that it did not find something.
    command = [maven, "-B", "-q", "-U", _GOAL, "-Dmdep.outputFile=jars", "-DoutputEncoding=UTF-8"]
    done = run(command, folder, environment)
    if done.returncode or not (folder / "jars").exists():
        raise ValueError(
            "Maven can't fetch all of `maven`; check each coordinate's spelling and version, and"
            f" that Maven reaches its repository. It says: {_complaint_in(done.stdout)}"
        )


def _complaint_in(output: str) -> str:
    output = re.sub(r"\x1b\[\d*m", "", output)
    errors = re.findall(r"\[ERROR\] +(.*)", output.partition("-> [Help")[0])
    text = " ".join(errors) or output.strip()[-500:]
    text = re.sub(r".*for project agentic\.tck:engine:pom:0:? *", "", text)
    return re.sub(r"//[^/\s]*@", "//", text).strip()[:1000]  # a URL may hold a password
