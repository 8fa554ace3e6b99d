"""The trace as the model writes it, with the objects that are in it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

from agentic_tck._cases.family import Undecided, require
from agentic_tck._cases.workflows.form import EVENTS, FACADE, Effect
from agentic_tck._cases.workflows.terms import Terms
from agentic_tck._cases.workflows.trace import Argument, Fork, Lane, Record
from agentic_tck._cases.workflows.world import Resolved, Thing, World


@dataclass
class Raised(Exception):
    error: Thing
    rule: str
    """Why it goes where it goes."""


def makers_in(lane: Lane) -> Iterator[str]:
    for entry in lane:
        if isinstance(entry, Record):
            yield entry.by
        else:
            yield from (by for branch in entry.branches for by in makers_in(branch))


class Recording:
    def __init__(self, world: World, terms: Terms) -> None:
        self.world, self.terms = world, terms
        self.objects = {
            it.label: Thing(it.type, it.label, "RES-02", slots={s.field: s for s in it.slots})
            for it in world.case.objects
        }
        self.errors: dict[tuple[str, str], Thing] = {}
        self.owners: dict[int, int] = {}
        self.because = "EVT-01"
        self.instead: dict[str, str] = {}
        self.running: list[tuple[str, int]] = []
        """The maker and the number of each workflow or observer under way, the outermost first."""
        self.ended: list[int] = []
        self.workflows = self.meetings = self.exchanges = 0
        self.kept_by: object = None
        self._lane: list[Record | Fork] = []
        self._numbers: dict[Thing, int] = {}
        self._forks = 0

    def made(self, type: str, label: str, identity_rule: str) -> Thing:
        """The case's one object of that label, or else a new one, which ends with a workflow."""
        return self.objects.get(label) or Thing(
            type, label, identity_rule, owner=self.workflows + 1
        )

    def change(self, effect: Effect) -> None:
        require(not self._forks, "another recipient may run before or after the change")
        if effect.slot:
            self.objects[effect.label or ""].slots[effect.slot.field] = effect.slot

    def record(self, name: str, *arguments: Resolved, instance: Resolved | None = None) -> None:
        by, workflow = self.running[-1] if self.running else ("", 0)
        self.terms.lean(self.because, *self.instead.values())
        self._lane.append(
            Record(
                name,
                self.because,
                tuple(starmap(self._argument, arguments)),
                by,
                self._argument(*instance) if instance else None,
                tuple(self.instead.items()),
                workflow,
                tuple(self.ended),
            )
        )
        self.instead, self.ended = {}, []

    def take_lane(self) -> Lane:
        lane, self._lane = tuple(self._lane), []
        return lane

    def in_any_order(self, recipients: Sequence[Callable[[], None]]) -> None:
        if len(recipients) < 2:
            for recipient in recipients:
                recipient()
            return
        before, because, ended, branches = self.take_lane(), self.because, self.ended, []
        self._forks += 1
        for recipient in recipients:
            self.because, self.instead, self.ended = because, {}, []
            try:
                recipient()
            except Raised:
                raise Undecided("which other recipients run is not said") from None
            branches.append(self.take_lane())
            ended += self.ended
        self._forks -= 1
        # The records are told apart by who makes them.
        makers = [by for branch in branches for by in set(makers_in(branch))]
        makers += {by for by, _ in self.running}
        require(len(set(makers)) == len(makers), "one agent runs for two recipients")
        self._lane, self.ended, self.instead = [*before, Fork(tuple(branches))], ended, {}

    @property
    def has_other_recipients(self) -> bool:
        return bool(self._forks)

    def _argument(self, thing: Thing, rule: str) -> Argument:
        self.terms.lean(rule)
        if not thing.identity_rule:
            is_object = thing.type in (FACADE, EVENTS, "Exception")
            return Argument(rule, thing.literal, thing.type if is_object else None, thing.label)
        holds: tuple[Argument, ...] = ()
        if thing not in self._numbers:
            self._numbers[thing] = len(self._numbers) + 1
            self.terms.lean(thing.identity_rule)
            holds = tuple(self._argument(*it) for it in thing.holds)
        number = self._numbers[thing]
        if thing.owner is not None:
            self.owners[number] = thing.owner
        return Argument(rule, None, thing.type, thing.label, number, thing.identity_rule, holds)
