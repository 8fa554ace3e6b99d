"""A trial is a case with variations. This module chooses the ones that a run makes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, cycle, islice, pairwise
from math import ceil
from random import Random
from typing import Any

from agentic_tck._cases.family import Expectation, Family, Undecided, Variation, require

_TOGETHER = 4
"""How many variations a trial combines."""
_FEW_BASES = 8
"""To try a size on, in a smaller share. Each try builds a large case, and most may be refused."""
_SIZED_SHARE = 0.05
"""Of the generated cases. Size is the one kind that takes long to run."""


@dataclass(frozen=True)
class Step:
    variation: Variation[Any]
    seed: int
    size: int = 0

    @property
    def wording(self) -> str:
        return self.variation.wording.format(size=f"{self.size:,}")

    def applied_to(self, case: Any) -> Any:
        varied = self.variation.change(case, Random(self.seed), self.size)
        require(varied != case, "it changes nothing")
        return varied


@dataclass(frozen=True)
class Trial:
    base: Any
    steps: tuple[Step, ...]
    case: Any
    expectation: Expectation


@dataclass(frozen=True)
class Sampler:
    family: Family[Any]
    rules: frozenset[str]
    """Those that apply. A trial leans on no other."""
    admits: Callable[[Any, Expectation], bool] = lambda case, expectation: True

    def trial(self, base: Any, *steps: Step) -> Trial:
        """Raises `Undecided` unless every step applies."""
        case = base
        for step in steps:
            case = step.applied_to(case)
        return Trial(base, steps, case, self._decided(case))

    def with_case(self, trial: Trial, case: Any) -> Trial:
        return replace(trial, case=case, expectation=self._decided(case))

    def of_stored(
        self, rule: str, bases: Sequence[Any], random: Random, scale: float, share: float = 1
    ) -> Iterator[Trial]:
        """At a `scale` of 1, each case is varied, and each variation that applies is met.

        A smaller `share` makes fewer trials, but leaves out none of the sizes that suit the rule.
        """
        small = [
            it for it in self.family.variations if not it.size and rule.startswith(it.suits or "")
        ]
        sized = [it for it in self.family.variations if it.size]
        shuffled = (it for _ in count() for it in random.sample(small, len(small)))
        unmet = dict.fromkeys(small)

        def trials(cases: Sequence[Any], chosen: Callable[[], list[Any]]) -> Iterator[Trial]:
            for base in cases:
                if found := self._fitted(base, chosen(), random):
                    for step in found.steps:
                        unmet.pop(step.variation, None)
                    yield found

        enough = ceil(share * scale * max(len(bases), len(small) / _TOGETHER))
        cases = list(islice(cycle(random.sample(bases, len(bases))), enough))
        yield from trials(cases, lambda: list(dict.fromkeys(islice(shuffled, _TOGETHER))))
        if share * scale >= 1:
            yield from trials(bases, lambda: list(unmet))
        suited = [it for it in sized if rule.startswith(it.suits)] or random.sample(sized, 1)
        rounds = (it for _ in count() for it in (*suited, random.choice(sized)))
        turns, is_sized = ceil(scale * len(suited)), share * scale < 1
        for turn, variation in enumerate(islice(rounds, turns + len(sized))):
            if turn >= turns and is_sized:  # the extra turns are for a rule that none has fitted
                return
            for base in random.sample(bases, len(bases))[: None if share >= 1 else _FEW_BASES]:
                found = self._fitted(base, [next(shuffled), variation], random)
                if found and found.steps[-1].size:
                    is_sized = True
                    yield found
                    break

    def of_generated(self, base: Any, random: Random) -> Trial:
        small = [it for it in self.family.variations if not it.size]
        chosen = random.sample(small, random.randint(0, _TOGETHER))
        if random.random() < _SIZED_SHARE:
            chosen.append(random.choice([it for it in self.family.variations if it.size]))
        return self._fitted(base, chosen, random) or self.trial(base)

    def _fitted(self, base: Any, chosen: list[Variation[Any]], random: Random) -> Trial | None:
        """With as many of the variations as apply. The model is slow, so it is asked last."""
        steps = [Step(it, random.getrandbits(32), it.size) for it in chosen]
        cases, applied = [base], []
        for step in steps:
            with suppress(Undecided):
                cases.append(step.applied_to(cases[-1]))
                applied.append(step)
        if not applied:
            return None
        with suppress(Undecided):
            return Trial(base, tuple(applied), cases[-1], self._decided(cases[-1]))
        found = None
        for step, (before, after) in zip(applied, pairwise(cases), strict=True):
            with suppress(Undecided):
                start = found.case if found else base
                case = after if start is before else step.applied_to(start)
                require(case is not cases[-1], "the model has refused it already")
                earlier: tuple[Step, ...] = found.steps if found else ()
                found = Trial(base, (*earlier, step), case, self._decided(case))
        return found

    def _decided(self, case: Any) -> Expectation:
        expectation = self.family.expectation_of(case)
        require(expectation.rules <= self.rules, "it leans on a suite outside the profile")
        require(self.admits(case, expectation), "it does not decide the profile")
        return expectation
