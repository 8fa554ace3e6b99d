"""Printing that depends neither on the encoding of the output nor on a reader who stays."""

import os
import sys

from agentic_tck._checking.explanation import printable


def say(text: str) -> None:
    """For a person. What the output's encoding lacks is spelt out."""
    _send(f"{printable(text)}\n".encode(sys.stdout.encoding, "backslashreplace"))


def print_file(text: str) -> None:
    """TOML, HTML and Markdown are UTF-8, whatever the terminal's encoding is."""
    _send(text.encode())


def flush() -> None:
    _send(b"")


def warn(text: str) -> None:
    print(f"agentic-tck: {printable(text)}", file=sys.stderr)


def _send(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:  # the command goes on, so that its exit status stays true
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
