"""`agentic-tck init`."""

import os
import shlex
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from agentic_tck._checking.explanation import printable

_ADAPTER = Path("tck_adapter.py")
_WORKFLOW = Path(".github/workflows/agentic-tck.yml")
_TO_DO = {
    _ADAPTER: "connect it to your library",
    _WORKFLOW: "fill in KIT_REPOSITORY",
}


def write_starter(folder: Path, profile: str) -> str:
    """Return what to tell the user."""
    folder = Path(os.path.expanduser(folder))
    lines: list[str] = []
    for name, to_do in _TO_DO.items():
        path = folder / name
        try:
            is_new = _create(path, _rendered(name, profile))
        except OSError as error:
            raise ValueError(
                "\n".join([f"can't write {path}: {error.strerror}: {error.filename}", *lines])
            ) from None
        lines.append(f"wrote {path}: {to_do}" if is_new else f"kept {path}: it exists already")
    command = f"pytest --impl={_ADAPTER.stem} --tck-profile={profile} -q -x"
    if folder != Path():
        command = f"cd {shlex.quote(str(folder.absolute()))} && {command}"
    return printable("\n".join([*lines, f"next: {command}"]))


def _rendered(name: Path, profile: str) -> str:
    source = files(__package__).joinpath(f"templates/{name.name}.jinja").read_text("utf-8")
    environment = Environment(
        variable_start_string="<<",  # GitHub's expressions use the usual braces
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    return environment.from_string(source).render(profile=profile, adapter=_ADAPTER.stem)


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
