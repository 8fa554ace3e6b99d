"""The simulated fleet: plain objects in this process, outside any database transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Service:
    release: int = 7
    replicas: int = 2
    in_rotation: bool = True
    hung: bool = False
    bad_releases: tuple[int, ...] = ()
    unreachable: bool = False

    @property
    def healthy(self) -> bool:
        return self.in_rotation and not self.hung and self.release not in self.bad_releases


def troubled_services() -> dict[str, Service]:
    return {
        "web": Service(hung=True),
        "checkout": Service(bad_releases=(7,)),
        "mail": Service(bad_releases=(6, 7)),
        "search": Service(hung=True, unreachable=True),
        "ledger": Service(hung=True),
    }


@dataclass
class Fleet:
    services: dict[str, Service] = field(default_factory=troubled_services)
    pages: list[str] = field(default_factory=list)

    @contextmanager
    def drained(self, name: str) -> Iterator[Service]:
        """A failure leaves the service out of rotation, which a compensation has to mend."""
        service = self.services[name]
        service.in_rotation = False
        if service.unreachable:
            raise ConnectionError(f"the hosts of {name} do not answer")
        yield service
        service.in_rotation = True
