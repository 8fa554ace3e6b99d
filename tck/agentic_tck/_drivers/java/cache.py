"""Folders that are made once, in the user's cache."""

import os
from collections.abc import Callable
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryDirectory


def cached(kind: str, key: object, make: Callable[[Path], object]) -> Path:
    """`make` fills a new folder. Other processes see all of it or nothing."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = root / "agentic-tck" / f"{kind}-{sha256(ascii(key).encode()).hexdigest()[:24]}"
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix="unfinished-") as scratch:
            draft = Path(scratch, kind)
            draft.mkdir()
            make(draft)
            draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # else another process was quicker
            raise ValueError(
                f"can't fill the cache in {folder.parent}: {error}; set XDG_CACHE_HOME to a folder"
                " that you can write to"
            ) from None
    return folder


def digest_of(path: Path) -> object:
    """Of a file, or of the classes in a folder, wherever it lies."""
    if path.is_dir():
        return [digest_of(file) for file in sorted(path.rglob("*.class"))]
    try:
        with path.open("rb") as file:
            return file_digest(file, sha256).hexdigest()
    except OSError as error:
        raise ValueError(f"can't read {path}: {error.strerror}") from None
