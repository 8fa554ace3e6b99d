"""Looks a mutant up in `survivors.toml`."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

PATH = Path(__file__).with_suffix(".toml")


@dataclass(frozen=True, eq=False)
class Entry:
    kind: str
    where: str
    why: str
    becomes: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()

    def names(self, mutant):
        """Whether this is one of the very changes that the entry lists."""
        return fnmatchcase(mutant.where, self.where) and any(
            mutant.mutated.count(text) > mutant.original.count(text) for text in self.becomes
        )

    def covers(self, mutant):
        return self.names(mutant) or (
            fnmatchcase(mutant.where, self.where)
            and any(text in mutant.original for text in self.lines)
        )


def load_entries():
    kinds = tomllib.loads(PATH.read_text(encoding="utf-8"))
    return [Entry(kind, **entry) for kind, entries in kinds.items() for entry in entries]
