"""Runs one command, in one transaction."""

from dataclasses import dataclass

from pybreaker import CircuitBreakerError

from agentic_ref import agent, trigger

from .calls import Call
from .events import Command
from .memory import Status, Transaction
from .toolbox import Toolbox


@agent(name="command")
@dataclass
class CommandRunner:
    """Fires nothing, so it commits before the loop goes on and nothing waits for its lock.

    It has one phase and no handler, because the time budget is checked before each: it could
    otherwise come between a command and its memory, or its compensation.
    """

    toolbox: Toolbox
    transaction: Transaction

    @trigger
    def run(self, command: Command) -> None:
        call = command.call
        # Claimed first, so that a conflict is found while the fleet is still untouched.
        change_id = self.transaction.claim(command.request_id, call, command.memory_version)
        try:
            status, detail = Status.DONE, self.toolbox.run(call).summary
        except CircuitBreakerError:
            status, detail = Status.CIRCUIT_OPEN, f"{call.tool} keeps failing, and was not called"
        except Exception as error:
            status, detail = self.compensate(call, repr(error))
        except KeyboardInterrupt:
            self.transaction.settle(change_id, call, *self.compensate(call, "interrupted"))
            raise
        self.transaction.settle(change_id, call, status, detail)

    def compensate(self, call: Call, cause: str) -> tuple[Status, str]:
        compensation = call.compensation()
        if compensation is None:
            return Status.FAILED, cause
        try:
            receipt = self.toolbox.run_without_breaker(compensation)  # always worth a try
        except Exception as error:
            return Status.COMPENSATION_FAILED, f"{cause}, then {error!r}"
        return Status.COMPENSATED, f"{cause}, then {receipt.summary}"
