"""`agentic-tck init`."""

import os
import shlex
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from agentic_tck._checking.explanation import printable
from agentic_tck._drivers.java.engine import API

DEFAULT_PROFILES = {"python": "full", "java": "jakarta"}
"""For each language."""
_ADAPTER = Path("tck_adapter.py")
_DESCRIPTION = Path("engine.toml")
_WORKFLOW = Path(".github/workflows/agentic-tck.yml")
_TO_DO = {
    _ADAPTER: "connect it to your library",
    _DESCRIPTION: "say where your engine is, and name its classes",
    _WORKFLOW: "fill in KIT_REPOSITORY",
}


def write_starter(folder: Path, profile: str, language: str = "python") -> str:
    """Return what to tell the user."""
    folder = Path(os.path.expanduser(folder))
    lines: list[str] = []
    is_java = language == "java"
    implementation = _DESCRIPTION.name if is_java else _ADAPTER.stem
    values = {"profile": profile, "language": language, "implementation": implementation}
    for name in (_DESCRIPTION if is_java else _ADAPTER, _WORKFLOW):
        path, to_do = folder / name, _TO_DO[name]
        try:
            is_new = _create(path, _rendered(name, values))
        except OSError as error:
            raise ValueError(
                "\n".join([f"can't write {path}: {error.strerror}: {error.filename}", *lines])
            ) from None
        lines.append(f"wrote {path}: {to_do}" if is_new else f"kept {path}: it exists already")
    claim = "" if is_java else f" --tck-profile={profile}"  # a description holds its own
    command = f"pytest --impl={implementation}{claim} -q -x"
    if folder != Path():
        command = f"cd {shlex.quote(str(folder.absolute()))} && {command}"
    return printable("\n".join([*lines, f"next: {command}"]))


def _rendered(name: Path, values: dict[str, str]) -> str:
    source = files(__package__).joinpath(f"templates/{name.name}.jinja").read_text("utf-8")
    environment = Environment(
        variable_start_string="<<",  # GitHub's expressions use the usual braces
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    return environment.from_string(source).render(values, api=API)


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")  # refuses a symlink too, dangling or not
    except FileExistsError:
        return False
    try:
        with file:
            file.write(text.encode())
    except OSError as error:
        path.unlink()  # the next run would keep half a file
        raise OSError(error.errno, error.strerror, str(path)) from None
    return True
