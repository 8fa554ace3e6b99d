"""Takes cases to a harness, and starts it again when it breaks down."""

import json
import shlex
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from agentic_tck._cases.family import Case
from agentic_tck._catalogue import CAPABILITIES
from agentic_tck._drivers.driver import (
    CASE_SECONDS,
    START_SECONDS,
    Driver,
    HarnessBroke,
    HarnessError,
    Skipped,
    Unstateable,
)
from agentic_tck._drivers.harness.messages import (
    VERSION,
    Declined,
    Description,
    Failed,
    Start,
    Started,
    Stop,
    run_message,
)
from agentic_tck._drivers.harness.observations import observation_in
from agentic_tck._drivers.harness.process import Process
from agentic_tck._drivers.harness.wire import Violation, one_line, validated
from agentic_tck._report.model import Implementation

MOST_RESTARTS = 3
_RELEASE_SECONDS = 5


class HarnessDriver(Driver):
    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        *,
        environment: Mapping[str, str] | None = None,
        name: str | None = None,
        version: str | None = None,
        profile: str = "jakarta",
        case_seconds: float = CASE_SECONDS,
        start_seconds: float = START_SECONDS,
        render: Callable[[Any], str] | None = None,
        show: Callable[[Any], str] | None = None,
    ) -> None:
        """`environment` is the whole of the harness's. Raises `ValueError` if it does not start."""
        self.profile = profile
        self._command, self._folder, self._environment = command, folder, environment
        self._case_seconds, self._start_seconds = case_seconds, start_seconds
        self._render, self._show = render, show or _as_json
        self._process: Process | None = None
        self._turn, self._numbers = threading.Lock(), count(1)
        self._breakdowns: list[str] = []
        try:
            with self._ending_it_at_a_violation():
                said = self._start()
        except HarnessBroke as error:
            shown = one_line(shlex.join(command), 100)
            raise ValueError(f"the harness `{shown}` did not start: {error}") from None
        self.implementation = Implementation(
            name=one_line(name) if name else said.name,
            version=one_line(version) if version else said.version,
            capabilities=tuple(it for it in CAPABILITIES if it in said.capabilities),
            language=said.language,
            details=said.details or None,
        )

    def observe(self, case: Case) -> Any:
        try:
            source = self._render(case) if self._render else None
        except Unstateable as reason:
            raise Skipped(str(reason)) from None
        with self._turn:
            if len(self._breakdowns) > MOST_RESTARTS:
                raise HarnessBroke(
                    f"it is not started again after {MOST_RESTARTS} restarts. "
                    f"The first time, it {self._breakdowns[0]}"
                )
            with self._ending_it_at_a_violation():
                if not self._process:
                    self._start()
                assert self._process
                number = next(self._numbers)
                request = run_message(number, case, source)
                answer = self._process.exchange(request, self._case_seconds)
                return _observation_in(answer, number, case)

    def source_of(self, case: Case) -> str:
        return self._show(case)

    def close(self) -> None:
        if not self._turn.acquire(blocking=False):
            if process := self._process:
                process.kill()  # which ends the exchange that another thread is in
            if not self._turn.acquire(timeout=_RELEASE_SECONDS):
                return
        try:
            if self._process:
                self._process.stop(Stop(command="stop"))
        finally:
            self._end()
            self._turn.release()

    def _start(self) -> Description:
        try:
            self._process = Process(self._command, self._folder, self._environment)
        except OSError as error:
            raise Violation(f"can't be run: {one_line(str(error))}") from None
        answer = self._process.exchange(Start(command="start", version=1), self._start_seconds)
        spoken = answer.get("version")
        if type(spoken) is int and spoken != VERSION:  # the rest may then have any form
            raise Violation(
                f"speaks version {one_line(str(spoken), 10)} of the protocol, and this kit speaks "
                f"version {VERSION}. Upgrade whichever is older."
            )
        return validated(Started, answer, "answer").implementation

    @contextmanager
    def _ending_it_at_a_violation(self) -> Iterator[None]:
        try:
            yield
        except (Skipped, HarnessError):
            raise
        except Violation as violation:
            self._breakdowns.append(str(violation).partition("\n")[0])
            said = self._process and self._process.last_words()
            self._end()
            tail = f"\nIts stderr ends with:\n{said}" if said else ""
            raise HarnessBroke(f"it {violation}{tail}") from None
        except BaseException:  # as at Ctrl-C: its answer would come to the next request
            self._end()
            raise

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()


def _observation_in(answer: dict[str, Any], number: int, case: Case) -> Any:
    echoed = answer.get("number")
    if type(echoed) is not int or echoed != number:
        # Numbers depend on how a run is shared out, and a report must not.
        is_second = type(echoed) is int and echoed == number - 1
        which = "the number of the case before" if is_second else "a wrong `number`, or with none"
        raise Violation(f"answered with {which}")
    if answer.keys() == {"number", "observation"}:
        return observation_in(answer["observation"], case)
    if answer.keys() == {"number", "skipped"}:
        raise Skipped(validated(Declined, answer, "answer").skipped)
    if answer.keys() == {"number", "error"}:
        raise HarnessError(validated(Failed, answer, "answer").error)
    raise Violation(
        "must answer with `number` and just one of `observation`, `skipped` and `error`, "
        f"but sent {one_line(', '.join(answer))}"
    )


def _as_json(case: Case) -> str:
    """With a line for each field, and for each item of a list of objects."""
    data = run_message(0, case, None).model_dump(mode="json", exclude_defaults=True)["case"]
    lines = []
    for name, value in data.items():
        text = json.dumps(value)
        if value and isinstance(value, list) and isinstance(value[0], dict):
            text = "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        lines.append(f'  "{name}": {text}')
    return "{\n" + ",\n".join(lines) + "\n}"
