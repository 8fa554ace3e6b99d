"""From a trial that fails to the smallest one that still does, and to the rule to charge."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from agentic_tck._cases.family import Difference, Undecided
from agentic_tck._cases.trials import Sampler, Trial

MOST_RUNS = 600
_MOST_RUNS_WITH_SIZE = 40


@dataclass
class Reduction:
    sampler: Sampler
    run: Callable[[Trial], Difference | None]
    trial: Trial
    difference: Difference
    most_runs: int = MOST_RUNS
    _may_charge: Callable[[str], bool] = field(
        default_factory=lambda: lambda rule: True, init=False
    )

    @property
    def rule(self) -> str:
        return self._rule_of(self.trial, self.difference)

    def _rule_of(self, trial: Trial, difference: Difference) -> str:
        assumed: tuple[str, ...] = trial.case.assumes
        if assumed:
            return difference.rule if difference.rule in assumed else assumed[-1]
        return self.sampler.family.blame(trial.case, difference)

    def drop_what_is_not_needed(self) -> None:
        """The variations, then whole features. A few runs, after which the rule is known."""
        base = self.trial.base
        if len(self.trial.steps) > 1:
            self._adopts(lambda: self.sampler.trial(base))
        for dropped in self.trial.steps:
            kept = [it for it in self.trial.steps if it is not dropped]
            self._adopts(lambda: self.sampler.trial(base, *kept))  # noqa: B023
        self._least_size()
        self._descend(self.sampler.family.plainer, self.most_runs)

    def shrink(self, may_charge: Callable[[str], bool]) -> None:
        """Once it has a rule that may be charged, it does not trade that for one that may not."""
        self._may_charge = may_charge
        is_large = any(step.size > 20 for step in self.trial.steps)
        most = min(self.most_runs, _MOST_RUNS_WITH_SIZE) if is_large else self.most_runs
        self._descend(self.sampler.family.simpler, most)
        self._descend(self.sampler.family.plainer, most)  # a smaller case may hide its cause again

    def _least_size(self) -> None:
        if not self.trial.steps or not self.trial.steps[-1].size:
            return
        *others, sized = self.trial.steps
        passing, failing = 0, sized.size
        while failing - passing > 1:
            step = replace(sized, size=(passing + failing) // 2)
            if self._adopts(lambda: self.sampler.trial(self.trial.base, *others, step)):  # noqa: B023
                failing = step.size
            else:
                passing = step.size

    def _descend(self, variants: Callable[[object], Iterable[object]], most_runs: int) -> None:
        """After a success it goes on at the same place, since the earlier variants just passed."""
        place, has_shrunk = 0, False
        while most_runs > 0:
            for tried, candidate in self._decided(islice(variants(self.trial.case), place, None)):
                most_runs -= 1
                if self._adopts(lambda: candidate):  # noqa: B023
                    place, has_shrunk = place + tried, True
                    break
                if most_runs <= 0:
                    return
            else:
                if not has_shrunk:
                    return
                place, has_shrunk = 0, False

    def _decided(self, cases: Iterable[object]) -> Iterator[tuple[int, Trial]]:
        for place, case in enumerate(cases):
            try:
                trial = self.sampler.with_case(self.trial, case)
            except Undecided:
                continue
            yield place, trial

    def _adopts(self, make: Callable[[], Trial]) -> bool:
        with suppress(Undecided):
            trial = make()
            if (difference := self.run(trial)) and (
                self._may_charge(self._rule_of(trial, difference))
                or not self._may_charge(self.rule)
            ):
                self.trial, self.difference = trial, difference
                return True
        return False
