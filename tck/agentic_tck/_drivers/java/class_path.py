"""Turns a description's `maven`, `classpath` and `sources` into a class path with the runner."""

import difflib
import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from agentic_tck._drivers.java import maven
from agentic_tck._drivers.java.cache import cached, digest_of
from agentic_tck._drivers.java.engine import API, JavaEngine
from agentic_tck._drivers.java.toolchain import Jdk, compiled

_RUNNER = Path(__file__).with_name("runner")
_WELD = "org.jboss.weld.se:weld-se-core:6.0.4.Final"
_NEEDED = {
    "jakarta/ai/agent/Agent.class": (
        "the API of Jakarta Agentic AI",
        API,
    ),
    "jakarta/enterprise/inject/se/SeContainer.class": ("a CDI SE container", _WELD),
    "jakarta/json/Json.class": ("JSON-P", "org.eclipse:yasson:3.0.4"),
}
"""What the runner can't be compiled without. It looks for their providers itself."""


def class_path_of(engine: JavaEngine, folder: Path, jdk: Jdk) -> list[Path]:
    """The engine's own: its compiled sources, then `classpath`, then `maven`."""
    sources = [file for entry in engine.sources for file in _sources(entry, folder)]
    entries = [path for entry in engine.classpath for path in _local(entry, folder)]
    entries += _fetched(engine.maven, jdk)
    _require_the_needed(entries)
    if sources:
        failure = "`sources` do not compile; mend them, or add what they import to `maven`:"
        entries.insert(0, compiled(jdk, sources, entries, folder, failure))
    return entries


def runner_for(class_path: Sequence[Path], jdk: Jdk) -> Path:
    """Only the libraries that hold Jakarta's packages count, so engines share one runner."""
    libraries = [it for it in class_path if any(n.startswith("jakarta/") for n in _names_in(it))]
    failure = "the kit's runner does not compile; use the API 1.0.0-M1 or newer, with CDI 4:"
    return compiled(jdk, sorted(_RUNNER.resolve().glob("*.java")), libraries, _RUNNER, failure)


def _sources(entry: str, folder: Path) -> list[Path]:
    path = (folder / os.path.expanduser(entry)).resolve()
    files = [path] if path.is_file() else sorted(path.rglob("*.java"))
    if not files:
        raise ValueError(
            f"{entry!r} in `sources` holds no .java file; give a path from the folder {folder}"
        )
    return [file for file in files if file.name != "module-info.java"]


def _local(entry: str, folder: Path) -> list[Path]:
    pattern, _, inner = os.path.expanduser(entry).partition("!")
    exact = [pattern] if (folder / pattern).exists() else []
    paths = [folder / it for it in exact or sorted(glob.glob(pattern, root_dir=folder))]
    if pattern.endswith("*"):  # as Java reads it
        paths = [path for path in paths if path.suffix.casefold() == ".jar"]
    if not paths:
        raise ValueError(
            f"{entry!r} in `classpath` matches no file; build the engine first, or give a path"
            f" from the folder {folder}"
        )
    return [_unpacked(path, inner) for path in paths] if inner else paths


def _fetched(entries: Sequence[str], jdk: Jdk) -> list[Path]:
    parts = [entry.partition("!")[::2] for entry in entries]
    whole = {coordinate: (coordinate, "") in parts for coordinate, _ in parts}
    jars = maven.resolved(jdk, whole)
    holders = {maven.jar_of(it, jars) for it, is_whole in whole.items() if not is_whole}
    nested = [_unpacked(maven.jar_of(it, jars), inner) for it, inner in parts if inner]
    return nested + [jar for jar in jars if jar not in holders and jar.suffix == ".jar"]


def _unpacked(holder: Path, inner: str) -> Path:
    inner = inner.lstrip("/")
    name = "nested.jar"

    def make(folder: Path) -> None:
        with _opened(holder) as archive:
            jars = [it for it in archive.namelist() if it.endswith(".jar")]
            if inner not in jars:
                nearest = difflib.get_close_matches(inner, jars, n=1, cutoff=0)
                hint = f"the nearest is {nearest[0]}" if nearest else "remove the part from the !"
                raise ValueError(f"{holder.name} holds no jar {inner}; {hint}")
            (folder / name).write_bytes(archive.read(inner))

    return cached("jar", (digest_of(holder), inner), make) / name


def _require_the_needed(class_path: Sequence[Path]) -> None:
    names = {name for entry in class_path for name in _names_in(entry)}
    if lacking := [part for name, part in _NEEDED.items() if name not in names]:
        parts = " and ".join(part for part, _ in lacking)
        coordinates = ", ".join(f'"{coordinate}"' for _, coordinate in lacking)
        raise ValueError(f"the class path lacks {parts}; add {coordinates} to `maven`")


def _names_in(entry: Path) -> list[str]:
    if entry.is_dir():
        return [path.relative_to(entry).as_posix() for path in entry.rglob("*.class")]
    with _opened(entry) as archive:
        return archive.namelist()


@contextmanager
def _opened(jar: Path) -> Iterator[ZipFile]:
    try:
        archive = ZipFile(jar)
    except (BadZipFile, OSError) as error:
        raise ValueError(
            f"{jar} can't be read as a jar ({error}); build or fetch it again"
        ) from None
    with archive:
        yield archive
