"""A harness's process: one line in and one out, within limits, and nothing left behind."""

import os
import selectors
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any, BinaryIO, cast

from agentic_tck._drivers.harness.wire import (
    Message,
    Violation,
    clipped,
    excerpt,
    line_of,
    object_in,
)

LONGEST_LINE = 64 * 2**20
MOST_STDERR = 16 * 2**20
"""For each answer."""
_TAIL_BYTES, _TAIL_LINES = 2_000, 20
_CHUNK = 2**16
_POLL_SECONDS = 0.1
_STOP_SECONDS = 2
# The kit holds the other end of its stdin, which so closes however the kit ends, by SIGKILL too.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


class Process:
    """It leads a session of its own, so that all its children can be ended with it."""

    def __init__(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str] | None
    ) -> None:
        self._harness = Popen(
            command,
            bufsize=0,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        self._watchdog = Popen(
            ["/bin/sh", "-c", _WATCHDOG, str(self._harness.pid)],
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
        )
        pipes = self._harness.stdin, self._harness.stdout, self._harness.stderr
        self._stdin, self._stdout, self._stderr = (cast(BinaryIO, it) for it in pipes)
        for pipe in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(pipe.fileno(), False)
        self._tail, self._stderr_bytes = b"", 0
        self._is_killed = False

    def exchange(self, request: Message, seconds: float) -> dict[str, Any]:
        """Sends a message, and returns the one that comes back. Raises `Violation`."""
        unsent, answer = memoryview(line_of(request)), bytearray()
        deadline = time.monotonic() + seconds
        self._stderr_bytes = 0
        with selectors.DefaultSelector() as selector:
            selector.register(self._stdin, selectors.EVENT_WRITE)
            selector.register(self._stdout, selectors.EVENT_READ)
            selector.register(self._stderr, selectors.EVENT_READ)
            while time.monotonic() < deadline:
                # A child may hold the pipes open, so their end is not the only sign of an exit.
                has_exited = self._harness.poll() is not None
                ready = {it.fileobj for it, _ in selector.select(_POLL_SECONDS)}
                if self._stderr in ready and not self._read_stderr():
                    selector.unregister(self._stderr)
                if self._stderr_bytes > MOST_STDERR:
                    raise Violation(f"wrote more than {MOST_STDERR >> 20} MiB to stderr")
                if self._stdin in ready and not (unsent := self._send(unsent)):
                    selector.unregister(self._stdin)
                if self._stdout in ready:
                    if self._completes(answer):
                        return _only_message_in(answer, is_asked_for=not unsent)
                elif has_exited:
                    raise self._ended()
        begun = f", but began one with no line end: {excerpt(answer)}" if answer else ""
        raise Violation(f"gave no answer within {seconds:g} s{begun}")

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[self._stdin.write(unsent[:_CHUNK]) or 0 :]
        except BrokenPipeError:  # how it ended says more
            return unsent[:0]

    def _completes(self, answer: bytearray) -> bool:
        if not (chunk := self._stdout.read(_CHUNK)):
            raise self._ended()
        answer += chunk
        if len(answer) > LONGEST_LINE:
            raise Violation(f"wrote a line of more than {LONGEST_LINE >> 20} MiB")
        return b"\n" in chunk

    def _read_stderr(self) -> bool:
        chunk = self._stderr.read(_CHUNK) or b""
        self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
        self._stderr_bytes += len(chunk)
        return bool(chunk)

    def _ended(self) -> Violation:
        try:
            status = self._harness.wait(_STOP_SECONDS)
        except TimeoutExpired:
            return Violation("closed its stdout before it answered")
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return Violation(f"{how} before it answered")

    def last_words(self) -> str:
        """The end of its stderr."""
        self._read_stderr()
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return clipped("\n".join(lines[-_TAIL_LINES:]))

    def stop(self, request: Message) -> None:
        """Gives it a moment to end by itself."""
        self._send(memoryview(line_of(request)))
        self._stdin.close()
        deadline = time.monotonic() + _STOP_SECONDS
        while self._harness.poll() is None and time.monotonic() < deadline:
            if not self._read_stderr():
                time.sleep(_POLL_SECONDS / 10)

    def kill(self) -> None:
        """Unlike the other methods, this one may be called during an exchange."""
        if not self._is_killed:
            # macOS refuses a group that has only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._harness.pid, signal.SIGKILL)
            self._is_killed = True
            self._watchdog.kill()

    def close(self) -> None:
        self.kill()
        with self._harness, self._watchdog:  # closes their pipes, and waits for them
            pass


def _only_message_in(output: bytearray, is_asked_for: bool) -> dict[str, Any]:
    line, _, more = bytes(output).partition(b"\n")
    message = object_in(line)
    if more or not is_asked_for:
        surplus = excerpt(more or line)
        raise Violation(f"wrote more to stdout than one line for each request: {surplus}")
    return message
